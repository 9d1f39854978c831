"""The clauses' part of the weighting search's scores. A violated clause costs its weight."""

from typing import NamedTuple

import numpy as np

from satlpa.runtime.jit.arrays import Int32s, Int64s
from satlpa.runtime.jit.decorators import leaf, leaf_kernel
from satlpa.solvers.local_search.weighting.state import (
    KIND,
    TRUE_COUNT,
    TRUE_XOR,
    WeightingState,
    add_violated,
    remove_violated,
    update_candidate,
)


class ClauseRows(NamedTuple):
    """A formula's literals and offsets, and its `Occurrences`."""

    literals: Int32s
    offsets: Int64s
    occurrence_offsets: Int32s
    occurrences: Int32s


@leaf_kernel
def initialize_clauses(clauses: ClauseRows, state: WeightingState) -> None:
    """Count the clauses into a new `state`. An empty clause is ignored: no flip can satisfy it."""
    rows, offsets = state.rows, clauses.offsets
    for clause in range(len(offsets) - 1):
        for i in range(offsets[clause], offsets[clause + 1]):
            literal = clauses.literals[i]
            if state.values[abs(literal) - 1] == (literal > 0):
                rows[clause, TRUE_COUNT] += 1
                rows[clause, TRUE_XOR] ^= abs(literal) - 1
        if rows[clause, TRUE_COUNT] == 1:
            state.scores[rows[clause, TRUE_XOR], rows[clause, KIND]] -= state.weights[clause]
        elif rows[clause, TRUE_COUNT] == 0 and offsets[clause + 1] > offsets[clause]:
            add_violated(state, clause)
            add_clause_weight(clauses, state, clause, state.weights[clause])


@leaf
def add_clause_weight(
    clauses: ClauseRows, state: WeightingState, clause: int | np.uint32, weight: float
) -> int:
    """Add `weight` to the score of each variable of a violated `clause`. Return its length."""
    index = np.uint32(clause)
    begin, end = clauses.offsets[index], clauses.offsets[index + np.uint32(1)]
    kind = np.uint32(state.rows[index, KIND])
    for i in range(begin, end):
        variable = abs(clauses.literals[np.uint64(i)]) - 1
        state.scores[np.uint32(variable), kind] += weight
        update_candidate(state, variable)
    return end - begin


@leaf
def update_clauses(clauses: ClauseRows, state: WeightingState, variable: int) -> int:
    """Update the clauses of a flipped `variable`. Return the number of entries visited.

    The caller sets the scores of `variable` itself afterwards.
    """
    literals, offsets, starts, occurrences = clauses
    rows, scores, u = state.rows, state.scores, np.uint32
    true_code = 2 * variable + (not state.values[variable])
    visit_count = starts[2 * variable + 2] - starts[2 * variable]
    for i in range(starts[true_code], starts[true_code + 1]):
        c = u(occurrences[u(i)])
        true_count, other, kind = rows[c, TRUE_COUNT], rows[c, TRUE_XOR], u(rows[c, KIND])
        rows[c, TRUE_COUNT], rows[c, TRUE_XOR] = true_count + 1, other ^ variable
        if true_count == 1:
            scores[u(other), kind] += state.weights[c]
            update_candidate(state, other)
        elif true_count == 0:
            remove_violated(state, c)
            weight = state.weights[c]
            for k in range(offsets[c], offsets[c + u(1)]):
                scores[u(abs(literals[np.uint64(k)]) - 1), kind] -= weight
            visit_count += offsets[c + u(1)] - offsets[c]
    for i in range(starts[true_code ^ 1], starts[(true_code ^ 1) + 1]):
        c = u(occurrences[u(i)])
        true_count, other = rows[c, TRUE_COUNT] - 1, rows[c, TRUE_XOR] ^ variable
        rows[c, TRUE_COUNT], rows[c, TRUE_XOR] = true_count, other
        if true_count == 1:
            scores[u(other), u(rows[c, KIND])] -= state.weights[c]
        elif true_count == 0:
            add_violated(state, c)
            visit_count += add_clause_weight(clauses, state, c, state.weights[c])
    return visit_count
