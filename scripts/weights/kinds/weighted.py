"""Weighted problems, with and without hard clauses."""

from random import Random

import numpy as np

from satlpa import Formula
from satlpa.formula.combine import conjoin_formulas
from satlpa.generators.families.graphs import Graph
from satlpa.generators.families.max_cut import encode_max_cut
from satlpa.generators.families.weighting import draw_weights, make_hard, make_soft
from scripts.weights.kinds.drawing import draw_from_family, draw_k_sat, draw_seed, draw_size


def draw_random_cut(rng: Random) -> Formula:
    nodes, p = _draw_graph_size(rng, edges=draw_size(rng, 1000, 25_000))
    max_weight, negative = rng.choice([1, 1, 10, 100]), rng.choice([0, 0, 0.5])
    return draw_from_family(
        rng, "max-cut", nodes=nodes, p=p, max_weight=max_weight, negative=negative
    )


def draw_torus_cut(rng: Random) -> Formula:
    """A spin glass: a grid of two or three dimensions that wraps round, with edges of 1 and -1."""
    shape = rng.choice([[draw_size(rng, 15, 80) for _ in range(2)], [draw_size(rng, 6, 16)] * 3])
    grid = np.arange(np.prod(shape)).reshape(shape)
    ends = [np.stack([grid, np.roll(grid, 1, axis)], axis=-1) for axis in range(grid.ndim)]
    edges = np.sort(np.reshape(ends, (-1, 2)), axis=1)
    return encode_max_cut(Graph(grid.size, edges), np.array(rng.choices([1, -1], k=len(edges))))


def draw_independent_set(rng: Random, max_weights: list[int]) -> Formula:
    nodes, p = _draw_graph_size(rng, edges=draw_size(rng, 3000, 25_000))
    max_weight = rng.choice(max_weights)
    return draw_from_family(rng, "independent-set", nodes=nodes, p=p, max_weight=max_weight)


def draw_set_cover(rng: Random, max_weights: list[int]) -> Formula:
    elements = draw_size(rng, 300, 2000)
    sets, holders = round(elements * 2 ** rng.uniform(-1, 3)), draw_size(rng, 5, 70)
    max_weight = rng.choice(max_weights)
    p = holders / sets
    return draw_from_family(
        rng, "set-cover", sets=sets, elements=elements, p=p, max_weight=max_weight
    )


def draw_max_sat(rng: Random) -> Formula:
    """Soft clauses of length 2 or 3. Half the formulas add hard 3-SAT, well under its threshold."""
    k, n = rng.choice([2, 3]), draw_size(rng, 150, 2000)
    soft_clauses = draw_k_sat(rng, k, n, rng.uniform(2, 10) if k == 2 else rng.uniform(5, 10))
    weights = draw_weights(draw_seed(rng), len(soft_clauses), rng.choice([3, 10, 100, 1000]))
    constraints = (
        [make_hard(draw_k_sat(rng, 3, n, rng.uniform(1, 3.6)))] if rng.random() < 0.5 else []
    )
    return conjoin_formulas([*constraints, make_soft(soft_clauses, weights)])


def _draw_graph_size(rng: Random, edges: int) -> tuple[int, float]:
    """The nodes and edge probability of a graph with about so many edges, of degree 4 to 40."""
    degree = draw_size(rng, 4, 40)
    nodes = max(100, 2 * edges // degree)
    return nodes, degree / (nodes - 1)
