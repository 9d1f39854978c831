"""The portfolio: it creates the subsolvers of a preset, runs them, and returns on time."""

import functools
import itertools
import math
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from satlpa.formula.constraint_model import Problem
from satlpa.formula.encoding import estimate_clause_count
from satlpa.formula.formula import Formula
from satlpa.objective.proximity import load_proximity_kernels
from satlpa.runtime.jit.arrays import Int8s
from satlpa.runtime.processes.deadline import run_with_timeout
from satlpa.search.driver import run_preset
from satlpa.search.presets import LARGE_VARIABLE_COUNT, PRESETS, Preset
from satlpa.search.recovery import recover_constraints
from satlpa.search.restarts import RestartConfig, RestartSubsolver
from satlpa.search.result import Result
from satlpa.search.settings import Budget
from satlpa.search.state import SearchState
from satlpa.search.subsolver import LocalSearchSubsolver, SearchContext, Subsolver
from satlpa.solvers.registry import FINISHERS, SUBSOLVERS, create_solver

_LARGE_LITERAL_COUNT = 100_000
"""Beyond this, setting up a run or simplifying can take a noticeable part of a time limit."""
_SURVEY_TIME_FRACTION = 0.9
_MAX_ENCODED_CLAUSES, _ENCODED_CLAUSES_PER_SECOND = 1_000_000, 200_000
"""A larger encoding takes more memory (by default) or time than its subsolvers repay."""


