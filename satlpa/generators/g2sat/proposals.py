"""Pair proposal: occurrences that might join a clause next.

The slides propose pairs uniformly, and nearly all such pairs are far apart. Here most candidates
come from a short walk in the graph so far, or from the clause's subcommunity or community.
"""

from typing import NamedTuple

import numpy as np

from satlpa.generators.g2sat.feature_extraction import (
    extract_features,
    prefetch_candidate,
    toggle_marks,
)
from satlpa.generators.g2sat.features import FEATURE_COUNT
from satlpa.generators.g2sat.partial_formula import (
    OccurrencePools,
    PartialFormula,
    add_literal,
    can_add_literal,
    create_pools,
    draw_occurrence,
)
from satlpa.generators.g2sat.template import Template
from satlpa.runtime.jit.allocation import empty, zeros
from satlpa.runtime.jit.arrays import Bools, Float32s, Int32s, Int64s, UInt64s
from satlpa.runtime.jit.decorators import kernel, leaf
from satlpa.runtime.jit.random import draw_integer, draw_uniform

CANDIDATE_COUNT = 24
_MAX_DRAWS = 6
"""How often a candidate is drawn again if the clause cannot take it."""

# A number from 0 to 1 selects a candidate's source. Each source has the range up to its bound.
_ANYWHERE = 0.1
_SAME_COMMUNITY = 0.25
_SAME_SUBCOMMUNITY = 0.48
_ONE_STEP = 0.75
_TWO_STEPS = 0.92
# Above that, it comes from the subcommunity in which a walk of two steps ends.


class CandidateSources(NamedTuple):
    """Where candidates are drawn from, besides walks."""

    anywhere: OccurrencePools
    by_community: OccurrencePools
    by_subcommunity: OccurrencePools


def create_sources(template: Template, partial_formula: PartialFormula) -> CandidateSources:
    """Pool the remaining occurrences of `partial_formula` by each partition of `template`."""
    partitions = 0 * template.community, template.community, template.subcommunity
    return CandidateSources(*(create_pools(partial_formula, groups) for groups in partitions))


@leaf
def _draw_candidate(
    template: Template,
    partial_formula: PartialFormula,
    sources: CandidateSources,
    clause: int,
    rng: UInt64s,
) -> int:
    """Draw a literal, usually near a member of `clause`. It may be inadmissible, or -1."""
    kind, size, choice = (
        partial_formula.kinds[clause],
        partial_formula.filled[clause],
        draw_uniform(rng),
    )
    if choice < _ANYWHERE:
        return draw_occurrence(sources.anywhere, partial_formula.remaining, 0, kind, rng)
    v = partial_formula.literals[partial_formula.offsets[clause] + draw_integer(rng, size)] >> 1
    if choice < _SAME_COMMUNITY:
        return draw_occurrence(
            sources.by_community, partial_formula.remaining, template.community[v], kind, rng
        )
    if choice < _SAME_SUBCOMMUNITY:
        return draw_occurrence(
            sources.by_subcommunity, partial_formula.remaining, template.subcommunity[v], kind, rng
        )
    for _ in range(1 if choice < _ONE_STEP else 2):  # A step goes through a shared clause.
        through = partial_formula.clauses[
            partial_formula.clause_starts[v] + draw_integer(rng, partial_formula.clause_counts[v])
        ]
        v = (
            partial_formula.literals[
                partial_formula.offsets[through]
                + draw_integer(rng, partial_formula.filled[through])
            ]
            >> 1
        )
    if choice > _TWO_STEPS:
        return draw_occurrence(
            sources.by_subcommunity, partial_formula.remaining, template.subcommunity[v], kind, rng
        )
    positive, negative = (
        partial_formula.remaining[2 * v, kind],
        partial_formula.remaining[2 * v + 1, kind],
    )
    return 2 * v + int(draw_integer(rng, positive + negative) >= positive)


@leaf
def _propose_for_clause(
    template: Template,
    partial_formula: PartialFormula,
    sources: CandidateSources,
    clause: int,
    first: np.int64,
    candidates: Int32s,
    features: Float32s,
    rng: UInt64s,
) -> None:
    """Draw `candidates[first:]`, with -1 for a failed draw, and write the `features` of all."""
    for i in range(first, len(candidates)):
        candidates[i] = -1
        for _ in range(_MAX_DRAWS):
            literal = _draw_candidate(template, partial_formula, sources, clause, rng)
            if can_add_literal(partial_formula, clause, literal):
                candidates[i] = literal
                prefetch_candidate(partial_formula, clause, literal)
                break
    toggle_marks(partial_formula, clause)
    for i in range(len(candidates)):
        first_seen = 0
        while candidates[first_seen] != candidates[i]:
            first_seen += 1
        if first_seen < i:  # Copying a repeated candidate's features is cheaper.
            for k in range(FEATURE_COUNT):
                features[i, k] = features[first_seen, k]
        elif candidates[i] >= 0:
            extract_features(template, partial_formula, clause, candidates[i], features[i])
    toggle_marks(partial_formula, clause)


@kernel
def propose_candidates(
    template: Template,
    partial_formula: PartialFormula,
    sources: CandidateSources,
    clauses: Int64s,
    features: Float32s,
    rng: UInt64s,
) -> Int32s:
    """Return [clauses, CANDIDATE_COUNT] candidate literals, with -1 for a failed draw.

    Args:
        template: The target counts.
        partial_formula: The clauses so far.
        sources: The pools to draw from.
        clauses: The indices of the incomplete clauses to extend.
        features: [clauses, CANDIDATE_COUNT, FEATURE_COUNT], which receives the features.
        rng: The random state.
    """
    candidates = empty((len(clauses), CANDIDATE_COUNT), np.int32)
    for i, clause in enumerate(clauses):
        features[i] = 0
        _propose_for_clause(
            template, partial_formula, sources, clause, np.int64(0), candidates[i], features[i], rng
        )
    return candidates


@kernel
def extract_examples(
    template: Template,
    partial_formula: PartialFormula,
    sources: CandidateSources,
    literals: Int32s,
    is_example: Bools,
    rng: UInt64s,
) -> tuple[Int32s, Float32s]:
    """Rebuild a real formula, and return the candidates and features of some of its merges.

    Args:
        template: The formula's template.
        partial_formula: Empty clauses, which this fills.
        sources: The pools to draw from.
        literals: The formula's codes, in the order of merging.
        is_example: Which merges become examples. The true literal is their first candidate.
        rng: The random state.
    """
    count = np.count_nonzero(is_example)
    candidates = empty((count, CANDIDATE_COUNT), np.int32)
    features = zeros((count, CANDIDATE_COUNT, FEATURE_COUNT), np.float32)
    row = 0
    for clause in range(len(partial_formula.filled)):
        for i in range(partial_formula.offsets[clause], partial_formula.offsets[clause + 1]):
            if is_example[i]:
                candidates[row, 0] = literals[i]
                _propose_for_clause(
                    template,
                    partial_formula,
                    sources,
                    clause,
                    np.int64(1),
                    candidates[row],
                    features[row],
                    rng,
                )
                row += 1
            add_literal(template, partial_formula, clause, literals[i])
    return candidates, features
