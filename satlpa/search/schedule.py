"""How a budget becomes restarts and steps."""

import itertools
import math

from satlpa.common.limits import MAX_COUNT
from satlpa.formula.combine import conjoin_formulas
from satlpa.formula.formula import Formula
from satlpa.formula.linear import LinearConstraints
from satlpa.search.settings import DEFAULT_RESTARTS, Budget
from satlpa.solvers.interface import Solver

_MAX_RESTART_BATCH = 32
_LAST_RUN_FACTOR = 2.5
"""An annealing run that would leave less than this many times its length takes all the time."""


class Schedule:
    """The runs on one formula. Unless `is_sequential`, they come in batches that double in size."""

    def __init__(
        self,
        solver: Solver,
        formula: Formula,
        linear: LinearConstraints | None,
        budget: Budget,
        is_sequential: bool,
    ) -> None:
        if linear:  # Each constraint takes about the work of a clause of its length.
            rows = Formula.from_trusted_arrays(formula.variables, linear.literals, linear.offsets)
            formula = conjoin_formulas([formula, rows.as_maxsat() if formula.weighted else rows])
        self._solver, self._formula, self._budget = solver, formula, budget
        self._is_timed, self._is_sequential = budget.time_limit is not None, is_sequential
        self.step_seconds = solver.estimate_step_seconds(formula)
        affordable_steps = max(1, int(budget.work / self.step_seconds))
        self._max_steps = math.inf if self._is_timed else affordable_steps
        self._max_runs = math.inf if budget.restarts is None else budget.restarts + 1
        if budget.restarts is None and not self._is_timed:
            totals = itertools.accumulate(map(self.get_step_count, range(DEFAULT_RESTARTS + 1)))
            limit = min(
                self._max_steps, math.inf if budget.steps else solver.get_step_limit(formula)
            )
            self._max_runs = max(1, sum(total <= limit for total in totals))

    def get_step_count(self, restart: int, remaining_seconds: float = math.inf) -> int:
        """Return the length of run number `restart`, which has `remaining_seconds` left."""
        budget, solver = self._budget, self._solver
        if budget.steps:
            return budget.steps
        if budget.restarts is not None:
            return int(min(solver.get_default_steps(self._formula), self._max_steps))
        steps = solver.get_run_steps(self._formula, restart, self._is_timed)
        if (
            solver.anneals
            and (1 + _LAST_RUN_FACTOR) * steps * self.step_seconds > remaining_seconds
        ):
            return MAX_COUNT  # The clock sets its progress.
        return int(min(steps, self._max_steps))

    def get_restart_batch(self, run_count: int) -> range:
        """Return the numbers of the runs that may go together after `run_count` runs, if any."""
        size = max(self._solver.parallel_run_count, min(run_count - 1, _MAX_RESTART_BATCH))
        end = run_count + (1 if self._is_sequential else size)
        trace_ends = [
            restarts + 1 for restarts in self._budget.trace_restart_counts if restarts >= run_count
        ]
        return range(run_count, int(min(end, self._max_runs, *trace_ends)))
