"""Clause resolution (CR): from (A or x) and (B or not x), add (A or B).

The two clauses imply their resolvent, so the models stay the same. Tautologies and clauses that
are already there are not added. An empty resolvent is.
"""

import numpy as np

from satlpa.augmentations.operation import Change, Scope
from satlpa.formula.formula import Formula
from satlpa.formula.hashing import create_table, hash_clause, insert_hash, prefetch_slot
from satlpa.formula.indexing import encode_literal, get_sign
from satlpa.formula.overlap import compute_clause_hashes
from satlpa.runtime.jit.arrays import Int8s, Int32s, Int64s, UInt64s
from satlpa.runtime.jit.decorators import inline, leaf_kernel
from satlpa.runtime.jit.prefetch import prefetch
from satlpa.runtime.jit.random import draw_integer

TAUTOLOGY = -1
_MAX_CONSECUTIVE_FAILURES = 2000
"""After this many consecutive draws that add nothing, few new resolvents can remain."""
_BLOCK_SIZE = 16
"""Pairs are drawn a block ahead of their resolution, so that the cache misses overlap."""


def add_resolvents(formula: Formula, scope: Scope) -> Change:
    """Add random resolvents, up to `scope.share` of the number of clauses.

    With a focus, half of the draws start from a clause that lies within it.
    """
    quota = scope.compute_quota(len(formula))
    focus = np.empty(0, np.int64)
    if scope.focus is not None:
        focus = np.flatnonzero(formula.mask_clauses_within(scope.focus))
    size, max_clause_count = len(formula.literals), len(formula) + quota
    literals, offsets = (
        np.empty(size + scope.literal_capacity + 2, np.int32),
        np.empty(max_clause_count + 1, np.int64),
    )
    literals[:size], offsets[: len(formula) + 1] = formula.literals, formula.offsets
    count = _draw_resolvents(
        formula.literals,
        formula.offsets,
        *formula.occurrences,
        focus,
        literals,
        offsets,
        compute_clause_hashes(formula),
        create_table(max_clause_count),
        np.zeros(formula.variables + 1, np.int8),
        np.empty((_BLOCK_SIZE, 3), np.int32),
        np.empty(_BLOCK_SIZE, np.uint64),
        scope.rng.copy(),
        scope.rng,
    )
    result = Formula.from_trusted_arrays(
        formula.variables, literals[: offsets[count]], offsets[: count + 1]
    )
    return Change(result, len(result) - len(formula))


@inline
def write_resolvent(
    first: Int32s, second: Int32s, pivot: int, marks: Int8s, out: Int32s, end_index: int
) -> int:
    """Write the resolvent on `pivot` to `out[end_index:]`. Return its end, or `TAUTOLOGY`.

    `marks` has a zero for each variable, before and after.
    """
    for literal in first:
        if abs(literal) != pivot:
            marks[abs(literal)] = get_sign(literal)
            out[end_index] = literal
            end_index += 1
    for literal in second:
        if marks[abs(literal)] == -get_sign(literal):
            end_index = TAUTOLOGY
            break
        if abs(literal) != pivot and marks[abs(literal)] == 0:
            out[end_index] = literal
            end_index += 1
    for literal in first:
        marks[abs(literal)] = 0
    return end_index


@inline
def _draw_clause_pairs(
    literals: Int32s,
    offsets: Int64s,
    starts: Int32s,
    clauses: Int32s,
    focus: Int64s,
    rng: UInt64s,
    pairs: Int32s,
    states: UInt64s,
) -> None:
    """Fill `pairs` with (clause, pivot, other clause), with pivot 0 if there is no other clause.

    `states` gets the generator's state after each.
    """
    u = np.uint64
    for k in range(len(pairs)):
        focused = len(focus) > 0 and draw_integer(rng, 2) == 0
        clause = (
            focus[draw_integer(rng, len(focus))] if focused else draw_integer(rng, len(offsets) - 1)
        )
        begin, length = offsets[u(clause)], offsets[u(clause + 1)] - offsets[u(clause)]
        pairs[k, 0], pairs[k, 1], pairs[k, 2] = clause, 0, 0
        if length:
            pivot = literals[u(begin + draw_integer(rng, length))]
            first, last = starts[u(encode_literal(-pivot))], starts[u(encode_literal(-pivot) + 1)]
            if first < last:
                pairs[k, 1], pairs[k, 2] = (
                    abs(pivot),
                    clauses[u(first + draw_integer(rng, last - first))],
                )
        states[k] = rng[0]
    for k in range(len(pairs)):
        prefetch(literals, offsets[u(pairs[k, 2])])


@leaf_kernel
def _draw_resolvents(
    literals: Int32s,
    offsets: Int64s,
    starts: Int32s,
    clauses: Int32s,
    focus: Int64s,
    out: Int32s,
    ends: Int64s,
    keys: UInt64s,
    known: UInt64s,
    marks: Int8s,
    pairs: Int32s,
    states: UInt64s,
    lookahead_rng: UInt64s,
    rng: UInt64s,
) -> int:
    """Add resolvents to `out` and `ends`, which begin with the old clauses. Return the new count.

    `keys` has the old clauses' hashes, and `known` is an empty table. `lookahead_rng`, a copy of
    `rng`, fills `pairs` and `states`.
    """
    for clause in range(len(keys)):
        prefetch_slot(known, keys, clause)
        insert_hash(known, keys[clause])
    size, count = len(literals), len(keys)
    max_clause_count, max_literal_count = len(ends) - 1, len(out) - 2
    failure_count = draws = 0
    remaining_visits = 20 * (size + max_clause_count - count) + 200
    while (
        count < max_clause_count
        and remaining_visits > 0
        and failure_count < _MAX_CONSECUTIVE_FAILURES
    ):
        k = draws % _BLOCK_SIZE
        if k == 0:
            _draw_clause_pairs(
                literals, offsets, starts, clauses, focus, lookahead_rng, pairs, states
            )
        draws, remaining_visits, failure_count, rng[0] = (
            draws + 1,
            remaining_visits - 2,
            failure_count + 1,
            states[k],
        )
        first = literals[offsets[pairs[k, 0]] : offsets[pairs[k, 0] + 1]]
        second = literals[offsets[pairs[k, 2]] : offsets[pairs[k, 2] + 1]]
        if pairs[k, 1] == 0 or size + len(first) + len(second) - 2 > max_literal_count:
            continue
        remaining_visits -= len(first) + len(second)
        end = write_resolvent(first, second, pairs[k, 1], marks, out, size)
        if end != TAUTOLOGY and insert_hash(known, hash_clause(out, size, end)):
            size, failure_count = end, 0
            count += 1
            ends[count] = size
    return count
