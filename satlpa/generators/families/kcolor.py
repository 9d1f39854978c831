"""Graph colouring, in CNFgen's encoding: can k colours keep all neighbours apart?"""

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
    encode_not_both,
)


def generate_kcolor(seed: int, nodes: int, p: float, k: int) -> Formula:
    """The formula of a random graph, whose size is estimated and checked first."""
    check_size(variables=nodes * k, clauses=nodes * count_pairs(k) + p * count_pairs(nodes) * k)
    return encode_kcolor(draw_erdos_renyi(seed, nodes, p), k)


def encode_kcolor(graph: Graph, k: int, one_colour: bool = True) -> Formula:
    """`colour[v, c]`: node v has colour c. Without `one_colour`, a node may have several."""
    colour = create_variable_block(graph.nodes, k)
    u, v = graph.edges.T
    exclusions = [encode_at_most_one(colour)] if one_colour else []
    return conjoin_formulas(
        [create_clauses(colour), *exclusions, encode_not_both(colour[u], colour[v])]
    )
