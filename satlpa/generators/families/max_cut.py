"""Maximum cut: split the nodes in two, so that the edges between the sides weigh the most.

The cost is the weight of the positive edges that are not cut, plus the absolute weight of the
negative ones that are. So the cut weighs as much as all positive edges, less the cost.
"""

import numpy as np

from satlpa.common.limits import check_size
from satlpa.common.seeds import derive_seed
from satlpa.formula.formula import Formula
from satlpa.generators.families.graphs import Graph, count_pairs, draw_erdos_renyi
from satlpa.generators.families.weighting import draw_weights, make_soft
from satlpa.runtime.jit.arrays import Int64s


def generate_max_cut(seed: int, nodes: int, p: float, max_weight: int, negative: float) -> Formula:
    """The formula of a random graph, in which an edge is negative with probability `negative`."""
    check_size(variables=nodes)
    check_size(clauses=2 * p * count_pairs(nodes))
    graph = draw_erdos_renyi(seed, nodes, p)
    weights = draw_weights(seed, len(graph.edges), max_weight)
    negated = np.random.default_rng(derive_seed(seed, "signs")).random(len(weights)) < negative
    return encode_max_cut(graph, np.where(negated, -weights, weights))


def encode_max_cut(graph: Graph, weights: Int64s) -> Formula:
    """Variable v + 1 is the side of node v. At most one of an edge's two clauses is violated."""
    u, v = graph.edges.T + 1
    v = np.where(weights < 0, -v, v)
    literals = np.stack([u, v, -u, -v], axis=1).astype(np.int32).ravel()
    both = Formula.from_trusted_arrays(graph.nodes, literals, np.arange(0, len(literals) + 1, 2))
    return make_soft(both, np.repeat(np.abs(weights), 2))
