"""`satlpa split`."""

from typing import Any

import click

from satlpa.cli import options
from satlpa.cli.output import print_json, print_line
from satlpa.common.errors import escape_control_characters
from satlpa.common.progress import log
from satlpa.datasets.settings import SplitFractions


@click.command()
@options.paths
@click.option(
    "-o",
    "--output",
    type=options.PATH,
    help="Copy the files into the directories train, validation and test under this directory.",
)
@click.option(
    "--validation",
    type=options.PROBABILITY,
    default=SplitFractions.validation,
    help="Put this fraction of the files in the validation set.",
)
@click.option(
    "--test",
    type=options.PROBABILITY,
    default=SplitFractions.test,
    help="Put this fraction of the files in the test set.",
)
@click.option(
    "--labels",
    type=options.PATH,
    help="Read the formulas' statuses from this file, which satlpa label wrote, so that each set "
    "gets its share of satisfiable and unsatisfiable formulas.",
)
@options.combine_options(options.seed, options.format, options.json)
def split(paths: tuple[str, ...], output: str | None, as_json: bool, **settings: Any) -> None:
    """Split formulas into training, validation and test sets.

    PATHS are files or directories of formulas. Formulas with a common origin always go into the
    same set. Examples are duplicates, even with renamed variables, the two formulas of a pair from
    generate sr, and a formula with the copies that augment made of it. Without -o, nothing is
    copied, and each file is printed with the name of its set.

    \b
    Example:
      satlpa split data/ -o sets/ --test 0.2
    """
    from satlpa.datasets.split import split

    sets = split(paths, output, **settings)._asdict()
    for name, files in sets.items():
        for file in files:
            if as_json:
                print_json({"file": file, "set": name})
            elif output is None:
                print_line(f"{escape_control_characters(file)}\t{name}")
    log.info("%s", ", ".join(f"{name} {len(files)}" for name, files in sets.items()))
