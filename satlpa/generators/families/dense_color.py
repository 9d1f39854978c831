"""Planted colouring of a dense graph, with about as few colours as a random graph would need."""

import math

from satlpa.common.limits import check_size
from satlpa.formula.formula import Formula
from satlpa.generators.families.graphs import count_pairs
from satlpa.generators.families.planted_color import generate_planted_color


def generate_dense_color(seed: int, nodes: int, p: float, k: int | None, encoding: str) -> Formula:
    """As `generate_planted_color`, for the edge density `p`. `k` defaults to an estimate."""
    check_size(variables=nodes)
    check_size(clauses=p * count_pairs(nodes))
    k = k or estimate_chromatic_number(nodes, p)
    return generate_planted_color(seed, k, nodes, p * (nodes - 1), encoding)


def estimate_chromatic_number(nodes: int, p: float) -> int:
    """Return the least k at which G(`nodes`, `p`) is expected to have a balanced k-colouring.

    A k whose classes leave too few pairs of nodes for the density `p` does not count.
    """
    for k in range(1, nodes if p < 1 else 1):
        size, larger_count = divmod(nodes, k)
        classes = (size, k - larger_count), (size + 1, larger_count)
        inner_pair_count = sum(count * count_pairs(members) for members, count in classes)
        log_partition_count = math.lgamma(nodes + 1) - sum(
            count * math.lgamma(members + 1) + math.lgamma(count + 1) for members, count in classes
        )
        has_room = inner_pair_count <= (1 - p) * count_pairs(nodes)
        if has_room and log_partition_count + inner_pair_count * math.log1p(-p) > -1e-9:
            return k
    return nodes
