"""Dominating set, in CNFgen's encoding: are there at most k nodes that neighbour all others?"""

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
)


def generate_domset(seed: int, nodes: int, p: float, k: int) -> Formula:
    """The formula of a random graph, whose size is estimated and checked first."""
    check_size(variables=nodes * (k + 1), clauses=count_pairs(nodes) * (k + count_pairs(k)))
    return encode_domset(draw_erdos_renyi(seed, nodes, p), k)


def encode_domset(graph: Graph, k: int) -> Formula:
    """`chosen[v]`: node v is in the set. `ranked[v, i]`: it is the set's i-th node."""
    chosen = create_variable_block(graph.nodes, 1)
    ranked = create_variable_block(graph.nodes, k, after=graph.nodes)
    return conjoin_formulas(
        [
            encode_at_most_one(ranked.T),
            encode_nondecreasing(ranked),
            encode_not_both(ranked.T, -chosen.T),
            create_clauses(np.hstack([-chosen, ranked])),
            Formula.from_clauses(_list_neighbourhoods(graph)),
        ]
    )


def _list_neighbourhoods(graph: Graph) -> list[tuple[int, ...]]:
    """The distinct closed neighbourhoods, with nodes numbered from 1."""
    around = [[v + 1] for v in range(graph.nodes)]
    for u, v in graph.edges.tolist():
        around[u].append(v + 1)
        around[v].append(u + 1)
    return sorted({tuple(sorted(nodes)) for nodes in around})
