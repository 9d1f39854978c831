"""Options that several commands share."""

import functools
from collections.abc import Callable
from typing import Any

import click

from satlpa.api.choices import CheckpointSolverSpec
from satlpa.api.request import Request
from satlpa.augmentations.registry import OPERATIONS
from satlpa.augmentations.settings import (
    DEFAULT_PRESET,
    GROWTH_ALLOWANCE,
    KEYWORDS,
    PRESETS,
    Augmentation,
)
from satlpa.common.limits import MAX_FILES
from satlpa.common.progress import log

Command = Callable[..., Any]
Decorator = Callable[[Command], Command]

_AUGMENTATION_HELP = (
    "An augmentation changes a formula at random, without changing whether the formula is "
    "satisfiable. It consists of rounds, and each round goes through the operations below in "
    "order. Every operation has a probability of running in a round, such as --ve, and a share, "
    "such as --ve-share, which says how much the operation does when it runs."
)


class Number(click.FloatRange):
    """A `FloatRange` that rejects NaN."""

    def convert(self, value: Any, param: Any, ctx: Any) -> Any:
        number = super().convert(value, param, ctx)
        return number if number == number else self.fail(f"{value} is not a number.", param, ctx)


class _Path(click.Path):
    def convert(self, value: Any, param: Any, ctx: Any) -> Any:
        """An unset shell variable must not pass for an option that was left out."""
        return value if value != "" else self.fail("the name is empty.", param, ctx)


class _AugmentationOption(click.Option):
    """An option that an `AugmentingCommand` lists under the heading for augmentation."""


