"""The radius R of the popularity-similarity model, from the mean clause length that it gives.

Over random angles, variables join a clause independently. That gives the expected length of a
clause that has at least two literals, and bisection finds the R at which the mean of those is k.
All scales here are natural logarithms.
"""

import functools
from collections.abc import Callable

import numpy as np

from satlpa.runtime.jit.arrays import Float64s, Int64s

_MAX_GROUP_COUNT = 48
"""Variables, and clauses, are taken in at most this many groups of similar rank."""
_MIN_EXPECTED_LENGTH = 0.3
"""No clause is so remote that it expects fewer literals, or it would hardly ever get two."""
_LOG_DISTANCES = np.arange(-20, 250, 0.02)


def compute_clause_scales(
    n: int, m: int, k: float, beta: float, clause_beta: float, sharpness: float
) -> Float64s:
    """Each clause's j ** clause_beta / R."""
    shift, max_scale = _fit_radius(n, max(m, 1), k, beta, clause_beta, sharpness)
    return np.exp(np.minimum(clause_beta * np.log(np.arange(1, m + 1)) + shift, max_scale))


@functools.lru_cache
def _fit_radius(
    n: int, m: int, k: float, beta: float, clause_beta: float, sharpness: float
) -> tuple[float, float]:
    """-log R, and the largest scale that a clause may have."""
    variable_ranks, variables = _group_ranks(n)
    clause_ranks, clauses = _group_ranks(m)
    joining = _compute_mean_probabilities(sharpness)

    def compute_probabilities(scales: Float64s | float) -> Float64s:
        """For each scale and group of variables, the probability of joining at a random angle."""
        farthest = np.add.outer(scales, beta * variable_ranks) - np.log(2)
        return np.interp(farthest, _LOG_DISTANCES, joining)

    def compute_mean_length(shift: float) -> float:
        q = compute_probabilities(np.minimum(clause_beta * clause_ranks + shift, max_scale))
        none = np.exp(np.log1p(-q) @ variables)
        one = none * (q / (1 - q) @ variables)
        return float((q @ variables - one) / (1 - none - one) @ clauses / m)

    max_scale = _bisect_decreasing(
        _MIN_EXPECTED_LENGTH, lambda scale: float(compute_probabilities(scale) @ variables)
    )
    return _bisect_decreasing(k, compute_mean_length), max_scale


def _group_ranks(count: int) -> tuple[Float64s, Int64s]:
    """The ranks from 1 to `count` in groups: the log of each group's middle, and its size."""
    ends = np.unique(np.geomspace(1, count + 1, _MAX_GROUP_COUNT + 1).round().astype(np.int64))
    return np.log((ends[:-1] + ends[1:] - 1) / 2), np.diff(ends)


def _compute_mean_probabilities(sharpness: float) -> Float64s:
    """For each distance x, the mean of 1 / (1 + t ** sharpness) over t from 0 to x."""
    distances, middles = np.exp(_LOG_DISTANCES), (_LOG_DISTANCES[1:] + _LOG_DISTANCES[:-1]) / 2
    chances = np.exp(-np.logaddexp(0, sharpness * middles))
    areas = np.cumsum(np.append(distances[0] * chances[0], np.diff(distances) * chances))
    return np.minimum(areas / distances, 1 - 1e-9)


def _bisect_decreasing(target: float, function: Callable[[float], float]) -> float:
    """The scale at which the decreasing `function` reaches `target`."""
    low, high = -60.0, 240.0
    while high - low > 1e-4:
        middle = (low + high) / 2
        low, high = (middle, high) if function(middle) > target else (low, middle)
    return low
