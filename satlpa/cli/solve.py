"""`satlpa solve`."""

import click

from satlpa.api.choices import CheckpointSolverSpec
from satlpa.cli import options
from satlpa.cli.searching import create_search_command, threads_option


@create_search_command(
    CheckpointSolverSpec,
    click.option(
        "--checkpoint",
        type=options.PATH,
        show_default="descent",
        help="Use the weights in this file, which train wrote. The words descent and "
        "recurrent stand for weights that come with satlpa: those for the descent, and those "
        "of a recurrent network that runs at every step.",
    ),
    click.option(
        "--model",
        metavar="NAME|py:MODULE:CLASS",
        show_default="that of the checkpoint",
        help="Name the network, as for train. A checkpoint of your own class needs this option, "
        "because a checkpoint never imports code by itself.",
    ),
    options.device,
    threads_option,
    strategy_help="Choose how a restart differs from the runs before it. plain starts from random "
    "probabilities, input-noise from a random assignment, and chain from where the previous "
    "run ended. aug runs on an augmented copy of the formula, and is the default if you give "
    "an augmentation option. layer-noise differs only by the solver's own noise. "
    "output-noise adds noise to the first run's probabilities, and rounds them again.",
)
def solve(
    checkpoint: str | None, model: str | None, device: str, threads: int
) -> CheckpointSolverSpec:
    """Search for a model, or for the least cost, with a trained network.

    The cost of an assignment is the number of clauses that it violates or, in a weighted formula,
    the total weight of the violated soft clauses. The default solver is the descent, a local search
    that gives each variable a probability of being true, and moves those probabilities so that the
    expected cost falls. A small network sets the descent's constants, such as its step size. The
    search consists of runs, each of which is one attempt at the formula.

    PATHS are files or directories of formulas, in CNF, WCNF, OPB, KNF, CNF+ or WCNF+. Without any,
    standard input is read. The answer for one formula is in the competitions' format, and the exit
    code is 10 (SATISFIABLE), 20 (UNSATISFIABLE), 30 (OPTIMUM FOUND) or 0 (UNKNOWN). For OPB, the
    cost is the objective as written. With several files or a directory, each formula gets one line
    with its file, status, cost and seconds.

    \b
    Examples:
      satlpa solve f.cnf --checkpoint mine.safetensors
      satlpa solve model.opb --time-limit 5
      satlpa solve data/ --time-limit 10 --json
    """
    return CheckpointSolverSpec(checkpoint, device, threads, model)
