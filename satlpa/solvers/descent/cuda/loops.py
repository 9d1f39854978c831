"""The two halves of a step, as CUDA loops around the update rule.

A *task* is one slot's part of a variable or a constraint: its index, the slot's position among the
2 ** `slot_shift` that share it, that shift, and whether the index is valid. A whole warp enters
these functions together, because they sum over its slots.
"""

from typing import Any

from satlpa.runtime.cuda.intrinsics import (
    above,
    int32,
    load_floats,
    load_integers,
    minimum,
    shuffle_xor,
    splat,
)
from satlpa.solvers.descent.cpu.arrays import DUAL, EXCESS, LINEAR_ROW_COUNT, PENALTY
from satlpa.solvers.descent.cuda.arguments import Dimensions, Tables
from satlpa.solvers.descent.cuda.team import (
    LANES,
    Thread,
    load_false_probability,
    load_parameter,
    load_state,
    load_streamed,
    store_state,
    store_streamed,
    sum_over_slots,
)
from satlpa.solvers.descent.parameters import WEIGHT
from satlpa.solvers.descent.state import BELOW_HALF
from satlpa.solvers.descent.update_rule import (
    compute_linear_force,
    load_multiplier_parameters,
    update_binary_clauses,
    update_clause,
    update_constraint,
    update_variable,
)

Task = tuple[int, int, int, bool]


def move_variable(
    thread: Thread, tables: Tables, sizes: Dimensions, task: Task, normal: Any, density: Any
) -> tuple[Any, Any]:
    """Move a variable of clauses. Return this slot's cost and count of violated binary clauses."""
    v, part, slot_shift, is_valid = task
    begin, middle, end, row_index = load_integers(tables.variables, 3 * v)
    balance = load_floats(tables.variables, 3 * v + 2)[0]
    velocity, scale = load_streamed(thread, 2 * v), load_streamed(thread, 2 * v + 1)
    row, p, stride = (thread, row_index), load_state(thread, v), 1 << slot_shift
    q, zero = 1 - p, splat(0, LANES)
    inverse_pq = 1 / (p * q)
    inverse_p, inverse_q = q * inverse_pq, p * inverse_pq
    force, quad, last = zero, int32(begin + part), int32(end * is_valid)
    while quad < last:
        a, b, c, d = load_integers(tables.occurrences, quad)
        total = load_state(thread, a) + load_state(thread, b)
        total += load_state(thread, c) + load_state(thread, d)
        force += total * (inverse_q if quad < middle else 0 - inverse_p)
        quad = int32(quad + stride)
    force = sum_over_slots(thread, force, slot_shift)

    up_cost = down_cost = up_count = down_count = zero
    if sizes.has_binary:
        shared = load_multiplier_parameters(row, density)
        positive, negative, binary_end, _ = load_integers(tables.variables, 3 * v + 1)
        up, up_cost, up_count = _pull_literal(
            thread, tables, sizes, task, (2 * v, positive, negative), shared, q
        )
        down, down_cost, down_count = _pull_literal(
            thread, tables, sizes, task, (2 * v + 1, negative, binary_end), shared, p
        )
        force += 0.5 * shared[0] * (up - down)
    moved = update_variable(row, p, velocity, force, scale, balance, normal)
    if is_valid and part == 0:
        store_streamed(thread, 2 * v, moved - p)
        store_state(thread, v, moved)

    positive_factor, negative_factor = (1 - moved) * inverse_q, moved * inverse_p
    quad = int32(begin + part)
    while quad < last:
        a, b, c, d = load_integers(tables.occurrences, quad)
        factor = positive_factor if quad < middle else negative_factor
        first, second = load_state(thread, a), load_state(thread, b)
        third, fourth = load_state(thread, c), load_state(thread, d)
        store_state(thread, a, first * factor)
        store_state(thread, b, second * factor)
        store_state(thread, c, third * factor)
        store_state(thread, d, fourth * factor)
        quad = int32(quad + stride)
    if not sizes.has_binary:
        return zero, zero
    is_false, is_true = above(1 - moved, BELOW_HALF), above(moved, BELOW_HALF)
    return is_false * up_cost + is_true * down_cost, is_false * up_count + is_true * down_count


