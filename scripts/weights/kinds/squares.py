"""Latin squares: with holes, and under algebraic rules that a hidden square obeys."""

from itertools import product
from random import Random

import numpy as np

from satlpa import Formula, augment
from satlpa.formula.combine import conjoin_formulas
from satlpa.generators.families.graphs import create_variable_block
from satlpa.generators.families.latin_square import draw_latin_square, encode_latin_square
from scripts.weights.kinds.drawing import draw_from_family, draw_seed


def draw_latin(rng: Random) -> Formula:
    """The given cells are propagated, since the formula is otherwise about 100 times as large."""
    encoding, n = rng.choice(
        [("minimal", rng.randint(14, 20)), *2 * [("extended", rng.randint(22, 30))]]
    )
    holes = 1.6 / n**0.45 * rng.uniform(1.0, 1.2)
    formula = draw_from_family(rng, "latin-square", n=n, holes=holes, encoding=encoding)
    propagated = augment(formula, preset="none", up=1, seed=0).formula
    return propagated.compact()[0].with_comments([])


def draw_algebra(rng: Random) -> Formula:
    """The square is a multiplication table, in which some products of products are given.

    With random permutations p and q, they are (a b) (p(b) q(a)) or (a b) p(a), for pairs a and b.
    """
    nested = rng.random() < 0.5
    n = rng.randint(6, 7) if nested else rng.randint(8, 10)
    square = draw_latin_square(draw_seed(rng), n)
    holds = create_variable_block(n * n, n).reshape(n, n, n)
    p, q, fraction = rng.sample(range(n), n), rng.sample(range(n), n), rng.uniform(0.6, 1)
    constraints = []
    for a, b in product(range(n), repeat=2):
        if rng.random() > fraction:
            continue
        if nested:
            value = square[square[a, b], square[p[b], q[a]]]
            rule = -holds[a, b, :, None], -holds[p[b], q[a]], holds[:, :, value]
        else:
            rule = -holds[a, b], holds[:, p[a], square[square[a, b], p[a]]]
        constraints += np.stack(np.broadcast_arrays(*rule), axis=-1).reshape(-1, len(rule)).tolist()
    # A rule may name a cell twice, which `from_clauses` normalises.
    return conjoin_formulas(
        [encode_latin_square(n, extended=True), Formula.from_clauses(constraints)]
    )
