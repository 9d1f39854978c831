"""Computing the features of a proposed merge. `features.py` names them and defines the terms.

The small constants in the formulas only bring each feature to a range that suits the network.
Stored checkpoints were trained with them, so they cannot change.
"""

import numpy as np

from satlpa.formula.hashing import find_slot, get_first_slot
from satlpa.generators.g2sat.features import COLUMN, MAX_MEMBERS
from satlpa.generators.g2sat.partial_formula import (
    IN_SUBCOMMUNITY,
    OUTSIDE,
    PartialFormula,
    compute_pair_key,
    get_distance,
    get_literal_distance,
    get_sign_column,
    has_complete_clause,
    hash_literal,
    hash_variable,
)
from satlpa.generators.g2sat.template import KIND_COUNT, Template
from satlpa.runtime.jit.arrays import Float32s, Int32s
from satlpa.runtime.jit.decorators import inline, leaf
from satlpa.runtime.jit.prefetch import prefetch


@inline
def toggle_marks(partial_formula: PartialFormula, clause: int) -> None:
    """Toggle bit i in `partial_formula.marks` for the neighbours of member i of `clause`."""
    for i, member in enumerate(
        partial_formula.literals[_get_member_slice(partial_formula, clause)]
    ):
        for w in partial_formula.neighbours[
            member >> 1, : partial_formula.neighbour_counts[member >> 1]
        ]:
            partial_formula.marks[w] ^= 1 << i


@leaf
def prefetch_candidate(partial_formula: PartialFormula, clause: int, literal: int) -> None:
    """Prefetch the table rows that `extract_features` reads for `literal` in `clause`."""
    for member in partial_formula.literals[_get_member_slice(partial_formula, clause)]:
        slot = get_first_slot(partial_formula.pair_keys, compute_pair_key(literal, member))
        prefetch(partial_formula.pair_keys, slot)
        prefetch(partial_formula.pair_counts, partial_formula.pair_counts.shape[1] * slot)
    row = partial_formula.neighbours.shape[1] * (literal >> 1)
    prefetch(partial_formula.neighbours, row)
    prefetch(partial_formula.neighbours, row + 16)  # The next cache line.
    if (
        partial_formula.offsets[clause] + partial_formula.filled[clause] + 1
        == partial_formula.offsets[clause + 1]
    ):
        completed = partial_formula.literal_hashes[clause] + hash_literal(literal)
        _prefetch_clause_hash(
            partial_formula, partial_formula.variable_hashes[clause] + hash_variable(literal >> 1)
        )
        _prefetch_clause_hash(partial_formula, _negate_in_hash(completed, literal))
        for member in partial_formula.literals[_get_member_slice(partial_formula, clause)]:
            _prefetch_clause_hash(partial_formula, _negate_in_hash(completed, member))


@leaf
def extract_features(
    template: Template, partial_formula: PartialFormula, clause: int, literal: int, output: Float32s
) -> None:
    """Compute the features of merging a literal into a clause.

    Args:
        template: The target counts.
        partial_formula: The clauses so far, with `toggle_marks` applied for `clause`.
        clause: The clause's index.
        literal: The candidate's code.
        output: `FEATURE_COUNT` zeros, which receive the features.
    """
    members = partial_formula.literals[_get_member_slice(partial_formula, clause)]
    weight = 1 / len(members)
    for position, member in enumerate(members):
        _compare_with_member(template, partial_formula, literal, member, position, weight, output)
    _extract_deficit_features(partial_formula, literal, weight, output)
    # The step above needs the exact counts of what the merge adds, so they are compressed last.
    for column in range(COLUMN.cooccurrences_in_subcommunity, COLUMN.new_triangles + 1):
        output[column] = _compress_range(output[column])
    _extract_clause_features(partial_formula, clause, literal, output)
    _extract_candidate_features(template, partial_formula, clause, literal, output)
    _extract_leader_features(template, partial_formula, clause, literal, output)


