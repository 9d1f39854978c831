"""A formula's arrays, for processes that call python-sat and are spared the import of numba."""

import itertools
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from satlpa.runtime.jit.arrays import Bools, Int32s, Int64s, UInt64s, compute_offsets

if TYPE_CHECKING:
    from satlpa.formula.formula import Formula

_CLAUSES_PER_CHUNK = 5000


class ClauseArrays(NamedTuple):
    """As in a `Formula`, except that every clause has a weight, which is 0 for a hard one."""

    variables: int
    literals: Int32s
    offsets: Int64s
    weights: UInt64s
    hard: Bools

    @classmethod
    def from_formula(cls, formula: "Formula", all_hard: bool = False) -> "ClauseArrays":
        """Share the arrays of `formula`. The clauses of plain CNF weigh 1, unless `all_hard`."""
        weights, hard = formula.weights, formula.hard | all_hard
        weights = (~hard).astype(np.uint64) if weights is None else weights
        return cls(formula.variables, formula.literals, formula.offsets, weights, hard)

    @property
    def lengths(self) -> Int64s:
        return np.diff(self.offsets)

    def iterate_clauses(self) -> Iterator[list[int]]:
        """Yield each clause as a list. Only one chunk of them exists at a time."""
        for first in range(0, len(self.hard), _CLAUSES_PER_CHUNK):
            offsets = self.offsets[first : first + _CLAUSES_PER_CHUNK + 1]
            flat = self.literals[offsets[0] : offsets[-1]].tolist()
            yield from (flat[a:b] for a, b in itertools.pairwise((offsets - offsets[0]).tolist()))

    def select(self, clauses: Bools | Int64s) -> "ClauseArrays":
        """Return the clauses in `clauses`, which is a mask or an array of indices."""
        indices = np.flatnonzero(clauses) if clauses.dtype == np.bool_ else clauses
        offsets = compute_offsets(self.offsets[indices + 1] - self.offsets[indices])
        literals = self.literals[expand_ranges(self.offsets, indices)]
        return ClauseArrays(
            self.variables, literals, offsets, self.weights[indices], self.hard[indices]
        )

    def count_literals(self, mask: Bools) -> Int64s:
        """Return for each clause how many of its literals are in `mask`."""
        return np.diff(compute_offsets(mask)[self.offsets])

    def find_violated(self, values: Bools) -> Bools:
        """Return for each clause whether the assignment `values` violates it."""
        return self.count_literals(values[np.abs(self.literals) - 1] == (self.literals > 0)) == 0

    def compute_cost(self, values: Bools) -> int:
        """Return the weight of the soft clauses that the assignment `values` violates."""
        return int(self.weights[self.find_violated(values)].sum(dtype=np.uint64))

    def convert_model(self, model: Sequence[int] | None) -> Bools:
        """Return python-sat's `model` as an assignment. Variables that it lacks are false."""
        literals, values = (model or [])[: self.variables], np.zeros(self.variables, np.bool_)
        values[: len(literals)] = np.array(literals, np.int32) > 0
        return values


def expand_ranges(offsets: Int64s, indices: np.ndarray) -> Int64s:
    """Concatenate `range(offsets[i], offsets[i + 1])` for each i in `indices`.

    >>> expand_ranges(np.array([0, 2, 3, 6]), np.array([2, 0])).tolist()
    [3, 4, 5, 0, 1]
    """
    lengths = offsets[indices + 1] - offsets[indices]
    starts = compute_offsets(lengths)
    return np.arange(starts[-1]) + np.repeat(offsets[indices] - starts[:-1], lengths)
