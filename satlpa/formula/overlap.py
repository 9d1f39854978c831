"""Which clauses of one formula another has too, whatever their order and that of their literals."""

from collections.abc import Sequence

import numpy as np

from satlpa.formula.formula import Formula
from satlpa.formula.hashing import contains_hashes, hash_clauses, index_hashes
from satlpa.runtime.jit.arrays import Bools, UInt64s, compute_offsets


class ClauseSet:
    """The clauses of a formula, by their hashes."""

    def __init__(self, formula: Formula) -> None:
        self._table = index_hashes(compute_clause_hashes(formula))[0]

    def contains_clauses(self, other: Formula) -> Bools:
        """For each clause of `other`, whether it is one of these."""
        return contains_hashes(self._table, compute_clause_hashes(other))


class ClauseIndex:
    """The clauses of many formulas, each formula given as the hashes of its clauses."""

    def __init__(self, formulas: Sequence[UInt64s]) -> None:
        distinct = [np.unique(hashes) for hashes in formulas]
        hashes = np.concatenate([np.empty(0, np.uint64), *distinct])
        order = np.argsort(hashes, kind="stable")
        owners = np.repeat(np.arange(len(distinct)), [len(each) for each in distinct])
        self._hashes, self._owners = hashes[order], owners[order]

    def compute_copied_fraction(self, hashes: UInt64s) -> float:
        """The largest fraction of the clause `hashes` that any one of these formulas has."""
        first, last = (self._hashes.searchsorted(hashes, side) for side in ("left", "right"))  # type: ignore[call-overload]
        counts = last - first
        indices = np.arange(counts.sum()) + np.repeat(first - compute_offsets(counts)[:-1], counts)
        return int(np.bincount(self._owners[indices]).max(initial=0)) / max(1, len(hashes))


def compute_clause_hashes(formula: Formula) -> UInt64s:
    """A hash for each clause of `formula`. Weights do not count."""
    return hash_clauses(formula.literals, formula.offsets)


def compute_copied_fraction(formula: Formula, source: Formula) -> float:
    """The fraction of the clauses of `formula` that `source` has too.

    >>> formula = Formula.from_clauses([[2, 1], [-3]])
    >>> compute_copied_fraction(formula, Formula.from_clauses([[1, 2], [3]]))
    0.5
    """
    return int(ClauseSet(source).contains_clauses(formula).sum()) / max(1, len(formula))
