"""`satlpa generate`."""

from functools import partial
from typing import Any

import click

from satlpa.cli import options
from satlpa.cli.g2sat import g2sat
from satlpa.cli.generating import common_options, enumerate_file_numbers, write_formulas
from satlpa.common.errors import SatlpaError, UsageError
from satlpa.common.seeds import create_seed
from satlpa.generators.families.parameters import Parameter
from satlpa.generators.families.registry import FAMILIES
from satlpa.runtime.processes.workers import Jobs

_ABOUT_WEIGHTS = " The formulas are weighted, so --only is about their hard clauses alone."
_ABOUT_LINEAR = " The models are always feasible, and are written as OPB."
_ABOUT_RANGES = (
    "A parameter shown as N[:N] or X[:X] takes a number, or a range such as 10:40, from which each "
    "formula draws its own value."
)


def create_family_command(name: str) -> click.Command:
    """The subcommand of a family in the registry."""
    entry = FAMILIES[name]
    note = _ABOUT_WEIGHTS if entry.weighted and not entry.linear else ""
    note += _ABOUT_LINEAR if entry.linear else ""
    example = f"\b\nExample:\n  satlpa generate {name} {entry.example}"

    @click.command(name, help=f"{entry.summary}{note}\n\n{_ABOUT_RANGES}\n\n{example}")
    @options.combine_options(*map(_create_option, entry.parameters), common_options)
    def command(
        count: int | None,
        output: str | None,
        seed: int | None,
        force: bool,
        jobs: Jobs,
        as_json: bool,
        labels: str | None,
        **settings: Any,
    ) -> None:
        from satlpa.generators.families.generation import generate

        make = partial(generate, name, seed=create_seed() if seed is None else seed, **settings)
        makers = [
            (f"{name}-{number}{entry.suffix}", partial(make, index=index))
            for index, number in enumerate_file_numbers(count)
        ]
        for failure in write_formulas(
            makers, output, count is not None, force, jobs, as_json, labels
        ):
            raise SatlpaError(failure.message)  # The rest would fail for the same reason.

    return command


class _NumberOrRange(click.ParamType):  # type: ignore[type-arg]
    def __init__(self, parameter: Parameter) -> None:
        self._parameter, self.name = parameter, "N[:N]" if parameter.kind is int else "X[:X]"

    def convert(self, value: Any, param: Any, ctx: Any) -> Any:
        try:
            return self._parameter.check_value(value)
        except UsageError as error:
            self.fail(str(error), param, ctx)


def _create_option(parameter: Parameter) -> options.Decorator:
    # click takes even a default of None as a value, which would satisfy a required option.
    default: dict[str, Any] = {} if parameter.required else {"default": parameter.default}
    return click.option(
        *parameter.flags,
        parameter.name,
        type=click.Choice(parameter.choices) if parameter.choices else _NumberOrRange(parameter),
        required=parameter.required,
        show_default=parameter.derived,
        help=parameter.help,
        **default,
    )


@click.group(commands=[g2sat, *map(create_family_command, FAMILIES)])
def generate() -> None:
    """Generate random formulas of a family.

    Each command below is a family, and satlpa generate FAMILY --help lists its parameters. A
    numeric parameter may be a range, such as -n 10:40, from which each formula draws its own value.

    \b
    Examples:
      satlpa generate rand -n 100 -m 430 --seed 1 > f.cnf
      satlpa generate domset -k 3 --nodes 15 -p 0.3 --count 1000 -o data/domset
      satlpa generate rand -n 20:40 --ratio 4.3 --only balanced --count 1000 -o data/rand
    """
