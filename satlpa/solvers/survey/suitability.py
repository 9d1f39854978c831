"""Whether surveys are worth a try, from figures that take about a step of the descent."""

import numpy as np

from satlpa.formula.formula import Formula
from satlpa.runtime.jit.allocation import empty, zeros
from satlpa.runtime.jit.arrays import Int32s, Int64s
from satlpa.runtime.jit.decorators import kernel

_MIN_VARIABLES = 3000
"""On smaller formulas, the descent does as well."""
_CONSTRAINEDNESS = (0.47, 0.7)
"""The sum of 2 ** -length over the clauses, for each variable. Surveys on random 3-SAT are trivial
below 0.49, and random k-SAT has no models above log 2."""
_MAX_DISPERSION = 1.1
"""The variance of the literals' counts over their mean, which is 1 in a uniform random formula."""
_MAX_PAIR_REPEAT_RATIO = 2.5
"""Relative to chance. Sorting the literals of each clause, as some tools do, gives up to 1.3."""
_PAIR_SAMPLING_INTERVAL = 8
_SAMPLED_CLAUSE_COUNT = 20_000


def is_likely_random(formula: Formula) -> bool:
    """Return whether `formula` is large CNF that could be uniformly random, near the threshold."""
    if formula.weighted or formula.variables < _MIN_VARIABLES or len(formula) == 0:
        return False
    lengths = formula.lengths[:: 1 + len(formula) // _SAMPLED_CLAUSE_COUNT]
    constrainedness = np.exp2(-lengths).mean() * len(formula) / formula.variables
    if not _CONSTRAINEDNESS[0] < constrainedness < _CONSTRAINEDNESS[1] or lengths.mean() < 2.5:
        return False
    counts = _count_occurrences(formula.literals, formula.variables)
    return bool(counts.var() < _MAX_DISPERSION * counts.mean()) and not _has_communities(formula)


def _has_communities(formula: Formula) -> bool:
    """Return whether adjacent pairs of variables repeat far more often than by chance."""
    pairs = np.sort(_sample_adjacent_pairs(formula.literals))
    expected_repeats = (len(formula.literals) / formula.variables) ** 2 / _PAIR_SAMPLING_INTERVAL
    return bool(
        np.count_nonzero(pairs[:-1] == pairs[1:]) > _MAX_PAIR_REPEAT_RATIO * expected_repeats
    )


@kernel
def _sample_adjacent_pairs(literals: Int32s) -> Int64s:
    """Return a key for each pair of adjacent variables whose sum is in the sample."""
    pairs, count = empty(len(literals), np.int64), 0
    for i in range(1, len(literals)):
        first, second = abs(literals[i - 1]), abs(literals[i])
        pairs[count] = min(first, second) << 32 | max(first, second)
        count += (first + second) % _PAIR_SAMPLING_INTERVAL == 0
    return pairs[:count]


@kernel
def _count_occurrences(literals: Int32s, variables: int) -> Int32s:
    counts = zeros(2 * variables, np.int32)
    for literal in literals:
        counts[np.uint64(2 * abs(literal) - 2 + (literal < 0))] += 1
    return counts
