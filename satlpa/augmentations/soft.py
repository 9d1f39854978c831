"""Operations on soft clauses. Each leaves the cost of every assignment as it is.

So the optimum and the optimal assignments stay, and the map needs no entry.

- Splitting (MS) replaces A by (A or y) and (A or not y), each with its weight. An assignment that
  violates A violates exactly one of those, and any other violates neither.
- Merging (MM) is the reverse, for the weight that both clauses have. It also adds up the weights
  of equal clauses.
- MaxSAT resolution (MR; Larrosa and Heras, 2005; Bonet, Levy and Manyà, 2007) takes the weight that
  (A or x) and (B or not x) both have. It splits (A or x) on one literal of B after another, and the
  other clause on those of A. That leaves (A or B or x) and (A or B or not x), which it merges.
"""

import numpy as np

from satlpa.augmentations.operation import Change, Scope
from satlpa.augmentations.rewriting import are_equal_except, contains_literal, parse_clause_list
from satlpa.common.limits import MAX_TOTAL_WEIGHT, MAX_WEIGHT
from satlpa.formula.combine import conjoin_formulas
from satlpa.formula.formula import Formula
from satlpa.formula.hashing import create_table, find_slot, hash_clause
from satlpa.formula.indexing import encode_literal
from satlpa.runtime.jit.allocation import empty
from satlpa.runtime.jit.arrays import Bools, Int32s, Int64s, UInt64s
from satlpa.runtime.jit.decorators import inline, kernel
from satlpa.runtime.jit.random import draw_integer, draw_permutation

_MAX_CLAUSE_LENGTH = 16
"""Longer clauses are not resolved or merged, since the work grows with the square of the length."""
_DRAW_COUNT = 8

AddedClauses = tuple[Int32s, Int64s, int]
"""The new clauses, their weights, and how often the operation was applied."""


def split_soft(soft: Formula, scope: Scope) -> Change:
    """Split `scope.share` of the clauses, each on a variable that some soft clause has."""
    weights = _copy_weights(soft)
    return _create_change(
        soft,
        weights,
        *_split_clauses(soft.literals, soft.offsets, weights, *_compute_limits(soft, scope)),
    )


def resolve_soft(soft: Formula, scope: Scope) -> Change:
    """Resolve pairs of clauses, up to `scope.share` of the number of clauses."""
    weights, arrays = _copy_weights(soft), (soft.literals, soft.offsets, *soft.occurrences)
    return _create_change(
        soft, weights, *_resolve_clauses(*arrays, weights, *_compute_limits(soft, scope))
    )


def merge_soft(soft: Formula, scope: Scope) -> Change:
    """Merge pairs of clauses, up to `scope.share` of the number of clauses."""
    weights, marks = _copy_weights(soft), np.zeros(2 * soft.variables + 1, np.bool_)
    quota = scope.compute_quota(len(soft))
    return _create_change(
        soft, weights, *_merge_clauses(soft.literals.copy(), soft.offsets, weights, marks, quota)
    )


def _copy_weights(soft: Formula) -> Int64s:
    assert soft.weights is not None
    return soft.weights.astype(np.int64)


def _compute_limits(soft: Formula, scope: Scope) -> tuple[int, int, int, UInt64s]:
    """How often to apply an operation, and how many literals and how much weight it may add."""
    weight_capacity = min(MAX_WEIGHT, MAX_TOTAL_WEIGHT - soft.soft_total)
    return (
        min(scope.compute_quota(len(soft)), scope.clause_capacity),
        scope.literal_capacity,
        weight_capacity,
        scope.rng,
    )


def _create_change(
    soft: Formula, remaining_weights: Int64s, clauses: Int32s, weights: Int64s, count: int
) -> Change:
    """The clauses with their `remaining_weights`, and the new ones."""
    new = parse_clause_list(soft.variables, clauses)
    old = Formula.from_trusted_arrays(
        soft.variables, soft.literals, soft.offsets, remaining_weights.astype(np.uint64)
    )
    added = Formula.from_trusted_arrays(
        soft.variables, new.literals, new.offsets, weights.astype(np.uint64)
    )
    result = conjoin_formulas([old.select((remaining_weights > 0) | (soft.weights == 0)), added])
    return Change(result.with_wcnf_header(soft.wcnf_header), count)


@inline
def _append_clause(added: list[int], clause: Int32s, excluded: int, last: int) -> None:
    """Append `clause` without `excluded` and with `last`. Either may be 0 for none."""
    for literal in clause:
        if literal != excluded:
            added.append(literal)
    if last:
        added.append(last)
    added.append(0)


