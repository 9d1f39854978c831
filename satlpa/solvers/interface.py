"""The interface between the restart loop and any solver."""

import functools
import itertools
import math
import time
from abc import ABC, abstractmethod
from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from satlpa.formula.constraint_model import ConstraintModel
from satlpa.formula.formula import Formula
from satlpa.formula.linear import LinearConstraints
from satlpa.runtime.jit.arrays import Bools, Float64s
from satlpa.solvers.timings import get_timing


@dataclass(eq=False)
class Run:
    """One attempt at a formula, which has at least one variable."""

    formula: Formula
    seed: int
    steps: int
    start: Float64s | None = None
    """The probabilities to begin from. Without them, the solver begins in its own way."""
    number: int = 0
    """How many runs on this formula came before."""
    seconds: float = math.inf
    """The time that the formula has left."""
    memory: dict[str, Any] = field(default_factory=dict)
    """Shared by all the runs on this formula, for whatever a solver carries between them."""
    retired: bool = False
    """Set by the restart loop between slices, when the run is to end."""
    start_time: float = field(default_factory=time.perf_counter)
    """The moment from which `seconds` count."""
    steps_done: int = 0
    """Counted by `Solver.split_run`."""
    is_last: bool = False
    """Set by a solver that sees no point in another run on this formula."""
    linear: LinearConstraints | None = None
    """Constraints on the variables of `formula`, only for a solver with `accepts_linear`."""
    model: ConstraintModel | None = None
    """The constraint model as the user gave it, if any, for a solver outside satlpa."""


class Candidate(NamedTuple):
    """What a run has found. Everything but `proved` is recounted."""

    run: Run
    assignment: Bools | None
    probabilities: Float64s | None = None
    """What the assignment was rounded from."""
    proved: bool = False
    """The assignment is optimal or, if there is none, the formula is unsatisfiable."""


SLICE_SECONDS = 0.05
"""About how long a solver may work before it yields."""

_MAX_STRETCH = 16
_USABLE_TIME = 0.98
_STEPS_TO_REPORT = 16
"""Rounding, merging and recounting a run's last answer take about as long as this many steps."""


class Slice(NamedTuple):
    """Steps done before, steps to do, and the run's progress from 0 to 1 before and after them."""

    done: int
    steps: int
    before: float
    after: float


Slices = Generator[list[Candidate], None, None]


def reaches_report_step(done: int, steps: int, interval: int = 8) -> bool:
    """Return whether `steps` after `done` reach a power of two or a multiple of `interval`.

    A large formula's slice is a step or two. Reporting after each would cost more than the steps.
    """
    after = done + steps
    return after.bit_length() > done.bit_length() or after // interval > done // interval


@functools.cache
def _create_trial_formula(weighted: bool) -> Formula:
    """A formula that has no model, so that every run on it goes to its end."""
    clauses = [*itertools.product((1, -1), (2, -2), (3, -3)), (4,), (-4, 5), (6, 1)]
    trial = Formula.from_clauses(clauses)
    return trial.as_maxsat() if weighted else trial


class Solver(ABC):
    """Turns a batch of runs into assignments, a bounded slice of work at a time."""

    name = "solver"
    """What `found_by` says. A registered solver gets its entry's name."""
    reports_loss = False
    """Whether results should carry the least loss before rounding."""
    deterministic = False
    """Whether the seed has no effect, so that a run with the same input is not worth repeating."""
    prefers_simplified = True
    """Whether it gains from simplifying. A complete solver does its own."""
    anneals = False
    """Whether a run ends the better the longer it is, so that the last should take all the time."""
    default_strategy = "plain"
    """What `solve` takes for this solver."""
    parallel_run_count = 1
    """How many runs on one formula it takes to keep the solver busy."""
    has_lanes = False
    """Whether runs on the very same formula cost little more together than one does alone."""
    runs_in_child_process = False
    """Whether the work is done by another process, which can be ended at any moment."""
    accepts_linear = False
    """Whether it takes `Run.linear` natively. Other solvers get such constraints as clauses."""
    keeps_numbering = False
    """Whether runs must have the original's variable numbers, unused ones included."""

    def with_threads(self, threads: int) -> "Solver":
        """Return a solver that makes `threads` runs in parallel, if this one can do that."""
        return self

    def with_device(self, device: str) -> "Solver":
        """The same solver on `device` ("auto", "cpu", "cuda" or "cuda:N"), if it has a choice."""
        return self

    def load_kernels(self, formula: Formula, linear: LinearConstraints | None) -> None:
        """Load, off the clock, the kernels whose choice depends on the size of a run's input."""
        return

    def prepare_search(self, formulas: Sequence[Formula]) -> Formula | None:
        """Get ready, off the clock. Return a small formula that loads the same kernels, if any."""
        return _create_trial_formula(weighted=any(formula.weighted for formula in formulas))

    @abstractmethod
    def search(self, runs: Sequence[Run]) -> Slices:
        """Yield what each slice improved, until every run is retired or has used its steps."""

    @abstractmethod
    def get_default_steps(self, formula: Formula) -> int:
        """Return the length of a run on `formula` if the user sets none."""

    def get_run_steps(self, formula: Formula, restart: int, timed: bool) -> int:
        """Return the length of run `restart` if restarts are not set. If `timed`, runs grow."""
        return self.get_default_steps(formula) * (
            min(_MAX_STRETCH, 1 + restart // 2) if timed else 1
        )

    def get_step_limit(self, formula: Formula) -> float:
        """Return the total steps after which a search of `formula` ends, if no budget is set."""
        return math.inf

    def estimate_step_seconds(self, formula: Formula) -> float:
        """Estimate the seconds of a step on `formula`, by the table of timings."""
        return get_timing(self.name).estimate_seconds(formula)

    def get_batch_fraction(self, formula: Formula) -> float:
        """Return the fraction of one batch that a run on `formula` fills."""
        return 1.0

    def split_run(
        self, run: Run, first: int | None = None, step_seconds: float | None = None
    ) -> Iterator[Slice]:
        """Cut a run into slices, which double from `first` steps if that is given.

        A run that would outlast its time makes progress faster, so that annealing still ends cold.
        """
        step_seconds = step_seconds or self.estimate_step_seconds(run.formula)
        longest = max(1, int(SLICE_SECONDS / step_seconds))
        started, done, progress = time.perf_counter(), 0, 0.0
        seconds = max(1e-3, run.seconds - (started - run.start_time))
        while progress < 1:
            elapsed = time.perf_counter() - started
            step = elapsed / done if done else step_seconds
            usable = _USABLE_TIME * seconds - min(_STEPS_TO_REPORT * step, seconds / 2)
            fitting = max(1.0, (usable - elapsed) / step)
            steps = int(min(longest, max(first or longest, done), run.steps - done, fitting))
            by_time = 1.0 if steps + 1 > fitting else (elapsed + steps * step) / usable
            after = min(1.0, max(progress, (done + steps) / run.steps, by_time))
            run.steps_done = done + steps
            yield Slice(done, steps, progress, after)
            done, progress = done + steps, after


class SingleRunSolver(Solver):
    """A solver that gains nothing from batches."""

    @abstractmethod
    def execute_run(self, run: Run) -> Slices:
        """Like `search`, for one run."""

    def search(self, runs: Sequence[Run]) -> Slices:
        [run] = runs  # A fraction of 1 fills the batch.
        return self.execute_run(run)
