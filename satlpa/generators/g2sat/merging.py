"""Parallel merging with the pair scorer.

Variables are processed from the rarest on, and all clauses of one are built consecutively, so that
its neighbourhood is consistent. A window of variables is active at once. In a round, each of their
open clauses gets one more literal, sampled by score from its candidates.
"""

import numpy as np
import torch

from satlpa.common.seeds import derive_seed
from satlpa.generators.g2sat.features import COLUMN, FEATURE_COUNT
from satlpa.generators.g2sat.pairs import PairScorer
from satlpa.generators.g2sat.partial_formula import (
    IN_SUBCOMMUNITY,
    PartialFormula,
    add_complete_clauses,
    add_literal,
    can_add_literal,
    create_partial_formula,
)
from satlpa.generators.g2sat.proposals import CANDIDATE_COUNT, create_sources, propose_candidates
from satlpa.generators.g2sat.template import KIND_COUNT, Template, classify_lengths, order_variables
from satlpa.runtime.jit.arrays import Int32s, Int64s, UInt64s, compute_offsets
from satlpa.runtime.jit.decorators import kernel
from satlpa.runtime.jit.random import create_rng, draw_integer

_WINDOW_FRACTION = 0.01
"""This fraction of the variables is active at once, up to `_MAX_WINDOW` of them."""
_MAX_WINDOW = 512
_MAX_CONSECUTIVE_FAILURES = 3
"""A clause is abandoned after this many consecutive rounds without an admissible candidate."""
_REPAIR_PASSES = 4
"""How often the clauses that were abandoned are built again."""

# The scorer learns from real formulas, in which each variable ends with no neighbour deficit. A
# generated one drifts from that, so these four constants correct it, equally for every template.
_EXCESS_PENALTY = 4.0
_CLOSURE_BONUS = 3.0
_BUDGET_EXPONENT = 1.5
"""If the trial pass used r times a budget, the final pass gets it divided by r to this power."""
_LITERAL_BUDGET_EXPONENT = 0.5
"""The same for the budgets of literal neighbours."""

_VARIABLE, _CLAUSE, _FAILURES = range(3)
"""The window has a row for each active variable, with these columns. -1 means none."""


def merge_clauses(template: Template, scorer: PairScorer, seed: int) -> tuple[Int32s, Int64s]:
    """Return the codes and the lengths of the clauses, without those that stayed incomplete.

    The last occurrences force merges that exceed the template's neighbour counts. A trial pass
    measures the excess, and the final pass starts with counts that are reduced by it.

    Args:
        template: The target counts.
        scorer: The network that rates the candidates.
        seed: The seed of both passes.
    """
    trial_pass = _build_clauses(template, scorer, derive_seed(seed, "rehearsal"), repair_passes=0)
    rng = np.random.default_rng(seed)

    def reduce_budget(budget: Int32s, deficit: Int32s, power: float) -> Int32s:
        """Scale each column of `budget` by the trial's error to `power`, rounding at random."""
        used = np.maximum(1, (budget - deficit).sum(axis=0))
        factors = np.clip(budget.sum(axis=0) / used, 0.1, 1.3) ** power
        return (budget * factors + rng.random((len(budget), 1))).astype(np.int32)

    cooccurrences = reduce_budget(
        template.cooccurrences, trial_pass.cooccurrence_deficit, _BUDGET_EXPONENT
    )
    # A variable's total of co-occurrences is fixed, so the reduction goes to its subcommunity.
    cooccurrences[:, IN_SUBCOMMUNITY] += (template.cooccurrences - cooccurrences).sum(axis=1)
    template = template._replace(
        degrees=reduce_budget(template.degrees, trial_pass.neighbour_deficit, _BUDGET_EXPONENT),
        cooccurrences=cooccurrences,
        literal_degrees=reduce_budget(
            template.literal_degrees, trial_pass.literal_neighbour_deficit, _LITERAL_BUDGET_EXPONENT
        ),
    )
    partial_formula = _build_clauses(template, scorer, seed, _REPAIR_PASSES)
    lengths = np.diff(partial_formula.offsets)
    is_complete = partial_formula.filled == lengths
    return partial_formula.literals[np.repeat(is_complete, lengths)], lengths[is_complete]


