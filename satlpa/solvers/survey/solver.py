"""A run fixes variables by their surveys until those vanish, and leaves the rest to WalkSAT.

If that finds no model, the next run undoes the later decisions, and fixes fewer per round.
"""

import math
import time
from collections.abc import Generator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import default_rng

from satlpa.formula.formula import Formula
from satlpa.objective.cost import compute_score
from satlpa.runtime.jit.arrays import Int8s, Int32s
from satlpa.solvers.interface import Candidate, Run, SingleRunSolver, Slices
from satlpa.solvers.local_search.walksat import WalkSat
from satlpa.solvers.survey.decimation import Decimation
from satlpa.solvers.survey.propagation import UNASSIGNED

_MAX_INITIAL_SWEEPS, _MIN_SWEEPS, _MAX_ROUND_SWEEPS = 150, 2, 12
"""The limits on the sweeps before the first round, and between rounds."""
_INITIAL_TOLERANCE, _ROUND_TOLERANCE = 0.003, 0.03
"""The surveys' change, against their mean, that is small enough at first and between rounds."""
_TRIVIAL_SURVEY = 1e-3
"""The mean survey below which they are trivial."""
_FRACTION_PER_COMPLEXITY = 1.0
_MIN_ROUND_FRACTION, _MAX_ROUND_FRACTION = 0.001, 0.01
"""The fraction of the variables that a round fixes. It grows with the number of clusters."""
_FLIPS_PER_VARIABLE, _MIN_FLIPS = 300, 100_000
_KEPT_ROUND_FRACTIONS = (0.7, 0.3, 0.0)
"""The fraction of the rounds that the runs after a failure keep, in turn."""
_ROUND_SHRINK_FACTOR = 0.6
"""Each run's rounds are this much smaller than the last's."""
_DECIMATION_TIME_FRACTION = 0.7
"""The fraction of a time limit that decimation may take."""
_EXPECTED_FIXED_FRACTION = 0.6
"""About how many of the variables are fixed when the surveys vanish."""
_LATER_ROUND_TIME_RATIO, _MAX_DEADLINE_FRACTION = 0.7, 0.1
"""What a later round takes against this one, and the fraction that it fixes if time is short."""
_MIN_AFFORDABLE_SWEEPS = 110
"""With less time than this many sweeps take, the descent leaves fewer clauses violated."""
_ROUNDS_PER_ANSWER = 16

PendingConvergence = Generator[list[Candidate], None, bool]


@dataclass
class _Decisions:
    """The latest run's values, and the round in which each was fixed."""

    values: Int8s
    rounds: Int32s


class Survey(SingleRunSolver):
    """A step is a flip of the closing walk. Weighted formulas go to the walk at once."""

    prefers_simplified = False
    continues_without_surveys = True
    """Whether it goes on if the surveys are trivial."""

    def prepare_search(self, formulas: Sequence[Formula]) -> Formula | None:
        formula = Formula.from_clauses([[1, 2]])
        next(WalkSat().execute_run(Run(formula, 0, 1)))
        trial = Decimation(formula, np.full(2, UNASSIGNED, np.int8), default_rng(0))
        trial.update_surveys()
        trial.compute_complexity()
        return super().prepare_search(formulas)

    def get_default_steps(self, formula: Formula) -> int:
        return max(_MIN_FLIPS, _FLIPS_PER_VARIABLE * formula.variables)

    def estimate_step_seconds(self, formula: Formula) -> float:
        return WalkSat().estimate_step_seconds(formula)

    def execute_run(self, run: Run) -> Slices:
        formula = run.formula
        if formula.weighted:
            yield from WalkSat().execute_run(run)
            return
        decisions = _undo_late_decisions(run)
        state = Decimation(formula, decisions.values, default_rng(run.seed))
        yield [Candidate(run, state.get_assignment())]
        is_worthwhile = self.continues_without_surveys or run.number > 0 or _has_time(run, state)
        if (
            is_worthwhile
            and (yield from _sweep_until_converged(state, _MAX_INITIAL_SWEEPS, _INITIAL_TOLERANCE))
            and state.compute_complexity() > 0
        ):
            yield from _run_decimation(run, state, decisions)
        elif not self.continues_without_surveys and not decisions.rounds.any():
            run.is_last = True
            return
        run.is_last = not self.continues_without_surveys and run.number == len(
            _KEPT_ROUND_FRACTIONS
        )
        yield from _run_walksat(run, state)


