"""A graph as lists of neighbours, which is how the measures of structure read it."""

from typing import NamedTuple

import numpy as np

from satlpa.formula.views import Edges
from satlpa.runtime.jit.allocation import empty
from satlpa.runtime.jit.arrays import Int32s, Int64s, compute_offsets
from satlpa.runtime.jit.decorators import kernel


class Adjacency(NamedTuple):
    """Node v is adjacent to `neighbours[starts[v]:starts[v + 1]]`."""

    starts: Int64s
    neighbours: Int32s


def build_adjacency(edges: Edges) -> Adjacency:
    """The adjacency lists of `edges`, with each edge at both of its nodes."""
    first, second = (np.bincount(ends, minlength=edges.nodes) for ends in edges[1:])
    starts = compute_offsets(first + second)
    return Adjacency(starts, _list_neighbours(edges.first, edges.second, starts[:-1].copy()))


@kernel
def _list_neighbours(first: Int64s, second: Int64s, cursors: Int64s) -> Int32s:
    neighbours = empty(2 * len(first), np.int32)
    for i in range(len(first)):
        u, v = first[i], second[i]
        neighbours[cursors[u]], neighbours[cursors[v]] = v, u
        cursors[u] += 1
        cursors[v] += 1
    return neighbours
