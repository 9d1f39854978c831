"""`satlpa bench`."""

import itertools
import shlex
import sys
from typing import TYPE_CHECKING, Any

import click

from satlpa.api.choices import CheckpointSolverSpec
from satlpa.api.request import Request
from satlpa.benchmarking.measures import MEASURES
from satlpa.benchmarking.plots import KINDS
from satlpa.cli import options, searching
from satlpa.cli.output import print_json
from satlpa.common.errors import UsageError, require
from satlpa.common.progress import log
from satlpa.runtime.processes.workers import Jobs
from satlpa.search.settings import (
    DEFAULT_RESTARTS,
    DEFAULT_SECONDS,
    OPTIMUM_SECONDS,
    AugOptions,
    Budget,
)
from satlpa.solvers.registry import METHODS, SOLVERS, SUBSOLVERS

if TYPE_CHECKING:
    from satlpa.benchmarking.report import Fault, Report


def _parse_restart_counts(text: str) -> list[int]:
    try:
        return [int(word) for word in text.split(",")]
    except ValueError:
        raise UsageError(f"--at takes numbers such as 0,4,32, not {text!r}") from None


@click.command(cls=options.AugmentingCommand)
@options.paths
@click.option(
    "--solver",
    "solvers",
    multiple=True,
    default=("solve", "optimize", "walksat"),
    metavar="[NAME=]ROW",
    help="Add a row, in one of the forms above. Repeat the option for more rows. NAME= names the "
    "row in tables and plots. "
    f"BASELINE is one of {', '.join(name for name in SOLVERS if name not in METHODS)}, "
    f"or a subsolver of solve, run alone: {', '.join(SUBSOLVERS)}. "
    f"METHOD is one of {', '.join(METHODS)}.",
)
@click.option(
    "--model",
    metavar="NAME|py:MODULE:CLASS",
    help="Name your own network class, for the solve rows whose checkpoint was trained with it. "
    "A row can name another, as in 'solve[model=py:other:Net]@other.safetensors'.",
)
@searching.create_budget_options(
    "attempt",
    f"{DEFAULT_RESTARTS}, or the largest number in --at",
    f"Stop each run after this many seconds, by default {DEFAULT_SECONDS:g}. If you give this "
    "option without --restarts, a local search goes on restarting until then.",
)
@searching.create_finish_option(
    "none", "This applies to every row that does not set its own finish."
)
@click.option(
    "--seeds",
    type=options.POSITIVE,
    default=1,
    metavar="N",
    help="Run each row on each formula with N seeds, which count up from --seed.",
)
@click.option(
    "--at",
    metavar="N,...",
    multiple=True,
    show_default="0, the powers of 2 and the last",
    help="Report the results after each of these numbers of restarts, such as 0,4,32. You may also "
    "repeat the option.",
)
@click.option(
    "--optimum-time-limit",
    type=options.Number(min=0),
    default=OPTIMUM_SECONDS,
    metavar="SECONDS",
    help="Give the exact MaxSAT solver RC2 this long to find each formula's optimum (its "
    "least possible cost) for the table. With 0, RC2 is not run.",
)
@click.option(
    "--stop-at-optimum",
    is_flag=True,
    help="End a run as soon as it reaches the optimum that RC2 proved.",
)
@options.table_output
@click.option(
    "--compact",
    is_flag=True,
    help="Make a smaller table, with one line for each row and a group of columns for each data "
    "set.",
)
@click.option(
    "--against",
    metavar="NAME",
    help="Add a table that compares every other row with the row of this name, formula by formula.",
)
@click.option(
    "--measure",
    "measures",
    type=click.Choice(list(MEASURES)),
    multiple=True,
    show_default="depends on the data set",
    help="Choose what --compact, --against and a scatter plot show. Repeat the option for "
    "more measures. score is the MaxSAT Evaluation's score. satisfied is the share of runs "
    "that found a model, and solved also counts proofs of unsatisfiability or optimality. "
    "par2 is the mean time, where an unsolved run counts as twice the time limit.",
)
@click.option(
    "--intervals/--no-intervals",
    default=None,
    show_default="shown with several seeds",
    help="Show 95% confidence intervals in the table.",
)
@click.option(
    "--plot",
    "plots",
    type=options.PATH,
    multiple=True,
    help="Write a plot to this .png, .svg or .pdf file. Repeat the option for more plots.",
)
@click.option(
    "--plot-kind",
    "plot_kinds",
    type=click.Choice(KINDS),
    multiple=True,
    show_default="the kind in the file's name, or curve",
    help="Choose the kind of plot, once for all the plots or once for each. curve shows the "
    "mean cost against restarts and time. cactus shows how many formulas are solved within "
    "each time. scatter sets each formula's result against that of the row of --against, or "
    "else of the first row.",
)
@click.option(
    "--records",
    type=options.PATH,
    default="satlpa-records.jsonl",
    help="Keep finished runs in this file, so that a later bench can reuse them. The runs of "
    "cmd: and py: rows are reused only to resume an interrupted bench.",
)
@click.option(
    "--reuse-all",
    is_flag=True,
    help="Reuse the runs of cmd: and py: rows even from a bench that has ended, if the files "
    "of the program or module are unchanged.",
)
@click.option(
    "--no-records", is_flag=True, help="Run everything afresh, and keep no runs for later."
)
@options.combine_options(searching.simplify_option, searching.add_aug_options)
@options.combine_options(
    options.device,
    options.seed,
    options.format,
    options.add_jobs_options,
    options.create_json_option("Print one JSON object for each formula, in place of the table."),
)
def bench(
    paths: tuple[str, ...],
    solvers: tuple[str, ...],
    model: str | None,
    budget: Budget,
    finish: str,
    seeds: int,
    at: tuple[str, ...],
    optimum_time_limit: float,
    stop_at_optimum: bool,
    output: str | None,
    compact: bool,
    against: str | None,
    measures: tuple[str, ...],
    intervals: bool | None,
    plots: tuple[str, ...],
    plot_kinds: tuple[str, ...],
    records: str,
    reuse_all: bool,
    no_records: bool,
    simplify: bool,
    aug: AugOptions,
    device: str,
    seed: int,
    format: str | None,
    jobs: Jobs,
    as_json: bool,
) -> int:
    """Compare solvers on the same formulas, and check their answers.

    PATHS are files or directories of formulas. Each directory is a data set, and files that you
    name singly form one data set together. A row is one solver with its options, and a run is the
    work of one row on one formula with one seed. The cost of an assignment is the number of
    violated clauses, or the weight of the violated soft clauses.

    \b
    A row has one of these forms, in which square brackets mark optional parts:
      solve[:STRATEGY][@CHECKPOINT]  the solver of satlpa solve
      optimize[:METHOD][:STRATEGY]   a solver of satlpa optimize
      BASELINE                       a well-known solver, listed under --solver
      'cmd:PROGRAM ARGUMENTS'        a program of your own
      py:MODULE:CALLABLE             a Python function of your own
      NAME                           an entry point of the group satlpa.solvers

    STRATEGY and CHECKPOINT are values of those commands' --strategy and --checkpoint. No other
    solver joins a row unless you give --finish, although satlpa solve and satlpa optimize default
    to --finish auto. To set options for one built-in row alone, write them in literal square
    brackets, as in 'solve:aug[steps=64,ve=1,finish=auto]'.

    \b
    The ARGUMENTS of a cmd: row may hold these placeholders:
      {file}  is the path of the formula. Without {file}, the formula comes
              on standard input.
      {out}   is the path to which the program must write its answer. Without
              {out}, the answer is read from standard output.
      {seed}  is a seed that differs for each restart. Without {seed}, the
              program runs once on each formula.

    \b
    Examples:
      satlpa bench data/ --solver solve --solver kissat --seeds 5 --plot cactus.png
      satlpa bench data/ --solver walksat --solver solve:aug --restarts 100 --plot curve.png
    """
    from satlpa.benchmarking.bench import run_bench
    from satlpa.benchmarking.display import tables
    from satlpa.benchmarking.plot import plot
    from satlpa.benchmarking.records import Store
    from satlpa.benchmarking.rows import Row
    from satlpa.benchmarking.runner import Runner
    from satlpa.benchmarking.table import check_table, table
    from satlpa.formats.reader import read_formula
    from satlpa.formats.writer import write
    from satlpa.runtime.files.inputs import find_inputs
    from satlpa.runtime.files.outputs import check_outputs
    from satlpa.runtime.files.temporary_files import create_temporary_directory

    restart_counts = [count for text in at for count in _parse_restart_counts(text)]
    style = tables.get_table_style(output) if output else "text"
    shared = Request(
        CheckpointSolverSpec(device=device, model=model),
        budget,
        aug=aug,
        simplify=simplify,
        finish=finish,
        seed=seed,
    )
    rows = [Row.parse(text, shared) for text in solvers]
    names, requests = [row.name for row in rows], [row.request for row in rows]
    check_table(names, style, compact, against)
    kinds = _resolve_plot_kinds(names, plots, plot_kinds)
    records_path = None if no_records else records
    check_outputs(find_inputs(paths, warn=False), output, *plots, records_path)
    if plot_kinds and not plots:
        log.warning("--plot-kind has no effect without --plot")
    if measures and not (compact or against or "scatter" in kinds):
        log.warning("--measure has no effect without --compact, --against or a scatter plot")
    if as_json and not output:
        unused = ["compact", "intervals", *["against"] * ("scatter" not in kinds)]
        options.warn_ignored("with --json, unless -o names a table", *unused)
    if not any(request.augments for request in requests):
        options.warn_ignored("on these rows", *searching.AUGMENTATION_NAMES)
    if not any(isinstance(request.solver, CheckpointSolverSpec) for request in requests):
        options.warn_ignored("on these rows", "device")
    if not any(getattr(request.solver, "model", None) == model for request in requests):
        options.warn_ignored("on these rows", "model")
    if no_records:
        options.warn_ignored("with --no-records", "records", "reuse_all")
    if not optimum_time_limit:
        options.warn_ignored("with --optimum-time-limit 0", "stop_at_optimum")
    with create_temporary_directory() as temporary_directory:
        data: Any = paths
        if paths in ((), ("-",)):
            data = {"-": temporary_directory / "stdin.cnf"}
            write(read_formula("-", format), data["-"])
        runner = Runner(Store(records_path), format, jobs, reuse_all)
        report = run_bench(
            data,
            solvers,
            shared,
            runner,
            restart_counts,
            optimum_time_limit,
            stop_at_optimum,
            seeds,
        )
    if as_json:
        _print_runs(report)
    if output or not as_json:
        text = table(
            report, style, compact=compact, against=against, measures=measures, intervals=intervals
        )
        if output:
            tables.save_table(text, output)
        else:
            sys.stdout.write(text)
    for path, kind in zip(plots, kinds, strict=True):
        plot(report, path, kind, against=against, measures=measures)
    faults = report.faults()
    for fault in faults:
        repeat = _format_reproduction_command(fault, solvers, report, shared, format)
        log.error("%s: %s. To repeat it: %s", fault.file, fault.message, repeat)
    return 1 if faults or report.unreadable else 0


