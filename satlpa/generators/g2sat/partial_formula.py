"""A formula under construction: partly merged clauses, and the remaining occurrences.

An occurrence that is not placed yet is a clause node of degree 1 in the literal-clause graph, and
placing it merges that node into a clause's. Literals are codes throughout: 2v for variable v
and 2v + 1 for its negation, so `literal >> 1` is the variable and `literal ^ 1` the complement.
`features.py` defines "neighbour", "co-occurrence", "distance" and "deficit".
"""

from typing import NamedTuple

import numpy as np

from satlpa.formula.hashing import create_table, find_slot
from satlpa.generators.g2sat.template import KIND_COUNT, Template, classify_lengths
from satlpa.runtime.jit.arrays import Int32s, Int64s, UInt64s, compute_offsets
from satlpa.runtime.jit.decorators import inline, leaf, leaf_kernel
from satlpa.runtime.jit.random import draw_integer, mix_bits

MAX_NEIGHBOURS = 64
"""A variable's list of neighbours stops here. Triangles through the later ones go uncounted."""
IN_SUBCOMMUNITY, IN_COMMUNITY, OUTSIDE = range(3)
"""The distances between two variables."""


class OccurrencePools(NamedTuple):
    """Occurrences in groups, to draw from.

    Placing an occurrence does not search for it here. It is dropped when a draw next hits it.
    """

    literals: Int32s
    starts: Int64s
    sizes: Int64s
    counts: Int32s
    """[literals, KINDS]: how many of each the pools hold, counting those not dropped yet."""


class PartialFormula(NamedTuple):
    """Clause c is `literals[offsets[c]:offsets[c] + filled[c]]` so far."""

    literals: Int32s
    offsets: Int64s
    filled: Int32s
    kinds: Int64s
    remaining: Int32s
    """[literals, KINDS]: the occurrences that are still to be placed."""
    unplaced: Int32s
    """Their sum for each literal."""
    neighbour_deficit: Int32s
    """[variables, 3]: the template's neighbours at each distance, minus those so far."""
    cooccurrence_deficit: Int32s
    """[variables, 3]: the same for co-occurrences."""
    literal_neighbour_deficit: Int32s
    """[literals, 2]: the same for a literal's neighbours, inside its community and outside."""
    clause_starts: Int64s
    clause_counts: Int32s
    clauses: Int32s
    """Variable v was placed in the `clause_counts[v]` clauses from `clause_starts[v]` on."""
    pair_keys: UInt64s
    """A hash table of the pairs of variables that are neighbours."""
    pair_counts: Int32s
    """[slots of that table, 4]: how many clauses hold the pair with each choice of signs."""
    neighbours: Int32s
    """[variables, MAX_NEIGHBOURS]: the first `neighbour_counts[v]` of row v are in use."""
    neighbour_counts: Int32s
    triangle_deficit: Int32s
    marks: Int32s
    """A number for each variable, which is zero except during feature extraction."""
    literal_hashes: UInt64s
    """For each clause, the sum of the hashes of its literals so far."""
    variable_hashes: UInt64s
    """The same for its variables."""
    placed: Int64s
    """How many occurrences were placed. It is an array of one, so that kernels can change it."""
    complete_hashes: UInt64s
    """A hash table with both sums of every complete clause."""


