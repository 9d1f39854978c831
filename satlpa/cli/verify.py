"""`satlpa verify`."""

import sys

import click

from satlpa.cli import options
from satlpa.cli.output import print_json
from satlpa.common.errors import add_error_context, require
from satlpa.common.progress import log


@click.command()
@click.argument("formula", type=options.PATH)
@click.argument("solution", type=options.PATH, default="-")
@click.option(
    "--map",
    "maps",
    type=options.PATH,
    multiple=True,
    help="Read the solution as one of an augmented formula, and first turn it into a "
    "solution of FORMULA with this map, which augment wrote. After several augmentations, "
    "repeat --map in their order.",
)
@options.combine_options(
    options.format, options.create_json_option("Print the result as one JSON object.")
)
def verify(
    formula: str, solution: str, maps: tuple[str, ...], format: str | None, as_json: bool
) -> int:
    """Check any solver's answer against the formula.

    SOLUTION is a file with the solver's output. Without SOLUTION, standard input is read. If the
    output holds several answers, the last one counts. verify prints the assignment with the cost
    that verify itself has counted: the number of violated clauses, the weight of the violated
    soft clauses, or for OPB the objective. A claim of unsatisfiability or of optimality cannot be
    checked.

    The exit code is 0 if the assignment is what the solver claims, 3 if a claim is false, and 4 if
    the answer has no assignment.

    \b
    Examples:
      cadical f.cnf | satlpa verify f.cnf
      satlpa augment f.cnf --ve 1 --map f.map | satlpa solve | satlpa verify f.cnf --map f.map
    """
    require((formula, solution) != ("-", "-"), "only one of the two can be standard input")
    from functools import reduce

    from satlpa.formats.extension import Extension
    from satlpa.formats.reader import read_problem
    from satlpa.formats.solution import Status, format_solution, read_solution, resolve_names
    from satlpa.objective.verification import verify
    from satlpa.runtime.files.streams import get_display_name

    # In a pipeline, the other files may not exist until the solution has ended.
    claim = read_solution(solution)
    original = read_problem(formula, format)
    extension = reduce(Extension.then, map(Extension.read, maps)) if maps else None
    with add_error_context(get_display_name(solution)):
        claim = resolve_names(claim, original)
        result = verify(original, claim, extension)
    if as_json:
        answer = {"status": result.status, "cost": result.cost, "model": result.model}
        print_json({"file": formula} | answer | {"fault": result.fault})
    else:
        sys.stdout.buffer.write(format_solution(result, original))
    unchecked = "the solver claims UNSATISFIABLE, which verify cannot check"
    claims_unsatisfiable = claim.status == Status.UNSATISFIABLE
    if claim.assignment is None:
        log.error("%s: %s", formula, unchecked if claims_unsatisfiable else result.fault)
        return 4
    if result.fault:
        log.error("%s: %s", formula, result.fault)
        return 3
    if claims_unsatisfiable:
        log.warning("%s: %s", formula, unchecked)
    return 0
