"""Measure `solve` and `optimize` beside their peers, and print Markdown tables."""

import argparse
import pkgutil
import sys
import tempfile
from pathlib import Path

from satlpa import SatlpaError
from scripts.studies.families import NAMES
from scripts.studies.runners import PEERS

STUDIES = ("structured", "random", "trained", "maxsat", "ablation", "lanes")
STUDIES += ("anytime", "large", "finish", "survey", "recovery", "replanning")


def parse_positive_integer(text: str) -> int:
    if int(text) < 1:
        raise ValueError
    return int(text)


def parse_options(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m scripts.studies", description=__doc__)
    add = parser.add_argument
    add("studies", nargs="*", metavar="STUDY", help=f"any of {', '.join(STUDIES)}")
    for name, title in PEERS.items():
        add(f"--{name}", metavar="PROGRAM", help=f"the program of {title}")
    add("--checkpoint", help="weights to measure and to train from, in place of the bundled ones")
    add("--count", type=parse_positive_integer, help="formulas in each set (default: by study)")
    add(
        "--seeds",
        type=parse_positive_integer,
        default=2,
        help="runs of each solver on a formula (default: 2)",
    )
    add("--seconds", type=float, help="the time limit of a run (default: by study)")
    add("--formulas", nargs="+", help="structured, finish: files or directories of CNF formulas")
    add("--families", nargs="+", choices=NAMES, default=NAMES, help="trained: which to measure")
    add("--flat", nargs=2, metavar=("TRAIN", "TEST"), help="trained: SATLIB's flat150 and flat175")
    add("--training-seconds", type=float, default=60, help="trained: for each family (default: 60)")
    add("--models", type=Path, default="build/learning", help="trained: where checkpoints are kept")
    add("--cache", type=Path, default="data/learning", help="random: where the screening is kept")
    add("--wcnf", nargs="+", help="maxsat, anytime: files or directories of weighted formulas")
    add(
        "--costs",
        help="maxsat, anytime: a CSV file of best known costs, with the columns file and cost",
    )
    options = parser.parse_args(arguments)
    if unknown := set(options.studies) - set(STUDIES):
        parser.error(f"there is no study named {unknown.pop()}")
    return options


def main(arguments: list[str]) -> None:
    options = parse_options(arguments)
    for study in options.studies or STUDIES:
        with tempfile.TemporaryDirectory() as temporary_directory:
            pkgutil.resolve_name(f"scripts.studies.{study}:run")(options, Path(temporary_directory))


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except (SatlpaError, OSError) as error:
        sys.exit(str(error))
