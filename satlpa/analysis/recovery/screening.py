"""The quick test that spares most formulas the search for encodings.

In an encoding, a quarter or more of the variables are *implied*: positive in a binary clause, in
few binary clauses altogether, and in no long or soft clause. They are also defined in one direction
only, so that their two literals have different neighbors. Those of a gate have the same.
"""

import numpy as np

from satlpa.formula.formula import Formula
from satlpa.formula.indexing import encode_literal
from satlpa.runtime.jit.allocation import zeros
from satlpa.runtime.jit.arrays import Bools, Int32s, Int64s
from satlpa.runtime.jit.decorators import kernel

MAX_ENCODING_CLAUSE_LENGTH = 5
_MIN_IMPLIED_FRACTION = 0.2
_MAX_BINARY_OCCURRENCES = 4


def may_have_encodings(formula: Formula) -> bool:
    """Return whether enough variables of `formula` look like the auxiliaries of an encoding."""
    arrays = formula.literals, formula.offsets, formula.hard
    min_count = int(_MIN_IMPLIED_FRACTION * formula.variables) + 1
    return _has_implied_variables(*arrays, formula.weighted, formula.variables, min_count)


@kernel
def _has_implied_variables(
    literals: Int32s,
    offsets: Int64s,
    hard: Bools,
    weighted: bool,
    variable_count: int,
    min_count: int,
) -> bool:
    """Return whether at least `min_count` variables are implied, in one direction only."""
    binary_counts = zeros(2 * variable_count, np.int32)
    is_excluded = zeros(variable_count + 1, np.bool_)
    for clause in range(len(hard)):
        begin, end = offsets[clause], offsets[clause + 1]
        if end - begin > MAX_ENCODING_CLAUSE_LENGTH or (weighted and not hard[clause]):
            for index in range(begin, end):
                is_excluded[np.uint64(abs(literals[index]))] = True
        elif end - begin == 2:
            binary_counts[np.uint64(encode_literal(literals[begin]))] += 1
            binary_counts[np.uint64(encode_literal(literals[begin + 1]))] += 1
        elif end - begin == 1:  # A modulo totalizer of bound 1 forbids its carries like this.
            binary_counts[np.uint64(encode_literal(-literals[begin]))] += 1
    implied_count = 0
    for variable in range(1, variable_count + 1):
        positive, negative = (
            binary_counts[encode_literal(variable)],
            binary_counts[encode_literal(-variable)],
        )
        is_excluded[variable] |= not positive or positive + negative > _MAX_BINARY_OCCURRENCES
        implied_count += not is_excluded[variable]
    if implied_count < min_count:
        return False
    highest_neighbors = zeros(2 * variable_count, np.int32)
    for clause in range(len(hard)):
        highest, second = 0, 0
        for index in range(offsets[clause], offsets[clause + 1]):
            variable = abs(literals[index])
            highest, second = max(highest, variable), max(second, min(highest, variable))
        for index in range(offsets[clause], offsets[clause + 1]):
            neighbor = second if abs(literals[index]) == highest else highest
            slot = np.uint64(encode_literal(literals[index]))
            highest_neighbors[slot] = max(highest_neighbors[slot], neighbor)
    for variable in range(1, variable_count + 1):
        is_gate = (
            highest_neighbors[encode_literal(variable)]
            == highest_neighbors[encode_literal(-variable)]
        )
        implied_count -= is_gate and not is_excluded[variable]
    return implied_count >= min_count
