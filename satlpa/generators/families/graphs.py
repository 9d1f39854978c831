"""Random graphs, and the pieces that their encodings share."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from satlpa.formula.formula import Formula
from satlpa.runtime.jit.arrays import Int32s, Int64s


class Graph(NamedTuple):
    """A simple graph on the nodes 0, 1, ..., with a row (u, v), u < v, for each edge."""

    nodes: int
    edges: Int64s


def draw_erdos_renyi(seed: int, nodes: int, p: float) -> Graph:
    """G(nodes, p), in time linear in the number of edges."""
    ranks = draw_subset(np.random.default_rng(seed), count_pairs(nodes), p)
    firsts = np.arange(nodes) * np.arange(-1, nodes - 1) // 2
    v = np.searchsorted(firsts, ranks, side="right") - 1
    return Graph(nodes, np.stack([ranks - firsts[v], v], axis=1))


def draw_subset(rng: np.random.Generator, size: int, p: float) -> Int64s:
    """Each number below `size` with probability p, in rising order."""
    return np.sort(rng.choice(size, rng.binomial(size, p), replace=False, shuffle=False))


def find_non_edges(graph: Graph) -> tuple[Int64s, Int64s]:
    """The pairs u < v that are not adjacent."""
    apart = np.triu(np.ones((graph.nodes, graph.nodes), np.bool_), 1)
    apart[tuple(graph.edges.T)] = False
    u, v = np.nonzero(apart)
    return u, v


def create_variable_block(rows: int, columns: int, after: int = 0) -> Int32s:
    """A table of consecutive variable numbers."""
    return np.arange(after + 1, after + 1 + rows * columns, dtype=np.int32).reshape(rows, columns)


def create_clauses(table: Int32s) -> Formula:
    """One clause for each row of a table of literals."""
    offsets = np.arange(0, table.size + 1, table.shape[1])
    return Formula.from_trusted_arrays(int(np.abs(table).max(initial=0)), table.ravel(), offsets)


def encode_not_both(first: ArrayLike, second: ArrayLike) -> Formula:
    """The clause (not a or not b) for each pair of literals in two tables that broadcast."""
    return create_clauses(-np.stack(np.broadcast_arrays(first, second), axis=-1).reshape(-1, 2))


def encode_at_most_one(table: Int32s) -> Formula:
    """In each row of a table, at most one variable is true."""
    i, j = np.triu_indices(table.shape[1], 1)
    return encode_not_both(table[:, i], table[:, j])


def encode_nondecreasing(mapping: Int32s) -> Formula:
    """`mapping[a, b]` says that a maps to b. A later a may not map to an earlier b."""
    if 1 in mapping.shape:
        return create_clauses(mapping[:0])
    a1, a2 = np.triu_indices(mapping.shape[0], 1)
    b1, b2 = np.triu_indices(mapping.shape[1], 1)
    return encode_not_both(mapping[np.ix_(a1, b2)], mapping[np.ix_(a2, b1)])


def count_pairs(count: int) -> int:
    """The number of unordered pairs."""
    return count * (count - 1) // 2
