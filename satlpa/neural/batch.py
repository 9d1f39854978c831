"""Formulas side by side, as the sparse clause-literal matrix A that the networks multiply by.

Literal rows are ordered x1, not x1, x2, ..., so a tensor of shape [variables, 2 * width] and one
of shape [literals, width] are views of each other.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from satlpa.formula.combine import build_disjoint_union
from satlpa.formula.formula import Formula
from satlpa.objective.scaling import compute_search_weights
from satlpa.runtime.jit.arrays import Float32s
from satlpa.runtime.jit.lanes import allocate_aligned_zeros
from satlpa.training.sparse import Partition, Rows, multiply_sparse


class Batch:
    """Formulas on one device."""

    def __init__(self, formulas: Sequence[Formula], device: torch.device) -> None:
        self.formulas, self.device = formulas, device
        self.union = build_disjoint_union(formulas)
        self.variables = self.union.formula.variables
        self.weights = self.to_tensor(np.concatenate([compute_search_weights(f) for f in formulas]))
        self.has_hard_clauses = bool(self.union.formula.hard.any())
        self.sizes = self.to_tensor(np.diff(self.union.variable_bounds))
        """Each formula's number of variables."""
        self._buffers: dict[str, Float32s] = {}

    def to_tensor(self, array: np.ndarray) -> Tensor:
        """Return `array` on this batch's device."""
        return torch.from_numpy(array if array.flags.writeable else array.copy()).to(self.device)

    def get_buffer(self, name: str, size: int) -> Float32s:
        """Return the buffer `name` of `size` floats, which a kernel reuses at every step."""
        if name not in self._buffers:
            self._buffers[name] = allocate_aligned_zeros(size)
        return self._buffers[name]

    @cached_property
    def hard(self) -> Tensor:
        """Whether each clause is hard."""
        return self.to_tensor(self.union.formula.hard)

    @cached_property
    def by_clause(self) -> Rows:
        """A: for each clause, the rows of its literals."""
        offsets = self.union.formula.offsets.astype(np.int32)
        return Rows(self.to_tensor(self.union.formula.codes), self.to_tensor(offsets))

    @cached_property
    def by_literal(self) -> Rows:
        """The transpose of A."""
        starts, clauses = self.union.formula.occurrences
        return Rows(self.to_tensor(clauses), self.to_tensor(starts))

    @cached_property
    def _clause_owners(self) -> Tensor:
        return self._compute_owners(self.union.clause_bounds)

    @cached_property
    def _variable_owners(self) -> Tensor:
        return self._compute_owners(self.union.variable_bounds)

    @cached_property
    def _clauses(self) -> Partition:
        return Partition(self._clause_owners, len(self.formulas))

    @cached_property
    def _variables(self) -> Partition:
        return Partition(self._variable_owners, len(self.formulas))

    def _compute_owners(self, bounds: np.ndarray) -> Tensor:
        """Return the formula index of each row, where formula i starts at row `bounds[i]`."""
        return self.to_tensor(np.repeat(np.arange(len(self.formulas)), np.diff(bounds)))

    def sum_over_literals(self, values: Tensor) -> Tensor:
        """Sum [literals, width] `values` to [clauses, width]."""
        return multiply_sparse(self.by_clause, self.by_literal, values)

    def sum_over_clauses(self, values: Tensor) -> Tensor:
        """Sum [clauses, width] `values` to [literals, width]."""
        return multiply_sparse(self.by_literal, self.by_clause, values)

    def sum_per_formula(self, values: Tensor) -> Tensor:
        """Sum [..., clauses] `values` to [..., formulas]."""
        if len(self.formulas) == 1:
            return values.sum(-1, keepdim=True)
        return self._clauses.sum(values.movedim(-1, 0)).movedim(0, -1).contiguous()

    def broadcast_to_clauses(self, values: Tensor) -> Tensor:
        """Expand [formulas] `values` to a shape that broadcasts to [clauses]."""
        return values if len(values) == 1 else self._clauses.spread(values)

    def average_over_variables(self, values: Tensor) -> Tensor:
        """Replace each row of [variables, width] `values` by the mean of its formula's rows."""
        return self._variables.average(values)

    def compute_violations(self, logits: Tensor) -> Tensor:
        """Return [clauses, width] probabilities of violation, for [variables, width] `logits`."""
        log_false = torch.nn.functional.logsigmoid(torch.cat([-logits, logits], 1))
        return self.sum_over_literals(log_false.view(-1, logits.shape[1])).exp()

    def compute_expected_costs(self, logits: Tensor) -> Tensor:
        """Return equation 4's [width, formulas] losses for [variables, width] `logits`."""
        return self.sum_per_formula(self.weights * self.compute_violations(logits).t())
