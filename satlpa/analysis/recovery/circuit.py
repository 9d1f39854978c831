"""Reading the clauses of an encoding as a circuit, and testing whether that circuit counts.

Counters, totalizers and sorting networks define each auxiliary variable by implications: it is true
if one of the clauses that have it as their *head* is otherwise violated. Clauses without a head are
*checks*. One pass in topological order evaluates the circuit on 64 assignments, one per bit.
"""

from typing import NamedTuple

import numpy as np

from satlpa.runtime.jit.arrays import Int8s, Int32s, Int64s, UInt64s
from satlpa.runtime.jit.decorators import leaf, leaf_kernel
from satlpa.runtime.jit.random import draw_integer

_ALL_LANES = np.uint64(2**64 - 1)
_SAMPLE_COUNT = 32
"""A pass has this many samples at the bound, and as many just above it."""
_MIN_PASS_COUNT, _MAX_PASS_COUNT = 3, 64
_UNVISITED, _OPEN, _DEFINED = range(3)


class Circuit(NamedTuple):
    """Clauses, with the head of each or 0, and a topological `order` of their indices."""

    literals: Int32s
    offsets: Int64s
    heads: Int32s
    order: Int32s


class Workspace(NamedTuple):
    """Temporary arrays. `next_clauses` is indexed by clause, and the others by variable."""

    values: UInt64s
    positive_counts: Int32s
    first_clauses: Int32s
    next_clauses: Int32s
    visit_states: Int8s
    stack: Int32s


@leaf_kernel
def evaluate_circuit(circuit: Circuit, begin: int, end: int, values: UInt64s) -> np.uint64:
    """Set the heads of `circuit.order[begin:end]` in `values`, where they must be 0 on entry.

    Return the mask of the lanes in which a check is violated.
    """
    literals, offsets, heads, order = circuit
    failed_lanes = np.uint64(0)
    for clause in order[begin:end]:
        violated = _ALL_LANES
        for literal in literals[offsets[clause] : offsets[clause + 1]]:
            violated &= values[abs(literal)] ^ (_ALL_LANES * np.uint64(literal > 0))
        if heads[clause]:
            values[heads[clause]] |= violated
        else:
            failed_lanes |= violated
    return failed_lanes


@leaf_kernel
def build_circuit(
    circuit: Circuit, begin: int, end: int, first: int, last: int, workspace: Workspace
) -> bool:
    """Fill in `heads` and `order` for the clauses `begin:end`. Return whether they are a circuit.

    The auxiliary variables are `first` to `last`. Only a modulo totalizer has two positive ones in
    a clause: a digit, which is the rarer and is the head, and a carry, which other clauses define.
    """
    literals, offsets, heads, order = circuit
    _, positive_counts, first_clauses, next_clauses, visit_states, stack = workspace
    for variable in range(first, last + 1):
        positive_counts[variable], first_clauses[variable] = 0, -1
        visit_states[variable] = _UNVISITED
    for literal in literals[offsets[begin] : offsets[end]]:
        positive_counts[abs(literal)] += literal >= first
    ordered_count, first_check = begin, end
    for clause in range(begin, end):
        head = 0
        for literal in literals[offsets[clause] : offsets[clause + 1]]:
            if literal >= first and (not head or positive_counts[literal] < positive_counts[head]):
                head = literal
        heads[clause] = head
        if head:
            next_clauses[clause], first_clauses[head] = first_clauses[head], clause
        else:
            first_check -= 1
            order[first_check] = clause
    for clause in range(begin, end):
        for literal in literals[offsets[clause] : offsets[clause + 1]]:
            if literal >= first and literal != heads[clause]:
                is_rarer = positive_counts[heads[clause]] < positive_counts[literal]
                is_binary = offsets[clause + 1] - offsets[clause] == 2
                if is_binary or not is_rarer or first_clauses[literal] < 0:
                    return False
    for root in range(first, last + 1):
        stack[0], depth = root, 0
        while depth >= 0:
            head = stack[depth]
            visit_states[head], clause, operand = _OPEN, first_clauses[head], 0
            if clause < 0:
                visit_states[head], depth = _DEFINED, depth - 1
                continue
            for literal in literals[offsets[clause] : offsets[clause + 1]]:
                variable = abs(literal)
                if variable >= first and variable != head and visit_states[variable] != _DEFINED:
                    operand = variable
            if not operand:
                order[ordered_count], first_clauses[head] = clause, next_clauses[clause]
                ordered_count += 1
            elif visit_states[operand] == _OPEN:
                return False
            else:
                depth += 1
                stack[depth] = operand
    return True