@leaf
def _compare_with_member(
    template: Template,
    partial_formula: PartialFormula,
    literal: int,
    member: int,
    position: int,
    weight: float,
    output: Float32s,
) -> None:
    """Add `member` to the counts in `output`, and with `weight` to the means."""
    u, v = member >> 1, literal >> 1
    distance = get_distance(template.subcommunity, template.community, u, v)
    literal_distance = get_literal_distance(template.literal_community, member, literal)
    counts, slot = (
        partial_formula.pair_counts,
        find_slot(partial_formula.pair_keys, compute_pair_key(literal, member)),
    )
    past_cooccurrences = _count_past_cooccurrences(counts, slot)
    is_non_neighbour = past_cooccurrences == 0
    is_new_literal = counts[slot, get_sign_column(literal, member)] == 0

    degree, member_degree = partial_formula.neighbour_counts[v], partial_formula.neighbour_counts[u]
    common, clustering_deficit = 0, 0.0
    for i in range(degree):
        w = partial_formula.neighbours[v, i]
        if partial_formula.marks[w] >> position & 1:
            common += 1
            clustering_deficit += _compute_clustering(
                partial_formula.triangle_deficit, template.degrees, w
            )
    overlap = common / max(1, min(degree, member_degree))

    neighbour_deficit = partial_formula.neighbour_deficit[u, distance]
    cooccurrence_deficit = partial_formula.cooccurrence_deficit[u, distance]
    novelty = _compress_range(4 * neighbour_deficit / max(1, cooccurrence_deficit))

    output[COLUMN.cooccurrences_in_subcommunity + distance] += 1
    output[COLUMN.member_in_subcommunity] += weight * (distance == IN_SUBCOMMUNITY)
    output[COLUMN.member_outside] += weight * (distance == OUTSIDE)
    output[COLUMN.member_literal_outside] += weight * literal_distance
    output[COLUMN.member_has_same_sign] += weight * (literal & 1 == member & 1)
    output[COLUMN.member_is_non_neighbour] += weight * is_non_neighbour
    output[COLUMN.member_past_cooccurrences] += weight * _compress_range(past_cooccurrences)
    output[COLUMN.member_is_new_literal] += weight * is_new_literal
    output[COLUMN.member_overlap] += weight * overlap
    output[COLUMN.member_common_neighbours] += weight * _compress_range(common)
    met = counts[slot, get_sign_column(literal ^ 1, member)] > 0
    output[COLUMN.member_met_negated_candidate] += weight * met
    met = counts[slot, get_sign_column(literal, member ^ 1)] > 0
    output[COLUMN.negated_member_met_candidate] += weight * met
    met = counts[slot, get_sign_column(literal ^ 1, member ^ 1)] > 0
    output[COLUMN.negated_member_met_negated_candidate] += weight * met
    output[COLUMN.member_degree_gap] += weight * abs(
        _compress_range(degree / 8) - _compress_range(member_degree / 8)
    )
    output[COLUMN.member_no_cooccurrence_deficit] += weight * (cooccurrence_deficit <= 0)
    total_cooccurrence_deficit = 1 + _sum_magnitudes(partial_formula.cooccurrence_deficit, u)
    deficit_fraction = _compress_range(8 * cooccurrence_deficit / total_cooccurrence_deficit)
    output[COLUMN.member_cooccurrence_deficit_fraction] += weight * deficit_fraction

    if is_non_neighbour:
        output[COLUMN.new_neighbours_in_subcommunity + distance] += 1
        output[COLUMN.new_triangles] += common
        output[COLUMN.closure] += weight * _compress_range(2 * clustering_deficit)
        if distance == OUTSIDE:  # Both the member and the candidate may get an excess neighbour.
            gained = output[COLUMN.new_neighbours_outside]
            output[COLUMN.excess] += neighbour_deficit <= 0
            output[COLUMN.excess] += partial_formula.neighbour_deficit[v, OUTSIDE] < gained
        output[COLUMN.non_neighbour_neighbour_deficit] += weight * _compress_range(
            neighbour_deficit - 0.5
        )
        output[COLUMN.non_neighbour_no_neighbour_deficit] += weight * (neighbour_deficit <= 0)
        output[COLUMN.non_neighbour_novelty] += weight * novelty
        output[COLUMN.non_neighbour_overlap] += weight * overlap
        output[COLUMN.non_neighbour_closes_no_triangle] += weight * (common == 0)
        output[COLUMN.non_neighbour_triangle_surplus] += weight * _compute_triangle_surplus(
            partial_formula, u, common
        )
    else:
        output[COLUMN.neighbour_novelty] += weight * novelty
        output[COLUMN.neighbour_needs_non_neighbours] += weight * (
            0 < cooccurrence_deficit <= neighbour_deficit
        )

    if is_new_literal:
        deficit = partial_formula.literal_neighbour_deficit[member, literal_distance]
        literal_novelty = _compress_range(4 * deficit / (partial_formula.unplaced[member] + 1))
        output[COLUMN.new_literal_neighbours_inside + literal_distance] += 1
        output[COLUMN.new_literal_neighbour_deficit] += weight * _compress_range(deficit - 0.5)
        output[COLUMN.new_literal_no_neighbour_deficit] += weight * (deficit <= 0)
        output[COLUMN.new_literal_novelty] += weight * literal_novelty


