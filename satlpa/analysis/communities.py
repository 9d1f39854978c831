"""Communities by Louvain's method (Blondel et al., 2008).

Each node joins the neighbouring community that raises the modularity most, until none moves.
Then each community becomes one node of a smaller graph, and the same is done there. As in Leiden
(Traag et al., 2019), a node is visited again only after a neighbour has moved.
"""

from typing import NamedTuple

import numpy as np

from satlpa.analysis.graphs import build_adjacency
from satlpa.formula.views import Edges
from satlpa.runtime.jit.allocation import empty, zeros
from satlpa.runtime.jit.arrays import Bools, Int32s, Int64s
from satlpa.runtime.jit.decorators import kernel
from satlpa.runtime.jit.prefetch import prefetch
from satlpa.runtime.jit.sorting import counting_sort

_MAX_PASS_COUNT = 32
"""The limit on each level. A small gain does not end it: on random graphs, large ones follow."""
_MAX_BLOCK_COUNT = 4096
"""Nodes are visited in random order, and in a large graph in blocks, for cache locality."""
_PREFETCH_NODE_COUNT = 4
"""The prefetch distance for edges, in nodes."""


class Communities(NamedTuple):
    """Each node's community, numbered from 0, and the partition's modularity."""

    labels: Int64s
    modularity: float | None


class _Level(NamedTuple):
    """A graph whose nodes stand for communities, without the edges within them."""

    starts: Int64s
    neighbours: Int32s
    weights: Int32s
    """How many of the original edges each edge stands for."""
    volumes: Int32s
    """The sum of the original degrees in each node."""


def find_communities(edges: Edges, seed: int = 0, resolution: float = 1.0) -> Communities:
    """Louvain's partition of `edges`, with the nodes visited in an order that `seed` fixes.

    A higher `resolution` gives smaller communities. Without edges, the modularity is None.
    """
    if len(edges.first) == 0:
        return Communities(np.zeros(edges.nodes, np.int64), None)
    graph, rng = build_adjacency(edges), np.random.default_rng(seed)
    volume, degrees = len(graph.neighbours), np.diff(graph.starts).astype(np.int32)
    level = _Level(*graph, np.ones(volume, np.int32), degrees)
    labels = np.arange(edges.nodes, dtype=np.int32)
    while (groups := _move_nodes(level, volume, resolution, rng)).max() + 1 < len(groups):
        group_starts, members = counting_sort(groups, int(groups.max()) + 1)
        level, labels = (
            _Level(*_contract_level(*level, groups, members, group_starts)),
            groups[labels],
        )
    inside = 1 - level.weights.sum() / volume
    return Communities(labels.astype(np.int64), inside - ((level.volumes / volume) ** 2).sum())


def _move_nodes(level: _Level, volume: int, resolution: float, rng: np.random.Generator) -> Int32s:
    """Move the nodes of one level. Return their communities, numbered from 0."""
    nodes = len(level.volumes)
    groups, is_active = np.arange(nodes, dtype=np.int32), np.ones(nodes, np.bool_)
    community_sums = np.stack([level.volumes, np.zeros_like(level.volumes)], axis=1)
    block_size = -(-nodes // _MAX_BLOCK_COUNT)
    blocks = rng.permutation(np.arange(0, nodes, block_size)), block_size
    for _ in range(_MAX_PASS_COUNT):
        if is_active.any():
            _run_pass(*level, *blocks, resolution / volume, groups, community_sums, is_active)
    is_used = np.bincount(groups, minlength=nodes) > 0
    return (is_used.cumsum(dtype=np.int32) - 1)[groups]


@kernel
def _run_pass(
    starts: Int64s,
    neighbours: Int32s,
    weights: Int32s,
    volumes: Int32s,
    block_starts: Int64s,
    block_size: int,
    penalty: float,
    groups: Int32s,
    community_sums: Int32s,
    is_active: Bools,
) -> None:
    """Move each node with `is_active` set to its best community.

    `community_sums` has each community's volume, and the weight of the current node's edges to it.
    """
    touched, u = empty(len(groups) + 1, np.int32), np.uint32
    for first in block_starts:
        for v in range(first, min(first + block_size, len(groups))):
            if not is_active[v]:
                continue
            is_active[v], count = False, 0
            begin, end = np.uint64(starts[v]), np.uint64(starts[v + 1])
            for i in range(begin, end):
                group = u(groups[u(neighbours[i])])
                touched[u(count)] = group
                count += community_sums[group, 1] == 0
                community_sums[group, 1] += weights[i]
            best = current = groups[v]
            community_sums[current, 0] -= volumes[v]
            scaled_volume = penalty * volumes[v]
            best_gain = community_sums[current, 1] - scaled_volume * community_sums[current, 0]
            for k in range(count):
                group = u(touched[k])
                gain = community_sums[group, 1] - scaled_volume * community_sums[group, 0]
                community_sums[group, 1] = 0
                if gain > best_gain:
                    best, best_gain = touched[k], gain
            community_sums[best, 0] += volumes[v]
            if best != current:
                groups[v] = best
                for i in range(begin, end):
                    is_active[u(neighbours[i])] |= groups[u(neighbours[i])] != best


@kernel
def _contract_level(
    starts: Int64s,
    neighbours: Int32s,
    weights: Int32s,
    volumes: Int32s,
    groups: Int32s,
    members: Int32s,
    group_starts: Int32s,
) -> tuple[Int64s, Int32s, Int32s, Int32s]:
    """The next level. `members` lists the nodes by community."""
    size, count, u = len(group_starts) - 1, 0, np.uint32
    new_starts, new_volumes = zeros(size + 1, np.int64), zeros(size, np.int32)
    touched, sums = empty(len(neighbours) + 1, np.int32), zeros(size, np.int32)
    new_weights = empty(len(neighbours), np.int32)
    for group in range(size):
        sums[group] = 1  # This keeps the group out of `touched`.
        for k in range(group_starts[group], group_starts[group + 1]):
            v = members[k]
            if k + 2 * _PREFETCH_NODE_COUNT < len(members):
                prefetch(starts, members[k + 2 * _PREFETCH_NODE_COUNT])
                prefetch(neighbours, starts[members[k + _PREFETCH_NODE_COUNT]])
                prefetch(weights, starts[members[k + _PREFETCH_NODE_COUNT]])
            new_volumes[group] += volumes[v]
            for i in range(np.uint64(starts[v]), np.uint64(starts[v + 1])):
                other = u(groups[u(neighbours[i])])
                touched[u(count)] = other
                count += sums[other] == 0
                sums[other] += weights[i]
        for j in range(new_starts[group], count):
            new_weights[j], sums[touched[j]] = sums[touched[j]], 0
        sums[group], new_starts[group + 1] = 0, count
    return new_starts, touched[:count], new_weights[:count], new_volumes