@kernel
def _split_clauses(
    literals: Int32s,
    offsets: Int64s,
    weights: Int64s,
    quota: int,
    literal_capacity: int,
    weight_capacity: int,
    rng: UInt64s,
) -> AddedClauses:
    added, added_weights = [0][:0], [0][:0]
    for c in draw_permutation(rng, len(weights) if len(literals) else 0):
        clause, weight = literals[offsets[c] : offsets[c + 1]], weights[c]
        fits = (
            0 < weight <= weight_capacity
            and len(clause) + 2 <= literal_capacity
            and len(added_weights) < 2 * quota
        )
        for _ in range(_DRAW_COUNT if fits else 0):
            y = literals[draw_integer(rng, len(literals))]
            if not contains_literal(clause, y) and not contains_literal(clause, -y):
                _append_clause(added, clause, 0, y)
                _append_clause(added, clause, 0, -y)
                added_weights.extend([weight, weight])
                weights[c], weight_capacity, literal_capacity = (
                    0,
                    weight_capacity - weight,
                    literal_capacity - len(clause) - 2,
                )
                break
    return np.array(added, np.int32), np.array(added_weights), len(added_weights) // 2


@kernel
def _resolve_clauses(
    literals: Int32s,
    offsets: Int64s,
    starts: Int32s,
    clauses: Int32s,
    weights: Int64s,
    quota: int,
    literal_capacity: int,
    weight_capacity: int,
    rng: UInt64s,
) -> AddedClauses:
    added, added_weights, count = [0][:0], [0][:0], 0
    resolvent = empty(2 * _MAX_CLAUSE_LENGTH, np.int32)
    for c in draw_permutation(rng, len(weights)):
        first = literals[offsets[c] : offsets[c + 1]]
        if count == quota or not 0 < len(first) <= _MAX_CLAUSE_LENGTH:
            continue
        x = first[draw_integer(rng, len(first))]
        opposing_clauses = clauses[starts[encode_literal(-x)] : starts[encode_literal(-x) + 1]]
        other = (
            opposing_clauses[draw_integer(rng, len(opposing_clauses))]
            if len(opposing_clauses)
            else c
        )
        second, weight = (
            literals[offsets[other] : offsets[other + 1]],
            min(weights[c], weights[other]),
        )
        size, clashes = len(first) + len(second), 0
        for literal in first:
            clashes += contains_literal(second, -literal)
        # The resolvent must be neither a tautology nor empty.
        if clashes != 1 or size == 2 or len(second) > _MAX_CLAUSE_LENGTH:
            continue
        if not 0 < weight <= weight_capacity // size or size * size > literal_capacity:
            continue
        before, length = len(added) - len(added_weights), 0
        for start, rest, pivot in ((first, second, x), (second, first, np.int32(-x))):
            length = len(start)
            for i in range(length):
                resolvent[i] = start[i]
            for literal in rest:
                if literal != -pivot and not contains_literal(start, literal):
                    _append_clause(added, resolvent[:length], 0, -literal)
                    added_weights.append(weight)
                    resolvent[length], length = literal, length + 1
        _append_clause(added, resolvent[:length], -x, 0)
        added_weights.append(weight)
        weights[c], weights[other] = weights[c] - weight, weights[other] - weight
        literal_capacity -= len(added) - len(added_weights) - before
        count, weight_capacity = count + 1, weight_capacity - weight * size
    return np.array(added, np.int32), np.array(added_weights), count


@kernel
def _merge_clauses(
    literals: Int32s, offsets: Int64s, weights: Int64s, marks: Bools, quota: int
) -> AddedClauses:
    """Each clause looks among the earlier ones for itself, as it is or with a sign changed."""
    added, added_weights, count = [0][:0], [0][:0], 0
    table = create_table(len(weights))
    slot_clauses = empty(len(table), np.int64)
    for c in range(len(weights)):
        clause = literals[offsets[c] : offsets[c + 1]]
        for literal_index in range(-1, len(clause) if 1 < len(clause) <= _MAX_CLAUSE_LENGTH else 0):
            y = clause[literal_index] if literal_index >= 0 else 0
            if y:
                clause[literal_index] = -y
            slot = find_slot(table, hash_clause(clause, 0, len(clause)))
            if y:
                clause[literal_index] = y
            if table[slot] == 0 or count == quota or weights[c] == 0:
                continue
            other = slot_clauses[slot]
            if not are_equal_except(
                clause, y, literals[offsets[other] : offsets[other + 1]], -y, marks
            ):
                continue
            if not y and weights[c] <= MAX_WEIGHT - weights[other]:
                weights[other], weights[c], count = weights[other] + weights[c], 0, count + 1
            elif y and weights[other] > 0:  # One of the two is removed, so the size does not grow.
                weight = min(weights[c], weights[other])
                _append_clause(added, clause, y, 0)
                added_weights.append(weight)
                weights[c], weights[other] = weights[c] - weight, weights[other] - weight
                count += 1
        key = hash_clause(clause, 0, len(clause))
        if weights[c]:
            slot = find_slot(table, key)
            table[slot], slot_clauses[slot] = key, c
    return np.array(added, np.int32), np.array(added_weights), count
