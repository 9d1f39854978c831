"""Split a directory of real formulas: `python -m scripts.g2sat.corpus CORPUS DIRECTORY`.

The ten smallest are for training, as in G2SAT. Of fewer than twenty, the smaller half is.
"""

import sys
from pathlib import Path

import satlpa
from satlpa.runtime.files.inputs import find_inputs, split_name


def read_formulas(directory: Path) -> dict[str, satlpa.Formula]:
    """Return each formula under `directory`, by its name without the suffix."""
    return {
        split_name(entry.relative)[0].replace("/", "-"): satlpa.read(entry.path)
        for entry in find_inputs(directory)
    }


def main(corpus: Path, directory: Path) -> None:
    by_size = sorted(read_formulas(corpus).items(), key=lambda item: len(item[1]))
    if len(by_size) < 2:
        sys.exit(f"{corpus}: at least two formulas are needed")
    for rank, (name, formula) in enumerate(by_size):
        split = "training" if rank < min(10, len(by_size) // 2) else "held-out"
        satlpa.write(formula, directory / split / f"{name}.cnf")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
