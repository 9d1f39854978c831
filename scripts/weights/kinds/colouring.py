"""Graph colouring, with and without the clauses that give a node at most one colour."""

from random import Random

import numpy as np

from satlpa import Formula
from satlpa.generators.families.graphs import Graph, draw_erdos_renyi
from satlpa.generators.families.kcolor import encode_kcolor
from scripts.weights.kinds.drawing import draw_from_family, draw_seed, draw_size

_MIN_COLOUR_COUNTS = {60: 11.0, 80: 13.2, 100: 15.6, 130: 18.6}
"""For some numbers of nodes, about the fewest colours that local search needs for G(n, 1/2)."""


def draw_flat(rng: Random, encoding: str) -> Formula:
    """A sparse graph with a planted colouring, near the threshold of random graphs."""
    k, nodes, degree = rng.choice(
        [
            (3, draw_size(rng, 120, 300), rng.uniform(4.6, 4.9)),
            (3, draw_size(rng, 300, 700), rng.uniform(4.4, 4.6)),
            (4, draw_size(rng, 90, 170), rng.uniform(8.0, 8.7)),
        ]
    )
    return draw_from_family(
        rng, "planted-color", k=k, nodes=nodes, degree=degree, encoding=encoding
    )


def draw_ring(rng: Random) -> Formula:
    """Each node joins the next k - 1 on a ring, and some edges are then rewired at random.

    Rewiring never joins two nodes that are equal modulo k, so k colours remain enough.
    """
    k = rng.randint(4, 6)
    nodes, rewired = k * draw_size(rng, 40, 150), 2 ** rng.uniform(-7, -3)
    edges = set()
    for u in range(nodes):
        for step in range(1, k):
            if rng.random() < rewired:
                step = k * rng.randrange(nodes // k) + rng.randrange(1, k)
            edges.add(tuple(sorted((u, (u + step) % nodes))))
    return encode_kcolor(Graph(nodes, np.array(sorted(edges))), k, one_colour=rng.random() < 0.6)


def draw_dense(rng: Random) -> Formula:
    nodes = draw_size(rng, 60, 130)
    enough = np.interp(nodes, list(_MIN_COLOUR_COUNTS), list(_MIN_COLOUR_COUNTS.values()))
    graph = draw_erdos_renyi(draw_seed(rng), nodes, 0.5)
    return encode_kcolor(graph, round(enough), one_colour=rng.random() < 0.5)
