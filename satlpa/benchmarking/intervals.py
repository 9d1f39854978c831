"""95% confidence intervals for means and proportions, and the sign test."""

import functools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from satlpa.runtime.jit.arrays import Float64s

_RESAMPLE_COUNT = 10_000
_BOOTSTRAP_SIZES = range(30, 501)
"""With fewer values the bootstrap is too narrow. With more it is slow, and agrees with Student."""
_NORMAL_QUANTILE = 1.959964


class Interval(NamedTuple):
    """A mean, and the ends of its 95% interval."""

    mean: float
    low: float
    high: float


def compute_interval(values: Sequence[float] | Float64s) -> Interval:
    """Return the mean of independent `values`, with a bootstrap interval or Student's.

    The interval of a single value is unbounded.

    >>> [round(end, 2) for end in compute_interval([1, 2, 3, 4, 5])]
    [3.0, 1.04, 4.96]
    """
    from scipy.special import stdtrit

    sample = np.asarray(values, float)
    mean, count = float(sample.mean()), len(sample)
    if count == 1:
        return Interval(mean, -math.inf, math.inf)
    if np.ptp(sample) == 0:
        return Interval(mean, mean, mean)
    if count in _BOOTSTRAP_SIZES:
        low, high = np.quantile(_draw_bootstrap_counts(count) @ sample / count, [0.025, 0.975])
        return Interval(mean, float(low), float(high))
    margin = float(stdtrit(count - 1, 0.975) * sample.std(ddof=1)) / math.sqrt(count)
    return Interval(mean, mean - margin, mean + margin)


def compute_wilson_interval(values: Float64s) -> Interval:
    """Return the mean of independent `values` in [0, 1], with Wilson's interval.

    Unlike the others, it does not shrink to a point when all of a few formulas are solved.

    >>> [round(end, 2) for end in compute_wilson_interval(np.ones(10))]
    [1.0, 0.72, 1.0]
    """
    fraction, weight = float(values.mean()), _NORMAL_QUANTILE**2 / len(values)
    center = (fraction + weight / 2) / (1 + weight)
    margin = math.sqrt(weight * fraction * (1 - fraction) + weight**2 / 4) / (1 + weight)
    return Interval(
        fraction, center - margin if fraction else 0.0, center + margin if fraction < 1 else 1.0
    )


def compute_sign_test(wins: int, losses: int) -> float:
    """Return the two-sided p-value of the sign test for `wins` against `losses`.

    >>> round(compute_sign_test(6, 0), 5)
    0.03125
    """
    from scipy.special import bdtr

    return min(1.0, 2 * float(bdtr(min(wins, losses), wins + losses, 0.5)))


@functools.lru_cache(maxsize=2)
def _draw_bootstrap_counts(count: int) -> Float64s:
    """Return how often each resample (a row) holds each of `count` values (a column)."""
    draws = np.random.default_rng(0).integers(count, size=(_RESAMPLE_COUNT, count))
    draws += count * np.arange(_RESAMPLE_COUNT)[:, None]
    return np.bincount(draws.ravel(), minlength=draws.size).reshape(draws.shape).astype(float)
