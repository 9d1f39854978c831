"""Building the layout of a formula that has only clauses.

Binary clauses are most of a structured formula, and need no state of their own: each literal lists
the other literals of its binary clauses. The remaining clauses are sorted into groups by length and
by whether they are soft.
"""

import numpy as np
from numpy.typing import NDArray

from satlpa.formula.formula import Formula
from satlpa.formula.indexing import encode_literal
from satlpa.runtime.jit.allocation import empty, zeros
from satlpa.runtime.jit.arrays import Bools, Float32s, Int8s, Int32s, Int64s
from satlpa.runtime.jit.decorators import inline, kernel
from satlpa.runtime.jit.prefetch import PREFETCH_DISTANCE
from satlpa.solvers.descent.layout import BinaryClauses, Clauses, Layout, Variables
from satlpa.solvers.descent.parameters import (
    GROUP_COUNT,
    HARD_GROUP_COUNT,
)
from satlpa.solvers.descent.weights import compute_weights_and_costs

MAX_GROUP_LENGTHS = (1, 2, 3, 5, 10)
"""The longest clause of each hard group but the last. The soft groups have the same lengths."""
_BINARY, _OMITTED = -1, -2
_REFERENCE_STIFFNESS = 3.2
"""The stiffness of a variable in random 3-SAT at the threshold."""


def build_layout(formula: Formula, order: Int64s | None = None) -> Layout:
    """Lay out `formula` with variables in `order`. It omits empty and weightless clauses."""
    terms, offsets, variable_count = (
        compute_weights_and_costs(formula),
        formula.offsets,
        formula.variables,
    )
    groups, has_soft_binary = _assign_groups(offsets, ~formula.hard & formula.weighted, terms)
    counts, stiffness = _count_occurrences(formula.literals, offsets, groups, terms, variable_count)
    if order is None and _BINARY in groups:
        order = np.arange(variable_count)
    elif order is None:  # Consecutive variables with equal counts cause fewer branch misses.
        order = np.argsort(counts[0::2] << 20 | counts[1::2], kind="stable")
    codes = renumber_codes(formula.literals, order)
    arrays = codes, offsets, groups, terms, variable_count
    # Clauses follow their first variables, so that fewer reads miss the cache.
    clause_order = np.argsort(_compute_sort_keys(codes, offsets, variable_count), kind="stable")
    variables = Variables(*classify_variables(counts, stiffness, order))
    clauses = Clauses(*_build_clauses(*arrays, clause_order))
    binary = BinaryClauses(*_build_binary_clauses(*arrays))
    return Layout(order, variables, clauses, binary, formula.weighted, has_soft_binary)


@kernel
def _assign_groups(offsets: Int64s, soft: Bools, terms: Float32s) -> tuple[Int8s, bool]:
    """Each clause's group, and whether `BinaryClauses` takes the soft binary clauses.

    Its clauses share their parameters, so it takes only the more frequent kind, hard or soft.
    """
    soft_surplus = 0
    for c in range(len(soft)):
        if offsets[c + 1] - offsets[c] == 2 and terms[c, 1] > 0:
            soft_surplus += 2 * soft[c] - 1
    groups = empty(len(soft), np.int8)
    for c in range(len(soft)):
        length, group = offsets[c + 1] - offsets[c], HARD_GROUP_COUNT * soft[c]
        for longest in MAX_GROUP_LENGTHS:
            group += length > longest
        if length == 0 or terms[c, 1] == 0:
            group = _OMITTED
        elif length == 2 and soft[c] == (soft_surplus > 0):
            group = _BINARY
        groups[c] = group
    return groups, soft_surplus > 0


@kernel
def _count_occurrences(
    literals: Int32s, offsets: Int64s, groups: Int8s, terms: Float32s, variable_count: int
) -> tuple[Int64s, Float32s]:
    """Each literal's count, and each variable's squared force at the centre."""
    counts, stiffness = zeros(2 * variable_count, np.int64), zeros(variable_count, np.float32)
    for c in range(len(groups)):
        if groups[c] != _OMITTED:
            fraction = terms[c, 0] ** 2 / (1 << min(offsets[c + 1] - offsets[c] - 1, 5))
            for i in range(offsets[c], offsets[c + 1]):
                literal = np.uint64(encode_literal(literals[np.uint64(i)]))
                counts[literal] += 1
                stiffness[literal >> np.uint64(1)] += fraction
    return counts, stiffness


@kernel
def classify_variables(
    counts: Int64s, stiffness: Float32s, order: Int64s
) -> tuple[Int32s, Float32s, Float32s]:
    """The fields of `Variables`, from each literal's count and each variable's stiffness."""
    classes, balance = empty(len(order), np.int32), empty(len(order), np.float32)
    log_stiffness, total = empty(len(order), np.float32), 0
    for count in counts:
        total += count
    for v in range(len(order)):
        positive, negative = counts[2 * order[v]], counts[2 * order[v] + 1]
        balance[v] = (positive - negative) / max(1, positive + negative)
        level = int(abs(balance[v]) > 0.25) + int(abs(balance[v]) > 0.6)
        classes[v] = 2 * level + (positive + negative > total / len(order))
        log_stiffness[v] = np.log(stiffness[order[v]] / _REFERENCE_STIFFNESS + 1e-12)
    return classes, balance, log_stiffness


