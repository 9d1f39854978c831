"""Subsumed clause elimination (SC): remove a clause that contains another.

The smaller clause implies the larger, so the models stay the same. Of equal clauses, the first
stays. Each clause is watched by its rarest literal (Zhang, 2005), and only shorter ones are tried.
"""

import numpy as np

from satlpa.augmentations.operation import Change, Scope
from satlpa.formula.formula import Formula
from satlpa.formula.hashing import index_hashes
from satlpa.formula.indexing import encode_literal
from satlpa.formula.overlap import compute_clause_hashes
from satlpa.runtime.jit.allocation import empty, zeros
from satlpa.runtime.jit.arrays import Bools, Int32s, Int64s, UInt32s
from satlpa.runtime.jit.decorators import inline, kernel
from satlpa.runtime.jit.prefetch import PREFETCH_DISTANCE, prefetch
from satlpa.runtime.jit.random import draw_permutation
from satlpa.runtime.jit.sorting import counting_sort

_MAX_VISITS_PER_LITERAL = 500
"""Steps per literal, after which the remaining clauses are kept unexamined."""


def remove_subsumed(formula: Formula, scope: Scope) -> Change:
    """Remove the subsumed clauses, up to `scope.share` of all clauses."""
    keep = find_first_copies(formula)
    _drop_supersets(formula.literals, formula.offsets, formula.variables, keep)
    count, quota = len(keep) - int(np.count_nonzero(keep)), scope.compute_quota(len(formula))
    if count > quota:
        keep[np.flatnonzero(~keep)[draw_permutation(scope.rng, count)[quota:]]] = True
        count = quota
    return Change(formula.select(keep) if count else formula, count)


def find_first_copies(formula: Formula) -> Bools:
    """For each clause, whether no earlier one has the same literals."""
    firsts = index_hashes(compute_clause_hashes(formula))[2]
    return _find_first_copies(formula.literals, formula.offsets, formula.variables, firsts)


@inline
def _mark_literals(clause: Int32s, marks: Bools, value: bool) -> None:
    for literal in clause:
        marks[encode_literal(literal)] = value


@inline
def _are_all_marked(clause: Int32s, marks: Bools) -> bool:
    i = 0
    while i < len(clause) and marks[encode_literal(clause[i])]:
        i += 1
    return i == len(clause)


@inline
def _compute_signature(literals: Int32s, begin: int, end: int) -> int:
    """A bit per literal, shared by many: a subset's signature is a subset."""
    signature = 0
    for i in range(begin, end):
        signature |= 1 << (encode_literal(literals[np.uint64(i)]) & 31)
    return signature


@kernel
def _find_first_copies(literals: Int32s, offsets: Int64s, variables: int, firsts: Int32s) -> Bools:
    keep, marks = empty(len(firsts), np.bool_), zeros(2 * variables, np.bool_)
    for c, other in enumerate(firsts):
        keep[c] = other == c
        if other != c:  # Equal hashes are no proof.
            clause = literals[offsets[c] : offsets[c + 1]]
            _mark_literals(clause, marks, True)
            keep[c] = not _are_all_marked(literals[offsets[other] : offsets[other + 1]], marks)
            _mark_literals(clause, marks, False)
    return keep


@inline
def _build_watch_lists(
    literals: Int32s, offsets: Int64s, variables: int, clauses: Int32s
) -> tuple[Int32s, UInt32s]:
    """For each literal, rows of (clause, length, signature), in the order of the clauses given."""
    counts, u = zeros(2 * variables, np.int32), np.uint64
    for literal in literals:
        counts[u(encode_literal(literal))] += 1
    rarest, signatures = empty(len(clauses), np.int32), empty(len(clauses), np.uint32)
    for k, c in enumerate(clauses):
        min_key = 2**62
        for i in range(offsets[c], offsets[c + 1]):
            x = encode_literal(literals[u(i)])
            min_key = min(min_key, counts[u(x)] << 32 | x)
        rarest[k] = min_key & 0xFFFFFFFF
        signatures[k] = _compute_signature(literals, offsets[c], offsets[c + 1])
    starts, order = counting_sort(rarest, 2 * variables)
    rows = empty((len(clauses), 3), np.uint32)
    for row, k in enumerate(order):
        c = clauses[k]
        rows[row, 0], rows[row, 1], rows[row, 2] = c, offsets[c + 1] - offsets[c], signatures[k]
    return starts, rows


@kernel
def _drop_supersets(literals: Int32s, offsets: Int64s, variables: int, keep: Bools) -> None:
    lengths, shortest, longest = empty(len(keep), np.int32), len(literals), 0
    for c in range(len(keep)):
        lengths[c] = offsets[c + 1] - offsets[c]
        shortest, longest = min(shortest, lengths[c]), max(longest, lengths[c])
    if shortest == 0 or shortest == longest:
        for c in range(len(keep)):
            keep[c] &= lengths[c] == shortest
        return
    for c in range(len(keep)):
        lengths[c] = lengths[c] if keep[c] else longest  # Nothing is longer, so it is not watched.
    firsts, by_length = counting_sort(lengths, longest + 1)
    starts, rows = _build_watch_lists(literals, offsets, variables, by_length[: firsts[longest]])
    marks, last, u = zeros(2 * variables, np.bool_), len(literals) - 1, np.uint64
    remaining_visits = _MAX_VISITS_PER_LITERAL * len(literals) + 1_000_000
    for c in range(len(keep)):
        begin, end = offsets[c], offsets[c + 1]
        if end - begin == shortest or not keep[c] or remaining_visits < 0:
            continue
        outside, marked = ~_compute_signature(literals, begin, end), False
        for i in range(begin, end):
            prefetch(starts, encode_literal(literals[u(min(i + PREFETCH_DISTANCE, last))]))
            prefetch(
                rows,
                3 * starts[u(encode_literal(literals[u(min(i + PREFETCH_DISTANCE // 2, last))]))],
            )
            x = encode_literal(literals[u(i)])
            for row in range(u(starts[u(x)]), u(starts[u(x + 1)])):
                if rows[row, 1] >= end - begin or not keep[c]:
                    break
                remaining_visits -= 1
                if rows[row, 2] & outside == 0:
                    if not marked:
                        _mark_literals(literals[begin:end], marks, True)
                        marked = True
                    other = rows[row, 0]
                    remaining_visits -= rows[row, 1]
                    keep[c] = not _are_all_marked(
                        literals[offsets[other] : offsets[other + 1]], marks
                    )
        if marked:
            _mark_literals(literals[begin:end], marks, False)
