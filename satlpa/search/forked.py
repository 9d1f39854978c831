"""Subsolvers that call a SAT solver. Each runs in a fork, which is paused between its slices."""

import math
import time
from contextlib import closing
from functools import partial

from satlpa.common.progress import log
from satlpa.common.seeds import derive_seed
from satlpa.runtime.processes.child_process import POLL_SECONDS, ChildCrashError, Fork
from satlpa.search.subsolver import SearchContext, Subsolver
from satlpa.solvers.clause_arrays import ClauseArrays
from satlpa.solvers.isolated import InvalidSolutionError, get_child_process
from satlpa.solvers.registry import SubsolverEntry
from satlpa.solvers.time_slicing import (
    TimeSliceRequest,
    TimeSliceResult,
    preload_algorithm,
    run_algorithm,
)

_OVERRUN_FACTOR = 1.5
"""A fork that has not reported after this many times its wall-clock budget is paused."""


class ForkedSubsolver(Subsolver):
    """Runs the function of a registry `entry`. The fork starts with the first slice."""

    latency_seconds = 0.03  # Most easy formulas are solved before a fork has paid off.

    def __init__(self, context: SearchContext, entry: SubsolverEntry, is_concurrent: bool) -> None:
        self._context, self._state, self._entry = context, context.state, entry
        self.is_concurrent, self._is_in_slice = is_concurrent, False
        self._fork: Fork | None = None
        self._sent: tuple[object, object] = None, None
        self._child = get_child_process()  # The search itself may be on another thread.
        self._child.start()

    def warm_up(self) -> None:
        self._child.call(preload_algorithm, self._entry.target)

    def release_resources(self) -> None:
        super().release_resources()
        if self._fork:
            self._fork.close()

    def run_time_slice(self, budget: float) -> float:
        started, context = time.perf_counter(), self._context
        timeout_seconds = _OVERRUN_FACTOR * budget if context.uses_wall_clock else math.inf
        if context.encode_problem(self._state) is None:
            return time.perf_counter() - started
        try:
            result = self._wait_for_result(self._begin_slice(budget), started + timeout_seconds)
            if result:
                self._apply_result(result)
            if self.is_concurrent and not self.is_finished:
                self._begin_slice(budget)
        except ChildCrashError as error:  # As when memory runs out. The other subsolvers go on.
            log.warning("the subsolver %r has stopped: %s", self._entry.found_by, error)
            self.is_finished, result = True, None
        is_estimated = result and not context.uses_wall_clock
        return result.seconds if result and is_estimated else time.perf_counter() - started

    def _begin_slice(self, budget: float) -> Fork:
        context, state = self._context, self._state
        if self._fork is None:
            assert state.encoding is not None
            fork = Fork(self._child, partial(run_algorithm, self._entry.target))
            self._fork = context.cleanup.enter_context(closing(fork))
            seed = derive_seed(context.seed, state.digest, self._entry.found_by)
            problem = ClauseArrays.from_formula(state.encoding, all_hard=state.is_decision_model)
            is_weighted = state.formula.weighted or state.is_decision_model
            fork.send((problem, is_weighted, state.warm_start.signs, seed))
        if not self._is_in_slice:
            incumbent, outcome = state.incumbent, context.latest_outcome
            update = None if state.cost is None or incumbent is self._sent[0] else incumbent
            hints = (
                outcome.probabilities > 0.5 if outcome and outcome is not self._sent[1] else None
            )
            self._is_in_slice, self._sent = True, (incumbent, outcome)
            self._fork.send(
                TimeSliceRequest(budget, context.uses_wall_clock, update, state.cost, hints)
            )
        return self._fork

    def _wait_for_result(self, fork: Fork, deadline: float) -> TimeSliceResult | None:
        while not fork.poll(0 if self.is_concurrent else POLL_SECONDS):
            if self.is_concurrent:
                return None
            if time.perf_counter() > deadline or not self._context.should_continue():
                fork.pause()
                return None
        self._is_in_slice = False
        return fork.receive()

    def _apply_result(self, result: TimeSliceResult) -> None:
        state, name, self.is_finished = self._state, self._entry.found_by, result.is_final
        if result.assignment is not None:
            state.update_incumbent(result.assignment, name)
        has_model = state.cost == 0 or (state.cost is not None and state.formula.weighted)
        if (has_model and result.unsatisfiable) or (
            state.cost is not None and result.lower_bound > state.cost
        ):
            raise InvalidSolutionError(
                f"subsolver {name!r} reported unsatisfiable={result.unsatisfiable} and "
                f"lower_bound={result.lower_bound}, but an assignment has cost={state.cost}"
            )
        if result.unsatisfiable:
            state.record_proof(name, None)
        state.lower_bound = max(state.lower_bound, result.lower_bound)
