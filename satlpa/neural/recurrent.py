"""A small recurrent network whose step is a query, the clauses' messages and a gated update.

Each literal has a state. At each step the network evaluates a few soft assignments, as QuerySAT
does (Ozolins et al., 2022), and the first is its answer. Clauses that stay violated gain weight,
which prevents convergence to a local minimum; a weight is a repeated clause, so the label is
preserved. The two literals of a variable share all parameters, which makes negation a symmetry.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from satlpa.common.seeds import derive_seed
from satlpa.formula.formula import Formula
from satlpa.neural.batch import Batch
from satlpa.neural.gating import WIDTH, apply_gate, apply_gate_compiled
from satlpa.neural.hidden import (
    HIDDEN_WIDTH,
    MirroredLayer,
    apply_hidden_layer,
    apply_hidden_layer_compiled,
    mirror_weights,
)
from satlpa.neural.messages import (
    FEATURE_COUNT,
    QUERY_COUNT,
    Messages,
    compute_messages,
    compute_messages_compiled,
)
from satlpa.neural.network import SolverNetwork, Start, State
from satlpa.neural.noise import create_noise_state, draw_noise_indices
from satlpa.neural.weight_adaptation import ADAPTATION_INTERVAL, adapt_weights

TILE_ROWS = 2560
"""Variables that a CPU updates at a time, so that the hidden layer stays in its cache."""

_STEPS_PER_UPDATE = 16
_LINEAR_LOSS_WEIGHT = 0.15
"""The weight of the expected cost. Without it, symmetric formulas stay at a diffuse point."""
_CAP_INTERVAL = 8
_EXTRA_PER_VARIABLE, _BASE_EXTRA_LIMIT = 0.05, 100


class _Layers(NamedTuple):
    """The parameters, laid out for rows that hold both literals of a variable."""

    ask: Tensor
    hidden: MirroredLayer
    output_bias: Tensor


class Recurrent(SolverNetwork):
    """The recurrent solver network."""

    name = "recurrent"
    default_updates = 6000
    default_batch_size = 8
    default_learning_rate = 5e-3
    updates_per_episode = 10
    validation_steps = 128

    def __init__(
        self,
        hidden: int = HIDDEN_WIDTH,
        decay: float = 0.99,
        gain: float = 0.3,
        noise: float = 0.05,
    ) -> None:
        super().__init__()
        self.sizes = dict(hidden=hidden, decay=decay, gain=gain, noise=noise)

        def parameter(*shape: int, inputs: int) -> torch.nn.Parameter:
            return torch.nn.Parameter(torch.randn(shape) / inputs**0.5)

        inputs = 2 * (WIDTH + FEATURE_COUNT)
        self.ask = parameter(WIDTH, QUERY_COUNT, inputs=WIDTH)
        self.from_state = parameter(2, WIDTH, hidden, inputs=inputs)
        self.from_features = parameter(3, 2, QUERY_COUNT, hidden, inputs=inputs)
        self.bias = torch.nn.Parameter(torch.zeros(hidden))
        self.output = parameter(hidden, 2 * WIDTH, inputs=2 * hidden)
        self.output_bias = torch.nn.Parameter(torch.zeros(2 * WIDTH))

    def get_default_steps(self, formula: Formula) -> int:
        """Larger formulas gain more from long runs than from restarts."""
        return max(512, 3 * formula.variables)

    def create_state(self, batch: Batch, starts: Sequence[Start], seeds: Sequence[int]) -> State:
        """Return a zero state, or for each of `starts` one whose answer is biased towards it."""
        offsets = [
            np.zeros(formula.variables) if start is None else start - 0.5
            for formula, start in zip(batch.formulas, starts, strict=True)
        ]
        true_direction = self.ask.detach()[:, 0].sign()
        offset = batch.to_tensor(np.concatenate(offsets).astype(np.float32))
        memory = torch.outer(offset, torch.cat([true_direction, -true_direction]))
        return State(
            {"memory": memory, **create_noise_state(batch, seeds)},
            {"weights": batch.weights, "extra": torch.zeros_like(batch.weights)},
        )

    def run_steps(self, batch: Batch, state: State, steps: int) -> Tensor:
        """Return every second answer, counted from the last: consecutive ones differ too little.

        Only a search adapts the weights of hard clauses. Training keeps them fixed, as its loss
        does.
        """
        answers = []
        for i, messages in enumerate(self._iterate_steps(batch, state, steps)):
            if (steps - i) % 2:
                answers.append(messages.answer.clone())
            if batch.has_hard_clauses and state.step % ADAPTATION_INTERVAL == 0:
                weights = state.clauses["weights"]
                state.clauses["weights"] = adapt_weights(batch, weights, messages.answer)
        return torch.stack(answers)

    def create_episode(self, formulas: Sequence[Formula], seed: int) -> tuple[Batch, State]:
        """Every second formula starts from a random assignment."""
        batch, rng = Batch(formulas, self.device), np.random.default_rng(seed)
        starts = [rng.random(f.variables) if i % 2 else None for i, f in enumerate(formulas)]
        return batch, self.create_state(
            batch, starts, [derive_seed(seed, i) for i in range(len(formulas))]
        )

    def forward(self, episode: tuple[Batch, State]) -> Tensor:
        """Return the mean loss of the next update of `episode`."""
        return self.compute_losses(*episode).mean()

    def compute_losses(self, batch: Batch, state: State) -> Tensor:
        """Return sqrt(sum of W u (c - log(1 - u))) for each step and formula.

        The logarithm penalises clauses that are surely violated, and the root keeps large formulas
        and early steps from dominating.
        """
        state.variables["memory"] = state.variables["memory"].detach()
        messages = list(self._iterate_steps(batch, state, _STEPS_PER_UPDATE))
        violation = torch.stack([step.violation for step in messages if step.violation is not None])
        weights = batch.weights * (1 + torch.stack([step.extra for step in messages]))
        terms = weights * violation * (_LINEAR_LOSS_WEIGHT - torch.log(1.001 - violation))
        return (batch.sum_per_formula(terms) + 0.01).sqrt()

    def _iterate_steps(self, batch: Batch, state: State, steps: int) -> Iterator[Messages]:
        layers = self._prepare_layers()
        memory, extra = state.variables["memory"], state.clauses["extra"]
        decay, gain = self.sizes["decay"], self.sizes["gain"]
        is_compiled = memory.is_cpu and not torch.is_grad_enabled()
        compute = compute_messages_compiled if is_compiled else compute_messages
        for rows in draw_noise_indices(state.variables, steps):
            logits = layers.ask @ memory.t()
            messages = compute(batch, logits, extra, decay, gain, state.clauses["weights"])
            if is_compiled:
                for first in range(0, len(memory), TILE_ROWS):
                    tile = slice(first, first + TILE_ROWS)
                    self._update_memory(
                        is_compiled, layers, memory[tile], messages.features[tile], rows[tile]
                    )
            else:
                memory = self._update_memory(is_compiled, layers, memory, messages.features, rows)
            extra = messages.extra
            if state.step % _CAP_INTERVAL == _CAP_INTERVAL - 1:
                extra = _cap_extra_weights(batch, extra)
            state.variables["memory"], state.clauses["extra"] = memory, extra
            state.step += 1
            yield messages

    def _update_memory(
        self, is_compiled: bool, layers: _Layers, memory: Tensor, features: Tensor, rows: Tensor
    ) -> Tensor:
        """Apply one hidden layer, then a gate between `memory` and a proposed state."""
        layer = (
            apply_hidden_layer_compiled
            if is_compiled and self.sizes["hidden"] == HIDDEN_WIDTH
            else apply_hidden_layer
        )
        gate = apply_gate_compiled if is_compiled else apply_gate
        output = layer(layers.hidden, memory, features) @ self.output
        return gate(memory, output, layers.output_bias, rows, self.sizes["noise"])

    def _prepare_layers(self) -> _Layers:
        return _Layers(
            (4 * mirror_weights(-self.ask, self.ask)).t().contiguous(),
            MirroredLayer.from_parameters(2 * self.from_state, self.from_features, self.bias),
            self.output_bias.clone(),
        )


def _cap_extra_weights(batch: Batch, extra: Tensor) -> Tensor:
    """Bound each formula's sum of `extra`, which diverges if many clauses must stay violated.

    Hard clauses have a bound of their own, or else the violated soft ones would exhaust it.
    """
    if not batch.has_hard_clauses:
        return _scale_to_limit(batch, extra)
    hard, soft = extra * batch.hard, extra * ~batch.hard
    return _scale_to_limit(batch, hard) + _scale_to_limit(batch, soft)


def _scale_to_limit(batch: Batch, extra: Tensor) -> Tensor:
    limit = _BASE_EXTRA_LIMIT + _EXTRA_PER_VARIABLE * batch.sizes
    return extra * batch.broadcast_to_clauses((limit / batch.sum_per_formula(extra)).clamp(max=1))