def create_partial_formula(template: Template, lengths: Int64s) -> PartialFormula:
    """Return empty clauses of the given `lengths`, with all occurrences of `template` remaining."""
    offsets, unplaced = compute_offsets(lengths), template.counts.sum(axis=1, dtype=np.int32)
    variables = len(template.community)
    pairs = min(int((lengths * (lengths - 1) // 2).sum()), variables * (variables - 1) // 2)
    pair_keys = create_table(pairs)
    return PartialFormula(
        literals=np.zeros(offsets[-1], np.int32),
        offsets=offsets,
        filled=np.zeros(len(lengths), np.int32),
        kinds=classify_lengths(lengths),
        remaining=template.counts.copy(),
        unplaced=unplaced,
        neighbour_deficit=template.degrees.copy(),
        cooccurrence_deficit=template.cooccurrences.copy(),
        literal_neighbour_deficit=template.literal_degrees.copy(),
        clause_starts=compute_offsets(unplaced[::2] + unplaced[1::2]),
        clause_counts=np.zeros(variables, np.int32),
        clauses=np.empty(unplaced.sum(), np.int32),
        pair_keys=pair_keys,
        pair_counts=np.zeros((len(pair_keys), 4), np.int32),
        neighbours=np.empty((variables, MAX_NEIGHBOURS), np.int32),
        neighbour_counts=np.zeros(variables, np.int32),
        triangle_deficit=template.triangles.copy(),
        marks=np.zeros(variables, np.int32),
        literal_hashes=np.zeros(len(lengths), np.uint64),
        variable_hashes=np.zeros(len(lengths), np.uint64),
        placed=np.zeros(1, np.int64),
        complete_hashes=create_table(2 * len(lengths)),
    )


def create_pools(partial_formula: PartialFormula, groups: Int64s) -> OccurrencePools:
    """Pool the remaining occurrences of `partial_formula` by `groups[variable]` and clause kind."""
    literals, kind = np.nonzero(partial_formula.remaining)
    pool, counts = (
        KIND_COUNT * groups[literals >> 1] + kind,
        partial_formula.remaining[literals, kind],
    )
    order = np.argsort(pool, kind="stable")
    sizes = np.bincount(pool, counts, KIND_COUNT * (groups.max() + 1)).astype(np.int64)
    members = np.repeat(literals[order], counts[order]).astype(np.int32)
    return OccurrencePools(members, compute_offsets(sizes), sizes, partial_formula.remaining.copy())


@inline
def draw_occurrence(
    pools: OccurrencePools, remaining: Int32s, group: int, kind: int, rng: UInt64s
) -> int:
    """Return the literal of a random remaining occurrence, or -1 if there is none.

    Args:
        pools: The pools, from which occurrences that were placed meanwhile are dropped.
        remaining: `PartialFormula.remaining`.
        group: The group of variables to draw from.
        kind: The kind of clause that the occurrence is for.
        rng: The random state.
    """
    pool = KIND_COUNT * group + kind
    start = pools.starts[pool]
    while pools.sizes[pool]:
        index = start + draw_integer(rng, pools.sizes[pool])
        literal = pools.literals[index]
        if pools.counts[literal, kind] <= remaining[literal, kind]:
            return literal
        pools.counts[literal, kind] -= 1
        pools.sizes[pool] -= 1
        pools.literals[index] = pools.literals[start + pools.sizes[pool]]
    return -1


@inline
def hash_literal(literal: int) -> np.uint64:
    """Return the term of `literal` in a clause's hash."""
    return mix_bits(np.uint64(literal + 2**40))


@inline
def hash_variable(variable: int) -> np.uint64:
    """Return the term of `variable` in a clause's hash. It differs from that of every literal."""
    return hash_literal(-1 - variable)


@inline
def has_complete_clause(complete_hashes: UInt64s, hash_sum: np.uint64) -> bool:
    """Return whether the table `complete_hashes` contains `hash_sum`."""
    return bool(complete_hashes[find_slot(complete_hashes, hash_sum | np.uint64(1))] != 0)


@inline
def get_distance(subcommunity: Int64s, community: Int64s, u: int, v: int) -> int:
    """Return `IN_SUBCOMMUNITY`, `IN_COMMUNITY` or `OUTSIDE` for the variables `u` and `v`.

    `subcommunity` and `community` hold each variable's labels. The first refines the second.
    """
    return int(subcommunity[u] != subcommunity[v]) + int(community[u] != community[v])


@inline
def get_literal_distance(literal_community: Int64s, a: int, b: int) -> int:
    """Return 0 if the literals `a` and `b` have one `literal_community`, and otherwise 1."""
    return int(literal_community[a] != literal_community[b])


@inline
def compute_pair_key(a: int, b: int) -> np.uint64:
    """Return the hash of the variables of the literals `a` and `b`."""
    return mix_bits(np.uint64((min(a, b) >> 1 << 32) + (max(a, b) >> 1))) | np.uint64(1)


@inline
def get_sign_column(a: int, b: int) -> int:
    """Return the column of the literals `a` and `b` in `pair_counts`."""
    return 2 * (min(a, b) & 1) + (max(a, b) & 1)


@leaf
def add_literal(
    template: Template, partial_formula: PartialFormula, clause: int, literal: int
) -> None:
    """Merge an occurrence of `literal` into `clause`, and reduce the deficits from `template`."""
    begin, v = partial_formula.offsets[clause], literal >> 1
    counts, neighbours, degrees = (
        partial_formula.pair_counts,
        partial_formula.neighbours,
        partial_formula.neighbour_counts,
    )
    for other in partial_formula.literals[begin : begin + partial_formula.filled[clause]]:
        u, key = other >> 1, compute_pair_key(literal, other)
        slot = find_slot(partial_formula.pair_keys, key)
        distance = get_distance(template.subcommunity, template.community, u, v)
        partial_formula.cooccurrence_deficit[u, distance] -= 1
        partial_formula.cooccurrence_deficit[v, distance] -= 1
        if partial_formula.pair_keys[slot] == 0:  # The two become neighbours.
            partial_formula.pair_keys[slot] = key
            # Each neighbour that they have in common closes a triangle.
            rarer, commoner = (u, v) if degrees[u] < degrees[v] else (v, u)
            for w in neighbours[rarer, : degrees[rarer]]:
                if partial_formula.pair_keys[
                    find_slot(partial_formula.pair_keys, compute_pair_key(2 * w, 2 * commoner))
                ]:
                    for corner in (u, v, np.int64(w)):
                        partial_formula.triangle_deficit[corner] -= 1
            for a, b in ((u, v), (v, u)):
                partial_formula.neighbour_deficit[a, distance] -= 1
                if degrees[a] < MAX_NEIGHBOURS:
                    neighbours[a, degrees[a]] = b
                    degrees[a] += 1
        if counts[slot, get_sign_column(literal, other)] == 0:
            distance = get_literal_distance(template.literal_community, other, literal)
            partial_formula.literal_neighbour_deficit[literal, distance] -= 1
            partial_formula.literal_neighbour_deficit[other, distance] -= 1
        counts[slot, get_sign_column(literal, other)] += 1
    partial_formula.literals[begin + partial_formula.filled[clause]] = literal
    partial_formula.filled[clause] += 1
    partial_formula.placed[0] += 1
    partial_formula.remaining[literal, partial_formula.kinds[clause]] -= 1
    partial_formula.unplaced[literal] -= 1
    partial_formula.clauses[partial_formula.clause_starts[v] + partial_formula.clause_counts[v]] = (
        clause
    )
    partial_formula.clause_counts[v] += 1
    partial_formula.literal_hashes[clause] += hash_literal(literal)
    partial_formula.variable_hashes[clause] += hash_variable(v)
    if begin + partial_formula.filled[clause] == partial_formula.offsets[clause + 1]:
        for hash_sum in (
            partial_formula.literal_hashes[clause],
            partial_formula.variable_hashes[clause],
        ):
            key = hash_sum | np.uint64(1)
            partial_formula.complete_hashes[find_slot(partial_formula.complete_hashes, key)] = key


@leaf
def can_add_literal(partial_formula: PartialFormula, clause: int, literal: int) -> bool:
    """Return whether `literal` remains, and repeats no variable of `clause` and no whole clause."""
    if literal < 0 or partial_formula.remaining[literal, partial_formula.kinds[clause]] == 0:
        return False
    end = partial_formula.offsets[clause] + partial_formula.filled[clause]
    for i in range(partial_formula.offsets[clause], end):
        if partial_formula.literals[i] >> 1 == literal >> 1:
            return False
    hash_sum = partial_formula.literal_hashes[clause] + hash_literal(literal)
    return end + 1 < partial_formula.offsets[clause + 1] or not has_complete_clause(
        partial_formula.complete_hashes, hash_sum
    )


@leaf_kernel
def add_complete_clauses(
    template: Template, partial_formula: PartialFormula, literals: Int32s, clauses: int
) -> None:
    """Fill the first `clauses` clauses of `partial_formula` from the codes in `literals`."""
    for clause in range(clauses):
        for i in range(partial_formula.offsets[clause], partial_formula.offsets[clause + 1]):
            add_literal(template, partial_formula, clause, literals[i])