@leaf
def _extract_deficit_features(
    partial_formula: PartialFormula, literal: int, weight: float, output: Float32s
) -> None:
    """Write the deficits of `literal` after the merge, from the counts already in `output`."""
    v = literal >> 1
    total_cooccurrence_deficit = 1 + _sum_magnitudes(partial_formula.cooccurrence_deficit, v)
    for distance in range(OUTSIDE + 1):
        members = output[COLUMN.cooccurrences_in_subcommunity + distance]
        non_neighbours = output[COLUMN.new_neighbours_in_subcommunity + distance]
        neighbour_deficit = partial_formula.neighbour_deficit[v, distance] - non_neighbours
        cooccurrence_deficit = partial_formula.cooccurrence_deficit[v, distance] - members
        output[COLUMN.neighbour_excess] += _compress_range(
            min(non_neighbours, max(0, -neighbour_deficit))
        )
        output[COLUMN.cooccurrence_excess] += _compress_range(
            min(members, max(0, -cooccurrence_deficit))
        )

        # Adding 1 gives the deficit just before the co-occurrence with the last member.
        deficit_fraction = _compress_range(
            8 * (cooccurrence_deficit + 1) / total_cooccurrence_deficit
        )
        output[COLUMN.cooccurrence_deficit_fraction] += weight * members * deficit_fraction
        novelty = _compress_range(4 * (neighbour_deficit + 1) / max(1, cooccurrence_deficit + 1))
        output[COLUMN.novelty_at_non_neighbours] += weight * non_neighbours * novelty
        novelty = _compress_range(4 * neighbour_deficit / max(1, cooccurrence_deficit + 1))
        output[COLUMN.novelty_at_neighbours] += weight * (members - non_neighbours) * novelty
        output[COLUMN.neighbour_deficit_at_non_neighbours] += (
            weight * non_neighbours * _compress_range(neighbour_deficit)
        )
        output[COLUMN.cooccurrence_deficit_at_members] += (
            weight * members * _compress_range(cooccurrence_deficit)
        )

        shift = 2 * distance  # The columns of these two features alternate.
        output[COLUMN.neighbour_deficit_in_subcommunity + shift] = _compress_range(
            neighbour_deficit
        )
        output[COLUMN.cooccurrence_deficit_fraction_in_subcommunity + shift] = (
            cooccurrence_deficit / total_cooccurrence_deficit
        )

    for distance in range(2):
        gained = output[COLUMN.new_literal_neighbours_inside + distance]
        deficit = partial_formula.literal_neighbour_deficit[literal, distance] - gained
        output[COLUMN.literal_neighbour_excess] += _compress_range(min(gained, max(0, -deficit)))
        output[COLUMN.literal_novelty_inside + distance] = _compress_range(
            4 * deficit / partial_formula.unplaced[literal]
        )
    output[COLUMN.triangle_surplus] = _compute_triangle_surplus(
        partial_formula, v, output[COLUMN.new_triangles] * weight
    )


