"""Merging two assignments into one that is at least as good as either, in linear time.

The variables on which they differ fall into regions that share no undecided clause. Each region can
take its values from either assignment without affecting the others, so it takes the cheaper ones.
This is the partition crossover of Tinós, Whitley and Chicano (2015).
"""

import numpy as np

from satlpa.formula.formula import Formula
from satlpa.runtime.jit.allocation import empty, zeros
from satlpa.runtime.jit.arrays import Bools, Int32s, Int64s, UInt64s
from satlpa.runtime.jit.decorators import inline, kernel

_HARD, _HIGH, _LOW = range(3)


def merge_assignments(formula: Formula, kept: Bools, other: Bools) -> Bools:
    """`kept`, with the values of `other` in each region where those cost no more.

    Args:
        formula: The formula whose costs are compared, in exact integers.
        kept: One assignment, such as the incumbent.
        other: The other assignment, which wins ties.

    >>> formula = Formula.from_clauses([[1], [2]])
    >>> merge_assignments(formula, np.array([True, False]), np.array([False, True])).tolist()
    [True, True]
    """
    arrays = formula.literals, formula.offsets, formula.weights, formula.hard
    return _merge_assignments(*arrays, kept, other)


@kernel
def _merge_assignments(
    literals: Int32s,
    offsets: Int64s,
    weights: UInt64s | None,
    hard: Bools,
    kept: Bools,
    other: Bools,
) -> Bools:
    u, parents = np.uint64, np.arange(len(kept)).astype(np.int32)
    # What a region gains from `other`: in hard clauses, and in each 32-bit half of the weights.
    gains = zeros((len(kept), 1 if weights is None else 3), np.int64)
    # For a positive literal, bit 0 says that `kept` makes it true, and bit 1 that `other` does.
    truths = empty(len(kept), np.uint8)
    for v in range(len(kept)):
        truths[v] = kept[v] + 2 * other[v]
    for c in range(len(hard)):
        seen = 0  # A bit for each of the four truths that the clause's literals have.
        for i in range(offsets[c], offsets[c + 1]):
            literal = literals[u(i)]
            seen |= 1 << (truths[u(abs(literal) - 1)] ^ 3 * (literal < 0))
        if seen < 2 or seen >= 8:  # Violated by both, or satisfied by a literal that they share.
            continue
        region = -1
        for i in range(offsets[c], offsets[c + 1]):
            v = abs(literals[u(i)]) - 1
            if kept[v] != other[v]:
                root = _find_root(parents, v)
                if region < 0:
                    region = root
                elif root != region:
                    parents[root] = region
                    for column in range(gains.shape[1]):
                        gains[region, column] += gains[root, column]
        change = (seen >> 2 & 1) - (seen >> 1 & 1)
        if weights is None or hard[c]:
            gains[region, _HARD] += change
        if weights is not None:
            gains[region, _HIGH] += change * np.int64(weights[c] >> u(32))
            gains[region, _LOW] += change * np.int64(weights[c] & u(2**32 - 1))
    result = kept.copy()
    for v in range(len(kept)):
        if kept[v] != other[v]:
            root = _find_root(parents, v)
            gain = gains[root, _HARD]
            if weights is not None and gain == 0:
                gain = gains[root, _HIGH] + (gains[root, _LOW] >> 32)  # The sign is exact.
            if gain >= 0:
                result[v] = other[v]
    return result


@inline
def _find_root(parents: Int32s, v: int) -> int:
    while parents[v] != v:
        parents[v] = parents[parents[v]]
        v = parents[v]
    return v
