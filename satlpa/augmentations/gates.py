"""Defining gates (GD): let a new literal x mean (a or b), and put it where a clause has both.

The definition is (not x or a or b), (x or not a) and (x or not b). It gives x exactly one value
under each assignment to the old variables, and with that value every changed clause means what it
meant. So the models stay the same but for x. With x negated, this is a gate for "and".
"""

import numpy as np

from satlpa.augmentations.operation import Change, Scope
from satlpa.augmentations.rewriting import (
    contains_literal,
    create_definition_change,
    remove_zero_literals,
)
from satlpa.formula.formula import Formula
from satlpa.formula.indexing import encode_literal
from satlpa.runtime.jit.arrays import Bools, Int32s, Int64s, UInt64s
from satlpa.runtime.jit.decorators import inline, kernel
from satlpa.runtime.jit.random import draw_integer

_DEFINITION_CLAUSE_COUNT, _DEFINITION_LITERAL_COUNT = 3, 7
"""The size of one gate's definition."""
_DRAW_COUNT = 24
"""Of so many random pairs, a gate is made for the one that is in the most clauses. In a walk, only
old clauses count."""
_MAX_VISITS_PER_LITERAL = 100
"""Visits for each literal of the formula, after which no more gates are sought."""


def define_gates(formula: Formula, scope: Scope) -> Change:
    """Define gates, up to `scope.share` of the number of variables that occur."""
    requested = scope.compute_quota(int(np.count_nonzero(formula.mask_used_variables())))
    new_variables = scope.allocate_variables(
        formula, min(requested, scope.clause_capacity // _DEFINITION_CLAUSE_COUNT)
    )
    literals, is_open = formula.literals.copy(), formula.lengths > 2
    counts = is_open.copy() if scope.is_old is None else is_open & scope.is_old
    arrays = literals, formula.offsets, *formula.occurrences
    definitions = _define_gates(
        *arrays, is_open, counts, new_variables, scope.literal_capacity, scope.rng
    )
    new_variables = new_variables[
        : len(definitions) // (_DEFINITION_CLAUSE_COUNT + _DEFINITION_LITERAL_COUNT)
    ]
    return create_definition_change(
        remove_zero_literals(formula, literals), definitions, new_variables
    )


@inline
def _is_open_with_literal(
    literals: Int32s, offsets: Int64s, is_open: Bools, clause: int, other: int
) -> bool:
    return is_open[clause] and contains_literal(
        literals[offsets[clause] : offsets[clause + 1]], other
    )


@kernel
def _define_gates(
    literals: Int32s,
    offsets: Int64s,
    starts: Int32s,
    clauses: Int32s,
    is_open: Bools,
    counts: Bools,
    new_variables: Int32s,
    literal_capacity: int,
    rng: UInt64s,
) -> Int32s:
    """A clause is open until it has been changed. Gates are chosen by the clauses in `counts`."""
    definitions, defined_count, long_clauses = [0][:0], 0, np.flatnonzero(counts)
    remaining_visits = _MAX_VISITS_PER_LITERAL * len(literals) if len(long_clauses) else 0
    for _ in range(4 * len(new_variables)):
        if defined_count == len(new_variables) or remaining_visits <= 0:
            break
        a = b = max_count = 0
        for _ in range(_DRAW_COUNT):
            clause = long_clauses[draw_integer(rng, len(long_clauses))]
            begin, length = offsets[clause], offsets[clause + 1] - offsets[clause]
            first = draw_integer(rng, length)
            second = (first + 1 + draw_integer(rng, length - 1)) % length
            one, other, count = literals[begin + first], literals[begin + second], 0
            if is_open[clause]:
                for c in clauses[starts[encode_literal(one)] : starts[encode_literal(one) + 1]]:
                    count += counts[c] and _is_open_with_literal(
                        literals, offsets, is_open, c, other
                    )
                    remaining_visits -= offsets[c + 1] - offsets[c]
            if count > max_count:
                a, b, max_count = one, other, count
        if max_count == 0 or _DEFINITION_LITERAL_COUNT - max_count > literal_capacity:
            continue
        x = new_variables[defined_count] * (2 * draw_integer(rng, 2) - 1)
        for c in clauses[starts[encode_literal(a)] : starts[encode_literal(a) + 1]]:
            if _is_open_with_literal(literals, offsets, is_open, c, b):
                is_open[c] = False
                for i in range(offsets[c], offsets[c + 1]):
                    literals[i] = x if literals[i] == a else 0 if literals[i] == b else literals[i]
        definitions.extend([-x, a, b, 0, x, -a, 0, x, -b, 0])
        defined_count, literal_capacity = (
            defined_count + 1,
            literal_capacity - _DEFINITION_LITERAL_COUNT + max_count,
        )
    return np.array(definitions, np.int32)
