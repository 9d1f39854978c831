"""The two halves of a step on clauses, as CPU loops around the update rule.

Indices are cast to unsigned where that spares numba's test for a negative index.
"""

from typing import Any

import numpy as np

from satlpa.runtime.jit.arrays import Float32s, Int32s
from satlpa.runtime.jit.decorators import leaf
from satlpa.runtime.jit.lanes import (
    above,
    any_above,
    at_least,
    load,
    maximum,
    minimum,
    splat,
    store,
)
from satlpa.runtime.jit.prefetch import PREFETCH_DISTANCE, prefetch
from satlpa.runtime.jit.random import draw_integer
from satlpa.solvers.descent.cpu.arrays import (
    LITERAL_MULTIPLIERS,
    SCALE,
    VELOCITY,
    LaneArrays,
    Lanes,
)
from satlpa.solvers.descent.layout import BinaryClauses, Clauses, Variables
from satlpa.solvers.descent.parameters import CLASS_COUNT, HARD_GROUP_COUNT, PARAMETER_COUNT
from satlpa.solvers.descent.state import BELOW_HALF, MIN_PRODUCT
from satlpa.solvers.descent.update_rule import (
    load_multiplier_parameters,
    update_binary_clauses,
    update_clause,
    update_variable,
)

_TERNARY_GROUP = 2


@leaf
def draw_noise_sequence(arrays: LaneArrays) -> tuple[int, int]:
    """The start and the stride of one step's path through the noise table."""
    return draw_integer(arrays.rng, 1 << 24), draw_integer(arrays.rng, 1 << 24)


@leaf
def load_noise(lanes: Lanes, arrays: LaneArrays, position: int) -> Any:
    """Standard normal numbers for a `position` on that path."""
    mask = len(arrays.noise_table) // len(lanes) - 1
    return load(arrays.noise_table, position >> 14 & mask, lanes)


@leaf
def move_variables(
    lanes: Lanes,
    variables: Variables,
    clauses: Clauses,
    binary: BinaryClauses,
    arrays: LaneArrays,
    violation_density: Any,
    prefetches: bool,
) -> tuple[Any, Any]:
    """The first half of a step. Return the cost and the number of the violated binary clauses."""
    false_probabilities, optimizer_state, _, products, parameters, _, _ = arrays
    starts, occurrences = clauses.starts, clauses.occurrences
    has_binary, u = int(len(binary.terms) > 0), np.uint64
    noise_position, noise_stride = draw_noise_sequence(arrays)
    cost = violated = splat(0, lanes)
    for v in range(len(variables.classes)):
        row = parameters, PARAMETER_COUNT * variables.classes[v], lanes
        own, true_row, false_row = v << 1 + has_binary, 2 * v + 1 << has_binary, 2 * v << has_binary
        p = load(false_probabilities, true_row, lanes)
        q = load(false_probabilities, false_row, lanes)
        first, middle, last = u(starts[2 * v]), u(starts[2 * v + 1]), u(starts[2 * v + 2])
        if prefetches:
            for i in range(first + u(PREFETCH_DISTANCE), last + u(PREFETCH_DISTANCE)):
                prefetch(products, len(lanes) * np.int64(occurrences[i]))
        inverse_pq = 1 / (p * q)
        inverse_p, inverse_q = q * inverse_pq, p * inverse_pq
        force = _sum_products(lanes, products, occurrences, first, middle) * inverse_q
        force -= _sum_products(lanes, products, occurrences, middle, last) * inverse_p

        noise_position += noise_stride
        normal, balance = load_noise(lanes, arrays, noise_position), variables.balance[v]
        velocity = load(optimizer_state, own + VELOCITY, lanes)
        scale = load(optimizer_state, own + SCALE, lanes)
        if has_binary:
            shared = load_multiplier_parameters(row, violation_density)
            index = own + LITERAL_MULTIPLIERS
            up_multiplier, up, up_max = _pull_literal(
                lanes, binary, arrays, 2 * v, index, shared, q, prefetches
            )
            down_multiplier, down, down_max = _pull_literal(
                lanes, binary, arrays, 2 * v + 1, index + 1, shared, p, prefetches
            )
            force += 0.5 * shared[0] * (up - down)
            moved = update_variable(row, p, velocity, force, scale, balance, normal)
            store(false_probabilities, false_row + 1, (1 - moved) * up_multiplier)
            store(false_probabilities, true_row + 1, moved * down_multiplier)
            signs = (2 * v, 1 - moved, up_max), (2 * v + 1, moved, down_max)
            for literal, false, other_max in signs:
                if any_above(minimum(false, other_max), BELOW_HALF):
                    other_cost, count = _count_false_others(lanes, binary, arrays, literal)
                    cost += above(false, BELOW_HALF) * other_cost
                    violated += above(false, BELOW_HALF) * count
        else:
            moved = update_variable(row, p, velocity, force, scale, balance, normal)
        store(optimizer_state, own + VELOCITY, moved - p)
        store(false_probabilities, true_row, moved)
        store(false_probabilities, false_row, 1 - moved)
        _scale_products(lanes, products, occurrences, first, middle, (1 - moved) * inverse_q)
        _scale_products(lanes, products, occurrences, middle, last, moved * inverse_p)
    return cost, violated


