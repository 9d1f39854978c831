"""The features from which the pair scorer rates merging a literal into a clause.

`feature_extraction.py` computes them. Their order is that of the inputs of every stored checkpoint.

Terms:

- The *candidate* is the literal that might join the clause. The *members* are the literals in the
  clause so far, or the last `MAX_MEMBERS` of them. The *leader* is the clause's first literal.
- Two variables *co-occur* once in each clause that holds both, and are *neighbours* from their
  first co-occurrence on. Two literals that share a clause are *literal neighbours*.
- Two variables are at one of three *distances*: in one subcommunity, elsewhere in one community,
  or in different communities. Two literals are inside one community of the LIG, or outside.
- A variable's *deficit* of neighbours, co-occurrences or triangles is the template's count minus
  the partial formula's. A negative deficit is an *excess*.
- A variable's *novelty* is its neighbour deficit divided by its co-occurrence deficit. Near 1 its
  remaining clauses should hold new neighbours, and near 0 existing ones.

Most counts are compressed into a range of about -2 to 2, which the descriptions omit.
"""

from typing import NamedTuple

MAX_MEMBERS = 12
"""A candidate is compared with at most this many literals, which keeps long clauses cheap."""


class Columns(NamedTuple):
    """The column of each feature. It is no enum because numba 0.61 cannot index an array by one."""

    # Merging also adds these two to the score directly.
    excess: int
    """How many new neighbours outside their community go to variables without a deficit."""
    closure: int
    """The clustering deficit of the third vertices of the triangles that the merge closes."""

    # What the merge adds to the graphs.
    cooccurrences_in_subcommunity: int
    cooccurrences_in_community: int
    cooccurrences_outside: int
    new_neighbours_in_subcommunity: int
    new_neighbours_in_community: int
    new_neighbours_outside: int
    new_literal_neighbours_inside: int
    new_literal_neighbours_outside: int
    new_triangles: int

    # How a member relates to the candidate. Each is a mean over the members.
    member_in_subcommunity: int
    member_outside: int
    member_literal_outside: int
    member_has_same_sign: int
    member_is_non_neighbour: int
    member_past_cooccurrences: int
    member_is_new_literal: int
    member_overlap: int
    """The common neighbours, as a fraction of the neighbours of the one that has fewer."""
    member_common_neighbours: int
    member_met_negated_candidate: int
    negated_member_met_candidate: int
    negated_member_met_negated_candidate: int
    member_degree_gap: int
    member_no_cooccurrence_deficit: int
    """Here and below, a member's deficit is counted at its distance from the candidate."""
    member_cooccurrence_deficit_fraction: int
    """The fraction of its co-occurrence deficit that is at this distance."""

    # More means over the members, in which only those that are not yet neighbours count.
    non_neighbour_neighbour_deficit: int
    non_neighbour_no_neighbour_deficit: int
    non_neighbour_novelty: int
    non_neighbour_overlap: int
    non_neighbour_closes_no_triangle: int
    non_neighbour_triangle_surplus: int
    """The triangles that it gains, minus its triangle deficit per missing neighbour."""

    # In these, only the members that are already neighbours count.
    neighbour_novelty: int
    neighbour_needs_non_neighbours: int
    """Whether its neighbour deficit is at least its co-occurrence deficit, which is positive."""

    # In these, only the members that would be new literal neighbours count.
    new_literal_neighbour_deficit: int
    new_literal_no_neighbour_deficit: int
    new_literal_novelty: int
    """A literal's novelty is its deficit of literal neighbours per remaining occurrence."""

    # The candidate's deficits after the merge. Each is summed over the three distances.
    neighbour_excess: int
    cooccurrence_excess: int
    cooccurrence_deficit_fraction: int
    """This one and the next four weigh a distance by the fraction of the members that are at it."""
    novelty_at_non_neighbours: int
    novelty_at_neighbours: int
    neighbour_deficit_at_non_neighbours: int
    cooccurrence_deficit_at_members: int

    # The candidate's deficits after the merge, at each distance and as a literal.
    neighbour_deficit_in_subcommunity: int
    cooccurrence_deficit_fraction_in_subcommunity: int
    neighbour_deficit_in_community: int
    cooccurrence_deficit_fraction_in_community: int
    neighbour_deficit_outside: int
    cooccurrence_deficit_fraction_outside: int
    literal_neighbour_excess: int
    literal_novelty_inside: int
    literal_novelty_outside: int
    triangle_surplus: int
    """The triangles that it gains per member, minus its triangle deficit per missing neighbour."""

    # The clause.
    completes_clause: int
    repeats_variables: int
    """Whether the completed clause would have the same variables as another."""
    has_one_sign_variant: int
    """Whether it would differ from another in one sign, so that the two amount to a shorter one."""
    is_second_literal: int
    literals_so_far: int
    clause_length: int
    clause_is_binary: int

    # The candidate by itself.
    remaining_for_this_kind: int
    """The literal's occurrences that are left for this kind of clause."""
    fraction_remaining_with_this_sign: int
    occurrences_remaining: int
    occurrences_placed: int
    fraction_placed: int
    template_degree: int
    template_clustering: int
    clustering_deficit: int

    progress: int
    """The fraction of the whole formula's literals that are placed."""

    # The leader, whose other clauses are built next.
    leader_is_neighbour: int
    leader_past_cooccurrences: int
    leader_clauses_joinable: int
    """The fraction of the leader's future clauses for which the candidate has occurrences."""
    leader_future_clauses: int
    leader_neighbour_deficit: int
    leader_novelty: int
    leader_novelty_if_non_neighbour: int
    leader_template_degree: int
    leader_template_clustering: int
    leader_clustering_deficit: int


FEATURE_COUNT = len(Columns._fields)
COLUMN = Columns(*range(FEATURE_COUNT))
