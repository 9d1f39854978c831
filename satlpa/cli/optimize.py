"""`satlpa optimize`."""

import click

from satlpa.api.choices import MethodSolverSpec
from satlpa.cli import options
from satlpa.cli.searching import create_search_command, threads_option
from satlpa.solvers.registry import DEFAULT_METHOD, METHODS


@create_search_command(
    MethodSolverSpec,
    click.option(
        "--method",
        type=click.Choice(list(METHODS)),
        show_default=f"{DEFAULT_METHOD}, after survey on huge random formulas",
        help="Choose how to search. adaptive is the descent, with constants from a fixed "
        "table that it adapts as it goes. adam minimises the expected cost with the Adam "
        "optimiser. survey is survey propagation, for random formulas with thousands of "
        "variables or more.",
    ),
    options.device,
    threads_option,
    strategy_help="Choose how each run starts. noise starts from random probabilities, and noop "
    "with all probabilities at 0.5. aug restarts on an augmented copy of the formula.",
)
def optimize(method: str | None, device: str, threads: int) -> MethodSolverSpec:
    """Search for a model, or for the least cost, without a network.

    The cost of an assignment is the number of clauses that it violates or, in a weighted formula,
    the total weight of the violated soft clauses. The default method is the descent, a local search
    that gives each variable a probability of being true, and moves those probabilities so that the
    expected cost falls. The search consists of runs, each of which is one attempt at the formula.

    PATHS are files or directories of formulas. Without any, standard input is read. The output and
    the exit codes are the same as for satlpa solve.

    \b
    Examples:
      satlpa optimize f.cnf --time-limit 10
      satlpa optimize f.cnf --method adam --strategy noise --restarts 32
    """
    if not METHODS[method or DEFAULT_METHOD].threaded:
        options.warn_ignored(f"on the runs of --method {method}", "threads")
    return MethodSolverSpec(method, threads, device)
