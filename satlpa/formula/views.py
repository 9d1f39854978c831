"""A formula as a simple graph, in four ways. Only variables that occur are nodes.

VIG, LIG: variables, or literals, are adjacent if they share a clause.
VCG, LCG: each variable, or literal, is adjacent to the nodes of its clauses.
"""

from typing import NamedTuple

import numpy as np

from satlpa.common.errors import SatlpaError
from satlpa.formula.formula import Formula
from satlpa.formula.indexing import encode_literal
from satlpa.runtime.jit.allocation import empty
from satlpa.runtime.jit.arrays import Int32s, Int64s
from satlpa.runtime.jit.decorators import kernel

VIEWS = ("vig", "lig", "vcg", "lcg")
MAX_PAIRS = 100_000_000
"""A clause of k literals has k (k - 1) / 2 pairs, each of which may be an edge."""


class Edges(NamedTuple):
    """Each edge once, from its lower node to its higher. Nodes are numbered from 0."""

    nodes: int
    first: Int64s
    second: Int64s


def build_graph(formula: Formula, name: str) -> Edges:
    """The graph `name`, one of `VIEWS`, of `formula`. Clause nodes follow the others."""
    formula = formula.compact()[0]
    shift = int(name in ("vig", "vcg"))
    nodes = 2 * formula.variables >> shift
    if name in ("vcg", "lcg"):
        owners = np.repeat(np.arange(len(formula)), formula.lengths)
        return Edges(nodes + len(formula), formula.codes.astype(np.int64) >> shift, nodes + owners)
    arrays = formula.literals, formula.offsets, *formula.occurrences
    return Edges(nodes, *_list_edges(*arrays, shift, count_pairs(formula)))


def count_pairs(formula: Formula) -> int:
    """The number of literal pairs within the clauses of `formula`. Raise above `MAX_PAIRS`."""
    pairs = int((formula.lengths * (formula.lengths - 1) // 2).sum())
    if pairs > MAX_PAIRS:
        raise SatlpaError(
            f"its clauses hold {pairs:,} pairs of literals, above the limit of {MAX_PAIRS:,}"
        )
    return pairs


@kernel
def _list_edges(
    literals: Int32s, offsets: Int64s, starts: Int32s, clauses: Int32s, shift: int, pairs: int
) -> tuple[Int64s, Int64s]:
    first, second = empty(pairs, np.int64), empty(pairs, np.int64)
    seen_by = np.full(len(starts) - 1 >> shift, -1, np.int32)
    count = 0
    for node in range(len(seen_by)):
        for clause in clauses[starts[node << shift] : starts[node + 1 << shift]]:
            for i in range(offsets[clause], offsets[clause + 1]):
                other = encode_literal(literals[i]) >> shift
                if other > node and seen_by[other] != node:
                    seen_by[other] = node
                    first[count], second[count] = node, other
                    count += 1
    return first[:count], second[:count]