def _resolve_plot_kinds(
    rows: list[str], plots: tuple[str, ...], given: tuple[str, ...]
) -> list[str]:
    from satlpa.benchmarking.plot import resolve_plot_kind

    require(len(given) in (0, 1, len(plots)), "give --plot-kind once, or once for each --plot")
    kinds = itertools.cycle(given or [None])
    return [resolve_plot_kind(rows, path, next(kinds)) for path in plots]


def _print_runs(report: "Report") -> None:
    """Print one JSON object per formula of `report`.

    A solver's top-level fields are those of the first seed. With several seeds, `runs` lists all.
    """
    fields = ("status", "cost", "seconds", "cpu_seconds", "starved", "fault")
    for data, entries in report.data.items():
        for entry in entries:
            optimum, proved = report.get_optimum(entry)
            runs = {}
            for solver in report.solvers:
                records = report.runs[solver, entry.path]
                each = [{name: getattr(record, name) for name in fields} for record in records]
                runs[solver] = dict(each[0])
                if len(report.seeds) > 1:
                    seeded = zip(report.seeds, each, strict=False)
                    runs[solver]["runs"] = [{"seed": seed} | run for seed, run in seeded]
            summary = {
                "file": entry.path,
                "data": data,
                "optimum": optimum,
                "optimum_proved": proved,
            }
            print_json(summary | {"solvers": runs})


def _format_reproduction_command(
    fault: "Fault",
    solvers: tuple[str, ...],
    report: "Report",
    shared: Request,
    format: str | None,
) -> str:
    """Return the command line that reproduces `fault`."""
    words = ["satlpa", "bench", "--no-records", "--seed", str(shared.seed)]
    words += ["--seeds", str(len(report.seeds))] * (len(report.seeds) > 1)
    for name in dict.fromkeys(fault.solvers):
        words += ["--solver", solvers[report.solvers.index(name)] if name else "rc2"]
    for name in ("restarts", "steps", "time_limit"):
        if (value := getattr(shared.budget, name)) is not None:
            words += ["--" + name.replace("_", "-"), str(value)]
    words += ["--finish", shared.finish] if shared.finish else []
    words += ["--model", str(model)] if (model := getattr(shared.solver, "model", None)) else []
    words += ["--no-simplify"] * (not shared.simplify)
    return shlex.join([*words, *options.format_flags(format), "--", fault.file])
