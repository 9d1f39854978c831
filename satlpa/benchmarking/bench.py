"""A bench: every solver on every data set, with each formula's optimum."""

import dataclasses
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from numbers import Integral
from typing import Any

from satlpa.api.choices import BaselineSolverSpec, CheckpointSolverSpec
from satlpa.api.request import Request
from satlpa.augmentations.settings import Augmentation, declare_operation_keywords
from satlpa.benchmarking.overlap import find_overlaps
from satlpa.benchmarking.records import Store
from satlpa.benchmarking.report import REFERENCE, Report
from satlpa.benchmarking.rows import Row
from satlpa.benchmarking.runner import Entry, Runner, RunnerResult, Runs
from satlpa.common.errors import SatlpaError, escape_control_characters, require
from satlpa.common.progress import log
from satlpa.formats.reader import read_problem
from satlpa.formula.formula import Formula
from satlpa.runtime.files.inputs import find_inputs, to_path_list
from satlpa.runtime.files.streams import STANDARD_STREAM, Location
from satlpa.runtime.processes.workers import Failure, Jobs, map_inputs
from satlpa.search.settings import (
    DEFAULT_RESTARTS,
    DEFAULT_SECONDS,
    OPTIMUM_SECONDS,
    AugOptions,
    Budget,
)
from satlpa.training.seen import compute_fingerprints

MAX_SEEDS = 100_000

Data = Location | Iterable[Location] | Mapping[str, Location | Iterable[Location]]
Solvers = Sequence[str | Callable[..., Any]] | Mapping[str, str | Callable[..., Any]]


@declare_operation_keywords
def bench(
    data: Data,
    solvers: Solvers,
    *,
    restarts: int | None = None,
    at: Iterable[int] | None = None,
    steps: int | None = None,
    time_limit: float | None = None,
    optimum_time_limit: float = OPTIMUM_SECONDS,
    stop_at_optimum: bool = False,
    records: Location | None = None,
    reuse_all: bool = False,
    simplify: bool = Request.simplify,
    finish: str | None = None,
    seed: int = Request.seed,
    seeds: int = 1,
    model: str | type | None = None,
    device: str = CheckpointSolverSpec.device,
    format: str | None = None,
    jobs: Jobs = 1,
    unguided: bool = False,
    project_only: bool = False,
    augment_first: bool = False,
    augmentation: Augmentation | None = None,
    preset: str | None = None,
    rounds: int | None = None,
    max_growth: float | None = None,
    **operations: float | None,
) -> Report:
    """Run solvers on data sets. The keywords are the options of `satlpa bench`.

    Each directory is a data set, and loose files together are one; a mapping gives them names.
    `solvers` are rows as on the command line and callables, in a list or a mapping from names.
    `at` are the numbers of restarts to report. `records` is a file to resume from and add to.
    `seeds` is how many seeds each formula is run with, counting up from `seed`.
    `model` is your own network class, for the rows whose checkpoint was trained with it.
    The records of commands and callables only resume an interrupted bench, unless `reuse_all`.
    """
    selected = Augmentation.from_options(
        augmentation, preset, rounds=rounds, max_growth=max_growth, **operations
    )
    aug = AugOptions(selected, unguided, project_only, augment_first)
    budget = Budget(restarts, steps, time_limit)
    solver = CheckpointSolverSpec(device=device, model=model)
    shared = Request(solver, budget, None, aug, simplify, finish, seed)
    runner = Runner(Store(records), format, jobs, reuse_all)
    return run_bench(data, solvers, shared, runner, at, optimum_time_limit, stop_at_optimum, seeds)


def run_bench(
    data: Data,
    solvers: Solvers,
    shared: Request,
    runner: Runner,
    at: Iterable[int] | None,
    optimum_time_limit: float,
    stop_at_optimum: bool,
    seeds: int,
) -> Report:
    """Run `solvers` on `data` with `runner`. Every row starts from the options in `shared`.

    `at`, `optimum_time_limit`, `stop_at_optimum` and `seeds` are as for `bench`.
    """
    is_count = isinstance(seeds, Integral) and 1 <= seeds <= MAX_SEEDS
    require(is_count, f"seeds must be a whole number from 1 to {MAX_SEEDS:,}, not {seeds!r}")
    restarts, reported_counts = _choose_restart_counts(
        shared.budget.restarts, at, shared.budget.time_limit
    )
    time_limit = shared.budget.time_limit or DEFAULT_SECONDS
    budget = Budget(restarts, shared.budget.steps, time_limit, reported_counts)
    rows = _create_rows(solvers, dataclasses.replace(shared, budget=budget))
    names = [row.name for row in rows]
    sets, unreadable = _load_data_sets(data, runner.format)
    entries = list({entry.path: entry for entries in sets.values() for entry in entries}.values())
    columns = [*reported_counts, *[None] * (restarts is None)]
    runs: Runs = {}
    overlaps = find_overlaps(rows, sets)

    def create_report() -> Report:
        return Report(sets, names, columns, time_limit, runs, unreadable)

    def find_optima() -> None:
        if optimum_time_limit:
            request = Request(BaselineSolverSpec("rc2"), Budget(time_limit=optimum_time_limit))
            reference, report = Row(REFERENCE, "rc2", request), create_report()
            unproved = [entry for entry in entries if not report.get_optimum(entry).proved]
            runs.update(runner.run([reference], unproved, compensates_load=False).runs)

    targets = {}
    if stop_at_optimum:
        find_optima()
        report = create_report()
        optima = {entry.path: report.get_optimum(entry).cost for entry in entries}
        targets = {path: cost for path, cost in optima.items() if cost is not None}
    outcome = runner.run(rows, entries, targets, seeds)
    runs.update(outcome.runs)
    if not stop_at_optimum:
        find_optima()
    runner.mark_finished()
    _log_run_summary(outcome, seeds)
    seed_range = range(shared.seed, shared.seed + seeds)
    return dataclasses.replace(
        create_report(), reused=outcome.reused, seeds=seed_range, overlaps=overlaps
    )


