"""A template: all that generation may know of a real formula.

Splitting every clause node of the literal-clause graph down to single edges leaves only each
literal's count. The template keeps that, by kind of clause, with the clause lengths, the
communities, and some summaries. It never says which literals share a clause.
"""

import math
from typing import NamedTuple

import numpy as np

from satlpa.analysis.clustering import compute_clustering
from satlpa.analysis.communities import find_communities
from satlpa.common.errors import SatlpaError, require
from satlpa.common.limits import check_size
from satlpa.formula.formula import Formula
from satlpa.formula.views import Edges, build_graph, count_pairs
from satlpa.runtime.jit.arrays import Int32s, Int64s

KIND_COUNT = 4
"""A clause's kind says whether it has one literal, two, three or four, or more.

An occurrence may only go into its own kind of clause. With more kinds, too few of the last
occurrences would fit together.
"""
MAX_CLAUSE_LENGTH = 2000
SUBCOMMUNITY_SIZE = 24
"""Communities are divided into subcommunities of about this many variables."""


class Template(NamedTuple):
    """Variables are numbered from 0, and literals by their codes."""

    counts: Int32s
    """[literals, KINDS]: how often each literal occurs in each kind of clause."""
    lengths: Int64s
    """The clauses' lengths, sorted."""
    community: Int64s
    """Each variable's community in the VIG."""
    subcommunity: Int64s
    """Its part of that community, of about `SUBCOMMUNITY_SIZE` variables."""
    literal_community: Int64s
    """Each literal's community in the LIG."""
    degrees: Int32s
    """[variables, 3]: the neighbours in its subcommunity, its community, and outside."""
    cooccurrences: Int32s
    """The same, with a neighbour counted once for each clause that they share."""
    literal_degrees: Int32s
    """[literals, 2]: how many neighbours each has in the LIG, in its community and outside."""
    triangles: Int32s
    """How many triangles of the VIG each variable is in."""


def classify_lengths(lengths: Int64s) -> Int64s:
    """Return the kind of a clause of each of `lengths`."""
    return np.searchsorted([1, 2, 4], lengths)


def order_variables(occurrences: Int32s | Int64s, rng: np.random.Generator) -> Int64s:
    """Return the used variables by rising `occurrences`, with ties broken by `rng`."""
    order = np.argsort(occurrences + rng.random(len(occurrences)))
    return order[occurrences[order] > 0]


def check_limits(formula: Formula) -> None:
    """Raise a `SatlpaError` if a clause of `formula` is too long to learn from or imitate."""
    if formula.lengths.max(initial=0) > MAX_CLAUSE_LENGTH:
        raise SatlpaError(f"a clause is above G2SAT's limit of {MAX_CLAUSE_LENGTH:,} literals")
    count_pairs(formula)


def check_template(formula: Formula, scale: float) -> None:
    """Raise a `SatlpaError` if `formula` cannot be imitated at `scale`."""
    require(0 < scale < math.inf, f"the scale must be positive and finite, not {scale}")
    if formula.weighted or not len(formula.literals):
        raise SatlpaError("a template must be unweighted CNF, with at least one literal")
    check_limits(formula)
    sizes = np.count_nonzero(formula.mask_used_variables()), len(formula), len(formula.literals)
    check_size(*(scale * int(size) for size in sizes))


def create_template(formula: Formula) -> Template:
    """Return the template of `formula`, in which every variable must occur."""
    indices = KIND_COUNT * formula.codes.astype(np.int64) + np.repeat(
        classify_lengths(formula.lengths), formula.lengths
    )
    counts = np.bincount(indices, minlength=2 * KIND_COUNT * formula.variables).reshape(
        -1, KIND_COUNT
    )
    vig, lig = build_graph(formula, "vig"), build_graph(formula, "lig")
    community, literal_community = find_communities(vig).labels, find_communities(lig).labels
    subcommunity = _find_subcommunities(vig, community)
    degrees = _count_neighbours(vig, subcommunity, community)
    pairs = degrees.sum(axis=1) * (degrees.sum(axis=1) - 1) / 2
    return Template(
        counts.astype(np.int32),
        np.sort(formula.lengths[formula.lengths > 0]),
        community,
        subcommunity,
        literal_community,
        degrees,
        _count_cooccurrences(formula, subcommunity, community),
        _count_neighbours(lig, literal_community),
        np.minimum(compute_clustering(vig) * pairs, 2**30).round().astype(np.int32),
    )


