"""The two halves of a step on linear constraints, as CPU loops around the update rule."""

from typing import Any

import numpy as np

from satlpa.runtime.jit.decorators import leaf
from satlpa.runtime.jit.lanes import above, at_least, load, splat, store
from satlpa.solvers.descent.cpu.arrays import (
    DUAL,
    EXCESS,
    LINEAR_ROW_COUNT,
    PENALTY,
    SCALE,
    VELOCITY,
    LaneArrays,
    Lanes,
)
from satlpa.solvers.descent.cpu.clause_loops import draw_noise_sequence, load_noise
from satlpa.solvers.descent.layout import Clauses, LinearTerms, Variables
from satlpa.solvers.descent.parameters import CLASS_COUNT, PARAMETER_COUNT, WEIGHT
from satlpa.solvers.descent.update_rule import (
    compute_linear_force,
    load_multiplier_parameters,
    load_parameter,
    update_constraint,
    update_variable,
)


@leaf
def move_linear_variables(
    lanes: Lanes, variables: Variables, clauses: Clauses, linear: LinearTerms, arrays: LaneArrays
) -> Any:
    """The first half of a step. Return the cost of the objective."""
    false_probabilities, optimizer_state = arrays.false_probabilities, arrays.optimizer_state
    noise_position, noise_stride = draw_noise_sequence(arrays)
    objective, cost = linear.objective, splat(0, lanes)
    for v in range(len(variables.classes)):
        row = arrays.parameters, PARAMETER_COUNT * variables.classes[v], lanes
        p = load(false_probabilities, 2 * v + 1, lanes)
        force = objective[v, 0] * load_parameter(row, WEIGHT)
        force += _sum_forces(lanes, clauses, linear, arrays, 2 * v, p)
        force -= _sum_forces(lanes, clauses, linear, arrays, 2 * v + 1, 1 - p)
        noise_position += noise_stride
        normal, balance = load_noise(lanes, arrays, noise_position), variables.balance[v]
        velocity = load(optimizer_state, 2 * v + VELOCITY, lanes)
        scale = load(optimizer_state, 2 * v + SCALE, lanes)
        moved = update_variable(row, p, velocity, force, scale, balance, normal)
        store(optimizer_state, 2 * v + VELOCITY, moved - p)
        store(false_probabilities, 2 * v + 1, moved)
        store(false_probabilities, 2 * v, 1 - moved)
        _shift_excesses(lanes, clauses, linear, arrays, 2 * v, p - moved)
        _shift_excesses(lanes, clauses, linear, arrays, 2 * v + 1, moved - p)
        is_true = above(moved, 0.5)
        cost += objective[v, 1] * is_true + objective[v, 2] * (1 - is_true)
    return cost


@leaf
def update_constraints(
    lanes: Lanes,
    group: int,
    clauses: Clauses,
    linear: LinearTerms,
    arrays: LaneArrays,
    violation_density: Any,
) -> tuple[Any, Any]:
    """The second half, for one group. Return the cost and the number of its violations."""
    group_starts, offsets, literals, terms, _, _ = clauses
    state, u = arrays.constraint_state, np.uint64
    row = arrays.parameters, PARAMETER_COUNT * (CLASS_COUNT + group), lanes
    shared = load_multiplier_parameters(row, violation_density)
    cost = violated = splat(0, lanes)
    for c in range(u(group_starts[group]), u(group_starts[group + 1])):
        total = rounded_total = splat(0, lanes)
        for i in range(u(offsets[c]), u(offsets[c + u(1)])):
            false = load(arrays.false_probabilities, literals[i], lanes)
            total += linear.coefficients[i] * false
            rounded_total += linear.coefficients[i] * at_least(false, 0.5)
        is_violated = above(rounded_total, linear.bounds[c, 1])
        cost, violated = cost + terms[c, 1] * is_violated, violated + is_violated
        first = LINEAR_ROW_COUNT * np.int64(c)
        present = load(arrays.multipliers, c, lanes), load(state, first + DUAL, lanes)
        multiplier, excess, penalty, dual = update_constraint(
            row, shared, terms[c, 0], present, total - linear.bounds[c, 0], is_violated
        )
        store(arrays.multipliers, c, multiplier)
        store(state, first + EXCESS, excess)
        store(state, first + PENALTY, penalty)
        store(state, first + DUAL, dual)
    return cost, violated


@leaf
def _sum_forces(
    lanes: Lanes,
    clauses: Clauses,
    linear: LinearTerms,
    arrays: LaneArrays,
    literal: int,
    true_probability: Any,
) -> Any:
    state, force = arrays.constraint_state, splat(0, lanes)
    for i in range(np.uint64(clauses.starts[literal]), np.uint64(clauses.starts[literal + 1])):
        first, coefficient = (
            LINEAR_ROW_COUNT * clauses.occurrences[i],
            linear.occurrence_coefficients[i],
        )
        excess, penalty = load(state, first + EXCESS, lanes), load(state, first + PENALTY, lanes)
        dual = load(state, first + DUAL, lanes)
        force += compute_linear_force(excess, penalty, dual, coefficient, true_probability)
    return force


@leaf
def _shift_excesses(
    lanes: Lanes,
    clauses: Clauses,
    linear: LinearTerms,
    arrays: LaneArrays,
    literal: int,
    false_change: Any,
) -> None:
    state = arrays.constraint_state
    for i in range(np.uint64(clauses.starts[literal]), np.uint64(clauses.starts[literal + 1])):
        row = LINEAR_ROW_COUNT * clauses.occurrences[i] + EXCESS
        store(
            state, row, load(state, row, lanes) + linear.occurrence_coefficients[i] * false_change
        )
