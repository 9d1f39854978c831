"""Tiered soft weights, such as 1 to 9 beside 10^9, and smaller weights that stand in for them.

A local search scales its noise to the mean weight and adds costs as floats, so one heavy tier would
hide the others from it. The functions here multiply each tier by a factor of its own, so the ratios
within a tier stay, and so do all ratios among weights without tiers.
"""

from typing import NamedTuple

import numpy as np

from satlpa.runtime.jit.arrays import Float64s, Int8s, UInt64s

_MIN_GAP_RATIO = 16
"""A tier starts at a weight that is over this many times the next lighter one."""
_MAX_GAP_PROBABILITY = 1e-4
"""Among uniform weights, a gap of ratio r above the lightest k has the probability r^-k."""
_MAX_RESOLUTION = 64
"""A tier with no large common divisor dominates the lighter ones from 1/64 of its least weight."""
_GRADIENT_RATIO = 6.0
"""In a gradient, a tier starts at this many times the heaviest lighter weight. A lower ratio
violates more heavy clauses, and a higher one more light clauses."""
_MAX_MEAN_GRADIENT = 4.0
_BULK_QUANTILE, _MIN_TAIL_RATIO = 0.9, 100
"""Weights have a heavy tail if their mean is over this many times that quantile."""
_TAIL_EXPONENT = 0.25


class GradientWeights(NamedTuple):
    """Soft weights on the scale of a gradient. Without tiers, both are equal and have mean 1."""

    balanced: Float64s
    """The tiers are close enough for one noise level, which should be derived from these."""
    dominant: Float64s
    """A tier of few clauses is raised to the sum of the lighter weights, which may oppose it."""


def find_tiers(weights: UInt64s | None) -> Int8s | None:
    """The index of each weight's tier, from 0 for the lightest, or None if there is only one tier.

    A tier starts after a wide gap, or at a weight that exceeds the sum of all lighter ones.

    Args:
        weights: Soft weights, or None for plain CNF. Zeros, as of hard clauses, are in tier 0.

    >>> find_tiers(np.array([3, 10**9, 0, 1, 10**15], np.uint64)).tolist()
    [0, 1, 0, 0, 2]
    """
    if weights is None:
        return None
    positive = weights[weights > 0]
    if len(positive) == 0 or int(positive.max()) <= _MIN_GAP_RATIO * int(positive.min()):
        return None
    values, counts = np.unique(positive, return_counts=True)
    ratios, lighter_counts = values[1:] / values[:-1], counts.cumsum()[:-1]
    dominates = values[1:] > (values.astype(float) * counts).cumsum()[:-1]
    is_gap = (ratios > _MIN_GAP_RATIO) | (dominates & (ratios > _GRADIENT_RATIO))
    is_gap &= lighter_counts * np.log(ratios) > -np.log(_MAX_GAP_PROBABILITY)
    if not is_gap.any():
        return None
    return np.searchsorted(values[1:][is_gap], weights, side="right").astype(np.int8)


def compress_costs(weights: UInt64s) -> Float64s:
    """The least weights under which each tier still dominates the lighter ones, for summing costs.

    If the common divisor of each tier exceeds the sum of the lighter weights, and is at least 1/64
    of its least weight, all assignments keep their order.

    Args:
        weights: Soft weights, with 0 for hard clauses.

    >>> compress_costs(np.array([3, 2**60, 1, 2**61], np.uint64)).tolist()
    [3.0, 5.0, 1.0, 10.0]
    """
    costs, tiers, factor = weights.astype(float), find_tiers(weights), 1.0
    if tiers is None:
        return costs
    for tier in range(1, tiers.max() + 1):
        members = weights[tiers == tier]
        unit = max(np.gcd.reduce(members), members.min() // np.uint64(_MAX_RESOLUTION))
        factor = min(factor, (costs[tiers < tier].sum() + 1) / float(unit))
        costs[tiers == tier] = np.rint(members * factor)
    return costs


def _compress_tail(weights: Float64s, count: int) -> GradientWeights | None:
    """Cap a few of the `count` positive `weights` that rise far above the rest, if any do."""
    index = len(weights) - count + int(_BULK_QUANTILE * count)
    bulk_weight = np.partition(weights, index)[index]
    if weights.sum() <= _MIN_TAIL_RATIO * count * bulk_weight:
        return None
    cap = _GRADIENT_RATIO * bulk_weight
    balanced = np.minimum(weights, cap)
    balanced *= count / balanced.sum()
    return GradientWeights(balanced, balanced * np.maximum(1, weights / cap) ** _TAIL_EXPONENT)


def compute_gradient_weights(weights: UInt64s) -> GradientWeights:
    """Scale the lightest tier to mean 1, or lower if the overall mean would otherwise exceed 4.

    Args:
        weights: Soft weights, with 0 for hard clauses. At least one is positive.
    """
    balanced, count = weights.astype(float), int(np.count_nonzero(weights))
    if (tiers := find_tiers(weights)) is None:
        scaled = balanced * (count / balanced.sum())
        return _compress_tail(balanced, count) or GradientWeights(scaled, scaled)
    dominant, factor, dominant_factor = balanced.copy(), 1.0, 1.0
    for tier in range(1, tiers.max() + 1):
        is_member, is_lighter = tiers == tier, tiers < tier
        members = weights[is_member].astype(float)
        factor = min(factor, _GRADIENT_RATIO * balanced[is_lighter].max() / members.min())
        dominant_factor = min(dominant_factor, dominant[is_lighter].sum() / members.sum())
        balanced[is_member] = members * factor
        dominant_factor = max(factor, dominant_factor)
        dominant[is_member] = members * dominant_factor
    lightest_mean = balanced[(tiers == 0) & (weights > 0)].mean()
    unit = max(lightest_mean, balanced.sum() / count / _MAX_MEAN_GRADIENT)
    return _compress_tail(balanced, count) or GradientWeights(balanced / unit, dominant / unit)
