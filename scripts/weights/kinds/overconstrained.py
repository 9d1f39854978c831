"""Plain CNF that mostly has no model, so that the aim is to violate few clauses."""

from random import Random

from satlpa import Formula
from scripts.weights.kinds.drawing import draw_from_family, draw_k_sat, draw_size


def draw_three_sat(rng: Random) -> Formula:
    return draw_k_sat(rng, 3, draw_size(rng, 100, 1500), rng.uniform(4.5, 8))


def draw_two_sat(rng: Random) -> Formula:
    return draw_k_sat(rng, 2, draw_size(rng, 100, 1000), draw_size(rng, 2, 16))


def draw_domset(rng: Random) -> Formula:
    nodes = rng.randint(12, 24)
    return draw_from_family(
        rng, "domset", k=rng.randint(3, 5), nodes=nodes, p=rng.uniform(2, 4) / nodes
    )


def draw_kclique(rng: Random) -> Formula:
    k, nodes = rng.randint(3, 5), rng.randint(12, 26)
    threshold = nodes ** (-2 / (k - 1))
    return draw_from_family(rng, "kclique", k=k, nodes=nodes, p=threshold * rng.uniform(0.8, 1.6))
