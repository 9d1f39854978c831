"""Weighted independent set: choose nodes, no two adjacent. The cost is the weight of the others."""

from satlpa.common.limits import check_size
from satlpa.formula.combine import conjoin_formulas
from satlpa.formula.formula import Formula
from satlpa.generators.families.graphs import (
    Graph,
    count_pairs,
    create_clauses,
    create_variable_block,
    draw_erdos_renyi,
    encode_not_both,
)
from satlpa.generators.families.weighting import draw_weights, make_hard, make_soft
from satlpa.runtime.jit.arrays import Int64s


def generate_independent_set(seed: int, nodes: int, p: float, max_weight: int) -> Formula:
    """The formula of a random graph, whose size is estimated and checked first."""
    check_size(variables=nodes)
    check_size(clauses=nodes + p * count_pairs(nodes))
    return encode_independent_set(
        draw_erdos_renyi(seed, nodes, p), draw_weights(seed, nodes, max_weight)
    )


def encode_independent_set(graph: Graph, weights: Int64s) -> Formula:
    """`chosen[v]`: node v is in the set."""
    chosen = create_variable_block(graph.nodes, 1)
    u, v = graph.edges.T
    return conjoin_formulas(
        [
            make_hard(encode_not_both(chosen[u], chosen[v])),
            make_soft(create_clauses(chosen), weights),
        ]
    )
