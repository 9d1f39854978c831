"""Finding the formula that an augmented copy was derived from, by their clauses alone.

Many shared clauses prove nothing, since the formulas of one family share their encoding. The
evidence is a missing clause. An augmentation removes a clause only together with one of its
variables, or if another clause subsumes it. So a copy has a reason for lacking each clause of its
original, and seldom for lacking those in which another formula differs from its original.
"""

from collections.abc import Callable, Iterable

import numpy as np

from satlpa.formula.combine import conjoin_formulas
from satlpa.formula.formula import Formula
from satlpa.formula.overlap import compute_clause_hashes
from satlpa.runtime.jit.arrays import Bools, UInt64s, compute_offsets, is_in_sorted

_MAX_FILE_COUNT, _MAX_LITERAL_COUNT = 3000, 30_000_000
"""The limits on what is read in the search for originals."""
_SAMPLE_CLAUSE_COUNT = 96
_MAX_CANDIDATE_COUNT = 8
"""A copy is compared in full with this many files whose samples fit it best, by each measure."""
_MAX_SUBSUMPTION_CHECKS = 8
"""A subsuming clause is sought for this many of the shortest missing ones, and as many others."""


class Originals:
    """An index of sampled clauses of `paths`. `load` returns None for a file that is a copy."""

    def __init__(self, paths: Iterable[str], load: Callable[[str], Formula | None]) -> None:
        self._load, self._paths = load, list[str]()
        samples, previous, literals = [Formula.from_clauses([])], np.empty(0, np.uint64), 0
        for count, path in enumerate(paths):
            if count == _MAX_FILE_COUNT or literals > _MAX_LITERAL_COUNT:
                break
            if (formula := load(path)) is not None:
                hashes = compute_clause_hashes(formula)
                samples.append(formula.select(_select_sample(hashes, previous)))
                self._paths.append(path)
                previous, literals = hashes, literals + len(formula.literals)
        self._samples = conjoin_formulas(samples)
        self._hashes, self._sample_indices = np.unique(
            compute_clause_hashes(self._samples), return_inverse=True
        )
        self._sample_offsets = compute_offsets([len(sample) for sample in samples])[1:]

    def find_original(self, formula: Formula) -> Formula | None:
        """Of the files that `formula` can be derived from, the one that shares most clauses."""
        if not self._paths:
            return None
        copy = _Copy(formula)
        present = copy.has_clauses(self._hashes)[self._sample_indices]
        missing = ~present & copy.has_variables_of(self._samples)
        present_counts, missing_counts = (
            np.diff(compute_offsets(m.astype(np.int64))[self._sample_offsets])
            for m in (present, missing)
        )
        # The ratio finds an original after much UP, and the difference one after much SC.
        mismatch_scores = (
            (missing_counts + 0.5) / (present_counts + 0.01),
            missing_counts - present_counts,
        )
        best, max_shared = None, 0
        for index in np.unique(
            np.argsort(mismatch_scores, kind="stable")[:, :_MAX_CANDIDATE_COUNT]
        ):
            candidate = self._load(self._paths[index])
            if (
                candidate is not None
                and (shared := copy.count_inherited_clauses(candidate)) > max_shared
            ):
                best, max_shared = candidate, shared
        return best


class _Copy:
    """An augmented formula, without the literals that its units make false, since AU adds such."""

    def __init__(self, formula: Formula) -> None:
        self._used = formula.mask_used_variables()
        units = formula.literals[formula.offsets[:-1][formula.lengths == 1]]
        kept = ~np.isin(formula.literals, -units)
        offsets = compute_offsets(kept.astype(np.int64))[formula.offsets]
        self._formula = Formula.from_trusted_arrays(
            formula.variables, formula.literals[kept], offsets
        )
        self._hashes = np.sort(
            np.concatenate([compute_clause_hashes(formula), compute_clause_hashes(self._formula)])
        )

    def has_clauses(self, hashes: UInt64s) -> Bools:
        """For each of the clause `hashes`, whether the copy has that clause."""
        return is_in_sorted(hashes, self._hashes)

    def has_variables_of(self, other: Formula) -> Bools:
        """For each clause of `other`, whether all its variables occur in the copy."""
        return other.mask_clauses_within(
            np.pad(self._used, (0, max(0, other.variables - len(self._used))))
        )

    def count_inherited_clauses(self, other: Formula) -> int:
        """The number of clauses of `other` in the copy, or 0 if it cannot be derived from it."""
        if other.variables > self._formula.variables:
            return 0
        present = self.has_clauses(compute_clause_hashes(other))
        missing = np.flatnonzero(~present & self.has_variables_of(other))
        shortest = missing[
            np.argsort(other.lengths[missing], kind="stable")[:_MAX_SUBSUMPTION_CHECKS]
        ]
        for clause in np.union1d(shortest, missing[:: len(missing) // _MAX_SUBSUMPTION_CHECKS + 1]):
            literals = other.literals[other.offsets[clause] : other.offsets[clause + 1]]
            outside = compute_offsets((~np.isin(self._formula.literals, literals)).astype(np.int64))
            if np.diff(outside[self._formula.offsets]).all():  # No clause subsumes it.
                return 0
        return int(present.sum())


def _select_sample(hashes: UInt64s, previous: UInt64s) -> Bools:
    """Mask the smallest `hashes`. Those in `previous` may be a shared encoding, so come last."""
    chosen = np.zeros(len(hashes), np.bool_)
    chosen[np.lexsort((hashes, np.isin(hashes, previous)))[:_SAMPLE_CLAUSE_COUNT]] = True
    return chosen
