"""Bounded variable addition (VA), after Manthey, Heule and Biere (2012).

Where the formula has (l or R) for every literal l of one set and every remainder R of another,
those clauses are replaced by (l or x) and (R or not x), for a new variable x. The resolvents on x
are exactly the old clauses, so eliminating x gives back the old formula. It never adds to the
number of clauses or literals.
"""

from typing import NamedTuple

import numpy as np

from satlpa.augmentations.operation import Change, Scope
from satlpa.augmentations.rewriting import (
    are_equal_except,
    contains_literal,
    create_definition_change,
)
from satlpa.augmentations.subsumption import find_first_copies
from satlpa.formula.formula import Formula
from satlpa.formula.hashing import hash_remainders, index_hashes
from satlpa.runtime.jit.allocation import empty, zeros
from satlpa.runtime.jit.arrays import Bools, Int32s, Int64s, UInt64s
from satlpa.runtime.jit.decorators import kernel, leaf
from satlpa.runtime.jit.random import draw_integer, draw_permutation
from satlpa.runtime.jit.sorting import counting_sort

_MAX_VISITS_PER_LITERAL = 200
"""Visits for each literal of the formula, after which no more variables are sought."""


class _RemainderTable(NamedTuple):
    """The *remainder* of an index into `literals` is its clause without that literal."""

    literals: Int32s
    offsets: Int64s
    clause_indices: Int32s
    by_remainder: Int32s
    """The literal indices, with those of equal remainders together as a group."""
    group_indices: Int32s
    group_starts: Int32s
    alive: Bools
    marks: Bools


def add_variables(formula: Formula, scope: Scope) -> Change:
    """Add variables, up to `scope.share` of the number that occur."""
    new_variables = scope.allocate_variables(
        formula, scope.compute_quota(int(np.count_nonzero(formula.mask_used_variables())))
    )
    group_indices = index_hashes(hash_remainders(formula.literals, formula.offsets))[2]
    group_starts, by_remainder = counting_sort(group_indices, len(group_indices))
    clause_indices = np.repeat(np.arange(len(formula), dtype=np.int32), formula.lengths)
    is_repeat = ~find_first_copies(formula)  # These are kept unchanged.
    alive, marks = ~is_repeat, np.zeros(2 * formula.variables + 1, np.bool_)
    groups = by_remainder, group_indices, group_starts
    table = _RemainderTable(
        formula.literals, formula.offsets, clause_indices, *groups, alive, marks
    )
    is_long = np.repeat(formula.lengths > 1, formula.lengths)
    shared = np.flatnonzero((np.diff(group_starts)[group_indices] > 1) & is_long)
    codes = formula.codes[shared]
    starts, order = counting_sort(codes, int(codes.max(initial=-1)) + 1)
    literal_indices = shared[order]
    added, count = _add_variables(table, literal_indices, starts, new_variables, scope.rng)
    return create_definition_change(formula.select(alive | is_repeat), added, new_variables[:count])


@leaf
def _get_clause_slice(table: _RemainderTable, literal_index: int) -> slice:
    """The slice of `literals` that holds the clause of `literal_index`."""
    clause = table.clause_indices[literal_index]
    return slice(table.offsets[clause], table.offsets[clause + 1])


@leaf
def _get_group_range(table: _RemainderTable, literal_index: int) -> range:
    """The range of `by_remainder` that holds the group of `literal_index`."""
    group = table.group_indices[literal_index]
    return range(table.group_starts[group], table.group_starts[group + 1])


@leaf
def _find_matching_clause(table: _RemainderTable, literal_index: int, literal: int) -> int:
    """A live clause that is the remainder of `literal_index` plus `literal`, or -1."""
    literals = table.literals
    for i in _get_group_range(table, literal_index):
        other = table.by_remainder[i]
        if literals[other] == literal and table.alive[table.clause_indices[other]]:
            first, second = (
                literals[_get_clause_slice(table, literal_index)],
                literals[_get_clause_slice(table, other)],
            )
            if are_equal_except(first, literals[literal_index], second, literal, table.marks):
                return table.clause_indices[other]
    return -1


