"""Graph colouring with a planted solution, after the flat graphs of Culberson and Luo (1996).

The nodes form k classes of equal size, and edges only join different classes. Each pair of classes
has the same density, and the nodes of one class have the same number of neighbours in another,
give or take one. So degrees reveal almost nothing about the planted colours.
"""

import math

import numpy as np

from satlpa.common.errors import require
from satlpa.common.limits import check_size
from satlpa.common.seeds import derive_seed
from satlpa.formula.formula import Formula
from satlpa.generators.families.graphs import Graph, count_pairs
from satlpa.generators.families.kcolor import encode_kcolor
from satlpa.runtime.jit.allocation import empty, zeros
from satlpa.runtime.jit.arrays import Int64s, UInt64s
from satlpa.runtime.jit.decorators import inline, kernel
from satlpa.runtime.jit.random import create_rng, draw_integer, draw_permutation, mix_bits

_SWAPS_PER_EDGE = 20
_SLOTS_PER_EDGE = 16


def generate_planted_color(seed: int, k: int, nodes: int, degree: float, encoding: str) -> Formula:
    """The formula of a flat graph with its nodes shuffled, in the encoding of `kcolor`."""
    extended = encoding == "extended"
    check_size(variables=nodes * k)
    check_size(clauses=nodes * (1 + extended * count_pairs(k) + k * min(degree, nodes) / 2))
    names = np.random.default_rng(derive_seed(seed, "names")).permutation(nodes)
    edges = np.sort(names[draw_flat_graph(seed, k, nodes, degree).edges], axis=1)
    edges = edges[np.lexsort(edges.T)]  # The order of drawing would reveal the classes.
    return encode_kcolor(Graph(nodes, edges), k, one_colour=extended)


def draw_flat_graph(seed: int, k: int, nodes: int, degree: float) -> Graph:
    """A flat graph of this mean degree, in which node v belongs to class v mod k."""
    require(k <= nodes, f"k must be at most the number of nodes, but k={k} and nodes={nodes}")
    sizes = (nodes - np.arange(k) + k - 1) // k
    first, second = np.triu_indices(k, 1)
    pair_offsets = np.cumsum(np.append(0, sizes[first] * sizes[second]))
    max_degree = 2 * int(pair_offsets[-1]) / nodes
    shown = math.floor(100 * max_degree) / 100
    require(
        degree <= max_degree, f"with k = {k}, {nodes} nodes allow a degree of at most {shown:g}"
    )
    starts = np.rint(pair_offsets * (round(nodes * degree / 2) / max(1, pair_offsets[-1]))).astype(
        np.int64
    )
    edges = _join_classes(sizes, first, second, starts, create_rng(seed))
    return Graph(nodes, np.sort(edges, axis=1))


@kernel
def _join_classes(
    sizes: Int64s, first: Int64s, second: Int64s, starts: Int64s, rng: UInt64s
) -> Int64s:
    """The edges from `starts[i]` to `starts[i + 1]` join the classes `first[i]` and `second[i]`."""
    k, edges = len(sizes), empty((starts[-1], 2), np.int64)
    for i in range(len(first)):
        a, b, between = first[i], second[i], edges[starts[i] : starts[i + 1]]
        left, right = draw_permutation(rng, sizes[a]), draw_permutation(rng, sizes[b])
        # Both ends go round their classes. One skips a node whenever the edges would repeat.
        period = sizes[a] * sizes[b] // math.gcd(sizes[a], sizes[b])
        for e in range(len(between)):
            between[e, 0] = a + k * left[e % sizes[a]]
            between[e, 1] = b + k * right[(e + e // period) % sizes[b]]
        _swap_ends(between, rng)
    return edges


@inline
def _hash_edge(u: int, v: int, slots: int) -> int:
    return int(np.int64(mix_bits(np.uint64(u << 32 | v)) % np.uint64(slots)))


@kernel
def _swap_ends(edges: Int64s, rng: UInt64s) -> None:
    """Let random pairs of edges swap their second ends, which keeps every degree.

    Edges are counted by their hash, and a new one needs an empty slot, so none is ever repeated.
    """
    slots = _SLOTS_PER_EDGE * len(edges)
    taken = zeros(slots, np.uint8)
    for e in range(len(edges)):
        taken[_hash_edge(edges[e, 0], edges[e, 1], slots)] += 1
    for _ in range(_SWAPS_PER_EDGE * len(edges)):
        e, f = draw_integer(rng, len(edges)), draw_integer(rng, len(edges))
        u, v, x, y = edges[e, 0], edges[e, 1], edges[f, 0], edges[f, 1]
        if taken[_hash_edge(u, y, slots)] == 0 and taken[_hash_edge(x, v, slots)] == 0:
            taken[_hash_edge(u, v, slots)] -= 1
            taken[_hash_edge(x, y, slots)] -= 1
            taken[_hash_edge(u, y, slots)] += 1
            taken[_hash_edge(x, v, slots)] += 1
            edges[e, 1], edges[f, 1] = y, v
