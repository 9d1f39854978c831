"""Rewriting linear constraints as written into clauses and `LinearConstraints`.

Each step keeps the set of satisfying assignments: terms on one variable are merged, coefficients
are made positive, saturated and divided by their greatest common divisor, and a constraint that
is a clause becomes one. All arithmetic is exact in 64 bits.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from satlpa.common.errors import SatlpaError, require
from satlpa.common.limits import MAX_WEIGHT
from satlpa.formula.formula import to_integer
from satlpa.formula.linear import LinearConstraints
from satlpa.runtime.jit.allocation import empty, zeros
from satlpa.runtime.jit.arrays import Bools, Int8s, Int32s, Int64s, UInt64s
from satlpa.runtime.jit.decorators import inline, kernel

AT_MOST, EQUAL, AT_LEAST = -1, 0, 1
"""The entries of `WrittenConstraints.relations`."""

MAX_COEFFICIENT_SUM = MAX_WEIGHT
"""The limit on the sum of the absolute coefficients of one constraint, or of the objective."""
COEFFICIENT_LIMIT_MESSAGE = "the absolute coefficients sum to more than the limit of 2^63 - 1"


class WrittenConstraints(NamedTuple):
    """Constraints as a file or a program states them.

    Constraint c compares the terms `offsets[c]:offsets[c + 1]` with `bounds[c]` by
    `relations[c]`. Coefficients have any sign, and a variable may repeat. `weights` and `hard`
    are as in `LinearConstraints`.
    """

    literals: Int32s
    coefficients: Int64s
    offsets: Int64s
    relations: Int8s
    bounds: Int64s
    weights: UInt64s
    hard: Bools


class Objective(NamedTuple):
    """A sum to minimise: `constant` plus the coefficients of the true literals."""

    literals: Int32s
    coefficients: Int64s
    constant: int = 0

    @classmethod
    def create_empty(cls) -> "Objective":
        """The objective 0, which makes a model weighted."""
        return cls(np.empty(0, np.int32), np.empty(0, np.int64))


class NormalizedConstraints(NamedTuple):
    """Constraint i of `linear` comes from the written constraint `source_indices[i]`.

    Where `is_clause` is set, the constraint only forbids that all its literals are true.
    """

    linear: LinearConstraints
    is_clause: Bools
    source_indices: Int64s


def to_coefficient_array(numbers: Iterable[Any]) -> Int64s:
    """`numbers` as an array, if all are whole and within the limit."""
    integers = [to_integer(number, "coefficients and bounds") for number in numbers]
    largest = max(integers, key=abs, default=0)
    require(abs(largest) <= MAX_COEFFICIENT_SUM, f"{largest} is beyond the limit of 2^63 - 1")
    return np.array(integers, np.int64)


def normalize_constraints(written: WrittenConstraints, variables: int) -> NormalizedConstraints:
    """Normalise the constraints `written`, whose literals are within 1 to `variables`."""
    if (index := _find_overflow(written.coefficients, written.offsets)) >= 0:
        raise SatlpaError(f"constraint {index + 1}: {COEFFICIENT_LIMIT_MESSAGE}")
    literals, coefficients, offsets, bounds, sources = _normalize_rows(
        *written[:5], written.hard, variables
    )
    constraints = LinearConstraints(
        literals, coefficients, offsets, bounds, written.weights[sources], written.hard[sources]
    )
    return NormalizedConstraints(constraints, constraints.compute_totals() - bounds == 1, sources)


def normalize_objective(objective: Objective, variables: int) -> Objective:
    """The same sum over `variables` variables, with positive coefficients on distinct ones."""
    literals, coefficients, constant = objective
    if _find_overflow(coefficients, np.array([0, len(literals)], np.int64)) >= 0:
        raise SatlpaError(f"the objective: {COEFFICIENT_LIMIT_MESSAGE}")
    merged_literals, merged_coefficients = np.empty_like(literals), np.empty_like(coefficients)
    size, minimum, _ = _merge_terms(
        literals,
        coefficients,
        np.zeros(variables + 1, np.int64),
        merged_literals,
        merged_coefficients,
    )
    return Objective(merged_literals[:size], merged_coefficients[:size], constant + int(minimum))


@kernel
def _find_overflow(coefficients: Int64s, offsets: Int64s) -> int:
    """The index of the first constraint above `MAX_COEFFICIENT_SUM`, or -1."""
    for constraint in range(len(offsets) - 1):
        remaining = MAX_COEFFICIENT_SUM
        for i in range(offsets[constraint], offsets[constraint + 1]):
            if not -remaining <= coefficients[i] <= remaining:
                return constraint
            remaining -= abs(coefficients[i])
    return -1


@kernel
def _merge_terms(
    literals: Int32s,
    coefficients: Int64s,
    net_coefficients: Int64s,
    merged_literals: Int32s,
    merged_coefficients: Int64s,
) -> tuple[int, int, int]:
    """Write one positive term per variable. Return their count and the sum's minimum and maximum.

    `net_coefficients` is indexed by variable, and is all zero before and after.
    """
    minimum = total = size = 0
    for i in range(len(literals)):
        if literals[i] > 0:
            net_coefficients[literals[i]] += coefficients[i]
        else:
            net_coefficients[-literals[i]] -= coefficients[i]
            minimum += coefficients[i]
    for i in range(len(literals)):
        variable = abs(literals[i])
        net, net_coefficients[variable] = net_coefficients[variable], 0
        if net:
            merged_literals[size] = variable if net > 0 else -variable
            merged_coefficients[size] = abs(net)
            minimum += min(net, 0)
            total += abs(net)
            size += 1
    return size, minimum, minimum + total


@inline
def _reduce_coefficients(coefficients: Int64s, begin: int, end: int, degree: int) -> int:
    """Saturate and divide terms whose false literals must sum to `degree`. Return the bound."""
    divisor = total = 0
    for i in range(begin, end):
        coefficients[i] = min(coefficients[i], degree)
        remainder = coefficients[i]
        while remainder and divisor != 1:
            divisor, remainder = remainder, divisor % remainder
    for i in range(begin, end):
        coefficients[i] //= divisor
        total += coefficients[i]
    return total - ((degree - 1) // divisor + 1)


@kernel
def _normalize_rows(
    literals: Int32s,
    coefficients: Int64s,
    offsets: Int64s,
    relations: Int8s,
    bounds: Int64s,
    hard: Bools,
    variables: int,
) -> tuple[Int32s, Int64s, Int64s, Int64s, Int64s]:
    term_capacity, capacity = 2 * len(literals), 2 * (len(literals) + len(bounds))
    new_literals, new_coefficients = empty(term_capacity, np.int32), empty(term_capacity, np.int64)
    new_offsets, new_bounds = empty(capacity + 1, np.int64), empty(capacity, np.int64)
    sources, net_coefficients = empty(capacity, np.int64), zeros(variables + 1, np.int64)
    merged_literals, merged = empty(len(literals), np.int32), empty(len(literals), np.int64)
    new_offsets[0] = size = count = 0
    for source in range(len(bounds)):
        begin, end, written_bound = offsets[source], offsets[source + 1], bounds[source]
        length, minimum, maximum = _merge_terms(
            literals[begin:end], coefficients[begin:end], net_coefficients, merged_literals, merged
        )
        for sign in (1, -1):  # At most, then at least, which is at most over the negations.
            if relations[source] == sign:
                continue
            if written_bound >= maximum if sign > 0 else written_bound <= minimum:
                continue
            bound = -1  # With no terms, this is the empty clause.
            if minimum <= written_bound <= maximum:
                bound = written_bound - minimum if sign > 0 else maximum - written_bound
                for i in range(length):
                    if hard[source] and merged[i] > bound:  # The literal is false: a unit clause.
                        new_literals[size], new_coefficients[size] = sign * merged_literals[i], 1
                        size += 1
                        new_offsets[count + 1], new_bounds[count], sources[count] = size, 0, source
                        count += 1
                first, degree = size, -bound
                for i in range(length):
                    if not hard[source] or merged[i] <= bound:
                        new_literals[size] = sign * merged_literals[i]
                        new_coefficients[size] = merged[i]
                        degree += merged[i]
                        size += 1
                if degree <= 0:
                    size = first
                    continue
                bound = _reduce_coefficients(new_coefficients, first, size, degree)
            new_offsets[count + 1], new_bounds[count], sources[count] = size, bound, source
            count += 1
    return (
        new_literals[:size],
        new_coefficients[:size],
        new_offsets[: count + 1],
        new_bounds[:count],
        sources[:count],
    )
