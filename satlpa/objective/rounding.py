"""Rounding by conditional expectation (Raghavan, 1988).

Variables are fixed in order, each to the value that gives the lower expected cost while the later
ones stay random. The loss is affine in each variable, so it never rises along the way.
"""

from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from satlpa.formula.combine import DisjointUnion, build_disjoint_union
from satlpa.formula.formula import Formula, as_formula
from satlpa.objective.cost import compute_score
from satlpa.objective.loss import as_probabilities
from satlpa.objective.scaling import add_hard_penalties, compress_penalties
from satlpa.objective.tiers import compress_costs, find_tiers
from satlpa.runtime.jit.allocation import empty, zeros
from satlpa.runtime.jit.arrays import Bools, Float64s, Int32s, Int64s
from satlpa.runtime.jit.decorators import fast_kernel, inline
from satlpa.runtime.jit.prefetch import PREFETCH_DISTANCE, PREFETCH_MIN_VARIABLES, prefetch

_SHARPNESS = 8
"""The power to which `round_answer` raises the odds of each variable."""


def round_probabilities(formula: Formula, probabilities: ArrayLike) -> Bools:
    """An assignment that costs no more than the expected cost.

    Args:
        formula: The formula. A hard clause weighs more than all the soft ones together.
        probabilities: For each variable from index 0, the probability that it is true.

    >>> round_probabilities(Formula.from_clauses([[1, 2], [-1]]), [0.5, 0.5]).tolist()
    [False, True]
    """
    formula = as_formula(formula)
    checked, union = as_probabilities(formula, probabilities), build_disjoint_union([formula])
    assignment = round_union(union, checked)[0]
    if find_tiers(formula.weights) is None:
        return assignment
    # Only the true penalties give the guarantee, but their sums can cancel the light tiers.
    alternative = round_union(union, checked, compress_penalties(formula))[0]
    return min(assignment, alternative, key=partial(compute_score, formula))


def round_answer(union: DisjointUnion, probabilities: Float64s) -> tuple[Bools, Float64s]:
    """Round a network's output. Return the joint assignment and each part's sum of penalties.

    No probability is quite 0 or 1, and a hard clause outweighs all soft ones, so a tiny probability
    of violating it overrules any soft clause. A heavy tier has the same effect. A part with either
    is therefore also rounded from sharper probabilities, and keeps the better assignment.

    Args:
        union: A batch of formulas. The penalties of those with tiers are compressed.
        probabilities: For each variable of `union`, the probability that it is true.
    """
    penalties, needs_sharpening = _compute_union_penalties(union)
    assignment, costs = round_union(union, probabilities, penalties)
    if not needs_sharpening.any():
        return assignment, costs
    true, false = probabilities**_SHARPNESS, (1 - probabilities) ** _SHARPNESS
    sharp, sharp_costs = round_union(union, true / (true + false), penalties)
    is_better = needs_sharpening & (sharp_costs < costs)
    use_sharp = np.repeat(is_better, np.diff(union.variable_bounds))
    return np.where(use_sharp, sharp, assignment), np.where(is_better, sharp_costs, costs)


def _compute_union_penalties(union: DisjointUnion) -> tuple[Float64s, Bools]:
    """Each clause's penalty, and whether each part has hard clauses or tiers."""
    formula, bounds = union.formula, union.clause_bounds
    has_hard_clauses = np.diff(np.searchsorted(np.flatnonzero(formula.hard), bounds)) > 0
    if formula.weights is None:
        return formula.penalties, has_hard_clauses
    parts = np.split(formula.weights, bounds[1:-1])
    has_tiers = np.array([find_tiers(weights) is not None for weights in parts])
    if not has_tiers.any():
        return formula.penalties, has_hard_clauses
    costs = np.concatenate([compress_costs(weights) for weights in parts])
    return add_hard_penalties(costs, formula.hard), has_hard_clauses | has_tiers


def round_union(
    union: DisjointUnion, probabilities: Float64s, penalties: Float64s | None = None
) -> tuple[Bools, Float64s]:
    """Round a batch. Return the joint assignment, and each part's sum of penalties.

    Args:
        union: A batch of formulas.
        probabilities: For each variable of `union`, the probability that it is true.
        penalties: The cost of violating each clause, by default `union.formula.penalties`.
    """
    penalties = union.formula.penalties if penalties is None else penalties
    return _round_parts(*union.formula.occurrences, penalties, probabilities, *union[1:])


@inline
def _prefetch_clauses(value: Float64s, clauses: Int32s, begin: int, end: int) -> None:
    for i in range(max(0, begin), min(end, len(clauses))):
        prefetch(value, clauses[i])


@fast_kernel
def _round_parts(
    starts: Int32s,
    clauses: Int32s,
    penalties: Float64s,
    probabilities: Float64s,
    variable_bounds: Int64s,
    clause_bounds: Int64s,
) -> tuple[Bools, Float64s]:
    assignment = empty(len(probabilities), np.bool_)
    costs = zeros(len(variable_bounds) - 1, np.float64)
    max_occurrence_count = 0
    for part in range(len(costs)):
        size = starts[2 * variable_bounds[part + 1]] - starts[2 * variable_bounds[part]]
        max_occurrence_count = max(max_occurrence_count, size)
    # Each occurrence's expected loss, given that the earlier variables left its clause false.
    expected_losses = empty(max_occurrence_count, np.float64)
    value = penalties.copy()
    u = np.uint32
    for part in range(len(costs)):
        first, last = variable_bounds[part], variable_bounds[part + 1]
        base, use_prefetch = starts[2 * first], last - first > PREFETCH_MIN_VARIABLES
        for v in range(last - 1, first - 1, -1):
            p, negated = probabilities[v], starts[2 * v + 1]
            if use_prefetch:
                _prefetch_clauses(
                    value,
                    clauses,
                    starts[2 * v] - PREFETCH_DISTANCE,
                    starts[2 * v + 2] - PREFETCH_DISTANCE,
                )
            for i in range(starts[2 * v], starts[2 * v + 2]):
                clause = u(clauses[u(i)])
                expected_losses[u(i - base)] = value[clause]
                value[clause] *= 1.0 - p if i < negated else p
        # From here on, `value` is 1 for a clause that is still false and 0 for any other.
        value[clause_bounds[part] : clause_bounds[part + 1]] = 1.0
        for v in range(first, last):
            begin, negated, end = starts[2 * v], starts[2 * v + 1], starts[2 * v + 2]
            gain = 0.0
            if use_prefetch:
                _prefetch_clauses(
                    value, clauses, begin + PREFETCH_DISTANCE, end + PREFETCH_DISTANCE
                )
            for i in range(begin, end):
                expected_loss = value[u(clauses[u(i)])] * expected_losses[u(i - base)]
                gain += expected_loss if i < negated else -expected_loss
            true = gain > 0 or (gain == 0 and probabilities[v] > 0.5)
            assignment[v] = true
            for i in range(begin if true else negated, negated if true else end):
                value[u(clauses[u(i)])] = 0.0
        for c in range(clause_bounds[part], clause_bounds[part + 1]):
            costs[part] += value[u(c)] * penalties[u(c)]
    return assignment, costs
