"""The subsolver that runs a `Solver`: it plans restarts, and batches them over formulas."""

import dataclasses
import math
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from satlpa.augmentations.settings import Augmentation
from satlpa.augmentations.variants import Bases, Original, Variant
from satlpa.common.seeds import derive_seed
from satlpa.formula.linear import LinearConstraints
from satlpa.objective.loss import expected_cost
from satlpa.search.recovery import RecoveredBases
from satlpa.search.schedule import Schedule
from satlpa.search.settings import AugOptions, Budget
from satlpa.search.state import SearchState
from satlpa.search.strategies.interface import Outcome, Plan, Strategy
from satlpa.search.strategies.registry import STRATEGIES
from satlpa.search.subsolver import GeneratorSubsolver, SearchContext, create_trial_state
from satlpa.solvers.interface import Candidate, Run, Solver
from satlpa.solvers.preprocessing import create_simplified_bases, warm_up_preprocessing

_WARMED_UP: set[object] = set()
_MIN_SLICE_SECONDS = 3e-4
_SETUP_SECONDS_PER_LITERAL = 3e-7
"""Simplifying a formula and laying it out in memory take about this long, without preemption."""
_PREPROCESSING_TIME_FRACTION = 0.25


@dataclass(frozen=True)
class RestartConfig:
    """A solver, the strategy by which its restarts differ, and its budget on each formula."""

    solver: Solver
    strategy: str = "noop"
    budget: Budget = field(default_factory=Budget)
    options: AugOptions = field(default_factory=AugOptions)
    simplify: bool = False

    @property
    def uses_recovery(self) -> bool:
        """Whether the runs are on the recovered model of a formula that has one."""
        suits_solver = self.solver.accepts_linear and self.solver.prefers_simplified
        return self.simplify and suits_solver and not STRATEGIES[self.strategy].augments


@dataclass(eq=False)
class _Restarts:
    """The progress of the restarts on one formula."""

    state: SearchState
    strategy: Strategy
    schedule: Schedule
    linear: LinearConstraints | None
    """Set if the solver takes these natively. The formula is then never rewritten."""
    run_count: int = 0
    is_aborted: bool = False
    memory: dict[str, Any] = field(default_factory=dict)


_Batch = dict[Run, tuple[_Restarts, Variant]]