@leaf
def _find_most_frequent_literal(
    table: _RemainderTable, rows: Int64s, chosen: Int32s, counts: Int32s
) -> tuple[int, int, int]:
    """The literal outside `chosen` that occurs with the most remainders of `rows`.

    Return it, the number of those remainders, and the number of entries visited.
    """
    best = max_count = visit_count = 0
    for step in (1, -1):  # The second pass clears the counts.
        for literal_index in rows:
            for i in _get_group_range(table, literal_index):
                other = table.by_remainder[i]
                literal, visit_count = table.literals[other], visit_count + 1
                if table.alive[table.clause_indices[other]] and not contains_literal(
                    chosen, literal
                ):
                    counts[literal] += step
                    if step == 1 and counts[literal] > max_count:
                        best, max_count = literal, counts[literal]
    return best, max_count, visit_count


@leaf
def _grow_grid(
    table: _RemainderTable,
    literal_indices: Int64s,
    rows: Int64s,
    chosen: Int32s,
    counts: Int32s,
    remaining_visits: int,
) -> tuple[int, int, int]:
    """From one literal's `literal_indices`, add literals for as long as that saves more clauses.

    Fill `rows` with the indices that remain, and `chosen` with the literals. Return how many
    there are of each, and `remaining_visits`.
    """
    height, width = 0, 1
    for literal_index in literal_indices:
        rows[height] = literal_index
        height += table.alive[table.clause_indices[literal_index]]
    chosen[0] = table.literals[rows[0]]
    while height > 1 and remaining_visits > 0:
        literal, max_count, visit_count = _find_most_frequent_literal(
            table, rows[:height], chosen[:width], counts
        )
        remaining_count, remaining_visits = 0, remaining_visits - visit_count
        for i in range(height if max_count > 1 else 0):
            remaining_count += _find_matching_clause(table, rows[i], literal) >= 0
        if width * (remaining_count - 1) <= (width - 1) * (height - 1):
            break
        kept = 0
        for i in range(height):
            rows[kept] = rows[i]
            kept += _find_matching_clause(table, rows[i], literal) >= 0
        chosen[width], height, width = literal, remaining_count, width + 1
    return height, width, remaining_visits


@kernel
def _add_variables(
    table: _RemainderTable,
    literal_indices: Int64s,
    starts: Int32s,
    new_variables: Int32s,
    rng: UInt64s,
) -> tuple[Int32s, int]:
    added, defined_count, remaining_visits = (
        [0][:0],
        0,
        _MAX_VISITS_PER_LITERAL * len(table.literals),
    )
    counts, all_chosen = zeros(len(table.marks), np.int32), empty(len(table.marks), np.int32)
    all_rows = empty(len(literal_indices), np.int64)
    for code in draw_permutation(rng, len(starts) - 1):
        if defined_count == len(new_variables):
            break
        if starts[code + 1] - starts[code] < 2:
            continue
        own = literal_indices[starts[code] : starts[code + 1]]
        height, width, remaining_visits = _grow_grid(
            table, own, all_rows, all_chosen, counts, remaining_visits
        )
        if width < 2:
            continue
        rows, chosen = all_rows[:height], all_chosen[:width]
        x = new_variables[defined_count] * (2 * draw_integer(rng, 2) - 1)
        for literal in chosen:
            added.extend([int(np.int64(literal)), x, 0])
        for literal_index in rows:
            for literal in table.literals[_get_clause_slice(table, literal_index)]:
                added.append(-x if literal == chosen[0] else literal)
            added.append(0)
            for literal in chosen:
                clause = _find_matching_clause(table, literal_index, literal)
                if clause >= 0:
                    table.alive[clause] = False
        defined_count += 1
    return np.array(added, np.int32), defined_count