@dataclass(frozen=True)
class Portfolio(RestartConfig):
    """The main solver's restarts, and the subsolvers that a row of `PRESETS` adds to them."""

    preset: str = "none"
    tries_surveys: bool = False
    """Whether a huge random formula first goes to survey propagation, if the preset has that."""
    is_parallel: bool = False
    """Whether forked subsolvers have cores of their own."""

    @property
    def time_limit(self) -> float:
        return self.budget.time_limit or math.inf

    @property
    def runs_in_this_process(self) -> bool:
        return self.preset != "none" or not self.solver.runs_in_child_process

    @property
    def uses_child_process(self) -> bool:
        return self.preset not in ("none", *FINISHERS) or self.solver.runs_in_child_process

    def warm_up(self, formulas: Sequence[Problem]) -> None:
        """Compile and load now all that a search of `formulas` may need."""
        _load_kernels()
        for preset, states in self._group_states(list(map(SearchState, formulas))):
            self._add_subsolvers(preset, SearchContext(states, self.budget))

    def search(
        self,
        formulas: Sequence[Problem],
        seed: int = 0,
        on_improvement: Callable[[Result], object] | None = None,
        stop: Callable[[], bool] = bool,
        targets: Sequence[int | None] = (),
    ) -> list[Result]:
        """Search `formulas` with the random `seed`, and return a result for each.

        `on_improvement` receives each better result, and `stop` is polled between slices. The
        search of a formula ends early at its cost in `targets`.
        """
        pairs = itertools.zip_longest(formulas, targets)
        states = [self.create_state(formula, on_improvement, target) for formula, target in pairs]
        return self.search_states(states, seed, stop)

    def create_state(
        self,
        problem: Problem,
        on_improvement: Callable[[Result], object] | None = None,
        target: int | None = None,
        initial: Int8s | None = None,
        assumptions: Sequence[int] = (),
    ) -> SearchState:
        """Return a state for `search_states`. The arguments are those of `SearchState`."""
        _load_kernels()
        if initial is not None:
            load_proximity_kernels()
        keep_numbering = self.solver.keeps_numbering
        state = SearchState(problem, on_improvement, target, keep_numbering, initial, assumptions)
        if state.has_initial and not state.is_done:
            started = time.perf_counter()
            state.ensure_incumbent()
            state.add_elapsed_time(time.perf_counter() - started)
        return state

    def search_states(
        self, states: list[SearchState], seed: int, stop: Callable[[], bool]
    ) -> list[Result]:
        """As `search`, on `states` from `create_state`."""
        for preset, group in self._group_states(states):
            self._search_group(preset, group, seed, stop)
        return [state.get_result() for state in states]

    def _may_overrun(self, state: SearchState) -> bool:
        is_large = state.linear is not None or len(state.formula.literals) > _LARGE_LITERAL_COUNT
        return is_large and self.time_limit < math.inf and self.runs_in_this_process

    def _group_states(
        self, states: list[SearchState]
    ) -> Iterator[tuple[Preset, list[SearchState]]]:
        """Yield the open `states` with their presets: one batch, and then the others one by one."""
        preset, batch, others = PRESETS[self.preset], [], []
        weighted_preset = PRESETS.get(f"{self.preset}/weighted", preset)
        for state in (state for state in states if not state.is_done):
            own = weighted_preset if state.formula.weighted or state.model is not None else preset
            if state.has_initial and self.preset != "none":
                others.append((own.prepend_repair(), [state]))
            elif own.is_batched and not self._may_overrun(state):
                batch.append(state)
            else:
                others.append((own, [state]))
        yield from [(preset, batch), *others] if batch else others

    def _search_group(
        self, preset: Preset, states: list[SearchState], seed: int, stop: Callable[[], bool]
    ) -> None:
        is_abandoned, state = threading.Event(), states[0]
        context = SearchContext(states, self.budget, seed, lambda: is_abandoned.is_set() or stop())
        context.uses_wall_clock = self.time_limit < math.inf or not preset.is_adaptive
        self._add_subsolvers(preset, context)
        run, context.last_clock_update = lambda: run_preset(preset, context), time.perf_counter()
        if not self._may_overrun(state):
            return run()
        started = context.last_clock_update - state.seconds
        state.ensure_incumbent()  # The first run may not get as far as an answer.
        context.update_clocks(states)
        try:
            if not run_with_timeout(max(0.0, self.time_limit - state.seconds), run):
                state.finalize_result(time.perf_counter() - started)
        finally:
            is_abandoned.set()

    def _add_subsolvers(self, preset: Preset, context: SearchContext) -> None:
        """Create and warm up those subsolvers of `preset` that suit the formulas of `context`."""
        formula, linear = context.state.formula, context.state.linear
        names = dict.fromkeys(name for phase in preset.phases for name in phase.base_weights)
        if self.uses_recovery or (self.simplify and "weighting" in names):
            for state in context.states:
                recover_constraints(state, self.time_limit)
        needs_walksat = formula.variables >= LARGE_VARIABLE_COUNT and formula.hard.any()
        if len(names) > 1 and (context.state.has_linear or not needs_walksat):
            names.pop("feasibility", None)
        max_clauses = _ENCODED_CLAUSES_PER_SECOND * self.time_limit
        max_clauses = min(max_clauses, _MAX_ENCODED_CLAUSES if self.preset == "auto" else math.inf)
        if (
            linear
            and {"main", "weighting"} < set(names)
            and estimate_clause_count(linear) > max_clauses
        ):
            names = {name: None for name in names if name in ("repair", "main", "weighting")}
        for name in names:
            if subsolver := self._create_subsolver(name, preset, context):
                context.subsolvers[name] = subsolver
        for subsolver in context.subsolvers.values():
            subsolver.warm_up()

    def _create_subsolver(
        self, name: str, preset: Preset, context: SearchContext
    ) -> Subsolver | None:
        config: RestartConfig = replace(self, budget=preset.scale_main_budget(self.budget))
        states = context.states
        if name in SUBSOLVERS and SUBSOLVERS[name].is_forked:
            from satlpa.search.forked import ForkedSubsolver

            return ForkedSubsolver(context, SUBSOLVERS[name], self.is_parallel)
        if name in SUBSOLVERS:
            return LocalSearchSubsolver(context, SUBSOLVERS[name])
        if name in FINISHERS:
            budget = Budget(time_limit=self.budget.time_limit)
            config = RestartConfig(create_solver(name), "from-best", budget)
        elif name == "survey":
            if not self.tries_surveys:
                return None
            from satlpa.solvers.survey.solver import SurveyAttempt
            from satlpa.solvers.survey.suitability import is_likely_random

            budget = self.budget.scale_time(_SURVEY_TIME_FRACTION, trace_restart_counts=())
            config = RestartConfig(SurveyAttempt(), "noop", budget)
            states = [state for state in states if is_likely_random(state.formula)]
        return RestartSubsolver(context, config, states) if states else None


@functools.cache
def _load_kernels() -> None:
    """Load what every search uses before its clock starts."""
    SearchState(Formula.from_clauses([[2]])).ensure_incumbent()
