"""The options that all families' commands share, and writing their formulas."""

import os
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from satlpa.cli import options
from satlpa.cli.options import POSITIVE, SECONDS
from satlpa.cli.output import (
    annotate_stale_targets,
    check_directory_status,
    check_no_leftovers,
    check_targets,
    is_directory,
    print_json,
)
from satlpa.common.errors import require
from satlpa.datasets.settings import LabelOptions
from satlpa.generators.families.registry import DEFAULT_ATTEMPTS, DEFAULT_TIME_LIMIT, LABELS
from satlpa.runtime.processes.workers import Failure, Jobs, map_inputs

if TYPE_CHECKING:
    from satlpa.formats.labels import Label
    from satlpa.formula.constraint_model import Problem

ProblemFactory = Callable[[], "Problem"]

common_options = options.combine_options(
    click.option(
        "--count",
        type=options.FILES,
        help="Write this many numbered files into the directory that -o names.",
    ),
    click.option(
        "-o",
        "--output",
        type=options.PATH,
        help="Write the formula to this file, or several formulas into this directory. By default, "
        "the formula goes to standard output.",
    ),
    click.option(
        "--only",
        type=click.Choice(LABELS),
        help="Keep only formulas that are proved satisfiable (sat) or unsatisfiable (unsat). "
        "With balanced, satisfiable and unsatisfiable formulas alternate.",
    ),
    click.option(
        "--attempts",
        type=POSITIVE,
        default=DEFAULT_ATTEMPTS,
        help="With --only, give up after drawing this many formulas for one output file.",
    ),
    click.option(
        "--time-limit",
        type=SECONDS,
        default=DEFAULT_TIME_LIMIT,
        help="Spend at most this many seconds on one output file for --only, and as many for "
        "--labels.",
    ),
    click.option(
        "--labels",
        type=options.PATH,
        help="Also write each formula's status and model to this file, as satlpa label would.",
    ),
    options.fresh_seed,
    options.force,
    options.add_jobs_options,
    options.create_json_option(
        "Print one JSON object for each formula that is written. This needs -o."
    ),
)


def enumerate_file_numbers(count: int | None) -> list[tuple[int, str]]:
    """Indices, and their spellings in names that sort."""
    width = max(4, len(str((count or 1) - 1)))
    return [(index, f"{index:0{width}d}") for index in range(count or 1)]


def write_formulas(
    makers: Sequence[tuple[str, ProblemFactory]],
    output: str | None,
    is_batch: bool,
    force: bool,
    jobs: Jobs,
    as_json: bool,
    labels: str | None,
) -> Iterator[Failure]:
    """Write each of `makers` under its name in `output`, or as `output`. Yield the failures."""
    from satlpa.formats.labels import LabelsFile
    from satlpa.runtime.files.outputs import check_outputs

    output, settings = output or "-", click.get_current_context().params
    if not options.is_option_given("only"):
        options.warn_ignored("without --only", "attempts", *["time_limit"] * (labels is None))
    require(labels != "-", "labels need a file of their own")
    require(output != "-" or len(makers) == 1, "several formulas need -o DIRECTORY")
    require(output != "-" or not as_json, "--json needs -o, to keep the two apart")
    tasks = [(make, output) for _, make in makers]
    if output != "-" and (is_batch or is_directory(output)):
        tasks = [(make, os.path.join(output, name)) for name, make in makers]
        targets = [target for _, target in tasks]
        check_no_leftovers(targets)
        check_targets(targets, force)
        check_directory_status(output, targets, settings["only"], force)
    check_outputs((), labels)
    is_distinct = not labels or os.path.abspath(labels) not in (
        os.path.abspath(t) for _, t in tasks
    )
    require(is_distinct, f"{labels} is named twice: each output needs a file of its own")
    store = labels and LabelsFile(labels)
    label_options = LabelOptions(time_limit=settings["time_limit"]) if store else None
    outcomes = map_inputs(partial(_write_formula, label_options), tasks, jobs)
    if force:
        outcomes = annotate_stale_targets(outcomes, [target for _, target in tasks])
    for outcome in outcomes:
        if isinstance(outcome, Failure):
            yield outcome
            continue
        if store and outcome.labelled:
            store.add(outcome.labelled[0], outcome.record["file"], outcome.labelled[1])
        if as_json:
            print_json(outcome.record)
    if store:
        store.compact_file()


class _WriteResult(NamedTuple):
    record: dict[str, Any]
    labelled: "tuple[str, Label] | None"
    """The formula's key, and its label."""


def _write_formula(
    label_options: LabelOptions | None, task: tuple[ProblemFactory, str]
) -> _WriteResult:
    from satlpa.formats.problems import write
    from satlpa.generators.families.selection import get_generated_status

    formula, labelled = task[0](), None
    write(formula, task[1])
    status = get_generated_status(formula)
    if label_options:
        from satlpa.datasets.labelling import label_formula
        from satlpa.formats.labels import Label, compute_label_key
        from satlpa.formats.reader import read_problem

        # The output's format may add variables, and a label must fit the file.
        stored = read_problem(task[1], warn=False) if os.path.isfile(task[1]) else formula
        # Where the status is unsatisfiable for certain, there is nothing left to find.
        known = Label(status) if status == "UNSATISFIABLE" else None
        label = label_formula(stored, label_options, known)
        labelled, status = (compute_label_key(stored), label), status or label.status
    sizes = {"variables": formula.variables, "clauses": len(formula)}
    return _WriteResult({"file": task[1], **sizes, "status": status}, labelled)
