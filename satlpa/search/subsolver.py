"""The interface between the portfolio and any search technique."""

import math
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field

import numpy as np

from satlpa.formula.constraint_model import ConstraintModel
from satlpa.formula.formula import Formula
from satlpa.formula.linear import LinearConstraints
from satlpa.search.recovery import RecoveredState
from satlpa.search.settings import Budget
from satlpa.search.state import SearchState
from satlpa.search.strategies.interface import Outcome
from satlpa.solvers.registry import SubsolverEntry


@dataclass
class SearchContext:
    """One search by a portfolio. Only a preset that batches gives it more than one state."""

    states: Sequence[SearchState]
    budget: Budget
    seed: int = 0
    stop: Callable[[], bool] = bool
    uses_wall_clock: bool = False
    """Otherwise slices are measured in estimated work, so that results repeat."""
    subsolvers: dict[str, "Subsolver"] = field(default_factory=dict)
    used_seconds: float = 0.0
    """The sum of all slices so far."""
    latest_outcome: Outcome | None = None
    """That of the main solver's latest run, from which forked subsolvers take phase hints."""
    cleanup: ExitStack = field(default_factory=ExitStack)
    last_clock_update: float = field(default_factory=time.perf_counter)

    def __post_init__(self) -> None:
        self.state, self.time_limit = self.states[0], self.budget.time_limit or math.inf

    def is_running(self, name: str) -> bool:
        """Return whether the subsolver `name` takes part and has not finished."""
        return name in self.subsolvers and not self.subsolvers[name].is_finished

    def update_clocks(self, states: Sequence[SearchState]) -> None:
        """Divide the time since the last update among `states`, in proportion to their sizes."""
        sizes, now = [len(state.formula.literals) + 1 for state in states], time.perf_counter()
        rate, self.last_clock_update = (now - self.last_clock_update) / sum(sizes), now
        for state, size in zip(states, sizes, strict=True):
            state.add_elapsed_time(rate * size)

    def should_continue(self, state: SearchState | None = None) -> bool:
        """Update the clock of `state`, by default the only one, and return whether it goes on."""
        self.update_clocks([state := state or self.state])
        return state.seconds < self.time_limit and not state.is_done and not self.stop()

    def encode_problem(self, state: SearchState) -> Formula | None:
        """Return the problem of `state` as clauses, or None if its search ends before that."""

        def abort_if_over() -> None:
            if not self.should_continue(state):
                raise TimeoutError

        if state.encoding is None and state.model is not None:
            with suppress(TimeoutError):
                state.encoding = state.model.to_cnf(abort_if_over)
        return state.encoding


def create_trial_state(formula: Formula, has_linear: bool) -> SearchState:
    """Return a state that loads kernels: `formula`, with x1 + x2 + x3 <= 1 if `has_linear`."""
    terms = np.array([1, 2, 3], np.int32), np.array([1, 1, 1]), np.array([0, 3]), np.array([1])
    linear = LinearConstraints(*terms, np.zeros(1, np.uint64), np.ones(1, np.bool_))
    return SearchState(ConstraintModel(formula, linear) if has_linear else formula)


class Subsolver(ABC):
    """Improves the incumbent or the lower bound of a `SearchState`, one time slice at a time."""

    is_finished = False
    is_concurrent = False
    """Whether it keeps working between its slices, on a core of its own."""
    latency_seconds = 0.0
    """How long it may take to begin work, or to reach a point where it can be preempted."""

    @abstractmethod
    def warm_up(self) -> None:
        """Compile and load what it needs, before the clock starts."""

    def release_resources(self) -> None:
        """End any process of its own, because it gets no further slice."""
        self.is_finished = True

    @abstractmethod
    def run_time_slice(self, budget: float) -> float:
        """Run for about `budget` seconds, and return the seconds used.

        Unless the context has `uses_wall_clock`, both values are deterministic work estimates.
        """


class GeneratorSubsolver(Subsolver):
    """A subsolver in this process, written as a generator that yields estimates of its seconds."""

    def __init__(self, context: SearchContext) -> None:
        self.context, self._work = context, self.iterate_work()
        context.cleanup.callback(self._work.close)

    @abstractmethod
    def iterate_work(self) -> Generator[float]:
        """Yield wherever the work can be preempted, and return when the search is over."""

    def run_time_slice(self, budget: float) -> float:
        started, used = time.perf_counter(), 0.0
        for estimate in self._work:
            used = (
                time.perf_counter() - started if self.context.uses_wall_clock else used + estimate
            )
            if used >= budget:
                self.latency_seconds = used - budget
                return used
        self.is_finished = True
        return used


class LocalSearchSubsolver(GeneratorSubsolver):
    """Runs the generator function of a registry `entry` on the only state of `context`."""

    def __init__(self, context: SearchContext, entry: SubsolverEntry) -> None:
        super().__init__(context)
        self._algorithm = entry.load()

    def warm_up(self) -> None:
        trial = Formula.from_clauses([[1], [-1], [2, 3]], weights=[1, 2, None])
        state = create_trial_state(trial, self.context.state.has_linear)
        state.merges_assignments = True
        state.ensure_incumbent()
        next(self._algorithm(state, 0))

    def iterate_work(self) -> Generator[float]:
        state = self.context.state
        view = RecoveredState(state, state.recovered) if state.recovered else state
        slices = self._algorithm(view, self.context.seed)
        while self.context.should_continue() and (estimate := next(slices, None)) is not None:
            yield estimate
