"""Clique, in CNFgen's encoding with symmetry breaking: are there k mutually adjacent nodes?"""

import numpy as np

from satlpa.common.limits import check_size
from satlpa.formula.combine import conjoin_formulas
from satlpa.formula.formula import Formula
from satlpa.generators.families.graphs import (
    Graph,
    count_pairs,
    create_clauses,
    create_variable_block,
    draw_erdos_renyi,
    encode_at_most_one,
    encode_nondecreasing,
    encode_not_both,
    find_non_edges,
)


def generate_kclique(seed: int, nodes: int, p: float, k: int) -> Formula:
    """The formula of a random graph, whose size is estimated and checked first."""
    check_kclique_size(nodes, k)
    return encode_kclique(draw_erdos_renyi(seed, nodes, p), k)


def check_kclique_size(nodes: int, k: int) -> None:
    """Refuse an encoding that is too large. It has up to one clause for each pair of variables."""
    check_size(variables=k * nodes, clauses=count_pairs(k * nodes))


def encode_kclique(graph: Graph, k: int) -> Formula:
    """`member[i, v]`: node v is the clique's i-th node."""
    member = create_variable_block(k, graph.nodes)
    u, v = find_non_edges(graph)
    i, j = np.triu_indices(k, 1)
    return conjoin_formulas(
        [
            create_clauses(member),
            encode_at_most_one(member),
            encode_at_most_one(member.T),
            encode_nondecreasing(member),
            encode_not_both(member[np.ix_(i, u)], member[np.ix_(j, v)]),
        ]
    )
