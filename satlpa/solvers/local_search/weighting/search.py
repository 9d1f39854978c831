"""One run of the weighting search: its initial weights, and a stage for each tier of soft weights.

The constraints are the hard clauses and hard linear constraints. Without any, they are the clauses
of more than one literal. Tiers are optimised from the heaviest to the lightest, and whatever the
best assignment satisfies of the finished tiers becomes a constraint for the later stages.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from satlpa.formula.formula import Formula
from satlpa.formula.linear import LinearConstraints
from satlpa.objective.cost import find_violated_clauses, find_violated_linear
from satlpa.objective.tiers import compute_gradient_weights, find_tiers
from satlpa.runtime.jit.arrays import Bools, Float64s, Int8s, UInt64s
from satlpa.runtime.jit.random import create_rng
from satlpa.solvers.local_search.weighting.clauses import ClauseRows, initialize_clauses
from satlpa.solvers.local_search.weighting.linear import create_linear_rows, initialize_linear
from satlpa.solvers.local_search.weighting.moves import run_flips
from satlpa.solvers.local_search.weighting.state import (
    BEST,
    HARD_COST,
    WeightingParameters,
    WeightingState,
    create_state,
)

_VISITS_PER_SLICE, SLICE_SECONDS = 2_000_000, 0.01
_MAX_OBJECTIVE_MULTIPLIER = 1e12
_STAGE_SLICE_COUNT = 5
"""A tier with all the soft rows would get at least this many slices, and a random multiple."""
_STAGE_EXTENSION = 2.0
"""A stage lasts at least this many times as long as it took to make its last improvement."""
_MIN_REQUIRED_FRACTION = 0.1
"""With fewer required rows, a formula without hard rows keeps its long clauses as constraints."""


class Progress(NamedTuple):
    """The state of a run after a slice. The next slice changes both arrays."""

    current: Bools
    best: Bools | None
    """The run's best feasible assignment, if that is new."""


class _Rows:
    """The clauses and linear constraints of a run, in that order."""

    def __init__(self, formula: Formula, linear: LinearConstraints | None) -> None:
        self.clauses = ClauseRows(formula.literals, formula.offsets, *formula.occurrences)
        self.linear, self.hard, is_long = None, formula.hard, formula.lengths > 1
        if formula.weights is None:  # Beside linear constraints, plain clauses must all hold.
            self.hard = np.full(len(formula), linear is not None)
        self.weights = (
            (~self.hard).astype(np.uint64) if formula.weights is None else formula.weights
        )
        if linear is not None and len(linear.bounds):
            linear = linear.select(linear.bounds >= 0)  # No flip can satisfy the others.
            self.linear = create_linear_rows(linear, formula.variables, len(formula))
            self.hard = np.concatenate([self.hard, linear.hard])
            self.weights = np.concatenate([self.weights, linear.weights])
            is_long = np.concatenate([is_long, np.ones(len(linear.hard), np.bool_)])
        self._formula, self._constraints = formula, linear
        self.is_constraint = self.hard if self.hard.any() else is_long
        self.costs: UInt64s = np.where(self.hard, HARD_COST, self.weights)

    def create_state(self, start: Bools, weights: Float64s, is_constraint: Bools) -> WeightingState:
        """The state of the assignment `start`, under the initial `weights`."""
        state = create_state(start.copy(), self.costs, weights, is_constraint)
        initialize_clauses(self.clauses, state)
        if self.linear is not None:
            initialize_linear(self.linear, state)
        return state

    def find_violated(self, values: Bools) -> Bools:
        """For each row, whether `values` violates it."""
        parts = [find_violated_clauses(self._formula, values)]
        if self._constraints is not None:
            parts.append(find_violated_linear(self._constraints, values))
        return np.concatenate(parts)


def run_weighting_search(
    formula: Formula,
    start: Bools,
    parameters: WeightingParameters,
    seed: int,
    linear: LinearConstraints | None = None,
) -> Iterator[Progress]:
    """Yield after each slice of about `SLICE_SECONDS`, until the weights are too large to change.

    Args:
        formula: The clauses. Those of plain CNF weigh 1, or are hard if `linear` is given.
        start: The initial assignment.
        parameters: The parameters of the run.
        seed: The seed of the run's random choices.
        linear: Hard and soft linear constraints on the variables of `formula`.
    """
    rows, rng, reported_cost = _Rows(formula, linear), create_rng(seed), int(HARD_COST)
    best, trail = start.copy(), np.empty(len(start) // 8 + 1, np.int32)
    tiers = find_tiers(rows.weights)
    tiers = np.zeros(len(rows.hard), np.int8) if tiers is None else tiers
    for tier in range(int(tiers.max(initial=0)), -1, -1):
        state = rows.create_state(best, *_compute_stage_weights(rows, tiers, tier, best))
        min_weight, slice_limit = _plan_stage(rows.weights, tiers, tier, seed)
        slice_count = 0
        while state.objective_multiplier[0] < _MAX_OBJECTIVE_MULTIPLIER:
            run_flips(
                rows.clauses, rows.linear, state, parameters, best, trail, rng, _VISITS_PER_SLICE
            )
            cost, slice_count = int(state.costs[BEST]), slice_count + 1
            yield Progress(state.values, best if cost < reported_cost else None)
            if cost == HARD_COST or 2 * (reported_cost - cost) >= min_weight:
                slice_limit = max(slice_limit, _STAGE_EXTENSION * slice_count)
            reported_cost = cost
            if cost < min_weight or slice_count >= slice_limit:
                break


def _plan_stage(weights: UInt64s, tiers: Int8s, tier: int, seed: int) -> tuple[int, float]:
    """The cost below which the stage of `tier` ends, and its least number of slices otherwise."""
    if tier == 0:
        return 0, np.inf
    members = weights[tiers == tier]
    # A heavy-tailed length gives the tier a long stage in some runs, and a short one in most.
    multiple = 1 + np.random.default_rng(seed).pareto(1.0)
    slice_count = _STAGE_SLICE_COUNT * multiple * len(members) / np.count_nonzero(weights)
    return int(members.min()), slice_count


def _compute_stage_weights(
    rows: _Rows, tiers: Int8s, tier: int, best: Bools
) -> tuple[Float64s, Bools]:
    """Each row's initial weight, with mean 1 in `tier`, and whether it is a constraint."""
    weights, is_member = rows.weights.astype(float), (tiers == tier) & (rows.weights > 0)
    weights /= max(1.0, weights[tiers == tier].sum() / max(1, np.count_nonzero(is_member)))
    weights[rows.hard] = 1
    is_constraint = rows.hard | (rows.is_constraint & (tiers == tier))
    if (is_heavier := tiers > tier).any():
        balanced = compute_gradient_weights(rows.weights).balanced
        weights[is_heavier] = balanced[is_heavier] / balanced[is_member].mean()
        is_required = rows.hard | (is_heavier & ~rows.find_violated(best))
        replaces_soft = is_required.mean() > _MIN_REQUIRED_FRACTION
        is_constraint = is_required if replaces_soft else is_constraint | is_required
    return weights, is_constraint