def _build_clauses(
    template: Template, scorer: PairScorer, seed: int, repair_passes: int
) -> PartialFormula:
    """Merge every clause of `template`.

    The last occurrences may be inadmissible for the last clauses. Each of `repair_passes` splits
    those clauses and a few others again, and starts with the variables that have most occurrences.
    """
    rng, kernel_rng = np.random.default_rng(seed), create_rng(seed)
    literals, lengths = np.empty(0, np.int32), template.lengths
    is_complete = np.zeros(len(lengths), np.bool_)
    for attempt in range(1 + repair_passes):
        rest = rng.permutation(lengths[~is_complete])
        kept, rest = lengths[is_complete], rest[np.argsort(classify_lengths(rest), kind="stable")]
        partial_formula = create_partial_formula(template, lengths := np.concatenate([kept, rest]))
        add_complete_clauses(template, partial_formula, literals, len(kept))
        order = order_variables(partial_formula.unplaced[::2] + partial_formula.unplaced[1::2], rng)
        free = len(kept) + compute_offsets(
            np.bincount(classify_lengths(rest), minlength=KIND_COUNT)
        )
        if attempt:
            order = order[::-1].copy()
        _complete_clauses(template, partial_formula, order, free, scorer, rng, kernel_rng)
        is_complete = partial_formula.filled == lengths
        if is_complete.all() or attempt == repair_passes:
            break
        # For each incomplete clause, two complete ones of its kind are split again.
        for kind, missing in enumerate(np.bincount(partial_formula.kinds[~is_complete])):
            others = np.flatnonzero(is_complete & (partial_formula.kinds == kind))
            is_complete[rng.permutation(others)[: 2 * missing]] = False
        literals = partial_formula.literals[np.repeat(is_complete, lengths)]
    return partial_formula


def _complete_clauses(
    template: Template,
    partial_formula: PartialFormula,
    order: Int64s,
    free: Int64s,
    scorer: PairScorer,
    rng: np.random.Generator,
    kernel_rng: UInt64s,
) -> None:
    """Merge the empty clauses. Those of kind k are numbered from `free[k]` up to `free[k + 1]`."""
    sources, slots = (
        create_sources(template, partial_formula),
        np.stack([free[:-1], free[1:]], axis=1),
    )
    width = int(np.clip(_WINDOW_FRACTION * len(order), 1, _MAX_WINDOW))
    window, order_index = np.full((width, 3), -1), 0
    feature_buffer = np.empty((width, CANDIDATE_COUNT, FEATURE_COUNT), np.float32)
    while True:
        order_index = _open_clauses(
            template, partial_formula, order, order_index, slots, window, kernel_rng
        )
        if not len(window := window[window[:, _CLAUSE] >= 0]):
            return
        clauses, features = window[:, _CLAUSE].copy(), feature_buffer[: len(window)]
        candidates = propose_candidates(
            template, partial_formula, sources, clauses, features, kernel_rng
        )
        with torch.inference_mode():
            scores = scorer(candidates, features).cpu().numpy()
        closure, excess = features[..., COLUMN.closure], features[..., COLUMN.excess]
        scores += _CLOSURE_BONUS * closure - _EXCESS_PENALTY * excess
        # Sorting with Gumbel noise draws the candidates in proportion to exp(score).
        ranks = np.argsort(-(scores + rng.gumbel(size=scores.shape)), axis=1)
        _commit_merges(template, partial_formula, window, candidates, ranks)


@kernel
def _open_clauses(
    template: Template,
    partial_formula: PartialFormula,
    order: Int64s,
    order_index: int,
    slots: Int64s,
    window: Int64s,
    rng: UInt64s,
) -> int:
    """Start a clause in each row of `window` that has none, and return the next `order_index`.

    A variable starts its longest kinds of clause first. When it has none remaining, its row goes to
    the next variable in `order`. `slots[kind]` is the range of the clauses not started yet.
    """
    for row in window:
        while row[_CLAUSE] < 0 and (row[_VARIABLE] >= 0 or order_index < len(order)):
            if row[_VARIABLE] < 0:
                row[_VARIABLE], order_index = order[order_index], order_index + 1
            v, kind = row[_VARIABLE], KIND_COUNT - 1
            remaining = partial_formula.remaining[2 * v : 2 * v + 2]
            while kind >= 0 and (
                remaining[0, kind] + remaining[1, kind] == 0 or slots[kind, 0] == slots[kind, 1]
            ):
                kind -= 1
            if kind < 0:
                row[_VARIABLE] = -1
                continue
            clause = slots[kind, 0]
            negative = (
                draw_integer(rng, remaining[0, kind] + remaining[1, kind]) >= remaining[0, kind]
            )
            slots[kind, 0] += 1
            if can_add_literal(partial_formula, clause, 2 * v + negative):
                add_literal(template, partial_formula, clause, 2 * v + negative)
                row[_CLAUSE] = clause if kind else -1  # A unit clause is already complete.
                row[_FAILURES] = 0
    return order_index


@kernel
def _commit_merges(
    template: Template,
    partial_formula: PartialFormula,
    window: Int64s,
    candidates: Int32s,
    ranks: Int64s,
) -> None:
    """Add to each clause of `window` its first admissible candidate in the order of `ranks`."""
    for i, row in enumerate(window):
        clause = row[_CLAUSE]
        row[_FAILURES] += 1
        for rank in ranks[i]:
            if can_add_literal(partial_formula, clause, candidates[i, rank]):
                add_literal(template, partial_formula, clause, candidates[i, rank])
                row[_FAILURES] = 0
                break
        complete = (
            partial_formula.offsets[clause] + partial_formula.filled[clause]
            == partial_formula.offsets[clause + 1]
        )
        if complete or row[_FAILURES] == _MAX_CONSECUTIVE_FAILURES:
            row[_CLAUSE] = -1
