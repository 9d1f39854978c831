"""The interface of the solver networks, so that every strategy works with each."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np
import torch
from torch import Tensor

from satlpa.common.seeds import derive_seed
from satlpa.formula.formula import Formula
from satlpa.neural.batch import Batch
from satlpa.objective.rounding import round_answer
from satlpa.runtime.jit.arrays import Bools, Float64s
from satlpa.training.task import Model

Start = Float64s | None


@dataclass
class State:
    """What a network carries between steps: tensors with a row per variable, or per clause."""

    variables: dict[str, Tensor]
    clauses: dict[str, Tensor] = field(default_factory=dict)
    step: int = 0

    def select_formulas(self, batch: Batch, parts: Bools) -> "State":
        """Return the state of the formulas of `batch` that the mask `parts` selects."""

        def select_rows(tensors: dict[str, Tensor], bounds: np.ndarray) -> dict[str, Tensor]:
            kept = batch.to_tensor(np.flatnonzero(np.repeat(parts, np.diff(bounds))))
            return {name: tensor.index_select(0, kept) for name, tensor in tensors.items()}

        _, variable_bounds, clause_bounds = batch.union
        variables = select_rows(self.variables, variable_bounds)
        return State(variables, select_rows(self.clauses, clause_bounds), self.step)


class SolverNetwork(Model):
    """Maps formulas, and optionally assignments to start from, to soft assignments."""

    validation_steps: ClassVar[int]

    @abstractmethod
    def create_state(self, batch: Batch, starts: Sequence[Start], seeds: Sequence[int]) -> State:
        """Return the state before the first step.

        Args:
            batch: The formulas.
            starts: For each formula, the probabilities to start from, or None.
            seeds: For each formula, the seed of its noise.
        """

    @abstractmethod
    def run_steps(self, batch: Batch, state: State, steps: int) -> Tensor:
        """Update `state` by `steps` steps on `batch`. Return [answers, variables] probabilities."""

    @abstractmethod
    def get_default_steps(self, formula: Formula) -> int:
        """Return the length of a run on `formula` if the user sets none."""

    def validate(self, formulas: Sequence[Formula], seed: int) -> float:
        """Return the mean cost, after rounding, of one short run from `seed` on `formulas`."""
        costs, batch_size = [], self.default_batch_size
        for first in range(0, len(formulas), batch_size):
            batch = Batch(formulas[first : first + batch_size], self.device)
            seeds = [derive_seed(seed, first + i) for i in range(len(batch.formulas))]
            with torch.inference_mode():
                state = self.create_state(batch, [None] * len(seeds), seeds)
                answers = self.run_steps(batch, state, self.validation_steps).cpu().numpy()
            costs += np.min([round_answer(batch.union, p)[1] for p in answers], axis=0).tolist()
        return float(np.mean(costs))
