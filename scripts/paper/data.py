"""Write every data set: `python -m scripts.paper.data DIRECTORY TRAIN TEST FIGURE_SIZE...`.

No formula is written to two splits.
"""

import itertools
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

import satlpa
from scripts.paper.distributions import DISTRIBUTIONS, MAIN, Distribution

SEED = 2027
SURVEY_FACTOR = 5
"""Table 4's sample is this many times the test set."""


def generate_distinct(distribution: Distribution) -> Iterator[satlpa.Formula]:
    seen = set()
    for index in itertools.count():
        formula = distribution.draw(SEED, index)
        if formula.digest not in seen:
            seen.add(formula.digest)
            yield formula


def write_formulas(
    formulas: Iterable[satlpa.Formula], directory: Path, augmented: bool = False
) -> None:
    for index, formula in enumerate(formulas):
        satlpa.write(formula, directory / f"{index:04d}.cnf")
        if augmented:
            copy = satlpa.augment(formula, seed=SEED).formula
            satlpa.write(copy, directory / f"{index:04d}.aug1.cnf")


def main(directory: Path, train: int, test: int, *figure_sizes: int) -> None:
    for name, distribution in DISTRIBUTIONS.items():
        sizes = {"test": test, "survey": SURVEY_FACTOR * test}
        sizes |= {"tuning": test, "train": train} if name in MAIN else {}
        stream = generate_distinct(distribution)
        splits = {split: list(itertools.islice(stream, size)) for split, size in sizes.items()}
        for split, formulas in splits.items():
            write_formulas(formulas, directory / name / split)
        if name == "rand3":
            write_formulas(splits["test"], directory / name / "test-augmented", augmented=True)
            for size in figure_sizes:
                write_formulas(splits["train"][:size], directory / name / f"original-{size}")
                write_formulas(
                    splits["train"][: size // 2], directory / name / f"half-{size}", augmented=True
                )


if __name__ == "__main__":
    main(Path(sys.argv[1]), *map(int, sys.argv[2:]))
