"""Moving an assignment towards an initial one without making its score worse.

A changed variable is reverted to its initial value. If that violates a constraint, further changed
variables of the constraint are reverted, and so on. Such a *chain* is kept as soon as the score is
no worse than before it, and is undone if it ends without that.
"""

import functools
from typing import NamedTuple

import numpy as np

from satlpa.formula.formula import Formula
from satlpa.formula.indexing import encode_literal, index_occurrences
from satlpa.formula.linear import LinearConstraints
from satlpa.runtime.jit.allocation import empty, zeros
from satlpa.runtime.jit.arrays import (
    Bools,
    Int8s,
    Int32s,
    Int64s,
    UInt64s,
    get_read_only_view,
)
from satlpa.runtime.jit.decorators import inline, kernel

_MIN_VISIT_COUNT, _VISITS_PER_TERM = 300_000, 4
"""One call visits up to the first number of terms, plus the second for each term of the problem."""
_CHAIN_GROWTH = 8
"""After a pass that reverts nothing, chains may be this many times as long."""
_HARD, _SOFT = range(2)


class Rows(NamedTuple):
    """Clauses and linear constraints, all in the form of `LinearConstraints`, with an index."""

    literals: Int32s
    coefficients: Int64s
    """Empty if there are only clauses, as is `occurrence_coefficients`. That stands for all 1s."""
    offsets: Int64s
    bounds: Int64s
    penalties: UInt64s
    """The weight of a soft row, and 1 for a hard one."""
    hard: Bools
    starts: Int32s
    """The literal with code c occurs at the indices `starts[c]:starts[c + 1]` of the next two."""
    occurrence_rows: Int32s
    occurrence_coefficients: Int64s


def build_rows(formula: Formula, linear: LinearConstraints | None) -> Rows:
    """Index the clauses of `formula` and the constraints of `linear`, for `revert_changes`."""
    linear = linear or LinearConstraints.create_empty()
    literals = get_read_only_view(np.concatenate([-formula.literals, linear.literals]))
    offsets = np.concatenate([formula.offsets, len(formula.literals) + linear.offsets[1:]])
    bounds = np.concatenate([formula.lengths - 1, linear.bounds])
    hard, penalties = np.zeros(len(bounds), np.bool_), np.ones(len(bounds), np.uint64)
    if formula.weights is not None:
        hard = np.concatenate([formula.hard, linear.hard])
        penalties = np.concatenate([formula.weights, linear.weights]) + hard
    starts, row_indices = index_occurrences(
        literals, get_read_only_view(offsets), formula.variables
    )
    coefficients = by_occurrence = np.empty(0, np.int64)
    if len(linear.literals):
        coefficients = np.append(np.ones(len(formula.literals), np.int64), linear.coefficients)
        term_offsets = get_read_only_view(np.arange(len(literals) + 1))
        by_occurrence = coefficients[
            index_occurrences(literals, term_offsets, formula.variables)[1]
        ]
    index = starts, row_indices, by_occurrence
    return Rows(literals, coefficients, offsets, bounds, penalties, hard, *index)


def revert_changes(rows: Rows, assignment: Bools, initial: Int8s) -> Bools:
    """Return `assignment`, with values reset to the signs in `initial` where that costs nothing.

    Args:
        rows: The problem, from `build_rows`.
        assignment: A value for each variable. It is not modified.
        initial: For each variable 1 (true), -1 (false) or 0 (unknown, so never reset).

    >>> rows = build_rows(Formula.from_clauses([[1, 2], [-3, 4], [3, -4]]), None)
    >>> revert_changes(rows, np.ones(4, bool), np.full(4, -1, np.int8)).tolist()
    [False, True, False, False]
    """
    values = assignment.copy()
    _revert_changes(rows, values, initial, _MIN_VISIT_COUNT + _VISITS_PER_TERM * len(rows.literals))
    return values


@functools.cache
def load_proximity_kernels() -> None:
    """Load the kernels of this module, so that no search's clock includes that."""
    rows = build_rows(Formula.from_clauses([[1]]), None)
    revert_changes(rows, np.ones(1, np.bool_), np.ones(1, np.int8))