class AugmentingCommand(click.Command):
    """A command whose help lists the many augmentation options last, so that they hide no other."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        own: list[tuple[str, str]] = []
        augmenting: list[tuple[str, str]] = []
        for param in self.get_params(ctx):
            if isinstance(param, click.Option) and (record := param.get_help_record(ctx)):
                (augmenting if isinstance(param, _AugmentationOption) else own).append(record)
        with formatter.section("Options"):
            formatter.write_dl(own)
        with formatter.section("Augmentation options"):
            formatter.write_text(_AUGMENTATION_HELP)
            formatter.write_paragraph()
            formatter.write_dl(augmenting)


augmentation_option = functools.partial(click.option, cls=_AugmentationOption)

PATH = _Path()
PROBABILITY = Number(0, 1)
POSITIVE = click.IntRange(min=1)
FILES = click.IntRange(1, MAX_FILES)
SECONDS = Number(min=0, min_open=True)


def is_option_given(name: str) -> bool:
    """Whether the parameter `name` of the current command was set on the command line."""
    source = click.get_current_context().get_parameter_source(name)
    return source == click.core.ParameterSource.COMMANDLINE


def warn_ignored(when: str, *names: str) -> None:
    """Warn that those of the options `names` that were given have no effect `when`."""
    if flags := ["--" + name.replace("_", "-") for name in names if is_option_given(name)]:
        log.warning("%s %s no effect %s", ", ".join(flags), "have" if flags[1:] else "has", when)


def combine_options(*decorators: Decorator) -> Decorator:
    """Combine option `decorators` into one, in the order that `--help` lists them."""
    return lambda command: functools.reduce(lambda f, d: d(f), reversed(decorators), command)


def create_json_option(help: str) -> Decorator:
    """Add --json with the text `help`, passed on as `as_json`."""
    return click.option("--json", "as_json", is_flag=True, help=help)


paths = click.argument("paths", nargs=-1, type=PATH)
json = create_json_option("Print one JSON object for each formula, each on a line of its own.")
table_output = click.option(
    "-o",
    "--output",
    type=PATH,
    help="Write the table to this file, whose suffix chooses the format: .txt, .md, .csv, "
    ".json or .tex.",
)
force = click.option("--force", is_flag=True, help="Replace output files that already exist.")
device = click.option(
    "--device",
    default=CheckpointSolverSpec.device,
    help="Compute on this device: cpu, cuda or cuda:N. With auto, the descent uses the CPU, "
    "and the other networks use a GPU if there is one.",
)
seed = click.option(
    "--seed", type=int, default=Request.seed, help="Fix the random choices with this seed."
)
fresh_seed = click.option(
    "--seed",
    type=int,
    show_default="a fresh one",
    help="Fix the random choices with this seed. A comment in each formula records the seed.",
)


def add_jobs_options(command: Command) -> Command:
    """Add --jobs and --scheduler, passed on together as `jobs`."""

    @functools.wraps(command)
    def run_command(jobs: int, scheduler: str | None, **options: Any) -> Any:
        piped = "paths" in options and "-" in (options["paths"] or "-")  # No worker could read it.
        return command(jobs=1 if piped else scheduler or jobs, **options)

    return combine_options(
        click.option(
            "-j",
            "--jobs",
            type=click.IntRange(min=0),
            default=1,
            help="Share the files among this many processes. 0 means one for each core.",
        ),
        click.option(
            "--scheduler",
            metavar="ADDRESS",
            help="Share the files over the Dask cluster whose scheduler has this address.",
        ),
    )(run_command)


def format_without_maxsat(command: Command) -> Command:
    """Add --format and --ignore-clause-count, passed on together as `format`."""

    @functools.wraps(command)
    def run_command(format: str | None, ignore_clause_count: bool, **options: Any) -> Any:
        if ignore_clause_count:
            format = f"{format}+ignore-clause-count" if format else "ignore-clause-count"
        return command(format=format, **options)

    return combine_options(
        click.option(
            "--format",
            type=click.Choice(["cnf", "wcnf", "opb", "knf"]),
            help="If a formula has no header line, read it in this format (wcnf is weighted CNF). "
            "By default, the file's name decides.",
        ),
        click.option(
            "--ignore-clause-count",
            is_flag=True,
            help="Accept a file that has fewer clauses than its header says. By default, such a "
            "file is refused as truncated.",
        ),
    )(run_command)


def format(command: Command) -> Command:
    """Add those options and --maxsat, passed on together as `format`."""

    @functools.wraps(command)
    def run_command(format: str | None, maxsat: bool, **options: Any) -> Any:
        if maxsat:
            format = f"{format}+maxsat" if format else "maxsat"
        return command(format=format, **options)

    return combine_options(
        format_without_maxsat,
        click.option(
            "--maxsat",
            is_flag=True,
            help="Read a CNF formula as a weighted one, in which each clause is soft (it may be "
            "violated) and has weight 1.",
        ),
    )(run_command)


def format_flags(format: str | None) -> list[str]:
    """Return the command-line arguments that produce this `format`.

    >>> format_flags("cnf+maxsat")
    ['--format=cnf', '--maxsat']
    """
    parts = format.split("+") if format else []
    flags = ("maxsat", "ignore-clause-count")
    return [f"--{part}" if part in flags else f"--format={part}" for part in parts]


def add_augmentation_options(command: Command) -> Command:
    """Add the augmentation options, passed on as `augmentation`: None if none was given."""
    defaults = Augmentation()

    @functools.wraps(command)
    def run_command(preset: str | None, **options: Any) -> Any:
        selected = Augmentation.from_options(
            None, preset, **{name: options.pop(name) for name in KEYWORDS}
        )
        for name in OPERATIONS:
            if selected and not selected.get_probability(name):
                warn_ignored(f"while --{name} is 0", f"{name}_share")
        return command(augmentation=selected, **options)

    def create_option(field: str, kind: Any, help: str, metavar: str) -> Decorator:
        default = f"{getattr(defaults, field):g}" if field not in OPERATIONS else "the preset's"
        flag = "--" + field.replace("_", "-")
        return augmentation_option(
            flag, type=kind, help=help, metavar=metavar, show_default=default
        )

    return combine_options(
        augmentation_option(
            "--preset",
            type=click.Choice(list(PRESETS)),
            show_default=DEFAULT_PRESET,
            help="Set all the probabilities at once. The options below override single "
            "values. rand, domset and kclique are meant for the families of those names. "
            "diverse is a walk (see --renew) that replaces most clauses, and has its own "
            "shares, rounds and bound on growth. With none, no operation runs unless you "
            "name it.",
        ),
        *(
            create_option(
                name,
                PROBABILITY,
                f"Run {name.upper()} ({operation.title}) with this probability.",
                "P",
            )
            for name, operation in OPERATIONS.items()
        ),
        *(
            create_option(
                f"{name}_share",
                PROBABILITY,
                f"Set how much {name.upper()} does, as a fraction from 0 to 1: "
                f"the {operation.share_of}.",
                "SHARE",
            )
            for name, operation in OPERATIONS.items()
        ),
        create_option(
            "renew",
            PROBABILITY,
            "A value above 0 makes the augmentation a walk: a series of rounds that "
            "gradually replace the input's clauses. The walk ends once this fraction (0 to "
            "1) of the clauses is new. It ends sooner if --rounds runs out, or if it stalls, "
            "which means that further rounds replace almost no clauses.",
            "SHARE",
        ),
        create_option(
            "rounds",
            click.IntRange(min=0),
            "Run this many rounds, or in a walk at most this many.",
            "N",
        ),
        create_option(
            "max_growth",
            Number(1, 100),
            "Let the result have at most this many times the input's literals, plus "
            f"{GROWTH_ALLOWANCE}. In a walk, the factor also bounds the clauses and, unless the "
            "walk stalls, the variables.",
            "FACTOR",
        ),
    )(run_command)