def _pull_literal(
    thread: Thread,
    tables: Tables,
    sizes: Dimensions,
    task: Task,
    entries: tuple[int, int, int],
    parameters: Any,
    false_probability: Any,
) -> tuple[Any, Any, Any]:
    """`update_binary_clauses` for a literal, whose code and range of quads are in `entries`.

    Return the force, and this slot's cost and count of the others that have moved and are false.
    """
    _, part, slot_shift, is_valid = task
    code, begin, end = entries
    first_multiplier = sizes.variable_count + 1
    multiplier = load_state(thread, first_multiplier + code)
    plain = multiplied = cost = count = splat(0, LANES)
    quad, last = int32(begin + part), int32(end * is_valid)
    while quad < last:
        others = load_integers(tables.binary, 3 * quad)
        weights = load_floats(tables.binary, 3 * quad + 1)
        costs = load_floats(tables.binary, 3 * quad + 2)
        for i in range(4):
            false = load_false_probability(thread, others[i])
            plain += weights[i] * false
            multiplied += weights[i] * false * load_state(thread, first_multiplier + others[i])
            is_false = above(false, BELOW_HALF)
            cost += costs[i] * is_false
            count += above(splat(costs[i], LANES), 0) * is_false
        quad = int32(quad + (1 << slot_shift))
    plain = sum_over_slots(thread, plain, slot_shift)
    multiplied = sum_over_slots(thread, multiplied, slot_shift)
    multiplier, force = update_binary_clauses(
        parameters, multiplier, false_probability, plain, multiplied
    )
    if is_valid and part == 0:
        store_state(thread, first_multiplier + code, multiplier)
    return force, cost, count


def refresh_clause(
    thread: Thread,
    tables: Tables,
    sizes: Dimensions,
    task: Task,
    quads: tuple[int, int],
    parameters: Any,
) -> tuple[Any, Any]:
    """Update the clause whose literals are in the range `quads`. Return its cost and count."""
    c, part, slot_shift, is_valid = task
    weight, cost, _, _ = load_floats(tables.constraints, c)
    multiplier = load_streamed(thread, 2 * sizes.variable_count + c)
    product = smallest = splat(1, LANES)
    quad = int32(quads[0] + part)
    while quad < quads[1]:
        codes = load_integers(tables.literals, quad)
        for i in range(3):
            false = load_false_probability(thread, codes[i])
            product, smallest = product * false, minimum(smallest, false)
        if codes[3] != int32(2 * sizes.variable_count):
            false = load_false_probability(thread, codes[3])
            product, smallest = product * false, minimum(smallest, false)
        quad = int32(quad + (1 << slot_shift))
    product, smallest = _combine_clause_slots(thread, product, smallest, slot_shift)
    is_violated = splat(0, LANES)
    if is_valid and part == 0:
        is_violated = above(smallest, BELOW_HALF)
        multiplier, product = update_clause(parameters, weight, multiplier, product, is_violated)
        store_streamed(thread, 2 * sizes.variable_count + c, multiplier)
        store_state(thread, sizes.first_constraint_row + c, product)
    return cost * is_violated, is_violated


def _combine_clause_slots(
    thread: Thread, product: Any, smallest: Any, slot_shift: int
) -> tuple[Any, Any]:
    mask = thread.column_count
    while mask < int32(thread.column_count << slot_shift):
        product *= shuffle_xor(product, mask)
        smallest = minimum(smallest, shuffle_xor(smallest, mask))
        mask = int32(2 * mask)
    return product, smallest


