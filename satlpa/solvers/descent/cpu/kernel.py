"""The CPU kernel's main loop: it follows the schedule, takes steps and records each lane's cost."""

from typing import Any, NamedTuple

import numpy as np

from satlpa.runtime.jit.arrays import Float32s
from satlpa.runtime.jit.decorators import leaf, leaf_kernel
from satlpa.runtime.jit.lane_math import exp, sigmoid
from satlpa.runtime.jit.lanes import any_above, lane, load, minimum, splat, store
from satlpa.runtime.jit.random import draw_integer
from satlpa.solvers.descent.cpu.arrays import LITERAL_MULTIPLIERS, SCALE, LaneArrays, Lanes
from satlpa.solvers.descent.cpu.clause_loops import move_variables, update_clauses
from satlpa.solvers.descent.cpu.linear_loops import move_linear_variables, update_constraints
from satlpa.solvers.descent.layout import BinaryClauses, Clauses, LinearTerms, Variables
from satlpa.solvers.descent.parameters import (
    CLASS_COUNT,
    DAMPING,
    EXPONENTIAL,
    GROUP_COUNT,
    IDENTITY,
    KNOTS,
    LINKS,
    PARAMETER_COUNT,
    ROW_COUNT,
    VIOLATION_DECAY,
)
from satlpa.solvers.descent.state import (
    BEST_COST,
    BEST_STEP,
    INITIAL_DEVIATION,
    RECENT_COST,
    REFRESH_INTERVAL,
    VIOLATION_DENSITY,
)
from satlpa.solvers.descent.update_rule import clamp_probability

PREFETCH_MIN_ROWS = 120_000
"""Prefetching pays only with more rows of clauses and literals than the cache holds."""


class StepRange(NamedTuple):
    """The arguments of `DescentState.advance`, and the number of steps before them."""

    first_step: int
    step_count: int
    begin: float
    end: float
    model_count: int


@leaf_kernel
def advance_lanes(
    lanes: Lanes,
    variables: Variables,
    clauses: Clauses,
    binary: BinaryClauses | None,
    linear: LinearTerms | None,
    arrays: LaneArrays,
    schedule: Float32s,
    statistics: Float32s,
    best_point: Float32s,
    steps: StepRange,
) -> int:
    """Take `steps`, update `statistics` and `best_point`, and return the number of steps taken.

    Exactly one of `binary` and `linear` is None, and numba compiles only the other's loops.
    """
    variable_count = len(variables.classes)
    has_binary = int(len(arrays.false_probabilities) > 2 * len(lanes) * variable_count)
    prefetches = len(clauses.terms) + 4 * variable_count > PREFETCH_MIN_ROWS
    clause_column_count = VIOLATION_DECAY + 1 if linear is None else PARAMETER_COUNT
    for step in range(-1 if steps.first_step == 0 else 0, steps.step_count):  # -1 initialises.
        if step <= 0 or (steps.first_step + step) % REFRESH_INTERVAL == 0:
            progress = steps.begin + max(0, step) / steps.step_count * (steps.end - steps.begin)
            _evaluate_schedule(lanes, schedule, progress, clause_column_count, arrays.parameters)
        density = load(statistics, VIOLATION_DENSITY, lanes)
        cost = violated = splat(0, lanes)
        if step < 0:
            _initialize_scales(lanes, variables, arrays, has_binary)
        elif binary is not None:
            cost, violated = move_variables(
                lanes, variables, clauses, binary, arrays, density, prefetches
            )
        elif linear is not None:
            cost = move_linear_variables(lanes, variables, clauses, linear, arrays)
        for group in range(GROUP_COUNT):
            if clauses.group_starts[group] < clauses.group_starts[group + 1]:
                group_cost = group_count = splat(0, lanes)
                if binary is not None:
                    group_cost, group_count = update_clauses(
                        lanes, group, clauses, arrays, density, has_binary, prefetches
                    )
                if linear is not None:
                    group_cost, group_count = update_constraints(
                        lanes, group, clauses, linear, arrays, density
                    )
                cost, violated = cost + group_cost, violated + group_count
        if step >= 0:
            store(statistics, VIOLATION_DENSITY, violated / variable_count)
            model_count = _record_costs(
                lanes, cost, statistics, steps.first_step + step, arrays, has_binary, best_point
            )
            if model_count >= steps.model_count:
                return step + 1
    return steps.step_count