@leaf
def _extract_clause_features(
    partial_formula: PartialFormula, clause: int, literal: int, output: Float32s
) -> None:
    """Write the size of `clause`, and whether `literal` makes it resemble a complete one."""
    size, length = (
        partial_formula.filled[clause],
        partial_formula.offsets[clause + 1] - partial_formula.offsets[clause],
    )
    if size + 1 == length:
        variables = partial_formula.variable_hashes[clause] + hash_variable(literal >> 1)
        completed = partial_formula.literal_hashes[clause] + hash_literal(literal)
        has_one_sign_variant = has_complete_clause(
            partial_formula.complete_hashes, _negate_in_hash(completed, literal)
        )
        for member in partial_formula.literals[_get_member_slice(partial_formula, clause)]:
            has_one_sign_variant |= has_complete_clause(
                partial_formula.complete_hashes, _negate_in_hash(completed, member)
            )
        output[COLUMN.completes_clause] = 1
        output[COLUMN.repeats_variables] = has_complete_clause(
            partial_formula.complete_hashes, variables
        )
        output[COLUMN.has_one_sign_variant] = has_one_sign_variant
    output[COLUMN.is_second_literal] = size == 1
    output[COLUMN.literals_so_far] = _compress_range(size)
    output[COLUMN.clause_length] = _compress_range(length - 3)
    output[COLUMN.clause_is_binary] = length == 2


@leaf
def _extract_candidate_features(
    template: Template, partial_formula: PartialFormula, clause: int, literal: int, output: Float32s
) -> None:
    """Write the remaining occurrences of `literal`, and its counts in `template`."""
    v = literal >> 1
    placed, remaining = (
        partial_formula.clause_counts[v],
        partial_formula.unplaced[literal] + partial_formula.unplaced[literal ^ 1],
    )
    output[COLUMN.remaining_for_this_kind] = _compress_range(
        partial_formula.remaining[literal, partial_formula.kinds[clause]]
    )
    output[COLUMN.fraction_remaining_with_this_sign] = partial_formula.unplaced[literal] / remaining
    output[COLUMN.occurrences_remaining] = _compress_range(remaining / 4)
    output[COLUMN.occurrences_placed] = _compress_range(placed)
    output[COLUMN.fraction_placed] = placed / (placed + remaining)
    output[COLUMN.template_degree] = _compress_range(_sum_magnitudes(template.degrees, v) / 8)
    output[COLUMN.template_clustering] = (
        4 * _compute_clustering(template.triangles, template.degrees, v) - 2
    )
    output[COLUMN.clustering_deficit] = 4 * _compute_clustering(
        partial_formula.triangle_deficit, template.degrees, v
    )
    output[COLUMN.progress] = partial_formula.placed[0] / len(partial_formula.literals)


