"""The summary of one solver on one data set: means over the formulas, with their intervals."""

import statistics
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from satlpa.benchmarking.intervals import compute_interval, compute_wilson_interval
from satlpa.benchmarking.measurements import Measurements
from satlpa.benchmarking.measures import MEASURES, Measure
from satlpa.benchmarking.optimum import Optimum
from satlpa.runtime.jit.arrays import Float64s


class Estimate(NamedTuple):
    """A mean and the ends of its 95% interval, as far as they are known."""

    mean: float | None = None
    low: float | None = None
    high: float | None = None


class Line(NamedTuple):
    """One solver on one data set, after `restarts` restarts (None: at the time limit)."""

    data: str
    solver: str
    restarts: int | None
    formulas: int
    answered: int
    """How many formulas have an assignment from every seed."""
    cost: float | None
    """None if an assignment is missing, since a mean over the easy formulas would mislead."""
    deviation: float | None
    excess: float | None
    """The mean cost above the optimum, over the runs that have an assignment."""
    optimum: float | None
    optimum_proved: bool
    satisfied: float | None
    """The fraction of runs with a model."""
    solved: float | None
    """The fraction of runs with a model, or a proof of unsatisfiability or optimality."""
    loss: float | None
    seconds: float | None
    par2: float | None
    cpu_seconds: float | None
    """The mean over whole runs, so only the line with the most restarts has it."""
    starved: int
    """How many runs timed out with a CPU time that was far from the time limit."""
    seeds: int
    """How many runs each formula had. It is 1 for a solver that takes no seed."""
    score: float | None
    """The MaxSAT Evaluation's score, if the data set has weights."""
    cost_low: float | None
    cost_high: float | None
    score_low: float | None
    score_high: float | None
    satisfied_low: float | None
    satisfied_high: float | None
    solved_low: float | None
    solved_high: float | None
    seconds_low: float | None
    seconds_high: float | None
    par2_low: float | None
    par2_high: float | None

    def get_estimate(self, measure: str) -> Estimate:
        """Return the mean and the interval of `measure`."""
        return Estimate(*(getattr(self, field) for field in _get_field_names(measure)))


def summarize_runs(
    data: str,
    solver: str,
    restarts: int | None,
    is_last: bool,
    runs: Measurements,
    optima: Sequence[Optimum],
) -> Line:
    """Summarize the `runs` of `solver` on `data` after `restarts` restarts.

    `is_last` says that the runs end there. `optima` has an entry for each formula.
    """
    estimates: dict[str, Any] = {}
    for name, measure in MEASURES.items():
        estimate = _compute_estimate(runs.get_samples(name, restarts), measure)
        estimates |= zip(_get_field_names(name), estimate, strict=True)
    values, costs = runs.get_values(restarts), runs.get_samples("cost", restarts)
    best = [optimum.cost for optimum in optima if optimum.cost is not None]
    cpu = [record.cpu_seconds for record in runs.records] if is_last else []
    return Line(
        data=data,
        solver=solver,
        restarts=restarts,
        formulas=runs.formula_count,
        answered=int(np.isfinite(values["cost"]).all(axis=1).sum()),
        deviation=float(costs.std(ddof=1)) if costs is not None and len(costs) > 1 else None,
        excess=_compute_nan_mean(values["excess"]),
        optimum=statistics.fmean(best) if best else None,
        optimum_proved=all(optimum.proved for optimum in optima),
        loss=_compute_nan_mean(values["loss"]),
        cpu_seconds=_compute_nan_mean(np.array(cpu, float)),
        starved=runs.starved_count,
        seeds=runs.seed_count,
        **estimates,
    )


def _get_field_names(measure: str) -> tuple[str, str, str]:
    return measure, f"{measure}_low", f"{measure}_high"


def _compute_estimate(samples: Float64s | None, measure: Measure) -> Estimate:
    if samples is None:
        return Estimate()
    if len(samples) == 1:
        return Estimate(float(samples[0]))
    mean, low, high = (
        compute_wilson_interval(samples) if measure.is_binary else compute_interval(samples)
    )
    return Estimate(mean, max(0.0, low), min(measure.max_value, high))


def _compute_nan_mean(values: Float64s) -> float | None:
    known = values[~np.isnan(values)]
    return float(known.mean()) if known.size else None
