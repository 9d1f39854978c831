"""`satlpa label`."""

from typing import TYPE_CHECKING, Any

import click

from satlpa.cli import options
from satlpa.cli.output import print_json, print_line, report_outcomes
from satlpa.common.errors import escape_control_characters
from satlpa.datasets.settings import LabelOptions
from satlpa.runtime.processes.workers import Jobs

if TYPE_CHECKING:
    from satlpa.datasets.label import LabelledFile


@click.command()
@options.paths
@click.option(
    "-o",
    "--output",
    type=options.PATH,
    help="Write the labels to this file. If the file exists, only what is missing or unknown "
    "there is worked out.",
)
@click.option(
    "--core",
    is_flag=True,
    help="If a formula is unsatisfiable, also find a core: a subset of its clauses that is "
    "unsatisfiable by itself.",
)
@click.option(
    "--minimal",
    is_flag=True,
    help="Find a minimal core, which becomes satisfiable if any one of its clauses is left out. "
    "This implies --core.",
)
@click.option(
    "--backbone",
    is_flag=True,
    help="Also find the backbone: the literals that are true in every model.",
)
@click.option(
    "--optimum",
    is_flag=True,
    help="Also find the least cost, and an assignment with that cost. The cost is the number of "
    "violated clauses, the weight of the violated soft clauses, or OPB's objective.",
)
@click.option(
    "--time-limit",
    type=options.SECONDS,
    default=LabelOptions.time_limit,
    help="Spend at most this many seconds on each formula. Whatever is not found by then is "
    "marked as unknown.",
)
@options.combine_options(options.format, options.add_jobs_options, options.json)
def label(
    paths: tuple[str, ...],
    output: str | None,
    format: str | None,
    jobs: Jobs,
    as_json: bool,
    **label_options: Any,
) -> int:
    """Find whether each formula is satisfiable, and a model if there is one.

    What is found out about a formula is called its label, and the options ask for more than the
    status and a model. Without -o or --json, each formula gets one short line, which leaves out the
    model.

    PATHS are files or directories of formulas. Without any, standard input is read.

    \b
    Examples:
      satlpa label data/ -o labels.jsonl
      satlpa label f.cnf --minimal --json
    """
    from satlpa.datasets.label import label_files

    def print_label(outcome: "LabelledFile") -> None:
        if as_json:
            print_json({"file": outcome.file} | outcome.label.fields())
        elif output is None:
            print_line(
                "\t".join([escape_control_characters(outcome.file), *_format_summary(outcome)])
            )

    return report_outcomes(
        label_files(paths, output, LabelOptions(**label_options), format, jobs), print_label
    )


def _format_summary(outcome: "LabelledFile") -> list[str]:
    found, cells = outcome.label, [str(outcome.label.status)]
    if found.core is not None:
        cells.append(f"{'minimal ' * bool(found.minimal)}core of {len(found.core)}")
    if found.backbone is not None:
        cells.append(f"backbone of {len(found.backbone)}")
    if found.optimum is not None:
        cells.append(f"optimum {found.optimum}")
    return cells + [f"{name} unknown" for name in found.unknown if name != "status"]
