"""Linear constraints over literals, as flat arrays."""

from typing import NamedTuple

import numpy as np

from satlpa.runtime.jit.arrays import Bools, Int32s, Int64s, UInt64s, compute_offsets


class LinearConstraints(NamedTuple):
    """Constraints of the form: the coefficients of the true literals sum to at most a bound.

    Constraint c has the terms `offsets[c]:offsets[c + 1]` of `literals` and `coefficients`.
    Literals are signed variable numbers, coefficients are positive, and no constraint names a
    variable twice. An equality is two constraints. A violated soft constraint costs its entry of
    `weights`, which is 0 where `hard` is set.
    """

    literals: Int32s
    coefficients: Int64s
    offsets: Int64s
    bounds: Int64s
    weights: UInt64s
    hard: Bools

    @classmethod
    def create_empty(cls) -> "LinearConstraints":
        """No constraints."""
        terms = np.empty(0, np.int32), np.empty(0, np.int64), np.zeros(1, np.int64)
        return cls(*terms, np.empty(0, np.int64), np.empty(0, np.uint64), np.empty(0, np.bool_))

    @property
    def constraint_count(self) -> int:
        """The number of constraints. `len` counts the fields of the tuple."""
        return len(self.bounds)

    def compute_totals(self) -> Int64s:
        """The sum of each constraint's coefficients."""
        return np.diff(compute_offsets(self.coefficients)[self.offsets])  # Wrap-arounds cancel.

    def select(self, keep: Bools) -> "LinearConstraints":
        """The constraints for which the mask `keep` is true."""
        lengths = np.diff(self.offsets)
        terms = np.repeat(keep, lengths)
        return LinearConstraints(
            self.literals[terms],
            self.coefficients[terms],
            compute_offsets(lengths[keep]),
            self.bounds[keep],
            self.weights[keep],
            self.hard[keep],
        )