@leaf
def _extract_leader_features(
    template: Template, partial_formula: PartialFormula, clause: int, literal: int, output: Float32s
) -> None:
    """Write how `literal` relates to the leader of `clause`, whose other clauses come next.

    A leader with many future clauses and a small neighbour deficit must co-occur with the same
    variables repeatedly. It then needs a candidate with enough occurrences for those clauses too.
    """
    leader = partial_formula.literals[partial_formula.offsets[clause]]
    u = leader >> 1
    slot = find_slot(partial_formula.pair_keys, compute_pair_key(literal, leader))
    past_cooccurrences = _count_past_cooccurrences(partial_formula.pair_counts, slot)
    future_count = joinable = 0
    for kind in range(1, KIND_COUNT):  # Kind 0 is the unit clauses, which nothing can join.
        leader_remaining = (
            partial_formula.remaining[leader, kind] + partial_formula.remaining[leader ^ 1, kind]
        )
        candidate_remaining = (
            partial_formula.remaining[literal, kind] + partial_formula.remaining[literal ^ 1, kind]
        )
        used_now = kind == partial_formula.kinds[clause]
        future_count += leader_remaining
        joinable += min(candidate_remaining - used_now, leader_remaining)
    deficit = (
        partial_formula.neighbour_deficit[u, 0]
        + partial_formula.neighbour_deficit[u, 1]
        + partial_formula.neighbour_deficit[u, 2]
    )
    novelty = min(
        2.0,
        max(0.0, 2 * deficit / max(1, _sum_magnitudes(partial_formula.cooccurrence_deficit, u))),
    )
    clustering = _compute_clustering(template.triangles, template.degrees, u)
    output[COLUMN.leader_is_neighbour] = past_cooccurrences > 0
    output[COLUMN.leader_past_cooccurrences] = _compress_range(past_cooccurrences)
    output[COLUMN.leader_clauses_joinable] = (joinable + 1) / (future_count + 1)
    output[COLUMN.leader_future_clauses] = _compress_range(future_count)
    output[COLUMN.leader_neighbour_deficit] = _compress_range(deficit)
    output[COLUMN.leader_novelty] = novelty
    output[COLUMN.leader_novelty_if_non_neighbour] = novelty * (past_cooccurrences == 0)
    output[COLUMN.leader_template_degree] = _compress_range(
        _sum_magnitudes(template.degrees, u) - 3
    )
    output[COLUMN.leader_template_clustering] = 4 * clustering - 2
    output[COLUMN.leader_clustering_deficit] = 4 * _compute_clustering(
        partial_formula.triangle_deficit, template.degrees, u
    )


@inline
def _get_member_slice(partial_formula: PartialFormula, clause: int) -> slice:
    """Return the slice of `partial_formula.literals` that holds the members of `clause`."""
    begin, size = partial_formula.offsets[clause], partial_formula.filled[clause]
    return slice(begin + max(0, size - MAX_MEMBERS), begin + size)


@inline
def _compress_range(x: float) -> float:
    """Map `x` into [-2, 2], by a cheaper function of the shape of a signed logarithm."""
    y = min(np.float32(16), max(np.float32(-16), np.float32(x)))
    return y / np.sqrt(np.float32(4) * abs(y) + np.float32(4))


@inline
def _sum_magnitudes(table: Int32s, v: int) -> int:
    """Return the sum of the absolute values in row `v` of `table`, over the three distances."""
    return abs(table[v, 0]) + abs(table[v, 1]) + abs(table[v, 2])


@inline
def _count_past_cooccurrences(counts: Int32s, slot: int) -> int:
    """Return the number of clauses that hold the variable pair in `slot`, with any signs."""
    return counts[slot, 0] + counts[slot, 1] + counts[slot, 2] + counts[slot, 3]


@inline
def _compute_clustering(triangles: Int32s, degrees: Int32s, v: int) -> float:
    """Return `triangles[v]` as a fraction of the pairs of template neighbours of `v`."""
    return 2 * triangles[v] / (1 + _sum_magnitudes(degrees, v) * (_sum_magnitudes(degrees, v) - 1))


@inline
def _compute_triangle_surplus(partial_formula: PartialFormula, v: int, gained: float) -> float:
    """Return `gained` triangles minus the triangle deficit of `v` per missing neighbour."""
    return _compress_range(
        gained
        - partial_formula.triangle_deficit[v]
        / max(1, _sum_magnitudes(partial_formula.neighbour_deficit, v))
    )


@inline
def _negate_in_hash(clause_hash: np.uint64, literal: int) -> np.uint64:
    """Return what `clause_hash` becomes when `literal` is negated."""
    return clause_hash - hash_literal(literal) + hash_literal(literal ^ 1)


@inline
def _prefetch_clause_hash(partial_formula: PartialFormula, hash_sum: np.uint64) -> None:
    prefetch(
        partial_formula.complete_hashes, get_first_slot(partial_formula.complete_hashes, hash_sum)
    )