def move_linear_variable(thread: Thread, tables: Tables, task: Task, normal: Any) -> Any:
    """Move a variable of linear constraints. Return the cost of its objective, in one slot."""
    v, part, slot_shift, is_valid = task
    begin, middle, end, row_index = load_integers(tables.variables, 3 * v)
    objective_force, true_cost, false_cost, _ = load_floats(tables.variables, 3 * v + 1)
    balance = load_floats(tables.variables, 3 * v + 2)[0]
    velocity, scale = load_streamed(thread, 2 * v), load_streamed(thread, 2 * v + 1)
    row, p, stride = (thread, row_index), load_state(thread, v), 1 << slot_shift
    force = cost = splat(0, LANES)
    quad, last = int32(begin + part), int32(end * is_valid)
    while quad < last:
        rows = load_integers(tables.occurrences, quad)
        coefficients = load_floats(tables.occurrence_coefficients, quad)
        true, total = p if quad < middle else 1 - p, splat(0, LANES)
        for i in range(4):
            excess = load_state(thread, rows[i] + EXCESS)
            penalty, dual = (
                load_state(thread, rows[i] + PENALTY),
                load_state(thread, rows[i] + DUAL),
            )
            total += compute_linear_force(excess, penalty, dual, coefficients[i], true)
        force += total if quad < middle else 0 - total
        quad = int32(quad + stride)
    force = sum_over_slots(thread, force, slot_shift)
    force += objective_force * load_parameter(row, WEIGHT)
    moved = update_variable(row, p, velocity, force, scale, balance, normal)
    if is_valid and part == 0:
        store_streamed(thread, 2 * v, moved - p)
        store_state(thread, v, moved)
        is_true = above(moved, 0.5)
        cost = true_cost * is_true + false_cost * (1 - is_true)
    quad = int32(begin + part)
    while quad < last:
        a, b, c, d = load_integers(tables.occurrences, quad)
        coefficients = load_floats(tables.occurrence_coefficients, quad)
        false_change = p - moved if quad < middle else moved - p
        first, second = load_state(thread, a + EXCESS), load_state(thread, b + EXCESS)
        third, fourth = load_state(thread, c + EXCESS), load_state(thread, d + EXCESS)
        store_state(thread, a + EXCESS, first + coefficients[0] * false_change)
        store_state(thread, b + EXCESS, second + coefficients[1] * false_change)
        store_state(thread, c + EXCESS, third + coefficients[2] * false_change)
        store_state(thread, d + EXCESS, fourth + coefficients[3] * false_change)
        quad = int32(quad + stride)
    return cost


def refresh_constraint(
    thread: Thread,
    tables: Tables,
    sizes: Dimensions,
    task: Task,
    quads: tuple[int, int],
    row: Any,
    parameters: Any,
) -> tuple[Any, Any]:
    """As `refresh_clause`, for a linear constraint."""
    c, part, slot_shift, is_valid = task
    weight, cost, bound, threshold = load_floats(tables.constraints, c)
    multiplier = load_streamed(thread, 2 * sizes.variable_count + c)
    total = rounded_total = is_violated = splat(0, LANES)
    quad = int32(quads[0] + part)
    while quad < quads[1]:
        codes = load_integers(tables.literals, quad)
        coefficients = load_floats(tables.coefficients, quad)
        for i in range(4):
            false = load_false_probability(thread, codes[i])
            total += coefficients[i] * false
            rounded_total += coefficients[i] * above(false, BELOW_HALF)
        quad = int32(quad + (1 << slot_shift))
    total = sum_over_slots(thread, total, slot_shift)
    rounded_total = sum_over_slots(thread, rounded_total, slot_shift)
    if is_valid and part == 0:
        is_violated = above(rounded_total, threshold)
        first = sizes.first_constraint_row + LINEAR_ROW_COUNT * c
        present = multiplier, load_state(thread, first + DUAL)
        multiplier, excess, penalty, dual = update_constraint(
            row, parameters, weight, present, total - bound, is_violated
        )
        store_streamed(thread, 2 * sizes.variable_count + c, multiplier)
        store_state(thread, first + EXCESS, excess)
        store_state(thread, first + PENALTY, penalty)
        store_state(thread, first + DUAL, dual)
    return cost * is_violated, is_violated
