"""The subcommands, each imported only when it is run."""

from collections import Counter
from typing import Any

import click

from satlpa.common.progress import log
from satlpa.common.registry import import_target

SUMMARIES = {
    "generate": "Generate random formulas of a family, such as k-SAT.",
    "augment": "Change formulas without changing whether they are satisfiable.",
    "convert": "Translate among CNF, WCNF, OPB, KNF and PySAT's CNF+.",
    "label": "Find whether each formula is satisfiable, and store the answer.",
    "split": "Split formulas into training, validation and test sets.",
    "train": "Train a solver, or a generator of formulas, on your formulas.",
    "solve": "Search for a model or the best assignment with a trained network.",
    "optimize": "Search for a model or the best assignment without a network.",
    "bench": "Compare solvers on the same formulas, and check their answers.",
    "smoothness": "Measure the curvature of the function that the solvers minimise.",
    "verify": "Check any solver's answer against the formula.",
    "stats": "Measure the size, structure and hardness of formulas.",
}


class Commands(click.Group):
    """The command NAME is the function NAME in `cli/NAME.py`."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(SUMMARIES)

    def get_command(self, ctx: Any, cmd_name: str) -> click.Command | None:
        return import_target(f"satlpa.cli.{cmd_name}:{cmd_name}") if cmd_name in SUMMARIES else None

    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        name, command, arguments = super().resolve_command(ctx, args)
        if command and not ctx.resilient_parsing:
            _warn_about_repeated_options(command, ctx, arguments)
        return name, command, arguments

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(SUMMARIES.items()))


def _warn_about_repeated_options(
    command: click.Command, parent: click.Context, arguments: list[str]
) -> None:
    """Warn if `arguments` repeat an option that takes one value, of which click keeps the last."""
    context = click.Context(command, parent, resilient_parsing=True)
    values, remaining, occurrences = command.make_parser(context).parse_args(list(arguments))
    for option, count in Counter(occurrences).items():
        if (
            count > 1
            and isinstance(option, click.Option)
            and not (option.multiple or option.is_flag)
        ):
            flag, last_value = option.opts[-1], values[option.name]
            log.warning("%s takes one value, so only the last is used: %s", flag, last_value)
    if not (isinstance(command, click.Group) and remaining):
        return
    if subcommand := command.get_command(context, remaining[0]):
        _warn_about_repeated_options(subcommand, context, remaining[1:])
