"""Mutated files against the naive reader. `test_reader` runs this with numba's bounds checks on."""

import logging
import random
import sys
from pathlib import Path

import satlpa
from tests import naive

PIECES = [*b"0|-| |\n|\r|c|h |%|7|+|\0|p cnf 3 1|;|*|~|=|<|.|k|w|x|:|@".split(b"|"), b"9" * 25]
LINEAR_CASES = [
    b"min: 2 a -1 x2;\n@l 1 a +2*~x2 + b >= 2;",
    b"p knf 3 2\nk 2 1 2 3 0\n-1 0",
    b"p wcnf+ 3 3 9\n9 1 2 3 <= 1\nh w 2*1 3*-2 >= 2\n4 -1 0",
] * 5


def main(round_count):
    logging.disable()
    rng, compared = random.Random(0), 0
    cases = [path.read_bytes() for path in sorted(Path(__file__).with_name("cases").glob("*cnf"))]
    for _ in range(round_count):
        data = bytearray(rng.choice(cases + LINEAR_CASES))
        for _ in range(rng.randint(1, 3)):
            at = rng.randint(0, len(data))
            data[at : at + rng.randint(0, 2)] = rng.choice(PIECES) * rng.randint(0, 1)
        try:
            formula = satlpa.parse(bytes(data), "cnf")
        except satlpa.SatlpaError:
            continue
        if isinstance(formula, satlpa.ConstraintModel):
            continue
        assert satlpa.parse(satlpa.dimacs(formula)) == formula, data
        try:
            expected = naive.read_clauses(data.decode() + "\n0")
        except ValueError:  # The naive reader knows no trailers, inline comments or `h` lines.
            continue
        if not formula.weighted:  # Only the header tells an empty clause from a stray 0.
            assert list(filter(None, formula)) == list(filter(None, expected)), data
            compared += 1
    print(compared)


if __name__ == "__main__":
    main(int(sys.argv[1]))
