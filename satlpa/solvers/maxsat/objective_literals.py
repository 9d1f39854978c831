"""A weighted problem as hard clauses and *objective literals*, which cost their weight if false."""

import numpy as np

from satlpa.runtime.jit.arrays import Bools, compute_offsets
from satlpa.solvers.clause_arrays import ClauseArrays


class ObjectiveLiterals:
    """A soft unit clause of `problem` is such a literal. A longer one gets a selector variable."""

    def __init__(self, problem: ClauseArrays) -> None:
        lengths, is_soft = problem.lengths, problem.weights > 0
        units, hard = problem.select(is_soft & (lengths == 1)), problem.select(problem.hard)
        self._long = long = problem.select(is_soft & (lengths > 1))
        selectors = problem.variables + np.arange(1, len(long.hard) + 1, dtype=np.int32)
        implications = np.insert(long.literals, long.offsets[1:], -selectors)
        clause_count = len(hard.hard) + len(selectors)
        self.clauses = ClauseArrays(
            problem.variables + len(selectors),
            np.concatenate([hard.literals, implications]),
            compute_offsets(np.concatenate([hard.lengths, long.lengths + 1])),
            np.zeros(clause_count, np.uint64),
            np.ones(clause_count, np.bool_),
        )
        """The hard clauses, and the implications from each selector to its clause."""
        # A variable's unit clauses become one literal: its lighter sign's weight is always paid.
        by_sign = np.zeros((problem.variables, 2), np.uint64)
        np.add.at(by_sign, (np.abs(units.literals) - 1, 1 * (units.literals < 0)), units.weights)
        paid = by_sign.min(axis=1)
        variables, is_negative = np.nonzero(by_sign > paid[:, None])
        self.literals = np.concatenate([(variables + 1) * (1 - 2 * is_negative), selectors])
        self.weights = np.concatenate([(by_sign.max(axis=1) - paid)[variables], long.weights])
        self.cost_offset = int(paid.sum()) + int(problem.weights[lengths == 0].sum())
        """What every assignment costs beside its objective literals."""

    def extend_assignment(self, values: Bools) -> Bools:
        """Append to `values` the selectors, each true if its clause is."""
        return np.concatenate([values, ~self._long.find_violated(values)])