@kernel
def renumber_codes(literals: Int32s, order: Int64s) -> Int32s:
    """The code of each literal once the variables are renumbered."""
    rank, codes = empty(len(order), np.int32), empty(len(literals), np.int32)
    for v in range(len(order)):
        rank[order[v]] = v
    for i in range(len(literals)):
        codes[i] = 2 * rank[np.uint64(abs(literals[i]) - 1)] + (literals[i] < 0)
    return codes


@kernel
def _compute_sort_keys(codes: Int32s, offsets: Int64s, variable_count: int) -> NDArray[np.uint16]:
    """Roughly when each clause's first variable moves. NumPy sorts 16 bits in linear time."""
    keys = empty(len(offsets) - 1, np.uint16)
    for c in range(len(keys)):
        first = 2 * variable_count - 1
        for i in range(offsets[c], offsets[c + 1]):
            first = min(first, codes[np.uint64(i)])
        keys[c] = (first << 15) // max(1, variable_count)
    return keys


@inline
def _convert_to_cursors(counts: Int32s) -> None:
    """For a counting sort whose count for key k is at k + 2.

    Afterwards k + 1 holds where the next item with key k goes. Once all are stored, k holds where
    they start.
    """
    for i in range(2, len(counts)):
        counts[i] += counts[i - 1]


@inline
def _take_index(cursors: Int32s, key: int) -> np.uint64:
    """The next index for an item with this key."""
    cursors[np.uint64(key + 1)] += 1
    return np.uint64(cursors[np.uint64(key + 1)] - 1)


@kernel
def _build_clauses(
    codes: Int32s,
    offsets: Int64s,
    groups: Int8s,
    terms: Float32s,
    variable_count: int,
    clause_order: Int64s,
) -> tuple[Int32s, Int32s, Int32s, Float32s, Int32s, Int32s]:
    group_starts, group_offsets = zeros(GROUP_COUNT + 2, np.int32), zeros(GROUP_COUNT + 2, np.int32)
    starts = zeros(2 * variable_count + 2, np.int32)
    for c in range(len(groups)):
        if groups[c] >= 0:
            group_starts[groups[c] + 2] += 1
            group_offsets[groups[c] + 2] += offsets[c + 1] - offsets[c]
            for i in range(offsets[c], offsets[c + 1]):
                starts[np.uint64(codes[np.uint64(i)] + 2)] += 1
    for counts in (group_starts, group_offsets, starts):
        _convert_to_cursors(counts)
    ends = zeros(group_starts[-1] + 1, np.int32)
    kept_terms = empty((group_starts[-1], 2), np.float32)
    literals = zeros(starts[-1] + PREFETCH_DISTANCE, np.int32)  # Prefetching reads beyond the end.
    occurrences = zeros(starts[-1] + PREFETCH_DISTANCE, np.int32)
    for c in clause_order:
        if groups[c] >= 0:
            clause_index = _take_index(group_starts, groups[c])
            for i in range(offsets[c], offsets[c + 1]):
                literals[_take_index(group_offsets, groups[c])] = codes[np.uint64(i)]
                occurrences[_take_index(starts, codes[np.uint64(i)])] = clause_index
            ends[clause_index + np.uint64(1)] = group_offsets[groups[c] + 1]
            kept_terms[clause_index, 0], kept_terms[clause_index, 1] = terms[c, 0], terms[c, 1]
    return group_starts[:-1], ends, literals, kept_terms, starts[:-1], occurrences


@kernel
def _build_binary_clauses(
    codes: Int32s, offsets: Int64s, groups: Int8s, terms: Float32s, variable_count: int
) -> tuple[Int32s, Int32s, Float32s]:
    starts = zeros(4 * variable_count + 2, np.int32)
    for c in range(len(groups)):
        if groups[c] == _BINARY:
            first, second = codes[offsets[c]], codes[offsets[c] + 1]
            starts[np.uint64(2 * first + (second > first) + 2)] += 1
            starts[np.uint64(2 * second + (first > second) + 2)] += 1
    _convert_to_cursors(starts)
    other_literals = zeros(starts[-1] + PREFETCH_DISTANCE, np.int32)
    kept_terms = empty((starts[-1], 2), np.float32)
    for c in range(len(groups)):
        if groups[c] == _BINARY:
            first, second = codes[offsets[c]], codes[offsets[c] + 1]
            for literal, other in ((first, second), (second, first)):
                index = _take_index(starts, 2 * literal + (other > literal))
                other_literals[index] = other
                kept_terms[index, 0], kept_terms[index, 1] = terms[c, 0], terms[c, 1]
    return starts[:-1], other_literals, kept_terms
