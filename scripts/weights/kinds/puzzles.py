"""Puzzles whose answer is a permutation."""

from itertools import permutations, product
from random import Random

from satlpa import Formula
from scripts.weights.kinds.encoding import Encoding


def draw_graceful(rng: Random) -> Formula:
    """Number a tree's nodes from 0, so that the differences along its edges are all distinct.

    Every tree of these sizes is known to have such a numbering.
    """
    n, reach = rng.randint(12, 17), rng.randint(2, 6)
    # The root has three children, so the tree is never a path.
    parents = [0, 0, 0, *(rng.randrange(max(0, v - reach), v) for v in range(4, n))]
    cnf = Encoding(ladder=rng.random() < 0.25)
    number, difference = cnf.add_permutation(n), cnf.add_permutation(n - 1)
    for edge, parent in enumerate(parents):
        for a, b in permutations(range(n), 2):
            cnf.add_clause(
                -number[edge + 1][a], -number[parent][b], difference[edge][abs(a - b) - 1]
            )
    return cnf.build_formula()


def draw_langford(rng: Random) -> Formula:
    """Pair up 2n positions in a row, so that the pairs' distances are d, d + 1, ..., d + n - 1.

    That is possible if n >= 2d - 1, and n mod 4 is 0, or 1 for an odd d, or 3 for an even d.
    """
    d = rng.randint(2, 10)
    possible = [n for n in range(max(12, 2 * d - 1), 25) if n % 4 in (0, 1 if d % 2 else 3)]
    n = rng.choice(possible)
    cnf = Encoding(ladder=rng.random() < 0.25)
    covering_starts: list[list[int]] = [[] for _ in range(2 * n)]
    for distance in range(d, d + n):
        starts = [cnf.add_variable() for _ in range(2 * n - distance)]
        cnf.add_exactly_one(starts)
        for index, start in enumerate(starts):
            covering_starts[index].append(start)
            covering_starts[index + distance].append(start)
    for starts in covering_starts:
        cnf.add_exactly_one(starts)
    return cnf.build_formula()


def draw_costas(rng: Random) -> Formula:
    """Put a dot in each row and column, so that no two pairs of dots have the same offset.

    One random cell stays empty, which varies the formula and leaves most solutions.
    """
    n = rng.randint(9, 11)
    cnf = Encoding(ladder=rng.random() < 0.25)
    dot = cnf.add_permutation(n)
    cnf.add_clause(-rng.choice(rng.choice(dot)))
    for down, across in product(range(1, n - 1), range(1 - n, n)):
        if across == 0:
            continue
        has_offset = [cnf.add_variable() for _ in range(n - down)]
        cnf.add_at_most_one(has_offset)
        for row, column in product(range(n - down), range(max(0, -across), min(n, n - across))):
            cnf.add_clause(-dot[row][column], -dot[row + down][column + across], has_offset[row])
    return cnf.build_formula()
