"""Latin square completion, or quasigroup with holes (Achlioptas, Gomes, Kautz and Selman, 2000).

Cells of a random Latin square are emptied, so there is always a way to fill them. Doing so is
hardest with about 1.6 n^1.55 holes.

The square comes from the Markov chain of Jacobson and Matthews (1996), whose limit is uniform. It
sees a square as a cube of 0s and 1s in which each line sums to 1. A move adds 1 and -1 in turn to
the corners of a box. If that leaves a -1, the next move starts there, until none is left.
"""

import numpy as np

from satlpa.common.limits import check_size
from satlpa.formula.combine import conjoin_formulas
from satlpa.formula.formula import Formula
from satlpa.generators.families.graphs import (
    count_pairs,
    create_clauses,
    create_variable_block,
    encode_at_most_one,
)
from satlpa.runtime.jit.arrays import Int64s, UInt64s
from satlpa.runtime.jit.decorators import inline, kernel
from satlpa.runtime.jit.random import create_rng, draw_integer

_SQUARES_PER_CELL = 8
"""The chain passes through this many squares for each cell. About n moves lie between two."""


def generate_latin_square(seed: int, n: int, holes: float | None, encoding: str) -> Formula:
    """The constraints of a Latin square, and a unit clause for each cell that is not a hole."""
    extended = encoding == "extended"
    check_size(variables=n**3, clauses=n * n * (4 + (3 if extended else 2) * count_pairs(n)))
    hole_fraction = min(1, 1.6 / n**0.45) if holes is None else holes
    given = np.sort(np.random.default_rng(seed).permutation(n * n)[round(hole_fraction * n * n) :])
    holds = create_variable_block(n * n, n)[given, draw_latin_square(seed, n).ravel()[given]]
    return conjoin_formulas([encode_latin_square(n, extended), create_clauses(holds[:, None])])


def encode_latin_square(n: int, extended: bool) -> Formula:
    """`holds[r, c, s]`: the cell in row r and column c holds symbol s.

    Each cell holds a symbol, and no row or column holds one twice. The extended encoding adds what
    follows: no cell holds two symbols, and each row and column holds every one.
    """
    holds = create_variable_block(n * n, n).reshape(n, n, n)
    columns, rows, cells = (np.moveaxis(holds, axis, 2).reshape(-1, n) for axis in range(3))
    parts = [create_clauses(cells), encode_at_most_one(rows), encode_at_most_one(columns)]
    if extended:
        parts += [encode_at_most_one(cells), create_clauses(rows), create_clauses(columns)]
    return conjoin_formulas(parts)


def draw_latin_square(seed: int, n: int) -> Int64s:
    """A table of the symbols 0 to n - 1, close to uniform among the Latin squares."""
    first, second = np.indices((n, n))
    symbol, column, row = (first + second) % n, (second - first) % n, (second - first) % n
    _run_markov_chain(symbol, column, row, _SQUARES_PER_CELL * n * n, create_rng(seed))
    return symbol


@inline
def _shuffle_pair(rng: UInt64s, a: int, b: int) -> tuple[int, int]:
    return (a, b) if draw_integer(rng, 2) else (b, a)


@kernel
def _run_markov_chain(
    symbol: Int64s, column: Int64s, row: Int64s, squares: int, rng: UInt64s
) -> None:
    """`symbol[r, c]`, `column[r, s]` and `row[c, s]` say where each line of the cube has its 1.

    A move adds 1 at (r, c, s), and the opposite corner of its box is (r1, c1, s1). Afterwards, the
    three lines through (r, c, s) have their 1 at r0, c0 and s0.
    """
    n = len(symbol)
    for _ in range(squares):
        r, c, s = draw_integer(rng, n), draw_integer(rng, n), draw_integer(rng, n)
        r0, c0, s0 = r, c, s
        r1, c1, s1 = row[c, s], column[r, s], symbol[r, c]
        while True:
            symbol[r, c], symbol[r, c1], symbol[r1, c] = s0, s1, s1
            column[r, s], column[r, s1], column[r1, s] = c0, c1, c1
            row[c, s], row[c, s1], row[c1, s] = r0, r1, r1
            if symbol[r1, c1] == s1:
                symbol[r1, c1], column[r1, s1], row[c1, s1] = s, c, r
                break
            # The opposite corner is now -1, so each line through it has two 1s to choose from.
            rows = _shuffle_pair(rng, r, row[c1, s1])
            columns = _shuffle_pair(rng, c, column[r1, s1])
            symbols = _shuffle_pair(rng, s, symbol[r1, c1])
            r, c, s = r1, c1, s1
            (r0, r1), (c0, c1), (s0, s1) = rows, columns, symbols
