"""Defining parities (XD): let a new literal x mean that literals a and b differ.

The two clauses (a or b or R) and (not a or not b or R) then say just (x or R), and are replaced by
that. The four clauses of the definition give x exactly one value under each assignment to the old
variables, so the models stay the same but for x. Ciphers and adders consist of such pairs.
"""

from typing import NamedTuple

import numpy as np

from satlpa.augmentations.operation import Change, Scope
from satlpa.augmentations.rewriting import (
    are_equal_except,
    contains_literal,
    create_definition_change,
    remove_zero_literals,
)
from satlpa.formula.formula import Formula
from satlpa.formula.hashing import find_slot, hash_clause, index_hashes
from satlpa.formula.indexing import encode_literal
from satlpa.formula.overlap import compute_clause_hashes
from satlpa.runtime.jit.arrays import Bools, Int32s, Int64s, UInt64s
from satlpa.runtime.jit.decorators import inline, kernel
from satlpa.runtime.jit.random import draw_integer

_MIN_CLAUSE_LENGTH = 4
"""In a shorter pair, x would only be another name for a literal."""
_MIN_PAIR_COUNT = 4
"""With this many pairs, the formula gains neither clauses nor literals."""
_DRAWS_PER_VARIABLE = 8
_MAX_VISITS_PER_LITERAL = 50
"""Visits for each literal of the formula, after which no more parities are sought."""


class _ClauseTable(NamedTuple):
    literals: Int32s
    offsets: Int64s
    is_open: Bools
    """Whether a clause is long enough, and has not been changed."""
    hashes: UInt64s
    slot_clauses: Int32s
    """A table of the clauses' hashes, and the clause of each slot."""
    marks: Bools


def define_parities(formula: Formula, scope: Scope) -> Change:
    """Define parities, up to `scope.share` of the number of variables that occur."""
    new_variables = scope.allocate_variables(
        formula, scope.compute_quota(int(np.count_nonzero(formula.mask_used_variables())))
    )
    hashes, slot_clauses, _ = index_hashes(compute_clause_hashes(formula))
    literals, marks = formula.literals.copy(), np.zeros(2 * formula.variables + 1, np.bool_)
    table = _ClauseTable(
        literals,
        formula.offsets,
        formula.lengths >= _MIN_CLAUSE_LENGTH,
        hashes,
        slot_clauses,
        marks,
    )
    alive = np.ones(len(formula), np.bool_)
    definitions, count = _define_parities(
        table, *formula.occurrences, alive, new_variables, scope.rng
    )
    kept = remove_zero_literals(formula, literals).select(alive)
    return create_definition_change(kept, definitions, new_variables[:count])


@inline
def _find_matching_clause(table: _ClauseTable, c: int, a: int, b: int) -> int:
    """The open clause that is clause c with the variables of a and b negated, or -1."""
    clause = table.literals[table.offsets[c] : table.offsets[c + 1]]
    if not table.is_open[c] or not (contains_literal(clause, b) or contains_literal(clause, -b)):
        return -1
    negated_clause = clause.copy()
    for i in range(len(negated_clause)):
        negated_clause[i] *= (
            -1 if abs(negated_clause[i]) == abs(a) or abs(negated_clause[i]) == abs(b) else 1
        )
    slot = find_slot(table.hashes, hash_clause(negated_clause, 0, len(negated_clause)))
    if table.hashes[slot] == 0:
        return -1
    other = table.slot_clauses[slot]
    found = table.literals[table.offsets[other] : table.offsets[other + 1]]
    return (
        other
        if table.is_open[other] and are_equal_except(negated_clause, 0, found, 0, table.marks)
        else -1
    )


@kernel
def _define_parities(
    table: _ClauseTable,
    starts: Int32s,
    clauses: Int32s,
    alive: Bools,
    new_variables: Int32s,
    rng: UInt64s,
) -> tuple[Int32s, int]:
    literals, offsets, long_clauses = table.literals, table.offsets, np.flatnonzero(table.is_open)
    definitions, defined_count, remaining_visits = (
        [0][:0],
        0,
        _MAX_VISITS_PER_LITERAL * len(literals),
    )
    for _ in range(_DRAWS_PER_VARIABLE * len(new_variables) if len(long_clauses) else 0):
        drawn = long_clauses[draw_integer(rng, len(long_clauses))]
        begin, length = offsets[drawn], offsets[drawn + 1] - offsets[drawn]
        a, b = (
            literals[begin + draw_integer(rng, length)],
            literals[begin + draw_integer(rng, length)],
        )
        if (
            defined_count == len(new_variables)
            or remaining_visits < 0
            or a == b
            or _find_matching_clause(table, drawn, a, b) < 0
        ):
            continue
        with_a, pairs = clauses[starts[encode_literal(a)] : starts[encode_literal(a) + 1]], 0
        for c in with_a:
            pairs += _find_matching_clause(table, c, a, b) >= 0
            remaining_visits -= offsets[c + 1] - offsets[c]
        if pairs < _MIN_PAIR_COUNT:
            continue
        x = new_variables[defined_count] * (2 * draw_integer(rng, 2) - 1)
        for c in with_a:
            other = _find_matching_clause(table, c, a, b)
            if other >= 0:
                table.is_open[c] = table.is_open[other] = alive[other] = False
                for i in range(offsets[c], offsets[c + 1]):
                    if abs(literals[i]) == abs(b):
                        literals[i] = x if literals[i] == b else -x
                    elif literals[i] == a:
                        literals[i] = 0
        definitions.extend([-x, a, b, 0, -x, -a, -b, 0, x, -a, b, 0, x, a, -b, 0])
        defined_count += 1
    return np.array(definitions, np.int32), defined_count
