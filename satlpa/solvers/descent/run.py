"""One run of the descent in a search: its slices, its adaptation and its answers."""

import functools
import math
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from satlpa.objective.cost import compute_score
from satlpa.objective.merging import merge_assignments
from satlpa.objective.rounding import round_probabilities
from satlpa.runtime.jit.arrays import Bools, Float32s
from satlpa.solvers.descent.feasibility import (
    GROWTH_PER_RUN,
    compute_feasibility_offsets,
    get_hard_clause_cost,
)
from satlpa.solvers.descent.online_adaptation import Population
from satlpa.solvers.descent.state import BEST_COST, RECENT_COST, Program, get_schedule_costs
from satlpa.solvers.interface import Candidate, Run, Slice, Slices, reaches_report_step

FIRST_SLICE_STEPS = 128
_MIN_REPORT_SECONDS = 0.005
"""A shorter slice is not worth a recount, unless it ends the run."""
_STEPS_PER_REPORT = 32
_MIN_MERGE_PROGRESS, _STEPS_PER_MERGE = 0.6, 128
"""Earlier in a run, the lanes differ in one region that spans the formula."""

Proposer = Callable[[int, np.random.Generator], Float32s]
"""From a schedule count to settings of shape [knots, rows, parameters, schedules].

The first schedule is the best guess. The others may vary as `compute_mutation_scales` says.
"""


@dataclass(eq=False)
class PreparedFormula:
    """What the runs on one variant of a formula share."""

    program: Program
    propose: Proposer
    merged: Bools | None = None
    """With weights, the best of all that their lanes have found, region by region."""


class DescentRun:
    """The state of a `run` on `prepared`, whose settings are shifted by `parameter_offset`."""

    def __init__(
        self, run: Run, prepared: PreparedFormula, parameter_offset: Float32s | None, merges: bool
    ) -> None:
        self.run, self.prepared, self._merged = run, prepared, prepared.merged
        self._layout = layout = prepared.program.layout
        self._state = prepared.program.create_state(run.start, run.seed)
        rng = np.random.default_rng(run.seed)
        proposed = prepared.propose(self._state.schedule_count, rng)
        self._hard_cost = get_hard_clause_cost(layout) if layout.has_hard_and_soft else None
        if self._hard_cost is not None:
            self._feasibility_offsets = compute_feasibility_offsets(layout, proposed.shape[-1])
            proposed = proposed + self._feasibility_offsets
        self._population = Population(proposed, parameter_offset, rng)
        self._state.set_schedule(self._population.settings)
        self._merges = merges and layout.weighted and layout.linear is None

    def run_slices(self, slices: Iterable[Slice], adapts: bool) -> Slices:
        """Take the steps of each of `slices`, and yield what it has improved."""
        run, state, reported_cost = self.run, self._state, math.inf
        for done, step_count, begin, end in slices:
            state.advance(step_count, begin, end)
            cost = state.lane_statistics[BEST_COST].min()
            if cost == 0 or end == 1 or time.perf_counter() - run.start_time >= run.seconds:
                yield [self._create_last_candidate(is_model=cost == 0)]
                return
            is_long = step_count * self.prepared.program.step_seconds > _MIN_REPORT_SECONDS
            is_due = is_long and reaches_report_step(done, step_count, _STEPS_PER_REPORT)
            can_merge = self._merges and end > _MIN_MERGE_PROGRESS
            if can_merge and reaches_report_step(done, step_count, _STEPS_PER_MERGE):
                yield [Candidate(run, self._merge_lanes())]
            # The driver may end a search after any slice, and must have an answer by then.
            elif cost < reported_cost and (is_due or run.number == done == 0):
                reported_cost = cost
                yield [Candidate(run, state.probabilities > 0.5)]
            else:
                yield []
            if self._hard_cost is not None:  # Good lanes are infeasible at times: none is replaced.
                if cost >= self._hard_cost:
                    growth = GROWTH_PER_RUN * (end - begin)
                    self._population.settings += growth * self._feasibility_offsets
                    state.set_schedule(self._population.settings)
            elif adapts and reaches_report_step(done, step_count, FIRST_SLICE_STEPS):
                if self._population.replace_worst_schedules(get_schedule_costs(state, RECENT_COST)):
                    state.set_schedule(self._population.settings)
                state.reset_recent_costs()

    def compute_parameter_update(self) -> Float32s:
        """The `parameter_offset` that this run suggests for the next one."""
        costs = get_schedule_costs(self._state, BEST_COST)
        update = self._population.compute_parameter_update(costs)
        if self._hard_cost is not None and costs.min() >= self._hard_cost:
            update += self._feasibility_offsets.mean(axis=-1, keepdims=True)
        return update

    def store_merged_assignment(self) -> None:
        """Merge what the lanes have found into `prepared.merged`, for the next run."""
        if self._merged is not None:
            earlier = self._merged if self.prepared.merged is None else self.prepared.merged
            self.prepared.merged = merge_assignments(self.run.formula, earlier, self._merged)

    def _create_last_candidate(self, is_model: bool) -> Candidate:
        """The best point's nearest assignment, or its rounding by conditional expectation."""
        formula, probabilities = self.run.formula, self._state.probabilities
        assignment = probabilities > 0.5
        if not is_model and self._layout.linear is None:
            rounded = round_probabilities(formula, probabilities)
            assignment = min(assignment, rounded, key=functools.partial(compute_score, formula))
            if self._merges:
                assignment = merge_assignments(formula, assignment, self._merge_lanes())
        return Candidate(self.run, assignment, probabilities)

    def _merge_lanes(self) -> Bools:
        """The lanes of a large formula are each best in some region, and none is best in all."""
        best = self._state.probabilities > 0.5
        found = [best] if self._merged is None else [self._merged, best]
        merge = functools.partial(merge_assignments, self.run.formula)
        self._merged = functools.reduce(merge, [*found, *self._state.rounded_assignments])
        return self._merged
