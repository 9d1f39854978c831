"""Clustering coefficients: the fraction of a node's pairs of neighbours that are adjacent.

Each edge counts the neighbours that its ends share, by looking up those of the end with fewer in
a set of the other's (Chiba and Nishizeki, 1985). Sets are bits, 64 to a word. Nodes are numbered by
degree, so the members of a long clause share words, and its clique takes a 64th of the work.
"""

import numpy as np

from satlpa.analysis.graphs import build_adjacency
from satlpa.formula.views import Edges
from satlpa.runtime.jit.allocation import empty, zeros
from satlpa.runtime.jit.arrays import Float64s, Int32s, Int64s, UInt64s
from satlpa.runtime.jit.decorators import inline, kernel
from satlpa.runtime.jit.prefetch import prefetch


def compute_clustering(edges: Edges) -> Float64s:
    """The coefficient of each node of `edges`, which is 0 with fewer than two neighbours."""
    graph = build_adjacency(edges)
    degrees = np.diff(graph.starts)
    order = np.argsort(degrees, kind="stable")
    ranks = np.empty_like(order)
    ranks[order] = np.arange(edges.nodes)
    ends, word_indices, words = _build_bit_sets(graph.starts, graph.neighbours, order)
    shared = _count_shared_neighbours(
        graph.starts, graph.neighbours, ranks, ends, word_indices, words
    )
    return shared / np.maximum(1, degrees * (degrees - 1))


@kernel
def _build_bit_sets(
    starts: Int64s, neighbours: Int32s, order: Int64s
) -> tuple[Int64s, Int32s, UInt64s]:
    """Each node's set of its neighbours' ranks, as the words that are not 0 and their indices.

    Those of node v lie from `starts[v]` to `ends[v]`. A node stores all words if they fit.
    """
    ends, word_count = starts[:-1].copy(), len(order) // 64 + 1
    word_indices, words = empty(len(neighbours), np.int32), empty(len(neighbours), np.uint64)
    for v in range(len(order)):
        for word_index in range(word_count if starts[v + 1] - starts[v] >= word_count else 0):
            word_indices[ends[v]], words[ends[v]] = word_index, 0
            ends[v] += 1
    for rank in range(len(order)):
        word_index, bit = rank >> 6, np.uint64(1) << np.uint64(rank & 63)
        for i in range(starts[order[rank]], starts[order[rank] + 1]):
            v = neighbours[i]
            if ends[v] - starts[v] == word_count:
                words[starts[v] + word_index] |= bit
            elif ends[v] > starts[v] and word_indices[ends[v] - 1] == word_index:
                words[ends[v] - 1] |= bit
            else:
                word_indices[ends[v]], words[ends[v]] = word_index, bit
                ends[v] += 1
    return ends, word_indices, words


@kernel
def _count_shared_neighbours(
    starts: Int64s,
    neighbours: Int32s,
    ranks: Int64s,
    ends: Int64s,
    word_indices: Int32s,
    words: UInt64s,
) -> Int64s:
    """For each node, the sum over its edges of the neighbours that both ends have."""
    shared, own_words = zeros(len(ranks), np.int64), zeros(len(ranks) // 64 + 1, np.uint64)
    for v in range(len(ranks)):
        for j in range(starts[v], ends[v]):
            own_words[word_indices[j]] = words[j]
        for i in range(starts[v], starts[v + 1]):
            if ranks[neighbours[i]] < ranks[v]:
                prefetch(word_indices, starts[neighbours[i]])
                prefetch(words, starts[neighbours[i]])
        for i in range(starts[v], starts[v + 1]):
            u, count = neighbours[i], 0
            if ranks[u] > ranks[v]:
                continue
            first, last = np.uint64(starts[u]), np.uint64(ends[u])
            if ends[u] - starts[u] == len(own_words):  # This loop is vectorised.
                for k in range(first, last):
                    count += _count_bits(own_words[k - first] & words[k])
            else:
                for k in range(first, last):
                    count += _count_bits(own_words[np.uint32(word_indices[k])] & words[k])
            shared[u] += count
            shared[v] += count
        for j in range(starts[v], ends[v]):
            own_words[word_indices[j]] = 0
    return shared


@inline
def _count_bits(x: np.uint64) -> int:
    """The usual sums of ever wider fields, which LLVM turns into one instruction."""
    u = np.uint64
    x -= x >> u(1) & u(0x5555555555555555)
    x = (x & u(0x3333333333333333)) + (x >> u(2) & u(0x3333333333333333))
    x = x + (x >> u(4)) & u(0x0F0F0F0F0F0F0F0F)
    return int(np.int64(x * u(0x0101010101010101) >> u(56)))