@leaf
def update_clauses(
    lanes: Lanes,
    group: int,
    clauses: Clauses,
    arrays: LaneArrays,
    violation_density: Any,
    has_binary: int,
    prefetches: bool,
) -> tuple[Any, Any]:
    """The second half, for one group. Return the cost and the number of its violated clauses."""
    group_starts, offsets, literals, terms, _, _ = clauses
    false, multipliers, u = arrays.false_probabilities, arrays.multipliers, np.uint64
    row = arrays.parameters, PARAMETER_COUNT * (CLASS_COUNT + group), lanes
    shared = load_multiplier_parameters(row, violation_density)
    cost = violated = splat(0, lanes)
    begin = u(offsets[group_starts[group]])
    for c in range(u(group_starts[group]), u(group_starts[group + 1])):
        product = smallest = load(false, literals[begin] << has_binary, lanes)
        if group % HARD_GROUP_COUNT == _TERNARY_GROUP:
            if prefetches:
                for ahead in range(PREFETCH_DISTANCE, PREFETCH_DISTANCE + 3):
                    prefetch(false, len(lanes) * (literals[begin + u(ahead)] << has_binary))
            second = load(false, literals[begin + u(1)] << has_binary, lanes)
            third = load(false, literals[begin + u(2)] << has_binary, lanes)
            product, smallest = product * second * third, minimum(minimum(smallest, second), third)
            begin += u(3)
        else:
            i, end = begin + u(1), u(offsets[c + u(1)])
            if prefetches:
                for ahead in range(begin + u(PREFETCH_DISTANCE), end + u(PREFETCH_DISTANCE)):
                    prefetch(false, len(lanes) * (literals[ahead] << has_binary))
            if (end - i) & u(1):
                second = load(false, literals[i] << has_binary, lanes)
                product, smallest, i = product * second, minimum(smallest, second), i + u(1)
            while i < end:
                second = load(false, literals[i] << has_binary, lanes)
                third = load(false, literals[i + u(1)] << has_binary, lanes)
                product = maximum(product * (second * third), MIN_PRODUCT)
                smallest, i = minimum(smallest, minimum(second, third)), i + u(2)
            product, begin = product * above(product, MIN_PRODUCT), end
        is_violated = at_least(smallest, 0.5)  # Faster here than a test against BELOW_HALF.
        cost, violated = cost + terms[c, 1] * is_violated, violated + is_violated
        multiplier = load(multipliers, c, lanes)
        multiplier, product = update_clause(shared, terms[c, 0], multiplier, product, is_violated)
        store(multipliers, c, multiplier)
        store(arrays.constraint_state, c, product)
    return cost, violated


@leaf
def _sum_products(lanes: Lanes, products: Float32s, clauses: Int32s, begin: Any, end: Any) -> Any:
    """Sum in two accumulators, so that an addition does not wait for the previous one."""
    even = odd = splat(0, lanes)
    if (end - begin) & np.uint64(1):
        odd = load(products, clauses[begin], lanes)
        begin += np.uint64(1)
    while begin < end:
        even += load(products, clauses[begin], lanes)
        odd += load(products, clauses[begin + np.uint64(1)], lanes)
        begin += np.uint64(2)
    return even + odd


@leaf
def _scale_products(
    lanes: Lanes, products: Float32s, clauses: Int32s, begin: Any, end: Any, factor: Any
) -> None:
    if (end - begin) & np.uint64(1):
        store(products, clauses[begin], load(products, clauses[begin], lanes) * factor)
        begin += np.uint64(1)
    while begin < end:
        first, second = clauses[begin], clauses[begin + np.uint64(1)]
        store(products, first, load(products, first, lanes) * factor)
        store(products, second, load(products, second, lanes) * factor)
        begin += np.uint64(2)


@leaf
def _pull_literal(
    lanes: Lanes,
    binary: BinaryClauses,
    arrays: LaneArrays,
    literal: int,
    multiplier_row: int,
    parameters: Any,
    false_probability: Any,
    prefetches: bool,
) -> tuple[Any, Any, Any]:
    """`update_binary_clauses` for a literal, and the others' largest false probability."""
    starts, others, terms = binary
    false, u = arrays.false_probabilities, np.uint64
    plain = multiplied = largest = splat(0, lanes)
    i, end = u(starts[2 * literal]), u(starts[2 * literal + 2])
    if prefetches:
        for ahead in range(i + u(PREFETCH_DISTANCE), end + u(PREFETCH_DISTANCE)):
            prefetch(false, len(lanes) * 2 * others[ahead])
    if (end - i) & u(1):
        first, weight = 2 * others[i], terms[i, 0]
        largest = load(false, first, lanes)
        plain, multiplied = weight * largest, weight * load(false, first + 1, lanes)
        i += u(1)
    while i < end:
        first, second = 2 * others[i], 2 * others[i + u(1)]
        weight, second_weight = terms[i, 0], terms[i + u(1), 0]
        first_false, second_false = load(false, first, lanes), load(false, second, lanes)
        first_scaled, second_scaled = load(false, first + 1, lanes), load(false, second + 1, lanes)
        plain += weight * first_false + second_weight * second_false
        multiplied += weight * first_scaled + second_weight * second_scaled
        largest, i = maximum(largest, maximum(first_false, second_false)), i + u(2)
    multiplier = load(arrays.optimizer_state, multiplier_row, lanes)
    multiplier, force = update_binary_clauses(
        parameters, multiplier, false_probability, plain, multiplied
    )
    store(arrays.optimizer_state, multiplier_row, multiplier)
    return multiplier, force, largest


@leaf
def _count_false_others(
    lanes: Lanes, binary: BinaryClauses, arrays: LaneArrays, literal: int
) -> tuple[Any, Any]:
    """The cost and the number of a literal's binary clauses whose other has moved and is false."""
    starts, others, terms = binary
    cost = count = splat(0, lanes)
    for i in range(np.uint64(starts[2 * literal]), np.uint64(starts[2 * literal + 1])):
        is_false = above(load(arrays.false_probabilities, 2 * others[i], lanes), BELOW_HALF)
        cost, count = cost + terms[i, 1] * is_false, count + is_false
    return cost, count