def _find_subcommunities(vig: Edges, community: Int64s) -> Int64s:
    """Refine `community` in `vig` while the parts keep `SUBCOMMUNITY_SIZE` variables.

    Smaller subcommunities would make the output more like the template, but would also reproduce
    more of its clauses by chance.
    """
    subcommunity, resolution = community, 1.0
    while resolution < 1e5:
        resolution *= 1.6
        finer = find_communities(vig, resolution=resolution).labels
        finer = np.unique(finer * vig.nodes + community, return_inverse=True)[1]
        if np.bincount(finer)[finer].mean() < SUBCOMMUNITY_SIZE:
            break
        subcommunity = finer
    return subcommunity


def _count_neighbours(edges: Edges, *partitions: Int64s) -> Int32s:
    """Count each node's neighbours in `edges`, by how many `partitions` separate the two."""
    distances = 1 + len(partitions)
    distance = sum(labels[edges.first] != labels[edges.second] for labels in partitions)
    indices = np.concatenate(
        [distances * edges.first + distance, distances * edges.second + distance]
    )
    return (
        np.bincount(indices, minlength=distances * edges.nodes)
        .reshape(-1, distances)
        .astype(np.int32)
    )


def _count_cooccurrences(formula: Formula, subcommunity: Int64s, community: Int64s) -> Int32s:
    """Count each variable's co-occurrences in `formula`, at each of the three distances.

    The counts are differences between those of nested sets: the variable itself, its subcommunity,
    its community and all variables.
    """
    variables, owners = formula.codes >> 1, np.repeat(np.arange(len(formula)), formula.lengths)
    within = [np.bincount(variables)]
    for labels in (subcommunity, community, 0 * community):
        keys = owners * formula.variables + labels[variables]
        _, groups, sizes = np.unique(keys, return_inverse=True, return_counts=True)
        within.append(np.bincount(variables, sizes[groups]).astype(np.int64))
    return np.diff(within, axis=0).T.astype(np.int32, order="C")


def scale_template(template: Template, scale: float, rng: np.random.Generator) -> Template:
    """Return `scale` copies of `template`. `rng` selects the communities of a partial copy."""
    variables = len(template.community)
    whole, rest = divmod(max(1, round(scale * variables)), variables)
    by_community = np.argsort(rng.permutation(variables)[template.community], kind="stable")
    source = np.concatenate([np.tile(np.arange(variables), whole), np.sort(by_community[:rest])])
    copy = np.arange(len(source)) // variables
    literals = (2 * source[:, None] + [0, 1]).ravel()
    # The partial copy gets as many clauses of each kind as its occurrences can fill.
    lengths = [np.tile(template.lengths, whole)]
    spare_counts = template.counts[literals[2 * whole * variables :]].sum(axis=0)
    for kind in range(KIND_COUNT):
        choices = rng.permutation(template.lengths[classify_lengths(template.lengths) == kind])
        lengths.append(choices[choices.cumsum() <= spare_counts[kind]])
    literal_copy = np.repeat(copy, 2) * (template.literal_community.max() + 1)
    return Template(
        template.counts[literals],
        np.sort(np.concatenate(lengths)),
        template.community[source] + copy * (template.community.max() + 1),
        template.subcommunity[source] + copy * (template.subcommunity.max() + 1),
        template.literal_community[literals] + literal_copy,
        template.degrees[source],
        template.cooccurrences[source],
        template.literal_degrees[literals],
        template.triangles[source],
    )
