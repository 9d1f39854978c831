"""Comparing two solvers in pairs of runs on the same formula.

Formulas differ far more than solvers do. Taking the difference on each formula removes that
spread, so a paired interval can show a gain where the two solvers' own intervals overlap.
"""

from typing import NamedTuple

from satlpa.benchmarking.intervals import compute_interval, compute_sign_test
from satlpa.benchmarking.measures import MEASURES
from satlpa.runtime.jit.arrays import Float64s

_RELATIVE_TOLERANCE = 1e-14
"""Means that differ by less than this fraction are a tie: summation order can cause that."""


class Difference(NamedTuple):
    """A solver's mean minus the baseline's, with the ends of the 95% interval."""

    difference: float
    low: float | None
    high: float | None
    better: int
    """On how many formulas the solver is better. With a single formula, this counts seeds."""
    same: int
    worse: int
    p: float
    """The two-sided sign test's p-value for `better` against `worse`."""


def compute_paired_difference(own: Float64s, baseline: Float64s, measure: str) -> Difference:
    """Compare the samples `own` and `baseline` of `measure`. A single value is broadcast."""
    differences = own - baseline
    differences[abs(differences) < _RELATIVE_TOLERANCE * baseline] = 0
    gains = differences if MEASURES[measure].higher_is_better else -differences
    better, worse = int((gains > 0).sum()), int((gains < 0).sum())
    mean, low, high = compute_interval(differences)
    largest = MEASURES[measure].max_value
    ends = (max(-largest, low), min(largest, high)) if len(gains) > 1 else (None, None)
    same = len(gains) - better - worse
    return Difference(mean, ends[0], ends[1], better, same, worse, compute_sign_test(better, worse))