@kernel
def _revert_changes(rows: Rows, values: Bools, initial: Int8s, max_visit_count: int) -> None:
    sums, score = zeros(len(rows.bounds), np.int64), zeros(2, np.uint64)
    for row in range(len(sums)):
        for i in range(rows.offsets[row], rows.offsets[row + 1]):
            is_true = values[abs(rows.literals[i]) - 1] == (rows.literals[i] > 0)
            sums[row] += _get_coefficient(rows.coefficients, i) * is_true
        if sums[row] > rows.bounds[row]:
            score[_HARD if rows.hard[row] else _SOFT] += rows.penalties[row]
    chain, pending = empty(len(values), np.int32), empty(len(rows.literals), np.int32)
    max_length, visit_count = 1, 0
    while max_length < _CHAIN_GROWTH * len(values) and visit_count < max_visit_count:
        has_reverted = False
        for first in range(len(values)):
            if visit_count >= max_visit_count or not _is_changed(values, initial, first):
                continue
            hard_count, cost = score[_HARD], score[_SOFT]
            variable, length, pending_count, is_kept = first, 0, 0, False
            while variable >= 0 and length < max_length and not is_kept:
                chain[length], length = variable, length + 1
                pending_count = _flip_variable(
                    rows, values, sums, score, variable, pending, pending_count
                )
                visit_count += 2 * (rows.starts[2 * variable + 2] - rows.starts[2 * variable])
                is_kept = score[_HARD] < hard_count or (
                    score[_HARD] == hard_count and score[_SOFT] <= cost
                )
                variable = -1
                while variable < 0 and pending_count and length < max_length:
                    row = pending[pending_count - 1]
                    if sums[row] > rows.bounds[row]:
                        variable = _find_changed_variable(rows, values, initial, row)
                        visit_count += rows.offsets[row + 1] - rows.offsets[row]
                        if variable < 0 and rows.hard[row]:  # No reverting can satisfy it.
                            break
                    pending_count -= variable < 0
            has_reverted |= is_kept
            for i in range(0 if is_kept else length):
                _flip_variable(rows, values, sums, score, chain[i], pending, 0)
        max_length = 1 if has_reverted else _CHAIN_GROWTH * max_length
        visit_count += len(values) // 4


@inline
def _get_coefficient(coefficients: Int64s, index: int) -> int:
    return coefficients[index] if len(coefficients) else 1


@inline
def _is_changed(values: Bools, initial: Int8s, variable: int) -> bool:
    return initial[variable] == 1 - 2 * values[variable]


@inline
def _find_changed_variable(rows: Rows, values: Bools, initial: Int8s, row: int) -> int:
    """Return a changed variable whose reverting lowers the sum of `row`, or -1."""
    for i in range(rows.offsets[row], rows.offsets[row + 1]):
        variable = abs(rows.literals[i]) - 1
        if values[variable] == (rows.literals[i] > 0) and _is_changed(values, initial, variable):
            return variable
    return -1


@inline
def _flip_variable(
    rows: Rows,
    values: Bools,
    sums: Int64s,
    score: UInt64s,
    variable: int,
    pending: Int32s,
    pending_count: int,
) -> int:
    """Flip `variable`, push the newly violated rows on `pending`, and return `pending_count`."""
    values[variable] = not values[variable]
    true_code = encode_literal(variable + 1 if values[variable] else -variable - 1)
    for i in range(rows.starts[2 * variable], rows.starts[2 * variable + 2]):
        row = rows.occurrence_rows[i]
        is_true = rows.starts[true_code] <= i < rows.starts[true_code + 1]
        was_violated = sums[row] > rows.bounds[row]
        sums[row] += _get_coefficient(rows.occurrence_coefficients, i) * (2 * is_true - 1)
        if was_violated != (sums[row] > rows.bounds[row]):
            kind = _HARD if rows.hard[row] else _SOFT
            if was_violated:
                score[kind] -= rows.penalties[row]
            else:
                score[kind] += rows.penalties[row]
                pending[pending_count], pending_count = row, pending_count + 1
    return pending_count
