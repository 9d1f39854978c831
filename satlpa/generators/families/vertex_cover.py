"""Vertex cover: do at most k nodes touch every edge?

They do exactly if the other nodes are a clique of the complement, so that is the encoding.
"""

import numpy as np

from satlpa.common.errors import require
from satlpa.formula.formula import Formula
from satlpa.generators.families.graphs import Graph, draw_erdos_renyi, find_non_edges
from satlpa.generators.families.kclique import check_kclique_size, encode_kclique


def generate_vertex_cover(seed: int, nodes: int, p: float, k: int) -> Formula:
    """The formula of a random graph, whose size is estimated and checked first."""
    check_kclique_size(nodes, max(1, nodes - k))
    return encode_vertex_cover(draw_erdos_renyi(seed, nodes, p), k)


def encode_vertex_cover(graph: Graph, k: int) -> Formula:
    """Variable (i, v) says that node v is the i-th node outside the cover."""
    require(
        k < graph.nodes, f"k must be below the number of nodes, but k={k} and nodes={graph.nodes}"
    )
    return encode_kclique(
        Graph(graph.nodes, np.stack(find_non_edges(graph), axis=1)), graph.nodes - k
    )