@leaf_kernel
def find_bound(
    circuit: Circuit,
    begin: int,
    end: int,
    first: int,
    last: int,
    inputs: Int32s,
    values: UInt64s,
    rng: UInt64s,
) -> int:
    """Return k if the checks pass when at most k of the literals `inputs` are true, or else -1.

    `begin`, `end`, `first` and `last` are as in `build_circuit`. A 64-ary search gives k. Cyclic
    windows over random permutations of `inputs` then test it, so the result is not a proof.
    """
    input_count = len(inputs)
    bound, failing_count = -1, input_count + 1
    while bound + 1 < failing_count:
        stride = (failing_count - bound + 62) // 64
        for index, literal in enumerate(inputs):  # Lane j has bound + 1 + j * stride true inputs.
            lane = max(0, (index - bound - 1) // stride + 1)
            _set_literal(
                values, literal, _ALL_LANES << np.uint64(lane) if lane < 64 else ~_ALL_LANES
            )
        failed_lanes, lane = _evaluate_from_zero(circuit, begin, end, first, last, values), 0
        while lane < 64 and not (failed_lanes >> np.uint64(lane)) & np.uint64(1):
            lane += 1
        if lane < 64:
            failing_count = min(failing_count, bound + 1 + lane * stride)
        if lane:
            bound = min(failing_count - 1, bound + 1 + (lane - 1) * stride)
    if bound < 1 or bound >= input_count:
        return -1
    # Enough windows that each input is inside one and outside another.
    window_count = input_count // max(1, min(bound, input_count - bound - 1))
    for _ in range(min(_MIN_PASS_COUNT + window_count // _SAMPLE_COUNT, _MAX_PASS_COUNT)):
        _draw_samples(inputs, bound, values, rng)
        failed_lanes = _evaluate_from_zero(circuit, begin, end, first, last, values)
        if failed_lanes != _ALL_LANES << np.uint64(_SAMPLE_COUNT):
            return -1
    return bound


@leaf
def _draw_samples(inputs: Int32s, bound: int, values: UInt64s, rng: UInt64s) -> None:
    """Make `bound` of `inputs` true in each low lane of `values`, and one more in each high one."""
    input_count = len(inputs)
    for index in range(input_count):
        other = draw_integer(rng, index + 1)
        inputs[index], inputs[other] = inputs[other], inputs[index]
    for index, literal in enumerate(inputs):
        lanes = 0
        for lane in range(_SAMPLE_COUNT):
            position = index - lane * input_count // _SAMPLE_COUNT
            position += input_count * (position < 0)
            lanes |= (position < bound) << lane | (position <= bound) << (lane + _SAMPLE_COUNT)
        _set_literal(values, literal, lanes)


@leaf
def _set_literal(values: UInt64s, literal: int, lanes: int | np.uint64) -> None:
    values[abs(literal)] = np.uint64(lanes) ^ (_ALL_LANES * np.uint64(literal < 0))


@leaf
def _evaluate_from_zero(
    circuit: Circuit, begin: int, end: int, first: int, last: int, values: UInt64s
) -> np.uint64:
    for variable in range(first, last + 1):
        values[variable] = 0
    return evaluate_circuit(circuit, begin, end, values)
