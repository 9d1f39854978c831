"""Removing (BE) and adding (BA) blocked clauses, after Kullmann (1999).

A clause is *blocked* on its literal l if every clause with not l has the complement of another of
its literals. Take a model of the other clauses that makes it false, and make l true. Each clause
with not l still has that complement, which is true. So the formula has a model with the clause
exactly if it has one without. That step is the map's entry for a clause that is removed.
"""

import numpy as np

from satlpa.augmentations.operation import Change, Scope
from satlpa.augmentations.rewriting import parse_clause_list, prefetch_clauses
from satlpa.formats.extension import Extension, push_clause
from satlpa.formula.combine import conjoin_formulas
from satlpa.formula.formula import Formula
from satlpa.formula.hashing import create_table, hash_clause, hash_clauses, insert_hash
from satlpa.formula.indexing import encode_literal
from satlpa.runtime.jit.allocation import empty, zeros
from satlpa.runtime.jit.arrays import Bools, Int32s, Int64s, UInt64s
from satlpa.runtime.jit.decorators import kernel
from satlpa.runtime.jit.prefetch import prefetch
from satlpa.runtime.jit.random import draw_integer, draw_permutation

_MAX_VISITS_PER_LITERAL = 200
"""Visits for each literal of the formula, after which the remaining clauses are kept."""
_MAX_OPPOSING_CLAUSES, _MAX_EXAMINED_LITERALS = 8, 64
"""A clause is added only on a literal whose complement is in at most so many clauses. In each of
those, at most so many literals are examined."""


def remove_blocked(formula: Formula, scope: Scope) -> Change:
    """Remove blocked clauses, up to `scope.share` of all clauses."""
    arrays = formula.literals, formula.offsets, *formula.occurrences
    alive, stack = _remove_blocked(
        *arrays, scope.frozen, scope.compute_quota(len(formula)), scope.rng
    )
    count = len(alive) - int(np.count_nonzero(alive))
    return Change(formula.select(alive), count, Extension.from_pushes(stack))


def add_blocked(formula: Formula, scope: Scope) -> Change:
    """Add blocked clauses, up to `scope.share` of the number of clauses."""
    arrays = formula.literals, formula.offsets, *formula.occurrences
    quota = min(scope.compute_quota(len(formula)), scope.clause_capacity)
    added = parse_clause_list(
        0, _add_blocked(*arrays, scope.frozen, quota, scope.literal_capacity, scope.rng)
    )
    repair = Extension.from_clauses(added, added.literals[added.offsets[:-1]])
    return Change(conjoin_formulas([formula, added]), len(added), repair=repair)


@kernel
def _remove_blocked(
    literals: Int32s,
    offsets: Int64s,
    starts: Int32s,
    clauses: Int32s,
    frozen: Bools,
    quota: int,
    rng: UInt64s,
) -> tuple[Bools, Int32s]:
    alive, marks = np.ones(len(offsets) - 1, np.bool_), zeros(len(starts), np.bool_)
    stack, top = empty(len(literals) + 3 * len(alive), np.int32), 0
    remaining_visits = _MAX_VISITS_PER_LITERAL * len(literals)
    order = draw_permutation(rng, len(alive))
    for order_index, c in enumerate(order):
        if quota == 0 or remaining_visits < 0:
            break
        prefetch_clauses(order, order_index, literals, offsets, starts, clauses)
        clause = literals[offsets[c] : offsets[c + 1]]
        for literal in clause:
            marks[literal] = True
            if starts[encode_literal(-literal)] < starts[encode_literal(-literal) + 1]:
                prefetch(literals, offsets[clauses[starts[encode_literal(-literal)]]])
        for literal in clause:
            is_blocked = not frozen[abs(literal) - 1]
            for k in range(starts[encode_literal(-literal)], starts[encode_literal(-literal) + 1]):
                if not is_blocked:
                    break
                other = clauses[k]
                is_blocked, remaining_visits = (
                    not alive[other],
                    remaining_visits - offsets[other + 1] + offsets[other],
                )
                for i in range(offsets[other], offsets[other + 1]):
                    is_blocked |= (literals[i] != -literal) & marks[-literals[i]]
            if is_blocked:
                alive[c], top, quota = False, push_clause(stack, top, literal, clause), quota - 1
                break
        for literal in clause:
            marks[literal] = False
    return alive, stack[:top]


@kernel
def _add_blocked(
    literals: Int32s,
    offsets: Int64s,
    starts: Int32s,
    clauses: Int32s,
    frozen: Bools,
    quota: int,
    literal_capacity: int,
    rng: UInt64s,
) -> Int32s:
    """The new clauses, each with the literal that it is blocked on first."""
    known = create_table(len(offsets) + quota)
    for key in hash_clauses(literals, offsets):
        insert_hash(known, key)
    marks, is_in_new = zeros((2, len(starts)), np.bool_)
    added, clause = [0][:0], empty(_MAX_OPPOSING_CLAUSES + 1, np.int32)
    for opposite in draw_permutation(rng, len(starts) - 1):
        literal = ((opposite >> 1) + 1) * (2 * (opposite & 1) - 1)
        opposing_clauses = clauses[starts[opposite] : starts[opposite + 1]]
        # The occurrences do not list the new clauses, so none may have the complement.
        if (
            frozen[opposite >> 1]
            or is_in_new[-literal]
            or not 0 < len(opposing_clauses) <= _MAX_OPPOSING_CLAUSES
        ):
            continue
        clause[0], size, is_blocked = literal, 1, True
        marks[literal] = True
        for other in opposing_clauses:
            members = literals[offsets[other] : offsets[other + 1]]
            shift, choice, clashes = draw_integer(rng, len(members)), 0, False
            for i in range(min(len(members), _MAX_EXAMINED_LITERALS)):
                member = members[(i + shift) % len(members)]
                clashes |= member != -literal and marks[-member]
                choice = -member if member != -literal and not marks[member] else choice
            is_blocked &= clashes or choice != 0
            if choice and not clashes:
                clause[size], marks[choice] = choice, True
                size += 1
        for member in clause[:size]:
            marks[member] = False
        if (
            is_blocked
            and quota
            and size <= literal_capacity
            and insert_hash(known, hash_clause(clause, 0, size))
        ):
            quota, literal_capacity = quota - 1, literal_capacity - size
            for member in clause[:size]:
                added.append(member)
                is_in_new[member] = True
            added.append(0)
    return np.array(added, np.int32)