@leaf_kernel
def initialize_lanes(lanes: Lanes, center: Float32s, arrays: LaneArrays) -> None:
    """Put each lane at a random point near `center`."""
    false_probabilities, noise_table = arrays.false_probabilities, arrays.noise_table
    has_binary = int(len(false_probabilities) > 2 * len(lanes) * len(center))
    for v in range(len(center)):
        normal = load(noise_table, draw_integer(arrays.rng, len(noise_table) // len(lanes)), lanes)
        p = clamp_probability(center[v] + INITIAL_DEVIATION * normal)
        for row in range(1 + has_binary):
            store(false_probabilities, (2 * v << has_binary) + row, 1 - p)
            store(false_probabilities, (2 * v + 1 << has_binary) + row, p)
        for row in range(2 * has_binary):
            store(arrays.optimizer_state, 4 * v + LITERAL_MULTIPLIERS + row, splat(1, lanes))


@leaf
def _initialize_scales(
    lanes: Lanes, variables: Variables, arrays: LaneArrays, has_binary: int
) -> None:
    for v in range(len(variables.classes)):
        damping = load(arrays.parameters, PARAMETER_COUNT * variables.classes[v] + DAMPING, lanes)
        scale = exp(-variables.log_stiffness[v] * damping)
        store(arrays.optimizer_state, (v << 1 + has_binary) + SCALE, scale)


@leaf
def _evaluate_schedule(
    lanes: Lanes, schedule: Float32s, progress: float, clause_column_count: int, values: Float32s
) -> None:
    """Write every row's parameters at `progress` to `values`."""
    knot, knot_size = 0, PARAMETER_COUNT * ROW_COUNT
    while knot < len(KNOTS) - 2 and progress > KNOTS[knot + 1]:
        knot += 1
    fraction = (progress - KNOTS[knot]) / (KNOTS[knot + 1] - KNOTS[knot])
    for row in range(ROW_COUNT):
        for column in range(PARAMETER_COUNT if row < CLASS_COUNT else clause_column_count):
            index = PARAMETER_COUNT * row + column
            value = load(schedule, knot * knot_size + index, lanes)
            value += fraction * (load(schedule, (knot + 1) * knot_size + index, lanes) - value)
            if LINKS[column] != IDENTITY:
                value = exp(value) if LINKS[column] == EXPONENTIAL else sigmoid(value)
            store(values, index, value)


@leaf
def _record_costs(
    lanes: Lanes,
    cost: Any,
    statistics: Float32s,
    step: int,
    arrays: LaneArrays,
    has_binary: int,
    best_point: Float32s,
) -> int:
    """Record each lane's cost and keep the best point. Return how many lanes have reached 0."""
    lane_count, best_costs = len(lanes), load(statistics, BEST_COST, lanes)
    store(statistics, RECENT_COST, minimum(load(statistics, RECENT_COST, lanes), cost))
    if not any_above(best_costs, cost):
        return 0
    min_cost, best_lane, model_count = np.float32(np.inf), -1, 0
    for k in range(lane_count):
        min_cost = min(min_cost, statistics[BEST_COST * lane_count + k])
    for k in range(lane_count):
        if lane(cost, k) < statistics[BEST_COST * lane_count + k]:
            statistics[BEST_COST * lane_count + k] = lane(cost, k)
            statistics[BEST_STEP * lane_count + k] = step + 1
        if lane(cost, k) < min_cost:
            min_cost, best_lane = lane(cost, k), k
        model_count += statistics[BEST_COST * lane_count + k] == 0
    if best_lane >= 0:
        for v in range(len(best_point)):
            index = lane_count * (2 * v + 1 << has_binary) + best_lane
            best_point[v] = arrays.false_probabilities[np.uint64(index)]
    return model_count
