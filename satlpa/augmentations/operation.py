"""The argument and the result of every operation."""

import math
from typing import NamedTuple

import numpy as np

from satlpa.common.limits import MAX_CLAUSES, MAX_VARIABLES
from satlpa.formats.extension import Extension
from satlpa.formula.formula import Formula
from satlpa.runtime.jit.arrays import Bools, Int32s, UInt64s


class Scope(NamedTuple):
    """The limits of one application of an operation."""

    share: float
    """The fraction of its variables or clauses that the operation works on."""
    literal_capacity: int
    """How many literals the formula may gain."""
    frozen: Bools
    """Variables, from index 0, whose values must mean the same afterwards."""
    rng: UInt64s
    focus: Bools | None = None
    """Variables whose clauses are changed first."""
    frugal: bool = False
    """Whether each single elimination must leave no more clauses than it found."""
    clause_capacity: int = MAX_CLAUSES
    """How many clauses the formula may gain. Outside a walk, the paper's operations ignore this."""
    max_variables: int = MAX_VARIABLES
    is_old: Bools | None = None
    """Only in a walk: for each clause, whether the original has it. Those should change first.

    A new variable may then take the number of one that no longer occurs.
    """

    def compute_quota(self, count: int) -> int:
        """The fraction `share` of `count`, rounded up."""
        return math.ceil(self.share * count - 1e-9)

    def allocate_variables(self, formula: Formula, count: int) -> Int32s:
        """Up to `count` numbers for new variables of `formula`."""
        free = (
            np.flatnonzero(
                () if self.is_old is None else ~(formula.mask_used_variables() | self.frozen)
            )
            + 1
        )
        end = min(formula.variables + max(0, count - len(free)), self.max_variables)
        numbers = np.concatenate([free, np.arange(formula.variables, end) + 1])
        return numbers[: max(0, count)].astype(np.int32)


class Change(NamedTuple):
    """The new formula, the number of variables or clauses affected, and the maps of models."""

    formula: Formula
    amount: int
    extension: Extension = Extension()
    """Lifts a model of the new formula to one of the old."""
    repair: Extension = Extension()
    """Makes a model of the old formula one of the new, if it might not be one already."""
