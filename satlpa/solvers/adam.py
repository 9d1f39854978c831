"""The paper's direct optimisation: Adam on the logits of the probabilities (section 4).

A run ends once the loss has improved by less than 0.001 over the last 100 steps. The runs on one
formula use the lanes of a vector register, and do not affect each other.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from satlpa.formula.formula import Formula
from satlpa.objective.rounding import round_probabilities
from satlpa.objective.scaling import compress_penalties
from satlpa.runtime.jit.allocation import empty
from satlpa.runtime.jit.arrays import Bools, Float32s, Float64s, Int32s, Int64s
from satlpa.runtime.jit.decorators import inline, kernel
from satlpa.runtime.jit.lane_math import exp
from satlpa.runtime.jit.lanes import (
    allocate_aligned_zeros,
    get_register_lane_count,
    lane,
    load,
    splat,
    sqrt,
    store,
)
from satlpa.solvers.interface import Candidate, Run, Slices, Solver, reaches_report_step

LEARNING_RATE, BETA1, BETA2, EPSILON = 0.01, 0.9, 0.999, 1e-8
PLATEAU_WINDOW_STEPS, MIN_IMPROVEMENT = 100, 1e-3
_MIN_LANE_COUNT = 4
_MAX_VARIABLES_FOR_ALL_LANES = 200_000
"""With more variables, `_MIN_LANE_COUNT` lanes are used, to save memory."""
_MAX_PENALTY = 1e12
"""Heavier penalties are scaled down, so that their squares fit 32 bits."""
_CLAUSES_PER_SUM = 64
"""The loss is summed in 32 bits only over so many clauses, since its last digits decide the end."""


class _AdamState(NamedTuple):
    """Each array of 32 bits has a vector of lanes for each of its rows."""

    logits: Float32s
    mean: Float32s
    mean_square: Float32s
    false_probabilities: Float32s
    """For each literal, the probability that it is false."""
    derivatives: Float32s
    """For each literal, the derivative of the loss by that probability."""
    prefix_products: Float32s
    """A buffer for the products to the left of each literal of one clause."""
    is_active: Float32s
    """1 in each lane whose run has not ended, and otherwise 0."""
    history: Float64s
    """[PLATEAU_WINDOW_STEPS, lanes]: the least loss at each recent step."""


class Adam(Solver):
    """Without a start, every probability begins at 0.5."""

    reports_loss = True
    deterministic = True
    has_lanes = True

    def prepare_search(self, formulas: Sequence[Formula]) -> Formula | None:
        if trial := super().prepare_search(formulas):  # The usual trial has too few runs for this.
            list(self.search([Run(trial, 0, 1) for _ in range(_MIN_LANE_COUNT + 1)]))
        return trial

    def get_default_steps(self, formula: Formula) -> int:
        return 10_000

    def search(self, runs: Sequence[Run]) -> Slices:
        groups = defaultdict(list)
        for run in runs:
            groups[id(run.formula)].append(run)
        for group in groups.values():
            is_small = group[0].formula.variables <= _MAX_VARIABLES_FOR_ALL_LANES
            max_lane_count = get_register_lane_count() if is_small else _MIN_LANE_COUNT
            for first in range(0, len(group), max_lane_count):
                lane_runs = group[first : first + max_lane_count]
                yield from self._run_lanes(
                    lane_runs,
                    max_lane_count if len(lane_runs) > _MIN_LANE_COUNT else _MIN_LANE_COUNT,
                )

    def _run_lanes(self, runs: list[Run], lane_count: int) -> Slices:
        formula, state = runs[0].formula, _create_state(runs, lane_count)
        penalties = compress_penalties(formula)
        unit = max(1.0, penalties.max(initial=0) / _MAX_PENALTY)
        clauses = formula.codes, formula.offsets, (penalties / unit).astype(np.float32)
        is_open: Bools = state.is_active > 0
        for done, steps, _, after in self.split_run(max(runs, key=lambda run: run.steps)):
            _take_steps(*clauses, state, unit, done, done + steps, (0,) * lane_count)
            is_due = after == 1 or reaches_report_step(done, steps)
            candidates = []
            for index in np.flatnonzero(is_open & ((state.is_active == 0) | is_due)):
                p = 1 / (
                    1 + np.exp(-np.clip(state.logits[index::lane_count].astype(float), -60, 60))
                )
                candidates.append(Candidate(runs[index], round_probabilities(formula, p), p))
            yield candidates
            if not (is_open := state.is_active > 0).any():
                return


def _create_state(runs: list[Run], lane_count: int) -> _AdamState:
    n, max_length = runs[0].formula.variables, int(runs[0].formula.lengths.max(initial=0))
    arrays = (
        allocate_aligned_zeros(rows * lane_count) for rows in (n, n, n, 2 * n, 2 * n, max_length, 1)
    )
    state = _AdamState._make([*arrays, np.full((PLATEAU_WINDOW_STEPS, lane_count), np.inf)])
    state.is_active[: len(runs)] = 1
    for index, run in enumerate(runs):
        if run.start is not None:
            start = np.clip(run.start, 1e-6, 1 - 1e-6)
            state.logits[index::lane_count] = np.log(start / (1 - start))
    return state


@kernel
def _take_steps(
    codes: Int32s,
    offsets: Int64s,
    penalties: Float32s,
    state: _AdamState,
    unit: float,
    first: int,
    last: int,
    width: Any,
) -> None:
    """Take the steps from `first` to `last`, or until every run has ended."""
    losses, history = empty(len(width), np.float64), state.history
    for step in range(first, last):
        _compute_derivatives(codes, offsets, penalties, state, losses, width)
        for index in range(len(width)):
            min_loss = min(unit * losses[index], history[(step - 1) % PLATEAU_WINDOW_STEPS, index])
            state.is_active[index] *= (
                history[step % PLATEAU_WINDOW_STEPS, index] - min_loss >= MIN_IMPROVEMENT
            )
            history[step % PLATEAU_WINDOW_STEPS, index] = min_loss
        if state.is_active.max() == 0:
            return
        rate = load(state.is_active, 0, width) * (LEARNING_RATE / (1 - BETA1 ** (step + 1)))
        scale = 1 / (1 - BETA2 ** (step + 1))
        for v in range(len(state.logits) // len(width)):
            gradient = load(state.derivatives, 2 * v + 1, width) - load(
                state.derivatives, 2 * v, width
            )
            gradient *= load(state.false_probabilities, 2 * v, width) * load(
                state.false_probabilities, 2 * v + 1, width
            )
            mean = BETA1 * load(state.mean, v, width) + (1 - BETA1) * gradient
            mean_square = (
                BETA2 * load(state.mean_square, v, width) + (1 - BETA2) * gradient * gradient
            )
            change = rate * mean / (sqrt(mean_square * scale) + EPSILON / unit)
            store(state.mean, v, mean)
            store(state.mean_square, v, mean_square)
            store(state.logits, v, load(state.logits, v, width) - change)


@inline
def _compute_derivatives(
    codes: Int32s,
    offsets: Int64s,
    penalties: Float32s,
    state: _AdamState,
    losses: Float64s,
    width: Any,
) -> None:
    """Compute each lane's loss and derivatives. Prefix and suffix products avoid a division."""
    false_probabilities, derivatives, before, u = (
        state.false_probabilities,
        state.derivatives,
        state.prefix_products,
        np.uint64,
    )
    for v in range(len(state.logits) // len(width)):
        odds = exp(load(state.logits, v, width))
        false = 1 / (1 + odds)
        store(false_probabilities, 2 * v, false)
        store(false_probabilities, 2 * v + 1, odds * false)
        store(derivatives, 2 * v, splat(0, width))
        store(derivatives, 2 * v + 1, splat(0, width))
    losses[:] = 0
    for block in range(0, len(penalties), _CLAUSES_PER_SUM):
        loss = splat(0, width)
        for clause in range(u(block), u(min(block + _CLAUSES_PER_SUM, len(penalties)))):
            begin, end = offsets[clause], offsets[clause + u(1)]
            product, after = splat(penalties[clause], width), splat(1, width)
            for i in range(begin, end):
                store(before, i - begin, product)
                product *= load(false_probabilities, codes[u(i)], width)
            loss += product
            for i in range(end - 1, begin - 1, -1):
                code = codes[u(i)]
                store(
                    derivatives,
                    code,
                    load(derivatives, code, width) + load(before, i - begin, width) * after,
                )
                after *= load(false_probabilities, code, width)
        for index in range(len(width)):
            losses[index] += lane(loss, index)
