"""Two-colouring the numbers 1 to n so that no Pythagorean triple has one colour."""

import math

import numpy as np

from satlpa.common.limits import check_size
from satlpa.formula.combine import conjoin_formulas
from satlpa.formula.formula import Formula
from satlpa.generators.families.graphs import create_clauses
from satlpa.runtime.jit.arrays import Int32s, compute_offsets


def generate_pythagorean_triples(seed: int, n: int) -> Formula:
    """Variable i is the number i, up to `n`. The formula does not depend on `seed`."""
    check_size(variables=n)
    max_triple_count = n * math.log(n) / (2 * math.pi) + n / 10
    check_size(clauses=2 * max_triple_count, literals=6 * max_triple_count)
    triples = _list_triples(n)
    return conjoin_formulas(
        [Formula.from_clauses([], n), create_clauses(triples), create_clauses(-triples)]
    )


def _list_triples(n: int) -> Int32s:
    """Return a row for each multiple, up to `n`, of a primitive triple from Euclid's formula."""
    v, u = (indices + 1 for indices in np.triu_indices(math.isqrt(n), 1))
    is_primitive = ((u - v) % 2 == 1) & (np.gcd(u, v) == 1)
    primitive = np.stack([u * u - v * v, 2 * u * v, u * u + v * v], axis=1)[is_primitive]
    counts = n // primitive[:, 2]
    offsets = compute_offsets(counts)
    factors = np.arange(1, offsets[-1] + 1) - np.repeat(offsets[:-1], counts)
    return (np.repeat(primitive, counts, axis=0) * factors[:, None]).astype(np.int32)
