"""`satlpa smoothness`."""

from functools import partial
from typing import Any

import click

from satlpa.cli import options
from satlpa.cli.output import print_json, print_line, report_outcomes
from satlpa.common.errors import escape_control_characters
from satlpa.runtime.processes.workers import Jobs, map_inputs

_MAX_PRINTED_VARIABLES = 8


@click.command()
@options.paths
@click.option(
    "--corners",
    type=click.IntRange(min=0),
    default=0,
    help="Also measure the Hessian norm at this many random assignments, and print the "
    "largest value.",
)
@options.combine_options(options.seed, options.format, options.add_jobs_options, options.json)
def smoothness(paths: tuple[str, ...], jobs: Jobs, as_json: bool, **settings: Any) -> int:
    """Measure the curvature of the function that the solvers minimise.

    That function is the loss: the expected number (or weight) of violated clauses, when each
    variable is true with some probability. Three figures are printed, and each of the following is
    an upper bound on the next.

    The degree bound is the largest number of clauses in which a variable occurs, times one less
    than the length of the longest clause. For L, add up the lengths of a variable's clauses, each
    less one: L is the largest such sum, and is printed with the variables that attain it. The
    Hessian norm is the spectral norm of the loss's Hessian where every probability is 0.5.

    PATHS are files or directories of formulas. Without any, standard input is read.

    \b
    Example:
      satlpa augment f.cnf --cr 1 | satlpa smoothness
    """
    from satlpa.runtime.files.inputs import find_inputs

    files = [entry.path for entry in find_inputs(paths)]
    outcomes = map_inputs(partial(_measure_file, **settings), files, jobs)
    return report_outcomes(outcomes, print_json if as_json else _print_record)


def _measure_file(path: str, corners: int, seed: int, format: str | None) -> dict[str, Any]:
    from satlpa.analysis.smoothness import smoothness
    from satlpa.formats.reader import read_formula

    return {"file": path} | vars(smoothness(read_formula(path, format), corners=corners, seed=seed))


def _print_record(record: dict[str, Any]) -> None:
    variables = record["attained_by"]
    variable_list = ", ".join(map(str, variables[:_MAX_PRINTED_VARIABLES])) or "none"
    if len(variables) > _MAX_PRINTED_VARIABLES:
        variable_list += f" and {len(variables) - _MAX_PRINTED_VARIABLES} more"
    print_line(
        f"{escape_control_characters(record['file'])}: L {record['L']} "
        f"(variables: {variable_list}), "
        f"degree bound {record['degree_bound']}, Hessian norm {record['hessian_norm']:.6g}"
    )