class SurveyAttempt(Survey):
    """What `optimize` tries before the descent."""

    name = "survey"
    continues_without_surveys = False


def _undo_late_decisions(run: Run) -> _Decisions:
    """Return the earlier decisions of the run before `run`."""
    variable_count = run.formula.variables
    initial = _Decisions(
        np.full(variable_count, UNASSIGNED, np.int8), np.zeros(variable_count, np.int32)
    )
    last: _Decisions = run.memory.get("survey", initial)
    fraction = _KEPT_ROUND_FRACTIONS[(run.number - 1) % len(_KEPT_ROUND_FRACTIONS)]
    if last.values.shape == initial.values.shape and last.rounds.any():
        kept = (last.rounds > 0) & (last.rounds < fraction * last.rounds.max())
        initial.values[kept], initial.rounds[kept] = last.values[kept], last.rounds[kept]
    run.memory["survey"] = initial
    return initial


def _has_time(run: Run, state: Decimation) -> bool:
    """Return whether `run.seconds` suffices for decimation, by the time of one sweep."""
    started = time.perf_counter()
    state.update_surveys()
    return _MIN_AFFORDABLE_SWEEPS * (time.perf_counter() - started) < run.seconds


def _sweep_until_converged(
    state: Decimation, max_sweeps: int, tolerance: float
) -> PendingConvergence:
    """Sweep, and return whether the surveys have converged and are not trivial."""
    for sweeps in range(1, max_sweeps + 1):
        change, mean = state.update_surveys()
        yield []
        if mean < _TRIVIAL_SURVEY:
            return False
        if change < tolerance * mean and sweeps >= _MIN_SWEEPS:
            return True
    return change < 10 * tolerance * mean


def _run_decimation(run: Run, state: Decimation, decisions: _Decisions) -> Slices:
    variable_count, number = len(state.values), int(decisions.rounds.max())
    fraction = np.clip(
        _FRACTION_PER_COMPLEXITY * state.compute_complexity(),
        _MIN_ROUND_FRACTION,
        _MAX_ROUND_FRACTION,
    )
    fraction *= _ROUND_SHRINK_FACTOR ** min(run.number, 4)
    deadline, round_seconds = run.start_time + _DECIMATION_TIME_FRACTION * run.seconds, 0.0
    while (started := time.perf_counter()) < deadline:
        unfixed_fraction = (
            _EXPECTED_FIXED_FRACTION - np.count_nonzero(decisions.rounds) / variable_count
        )
        deadline_fraction = (
            _LATER_ROUND_TIME_RATIO * unfixed_fraction * round_seconds / (deadline - started)
        )
        state.fix_variables(
            math.ceil(
                variable_count * max(fraction, min(deadline_fraction, _MAX_DEADLINE_FRACTION))
            )
        )
        number += 1
        decisions.rounds[(state.values != UNASSIGNED) & (decisions.rounds == 0)] = number
        if not (yield from _sweep_until_converged(state, _MAX_ROUND_SWEEPS, _ROUND_TOLERANCE)):
            return
        if number % _ROUNDS_PER_ANSWER == 0:  # The search may be stopped at any moment.
            yield [Candidate(run, state.get_assignment())]
        round_seconds = time.perf_counter() - started


def _run_walksat(run: Run, state: Decimation) -> Slices:
    residual, original_indices = state.get_residual_formula().compact()
    assignment = state.values == 0
    for candidates in (
        WalkSat().execute_run(Run(residual, run.seed, run.steps)) if residual.variables else ()
    ):
        for candidate in candidates:
            assignment[original_indices] = candidate.assignment
        yield [Candidate(run, assignment)] if candidates else []
    if not compute_score(residual, assignment[original_indices]).cost:
        yield [Candidate(run, assignment)]
        # If the search goes on, fixed values violate a clause. A short walk may flip those too.
        whole = Run(run.formula, run.seed, 1 + run.steps // 10, assignment.astype(float))
        for candidates in WalkSat().execute_run(whole):
            yield [Candidate(run, candidate.assignment) for candidate in candidates]
