"""Measured searches of one row. On a busy machine, the time limit counts CPU time.

Solvers only know the wall clock. So a run that timed out while it was short of CPU is repeated
with its limit multiplied by the measured slowdown, and later runs start with that factor.
"""

import dataclasses
import functools
from collections.abc import Sequence
from typing import NamedTuple

from satlpa.api.choices import CommandSolverSpec, FunctionSolverSpec
from satlpa.benchmarking.meter import Meter, Usage
from satlpa.benchmarking.records import Record
from satlpa.benchmarking.rows import Row
from satlpa.benchmarking.time_accounting import (
    subtract_waiting_time,
    truncate_record,
    was_timed_out,
)
from satlpa.common.progress import log
from satlpa.formats.reader import read_problem
from satlpa.formula.constraint_model import Problem
from satlpa.runtime.processes.deadline import wait_for_abandoned_work
from satlpa.search.result import Result
from satlpa.solvers.isolated import get_child_process

_MAX_ATTEMPTS = 3
_MAX_SLOWDOWN = 10.0
_MIN_CPU_RATIO, _MAX_CPU_RATIO = 0.75, 1.4
"""A run that timed out is starved unless its CPU time, divided by the limit, is in this range."""


class PendingRun(NamedTuple):
    """A run that has no record yet. Its search ends early at the cost `target`."""

    key: str
    path: str
    target: int | None


class Task(NamedTuple):
    """Runs of one row that are searched together."""

    row: Row
    format: str | None
    runs: list[PendingRun]
    invocation_id: str
    """Differs from one call of `bench` to the next."""
    compensates_load: bool
    """Whether the wall-clock limit is extended, and runs are repeated, on a busy machine."""


@dataclasses.dataclass
class _LoadEstimate:
    slowdown: float = 1.0
    """Wall-clock seconds per CPU second, in the latest run that timed out."""
    is_reported: bool = False

    def update_slowdown(self, usage: Usage) -> None:
        self.slowdown = 1 / max(1 - usage.waiting_fraction, 1 / _MAX_SLOWDOWN)
        if self.slowdown > 1 and not self.is_reported:
            self.is_reported = True
            log.info(
                "the machine is busy: runs are extended %.1fx to get their time limit in CPU time",
                self.slowdown,
            )


@functools.lru_cache(maxsize=1)
def _get_load_estimate(invocation_id: str) -> _LoadEstimate:
    """Return the estimate that this process's tasks share during one call of `bench`."""
    return _LoadEstimate()


def run_task(task: Task) -> list[Record]:
    """Search the formulas of `task`, and return a record for each of its runs."""
    formulas = {run: read_problem(run.path, task.format, warn=False) for run in task.runs}
    load, records, pending = _get_load_estimate(task.invocation_id), {}, task.runs
    time_limit = task.row.request.budget.time_limit
    assert time_limit is not None
    for _ in range(_MAX_ATTEMPTS):
        slowdown = load.slowdown if task.compensates_load else 1.0
        wall_limit = slowdown * time_limit
        results, usage = _measure_search(task, pending, [formulas[r] for r in pending], wall_limit)
        is_starved = not _MIN_CPU_RATIO <= slowdown * (1 - usage.waiting_fraction) <= _MAX_CPU_RATIO
        total_seconds = sum(result.seconds for result in results)
        for run, result in zip(pending, results, strict=True):
            record = Record.from_result(run.key, run.path, task.row.spec, result)
            timed_out = was_timed_out(record, wall_limit, run.target)
            if timed_out and task.compensates_load:
                load.update_slowdown(usage)
            record = subtract_waiting_time(record, usage.waiting_fraction)
            if isinstance(task.row.request.solver, CommandSolverSpec) and (
                result.seconds >= wall_limit
            ):  # A command is killed at the limit. Only the reading of its answer can be later.
                record = record.map_times(functools.partial(min, time_limit))
            fraction = result.seconds / total_seconds if total_seconds else 1 / len(results)
            min_cost = getattr(formulas[run], "cost_offset", 0)
            records[run] = dataclasses.replace(
                truncate_record(record, time_limit, formulas[run].weighted, min_cost),
                cpu_seconds=usage.cpu_seconds * fraction,
                starved=timed_out and is_starved,
            )
        pending = [run for run in pending if records[run].starved]
        if not (pending and task.compensates_load and load.slowdown != slowdown):
            break
    return [records[run] for run in task.runs]


def _measure_search(
    task: Task, runs: Sequence[PendingRun], formulas: Sequence[Problem], wall_time_limit: float
) -> tuple[list[Result], Usage]:
    budget = dataclasses.replace(task.row.request.budget, time_limit=wall_time_limit)
    request = dataclasses.replace(task.row.request, budget=budget)
    portfolio = request.create_portfolio()
    is_python = isinstance(request.solver, FunctionSolverSpec)
    uses_this_process, uses_child = portfolio.runs_in_this_process, portfolio.uses_child_process
    if is_python:  # Its module must load its weights again.
        get_child_process().reset_for_task(task.invocation_id)
    portfolio.warm_up(formulas)  # This is not part of the CPU time.
    with Meter(uses_this_process, get_child_process() if uses_child else None) as meter:
        try:
            results = portfolio.search(formulas, request.seed, targets=[r.target for r in runs])
        finally:
            # A fork's CPU time counts only after the fork is reaped.
            if is_python or (uses_this_process and uses_child):
                get_child_process().kill_leftover_processes()
    wait_for_abandoned_work()  # It must not slow the next run.
    return results, meter.get_usage()
