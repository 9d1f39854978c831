"""The comparison after training: the new weights, the starting ones and `optimize`."""

import itertools
import statistics
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from satlpa.api.choices import InMemorySolverSpec, MethodSolverSpec, SolverSpec
from satlpa.api.request import Request
from satlpa.common.registry import import_target
from satlpa.formula.constraint_model import ConstraintModel, Problem
from satlpa.runtime.processes.deadline import wait_for_abandoned_work
from satlpa.search.result import Result
from satlpa.search.settings import Budget
from satlpa.solvers.descent.backends import estimate_cpu_step_seconds
from satlpa.training.checkpoint import Checkpoint

_TRAINING_TIME_FRACTION, _MIN_SECONDS, _MAX_SECONDS = 0.1, 0.05, 6.0
"""The duration of the whole comparison: this fraction of the training time, within the bounds."""
_MIN_ROUNDS, _MAX_ROUNDS = 6, 100
"""A round is one run of each solver on one formula."""
_MIN_STEPS = 200
"""Large formulas get fewer rounds, so that a run of the descent has time for this many steps."""


@dataclass(frozen=True)
class SolverMetrics:
    """One solver's results. All solvers run on the same formulas, with the same seeds."""

    solver: str
    runs: int
    time_limit: float
    satisfied: float
    """The fraction of runs that ended at cost 0."""
    answered: float
    """The fraction of runs with a feasible assignment."""
    cost: float | None
    """The mean cost, or None unless every run has a feasible assignment."""
    par2: float
    """The mean seconds, with twice `time_limit` for a run that did not reach cost 0."""


def compare_solvers(
    new: Checkpoint,
    starting: Checkpoint,
    is_resumed: bool,
    formulas: Sequence[Problem],
    training_seconds: float,
    device: str,
    stop: Callable[[], bool],
) -> list[SolverMetrics]:
    """Return the metrics of the `new` weights, the `starting` weights and `optimize`, in order.

    `is_resumed` selects the name of the second row. The runs cycle through `formulas` on `device`,
    for a fraction of `training_seconds` or until `stop` returns True. If both checkpoints have the
    same weights, they share one set of runs, so timing noise cannot show as a difference.
    """
    checkpoints = [new] if _have_equal_weights(new, starting) else [new, starting]
    specs: list[SolverSpec] = [
        InMemorySolverSpec(import_target(str(checkpoint.entry.solver))(checkpoint, device))
        for checkpoint in checkpoints
    ]
    specs.append(MethodSolverSpec())
    seconds = min(_MAX_SECONDS, max(_MIN_SECONDS, _TRAINING_TIME_FRACTION * training_seconds))
    time_limit = _compute_time_limit(formulas, seconds / len(specs))
    portfolios = [Request(spec, Budget(time_limit=time_limit)).create_portfolio() for spec in specs]
    for portfolio in portfolios:
        portfolio.warm_up(formulas)
    results: list[list[Result]] = [[] for _ in portfolios]
    deadline = time.perf_counter() + seconds
    for seed, formula in zip(range(_MAX_ROUNDS), itertools.cycle(formulas)):
        for portfolio, solver_results in zip(portfolios, results, strict=True):
            solver_results += portfolio.search([formula], seed)
            wait_for_abandoned_work()
        if time.perf_counter() > deadline or stop():
            break
    starting_name = "resumed weights" if is_resumed else "starting weights"
    return [
        _compute_metrics("new weights", results[0], time_limit),
        _compute_metrics(starting_name, results[-2], time_limit),
        _compute_metrics("optimize", results[-1], time_limit),
    ]


def _have_equal_weights(first: Checkpoint, second: Checkpoint) -> bool:
    return first.tensors.keys() == second.tensors.keys() and all(
        np.array_equal(array, second.tensors[name]) for name, array in first.tensors.items()
    )


def _compute_time_limit(formulas: Sequence[Problem], total_seconds: float) -> float:
    """Return the time limit of one run, to two digits, for a solver that has `total_seconds`."""
    step_seconds = statistics.median(
        estimate_cpu_step_seconds(problem.formula, problem.linear)
        if isinstance(problem, ConstraintModel)
        else estimate_cpu_step_seconds(problem)
        for problem in formulas
    )
    time_limit = min(total_seconds, max(total_seconds / _MIN_ROUNDS, _MIN_STEPS * step_seconds))
    return float(f"{time_limit:.2g}")


def _compute_metrics(solver: str, results: list[Result], time_limit: float) -> SolverMetrics:
    costs = [result.cost for result in results if result.cost is not None]
    return SolverMetrics(
        solver,
        runs=len(results),
        time_limit=time_limit,
        satisfied=costs.count(0) / len(results),
        answered=len(costs) / len(results),
        cost=statistics.fmean(costs) if len(costs) == len(results) else None,
        par2=statistics.fmean(r.seconds if r.cost == 0 else 2 * time_limit for r in results),
    )