def _create_rows(solvers: Solvers, shared: Request) -> list[Row]:
    if isinstance(solvers, Mapping):
        rows = [Row.from_solver(name, solver, shared) for name, solver in solvers.items()]
    else:
        rows = [
            Row.parse(solver, shared)
            if isinstance(solver, str)
            else Row.from_solver(_get_function_name(solver), solver, shared)
            for solver in ([solvers] if isinstance(solvers, str) else solvers)
        ]
    names = [row.name for row in rows]
    require(
        rows and all(names) and len(set(names)) == len(rows),
        f"each solver needs its own name, but the names are {names}",
    )
    for row in rows:  # Validate every row before the first one runs.
        row.request.solver.load()
        row.compute_fingerprint()
    return rows


def _log_run_summary(outcome: RunnerResult, seeds: int) -> None:
    """Log the rows that take no seed, and the counts of reused, slowed and starved runs."""
    seeded = {name for (name, _), runs in outcome.runs.items() if len(runs) == seeds}
    for name in dict.fromkeys(name for name, _ in outcome.runs if name not in seeded):
        log.info(
            "%s takes no seed, so it has one run on each formula", escape_control_characters(name)
        )
    records = [record for runs in outcome.runs.values() for record in runs]
    log.info("reused %d of %d runs", outcome.reused, len(records))
    if slowed := sum(record.waited_seconds > 0 for record in records):
        message = "%d of %d runs had to wait for a core; their seconds count CPU time only"
        log.info(message, slowed, len(records))
    if starved := sum(record.starved for record in records):
        log.warning(
            "%d of %d runs were starved: their CPU time is far from the time limit, so their "
            "results are approximate and are not stored. Use fewer jobs or a quieter machine",
            starved,
            len(records),
        )


def _get_function_name(function: Callable[..., Any]) -> str:
    return getattr(function, "__name__", type(function).__name__)


def _choose_restart_counts(
    restarts: int | None, at: Iterable[int] | None, time_limit: float | None
) -> tuple[int | None, tuple[int, ...]]:
    """Return the restarts to run, and the counts to report.

    The counts are `at`, or by default 0, the powers of 2, and the last.
    """
    selected = sorted(set(map(int, () if at is None else at)))
    smallest, largest = min(selected, default=0), max(selected, default=0)
    require(smallest >= 0, f"--at must not be negative, but is {smallest}")
    if restarts is None and time_limit is None:
        restarts = max(selected, default=DEFAULT_RESTARTS)
    if restarts is None:
        return None, tuple(selected)
    require(largest <= restarts, f"--at {largest} is larger than --restarts {restarts}")
    powers = {2**i for i in range(restarts.bit_length())}
    return restarts, tuple(selected or sorted({0, *powers, restarts}))


def _load_data_sets(data: Data, format: str | None) -> tuple[dict[str, list[Entry]], int]:
    """Return the readable formulas of each data set, and the count of unreadable files."""
    if not isinstance(data, Mapping):
        paths = to_path_list(data)
        paths_by_name: dict[str, Any] = {path: path for path in paths if os.path.isdir(path)}
        if files_outside_directories := [path for path in paths if not os.path.isdir(path)]:
            paths_by_name[
                files_outside_directories[0]
                if len(files_outside_directories) == 1
                else f"{len(files_outside_directories)} files"
            ] = files_outside_directories
        data = paths_by_name
    sets: dict[str, list[Entry]] = {}
    unreadable = 0
    for name, members in data.items():
        files = [found.path for found in find_inputs(members)]
        require(
            STANDARD_STREAM not in files, "a bench reads each formula more than once: give it files"
        )
        for outcome in map_inputs(partial(_read_entry, format=format), files):
            if isinstance(outcome, Failure):
                log.error("%s", outcome.message)
                unreadable += 1
            else:
                sets.setdefault(name, []).append(outcome)
    if not sets:
        raise SatlpaError("there is no formula to run")
    return sets, unreadable


def _read_entry(path: str, format: str | None) -> Entry:
    problem = read_problem(path, format)
    keys = tuple(compute_fingerprints(problem))
    if isinstance(problem, Formula):
        digest = f"{problem.digest} with a header" if problem.wcnf_header else problem.digest
        return Entry(path, digest, problem.weighted, keys)
    digest = f"{problem.digest} as {problem.file_format}"
    return Entry(path, digest, problem.weighted, keys, problem.cost_offset)
