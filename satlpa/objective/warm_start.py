"""An initial answer and assumed literals, as a search applies them to its assignments."""

from collections.abc import Sequence

import numpy as np

from satlpa.formula.formula import Formula
from satlpa.formula.linear import LinearConstraints
from satlpa.objective.proximity import build_rows, revert_changes
from satlpa.runtime.jit.arrays import Bools, Int8s, Int64s


class WarmStart:
    """`initial` and `assumptions` for a search. Without either, no method changes anything.

    Args:
        formula: The clauses that are searched.
        linear: The linear constraints beside them, if any.
        original_indices: The index in the user's problem of each variable of `formula`.
        initial: A sign (1, -1, or 0 for unknown) for each variable of the user's problem.
        assumptions: Literals of the user's problem, whose variables all occur in `formula`.
    """

    def __init__(
        self,
        formula: Formula,
        linear: LinearConstraints | None,
        original_indices: Int64s,
        initial: Int8s | None = None,
        assumptions: Sequence[int] = (),
    ) -> None:
        literals = np.array(assumptions, np.int64)
        self._assumed_indices = np.searchsorted(original_indices, np.abs(literals) - 1)
        self._assumed_values = literals > 0
        self._original_indices, self._original_signs = original_indices, initial
        self.signs = None if initial is None else initial[original_indices]
        """`initial` in the variables of `formula`, with the assumptions applied."""
        if self.signs is not None:
            self.signs[self._assumed_indices] = np.sign(literals)
            self._rows = build_rows(formula, linear)

    def apply_assumptions(self, assignment: Bools) -> Bools:
        """Return `assignment`, or a copy in which the assumptions hold."""
        if len(self._assumed_indices):
            assignment = assignment.copy()
            assignment[self._assumed_indices] = self._assumed_values
        return assignment

    def complete_initial(self, defaults: Bools) -> Bools:
        """Return the initial values, and `defaults` where those are unknown."""
        return defaults if self.signs is None else np.where(self.signs, self.signs > 0, defaults)

    def count_changes(self, assignment: Bools) -> int:
        """Return on how many variables `assignment` contradicts the initial answer."""
        if self.signs is None:
            return 0
        return int(np.count_nonzero(assignment != self.complete_initial(assignment)))

    def revert_changes(self, assignment: Bools) -> Bools:
        """Return an assignment with no more changes than `assignment`, and no worse a score."""
        if self.signs is None or not self.count_changes(assignment):
            return assignment
        return revert_changes(self._rows, assignment, self.signs)

    def expand_assignment(self, assignment: Bools, variable_count: int) -> Bools:
        """Map `assignment` to the user's `variable_count` variables. Unused ones stay initial."""
        signs = self._original_signs
        values = np.zeros(variable_count, np.bool_) if signs is None else signs > 0
        values[self._original_indices] = assignment
        return values
