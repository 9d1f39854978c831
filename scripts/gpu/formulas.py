"""Hard formulas for the GPU measurements. No training set is drawn with `SEED`."""

import satlpa
from satlpa import ConstraintModel, Formula
from scripts.weights.linear_kinds import generate_random_cardinality

SEED = 700_004


def generate_random(n: int, ratio: float, k: int = 3, index: int = 0) -> Formula:
    """Uniform random `k`-SAT with `n` variables and `ratio` clauses per variable."""
    return satlpa.generate("rand", k=k, n=n, m=round(n * ratio), seed=SEED, index=index)


def generate_coloring(nodes: int, degree: float, k: int, index: int = 0) -> Formula:
    """A planted `k`-colouring."""
    return satlpa.generate("planted-color", k=k, nodes=nodes, degree=degree, seed=SEED, index=index)


def generate_cardinality(
    n: int, ratio: float, k: int, at_least: int, index: int = 0
) -> ConstraintModel:
    """Uniform random constraints that each need `at_least` of `k` literals."""
    return generate_random_cardinality(SEED + index, n, ratio, k, at_least)


def encode_van_der_waerden(n: int, first_length: int, second_length: int) -> Formula:
    """Two-colour 1 to `n` with no arithmetic progression of the given length in either colour."""
    return satlpa.generate(
        "van-der-waerden", n=n, first_length=first_length, second_length=second_length
    )


def encode_pythagorean_triples(n: int) -> Formula:
    """Two-colour 1 to `n` with no Pythagorean triple in one colour."""
    return satlpa.generate("pythagorean-triples", n=n)