class RestartSubsolver(GeneratorSubsolver):
    """Runs the restarts of `config` on `states`, and recounts what they find."""

    def __init__(
        self, context: SearchContext, config: RestartConfig, states: Sequence[SearchState]
    ) -> None:
        super().__init__(context)
        self._config, self._solver, self._states = config, config.solver, states
        self._time_limit = config.budget.time_limit or math.inf
        self._simplifies = config.simplify and config.solver.prefers_simplified
        self.latency_seconds = _SETUP_SECONDS_PER_LITERAL * len(states[0].formula.literals)

    def warm_up(self) -> None:
        config = self._config
        inputs = [(config.uses_recovery and state.recovered) or state for state in self._states]
        formulas = [each.formula for each in inputs]
        for formula in formulas if self._simplifies else ():
            warm_up_preprocessing(formula)
        for each in inputs:
            self._solver.load_kernels(each.formula, each.linear)
        has_linear = self._solver.accepts_linear and any(each.linear for each in inputs)
        restart_count, trial = (
            int(config.budget.restarts != 0),
            self._solver.prepare_search(formulas),
        )
        key = type(self._solver), config.strategy, config.options, restart_count, trial, has_linear
        if trial and key not in _WARMED_UP:
            _WARMED_UP.add(key)
            every_operation = (
                config.options.augmentation or Augmentation.preset()
            ).force_operations()
            options = dataclasses.replace(config.options, augmentation=every_operation)
            config = RestartConfig(self._solver, config.strategy, Budget(restart_count, 2), options)
            context = SearchContext([create_trial_state(trial, has_linear)], config.budget)
            RestartSubsolver(context, config, context.states).run_time_slice(math.inf)

    def iterate_work(self) -> Generator[float]:
        searches = [*filter(None, (self._start_restarts(s) for s in self._states if not s.is_done))]
        while due := {
            search: numbers
            for search in searches
            if self._is_open(search)
            and (numbers := search.schedule.get_restart_batch(search.run_count))
        }:
            plan_batches = self._plan_lane_batches if self._solver.has_lanes else self._plan_batches
            for batch in filter(None, plan_batches(due)):
                yield from self._run_batch(batch)
            for search, numbers in due.items():
                search.run_count = numbers.stop
                search.state.append_trace_entry(numbers.stop - 1)

    def _start_restarts(self, state: SearchState) -> _Restarts | None:
        config, solver, budget = self._config, self._solver, self._config.budget
        linear = state.linear if solver.accepts_linear else None
        if (formula := state.formula if linear else self.context.encode_problem(state)) is None:
            return None
        bases: Bases | None = None
        if self._simplifies and not linear and not self.context.stop():
            seed = derive_seed(self.context.seed, state.digest, 0)
            time_limit = _PREPROCESSING_TIME_FRACTION * self._time_limit
            if config.uses_recovery and (model := state.recovered):
                bases = RecoveredBases(model, seed, time_limit)
                formula, linear = model.formula, model.linear
            else:
                state.bases = create_simplified_bases(formula, seed, time_limit)
        self.context.update_clocks([state])
        uses_shared_bases = solver.prefers_simplified and not linear
        bases = bases or (uses_shared_bases and state.bases) or Bases([Original(formula)])
        name = "plain" if linear and STRATEGIES[config.strategy].augments else config.strategy
        strategy = STRATEGIES[name].load()(state, bases, config.options)
        if solver.deterministic and strategy.repeats_input:  # One run on each variant is enough.
            limits = bases.covering_run_count - 1, budget.restarts
            budget = dataclasses.replace(budget, restarts=min(n for n in limits if n is not None))
        schedule = Schedule(solver, formula, linear, budget, strategy.is_sequential)
        return _Restarts(state, strategy, schedule, linear)

    def _is_open(self, search: _Restarts) -> bool:
        state = search.state
        has_time = state.seconds < self._time_limit and not self.context.stop()
        is_untried = not state.trace and state.score is None
        return not state.is_done and not search.is_aborted and (has_time or is_untried)

    def _plan_batches(self, due: dict[_Restarts, range]) -> Iterator[_Batch]:
        """Plan runs lazily, so that a formula solved in the meantime is left out."""
        batch: _Batch = {}
        load = 0.0
        for index in range(max(map(len, due.values()))):
            for search, numbers in due.items():
                if batch and load + self._solver.get_batch_fraction(search.state.formula) > 1:
                    yield batch
                    batch, load = {}, 0.0
                if index < len(numbers) and self._is_open(search):
                    batch |= (planned := self._plan_runs(search, [numbers[index]]))
                    load += sum(self._solver.get_batch_fraction(run.formula) for run in planned)
        yield batch

    def _plan_lane_batches(self, due: dict[_Restarts, range]) -> Iterator[_Batch]:
        """Plan all due runs of a formula as one batch, unless each has a variant of its own."""
        for search, numbers in due.items():
            for group in zip(numbers) if search.strategy.changes_formula else [numbers]:
                if self._is_open(search):
                    yield self._plan_runs(search, group)

    def _plan_runs(self, search: _Restarts, numbers: Sequence[int]) -> _Batch:
        """Return the runs with these `numbers`, except those whose answer is known without one."""
        state, batch = search.state, {}
        for number in numbers:
            seed = derive_seed(self.context.seed, state.digest, number)
            plan = search.strategy.plan_run(number, seed)
            self.context.update_clocks([state])
            if not isinstance(plan, Plan):
                state.update_incumbent(plan, self._solver.name)
                continue
            seconds = max(1e-3, self._time_limit - state.seconds)
            steps = search.schedule.get_step_count(number, seconds)
            run = Run(plan.variant.formula, seed, steps, plan.start, number, seconds, search.memory)
            run.linear, run.model = search.linear, state.model
            if not run.formula.variables:  # Simplifying or augmenting has left nothing to decide.
                self._apply_candidate(Candidate(run, np.zeros(0, np.bool_)), search, plan.variant)
            elif not state.is_done:  # Its deadline may have passed during the planning.
                batch[run] = search, plan.variant
        self.context.update_clocks([state])
        return batch

    def _run_batch(self, batch: _Batch) -> Iterator[float]:
        active, counted_work, outcomes = list(batch), 0.0, {}
        step_seconds = {
            run: batch[run][0].schedule.step_seconds
            if run.linear
            else self._solver.estimate_step_seconds(run.formula)
            for run in batch
        }
        with closing(self._solver.search(list(batch))) as slices:
            while active and (candidates := next(slices, None)) is not None:
                for candidate in candidates:
                    if outcome := self._apply_candidate(candidate, *batch[candidate.run]):
                        outcomes[candidate.run] = outcome
                self.context.update_clocks([batch[run][0].state for run in active])
                work = sum(run.steps_done * step_seconds[run] for run in batch)
                yield max(_MIN_SLICE_SECONDS, work - counted_work)
                for run in active:
                    state = batch[run][0].state
                    is_late = state.seconds >= self._time_limit or self.context.stop()
                    run.retired |= state.is_done or is_late
                active, counted_work = [run for run in active if not run.retired], work
        for run, (search, _) in batch.items():
            search.is_aborted |= run.is_last
            if run in outcomes:
                search.strategy.observe_outcome(outcomes[run])
                self.context.latest_outcome = outcomes[run]
            if search.state.is_done:
                search.memory.clear()

    def _apply_candidate(
        self, candidate: Candidate, search: _Restarts, variant: Variant
    ) -> Outcome | None:
        state, name, outcome = search.state, self._solver.name, None
        _, assignment, probabilities, is_proved = candidate
        if assignment is not None:
            originals, mapped_probabilities = variant.map_back(assignment, probabilities)
            for original in originals:
                state.update_incumbent(original, name if len(assignment) else "simplifying")
            outcome = Outcome(originals[-1], mapped_probabilities)
            has_loss = probabilities is not None or not variant.is_original
            if self._solver.reports_loss and has_loss and state.model is None:
                loss = expected_cost(state.formula, mapped_probabilities)
                state.loss = loss if state.loss is None else min(loss, state.loss)
        if is_proved and variant.is_original:
            state.record_proof(name, None if assignment is None else state.cost)
        return outcome
