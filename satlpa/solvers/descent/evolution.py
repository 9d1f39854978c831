"""Learning settings without labels, by an evolution strategy in which one run is a generation.

Each schedule of the run is another perturbation of the settings. The lanes are ranked by the cost
that they reach and by how soon, and the settings move towards the schedules of the better ones.
"""

from typing import NamedTuple

import numpy as np

from satlpa.runtime.jit.arrays import Float32s
from satlpa.solvers.descent.layout import Layout
from satlpa.solvers.descent.online_adaptation import compute_utilities
from satlpa.solvers.descent.parameters import convert_to_settings
from satlpa.solvers.descent.perturbations import Perturbations
from satlpa.solvers.descent.state import BEST_COST, BEST_STEP, DescentState, Program

TERM_DECAY = np.array([0.002, 0.005, 0.01, 0.005], np.float32)[:, None, None]
"""The weight decay of each term, so that settings which have no effect do not drift."""
_MIN_STEP_COUNT = 64
_VISIT_RANGE = (5e6, 3e7)
"""The literal visits of a run. It ends earlier once an eighth of its lanes have a model."""
_LANES_PER_MODEL = 8
_UNSOLVED_WEIGHT = 0.3
"""The weight of a run on CNF in which no lane finds a model. Such runs reward greedy settings."""


class Generation(NamedTuple):
    """The changes that one run suggests for the terms and `log_scale_matrix`, and its outcome."""

    direction: Float32s
    scale_update: Float32s
    score: float
    step_count: int


def run_generation(
    program: Program, terms: Float32s, log_scale_matrix: Float32s, seed: int
) -> Generation:
    """One run of random length around `terms`, which has the shape [terms, rows, parameters]."""
    rng, state, layout = (
        np.random.default_rng(seed),
        program.create_state(None, seed),
        program.layout,
    )
    perturbations = Perturbations(layout, log_scale_matrix, state.schedule_count, rng)
    step_limit = _count_steps(layout, np.exp(rng.uniform(*np.log(_VISIT_RANGE))))
    state.set_schedule(convert_to_settings(terms[..., None] + perturbations.changes))
    model_count = max(1, state.lane_statistics.shape[1] // _LANES_PER_MODEL)
    step_count = state.advance(step_limit, 0, 1, model_count)
    costs, steps = state.lane_statistics[[BEST_COST, BEST_STEP]]
    # Among lanes without a model, it is no merit to have stalled sooner.
    utilities = compute_utilities(costs, np.where(costs == 0, steps, 0))
    utilities = utilities.reshape(-1, state.schedule_count).mean(axis=0)
    if not layout.weighted and costs.min() > 0:
        utilities *= _UNSOLVED_WEIGHT
    changes = (
        perturbations.compute_direction(utilities),
        perturbations.compute_scale_update(utilities),
    )
    return Generation(*changes, _compute_run_score(state, step_limit), step_count)


def evaluate_settings(program: Program, settings: Float32s, visit_count: float, seed: int) -> float:
    """The mean score of unperturbed runs, over about `visit_count` literal visits."""
    step_limit, scores = (
        _count_steps(program.layout, min(visit_count, _VISIT_RANGE[1])),
        list[float](),
    )
    while visit_count > 0:
        state = program.create_state(None, seed + len(scores))
        state.set_schedule(np.repeat(settings[..., None], state.schedule_count, axis=3))
        step_count = state.advance(step_limit, 0, 1)
        visit_count -= (step_count + _MIN_STEP_COUNT) * (program.layout.literal_count + 2000)
        scores.append(_compute_run_score(state, step_limit))
    return float(np.mean(scores))


def _count_steps(layout: Layout, visit_count: float) -> int:
    """Small formulas need no long runs, however cheap those would be."""
    affordable = visit_count / (layout.literal_count + 1)
    return int(max(_MIN_STEP_COUNT, min(affordable, 30 * len(layout.order))))


def _compute_run_score(state: DescentState, step_limit: int) -> float:
    """log10 of the steps to the first model, or else of `step_limit` * (1 + the mean cost)."""
    costs, steps = state.lane_statistics[BEST_COST].astype(float), state.lane_statistics[BEST_STEP]
    return float(np.log10(steps[costs == 0].min(initial=step_limit * (1 + costs.mean()))))
