"""The linear constraints' part of the weighting search's scores, after NuPBO (Chu et al., 2023).

A constraint's *excess* is its sum minus its bound, in exact integers, and it is violated if that
is positive. Its penalty is then its weight times (step + slope * excess). As in NuPBO, the slope
is inverse to the mean coefficient. The step is an addition: with it, a small excess counts among
large coefficients, and a soft constraint's penalty is close to its cost.
"""

from typing import NamedTuple

import numpy as np

from satlpa.formula.indexing import index_occurrences
from satlpa.formula.linear import LinearConstraints
from satlpa.runtime.jit.arrays import Bools, Float64s, Int32s, Int64s
from satlpa.runtime.jit.decorators import leaf, leaf_kernel
from satlpa.solvers.local_search.weighting.state import (
    KIND,
    WeightingState,
    add_violated,
    remove_violated,
    update_candidate,
)

_HARD_STEP, _SOFT_STEP = 0.3, 0.8
"""The step's fraction of the penalty for an excess of one mean coefficient."""
_VISITS_PER_TERM = 2
"""Updating a term takes about twice as long as visiting a literal of a clause."""


class LinearRows(NamedTuple):
    """Linear constraints with their terms in order of falling coefficients, and their excesses."""

    literals: Int32s
    coefficients: Int64s
    offsets: Int64s
    occurrence_offsets: Int32s
    """For each literal code, the start of its entries in the next two arrays."""
    occurrences: Int32s
    occurrence_coefficients: Int64s
    bounds: Int64s
    steps: Float64s
    slopes: Float64s
    excesses: Int64s
    first_row: int
    """The row of constraint 0, which is the number of clauses."""


def create_linear_rows(
    linear: LinearConstraints, variable_count: int, first_row: int
) -> LinearRows:
    """Index the constraints `linear` over `variable_count` variables as rows from `first_row`.

    No bound is negative.
    """
    lengths = np.diff(linear.offsets)
    constraint_indices = np.repeat(np.arange(len(lengths), dtype=np.int32), lengths)
    order = np.lexsort((-linear.coefficients, constraint_indices))
    literals, coefficients = linear.literals[order], linear.coefficients[order]
    offsets = linear.offsets.copy()
    starts, occurrences = index_occurrences(literals, offsets, variable_count)
    by_code = np.argsort(2 * np.abs(literals) + (literals < 0), kind="stable")
    totals = np.bincount(constraint_indices, coefficients, len(lengths))
    steps = np.where(linear.hard, _HARD_STEP, _SOFT_STEP)
    return LinearRows(
        literals,
        coefficients,
        offsets,
        starts,
        occurrences,
        coefficients[by_code],
        linear.bounds.copy(),
        steps,
        slopes=(1 - steps) * lengths / np.maximum(totals, 1),
        excesses=np.empty(len(lengths), np.int64),
        first_row=first_row,
    )


@leaf_kernel
def initialize_linear(linear: LinearRows, state: WeightingState) -> None:
    """Count the constraints into a new `state`."""
    for c in range(len(linear.bounds)):
        excess = -linear.bounds[c]
        for i in range(linear.offsets[c], linear.offsets[c + 1]):
            excess += linear.coefficients[i] * is_true(state.values, linear.literals[i])
        row = linear.first_row + c
        linear.excesses[c] = excess
        if excess > 0:
            add_violated(state, row)
        add_linear_weight(linear, state, row, state.weights[row])


@leaf
def is_true(values: Bools, literal: int) -> bool:
    """Whether `values` makes `literal` true."""
    return values[np.uint32(abs(literal) - 1)] == (literal > 0)


@leaf
def _compute_gain(excess: int, change: int, step: float, slope: float) -> float:
    """By how much the penalty falls if `change` is added to `excess`."""
    after = excess + change
    return step * (int(excess > 0) - int(after > 0)) + slope * (max(excess, 0) - max(after, 0))


@leaf
def add_linear_weight(linear: LinearRows, state: WeightingState, row: int, weight: float) -> int:
    """Add to the scores what `row` gives them at `weight`. Return the number of terms visited."""
    c, kind = row - linear.first_row, np.uint32(state.rows[row, KIND])
    excess, step, slope = linear.excesses[c], weight * linear.steps[c], weight * linear.slopes[c]
    for i in range(linear.offsets[c], linear.offsets[c + 1]):
        literal, coefficient = linear.literals[np.uint64(i)], linear.coefficients[np.uint64(i)]
        if coefficient <= -excess:
            return i - linear.offsets[c]
        change = -coefficient if is_true(state.values, literal) else coefficient
        variable = abs(literal) - 1
        state.scores[np.uint32(variable), kind] += _compute_gain(excess, change, step, slope)
        if change < 0:
            update_candidate(state, variable)
    return linear.offsets[c + 1] - linear.offsets[c]


@leaf
def update_linear(linear: LinearRows, state: WeightingState, variable: int) -> int:
    """Update the constraints of a flipped `variable`. Return the number of entries visited.

    The caller sets the scores of `variable` itself afterwards.
    """
    starts, u = linear.occurrence_offsets, np.uint64
    begin, middle, end = starts[2 * variable], starts[2 * variable + 1], starts[2 * variable + 2]
    visit_count = end - begin
    for i in range(begin, end):
        c, change = u(linear.occurrences[u(i)]), linear.occurrence_coefficients[u(i)]
        before = linear.excesses[c]
        after = before + (change if (i < middle) == state.values[variable] else -change)
        linear.excesses[c], row = after, u(linear.first_row) + c
        if before <= 0 < after:
            add_violated(state, row)
        elif after <= 0 < before:
            remove_violated(state, row)
        # A term's gain changes only if flipping it can cross the bound, before or after.
        min_coefficient = max(1 - max(before, after), min(before, after))
        kind, weight = np.uint32(state.rows[row, KIND]), state.weights[row]
        step, slope = weight * linear.steps[c], weight * linear.slopes[c]
        for k in range(linear.offsets[c], linear.offsets[c + u(1)]):
            literal, coefficient = linear.literals[u(k)], linear.coefficients[u(k)]
            if coefficient < min_coefficient:
                break
            visit_count += _VISITS_PER_TERM
            change = -coefficient if is_true(state.values, literal) else coefficient
            gain = _compute_gain(after, change, step, slope)
            gain -= _compute_gain(before, change, step, slope)
            state.scores[np.uint32(abs(literal) - 1), kind] += gain
            if gain > 0:
                update_candidate(state, abs(literal) - 1)
    return visit_count
