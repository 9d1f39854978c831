"""Kernels over a flat literal array and its clause offsets."""

import numpy as np

from satlpa.runtime.jit.allocation import empty, zeros
from satlpa.runtime.jit.arrays import Bools, Int32s, Int64s
from satlpa.runtime.jit.decorators import inline, kernel

_MAX_SHORT_LENGTH = 8
"""Up to this length, comparing pairs beats a cache miss in a table of marks."""


@inline
def encode_literal(literal: int) -> int:
    """The index of `literal` in a table: x1, not x1, x2, not x2, ..."""
    return 2 * abs(literal) - 2 + (literal < 0)


@inline
def get_sign(literal: int) -> int:
    """1 for a positive literal and -1 for a negative one."""
    return 1 if literal > 0 else -1


@kernel
def normalise_clauses(literals: Int32s, offsets: Int64s, variables: int) -> Bools:
    """Drop tautologies and repeated literals in place. Return which clauses remain."""
    kept = np.ones(len(offsets) - 1, np.bool_)
    marks = zeros(variables + 1, np.int8)
    size = count = begin = 0
    for clause in range(len(kept)):
        end, first = offsets[clause + 1], size
        short = end - begin <= _MAX_SHORT_LENGTH
        for i in range(begin, end):
            literal = literals[i]
            seen = 0
            if short:
                for j in range(first, size):
                    if abs(literals[j]) == abs(literal):
                        seen = get_sign(literals[j])
            else:
                seen = marks[abs(literal)]
                marks[abs(literal)] = get_sign(literal)
            if seen == 0:
                literals[size] = literal
                size += 1
            elif seen != get_sign(literal):
                kept[clause] = False
        if not short:
            for j in range(first, size):
                marks[abs(literals[j])] = 0
        if kept[clause]:
            count += 1
            offsets[count] = size
        else:
            size = first
        begin = end
    return kept


@kernel
def index_occurrences(literals: Int32s, offsets: Int64s, variables: int) -> tuple[Int32s, Int32s]:
    """For each literal code, where its clauses start; and those clauses, in order."""
    starts = zeros(2 * variables + 2, np.int32)
    for literal in literals:
        starts[encode_literal(literal) + 1] += 1
    total = 0
    for i in range(1, len(starts)):
        starts[i], total = total, total + starts[i]
    clauses = empty(len(literals), np.int32)
    for clause in range(len(offsets) - 1):
        for i in range(offsets[clause], offsets[clause + 1]):
            slot = encode_literal(literals[i]) + 1
            clauses[starts[slot]] = clause
            starts[slot] += 1
    return starts[:-1], clauses


@kernel
def find_used_variables(literals: Int32s, variables: int) -> Bools:
    """For each variable, from index 0, whether a literal names it."""
    used = zeros(variables, np.bool_)
    for literal in literals:
        used[np.uint64(abs(literal) - 1)] = True
    return used


@kernel
def renumber_literals(literals: Int32s, numbers: Int32s) -> Int32s:
    """The literals with each variable v replaced by `numbers[v]`."""
    renumbered = empty(len(literals), np.int32)
    for i in range(len(literals)):
        renumbered[i] = numbers[np.uint64(abs(literals[i]))] * get_sign(literals[i])
    return renumbered


@kernel
def select_clauses(literals: Int32s, offsets: Int64s, keep: Bools) -> tuple[Int32s, Int64s]:
    """The clauses for which the mask `keep` is true."""
    size = count = 0
    for clause in range(len(keep)):
        if keep[clause]:
            size += offsets[clause + 1] - offsets[clause]
            count += 1
    kept, ends = empty(size, np.int32), zeros(count + 1, np.int64)
    size = count = 0
    for clause in range(len(keep)):
        if keep[clause]:
            for i in range(offsets[clause], offsets[clause + 1]):
                kept[size] = literals[i]
                size += 1
            count += 1
            ends[count] = size
    return kept, ends
