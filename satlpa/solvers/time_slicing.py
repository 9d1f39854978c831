"""The side of a forked subsolver that runs in the fork, and the messages that it exchanges.

Nothing here or in the algorithms imports numba, so the process that they fork from starts quickly.
"""

import time
from multiprocessing.connection import Connection
from typing import NamedTuple

import numpy as np
import numpy.ma  # Every fork would otherwise import these two for itself.
import numpy.random

from satlpa.common.registry import import_target
from satlpa.runtime.jit.arrays import Bools, Int8s
from satlpa.solvers.cdcl.pysat_adapter import GLUCOSE, load_pysat
from satlpa.solvers.clause_arrays import ClauseArrays
from satlpa.solvers.maxsat.oracle import Oracle


class TimeSliceRequest(NamedTuple):
    """What a fork receives when its slice begins. None stands for no change."""

    seconds: float
    uses_wall_clock: bool
    """Otherwise `seconds` are estimated from the work done, so that results repeat."""
    incumbent: Bools | None
    """A better feasible assignment than the fork knew of, without an encoding's variables."""
    cost: int | None
    """The exact cost of the portfolio's incumbent."""
    phase_hints: Bools | None
    """Where the main solver's latest run has ended."""


class TimeSliceResult(NamedTuple):
    """What a fork sends when its slice ends."""

    seconds: float
    assignment: Bools | None
    lower_bound: int
    unsatisfiable: bool
    """Whether it has proved that the hard clauses, or those of plain CNF, conflict."""
    is_final: bool


class SubsolverContext:
    """An algorithm's view of the search. It must often call `record_work`, which ends slices."""

    def __init__(
        self,
        connection: Connection,
        problem: ClauseArrays,
        is_weighted: bool,
        initial: Int8s | None,
    ) -> None:
        self.initial = initial
        """The signs of the user's initial answer, without an encoding's variables, if any."""
        self._connection, self.problem, self.is_weighted = connection, problem, is_weighted
        self._soft = problem.select(problem.weights > 0) if is_weighted else problem
        self.best_values: Bools | None = None
        """The incumbent as it is known, which may lack the auxiliary variables of an encoding."""
        self._completer: Oracle | None = None
        self.cost: int | None = None
        self.phase_hints: Bools | None = None
        self.lower_bound, self.is_unsatisfiable = 0, False
        self._unreported: Bools | None = None
        self._begin_slice()

    def get_incumbent(self) -> Bools | None:
        """Return `best_values`, extended to all variables by a SAT call if it lacks some."""
        if (values := self.best_values) is None or len(values) == self.problem.variables:
            return values
        if self._completer is None:
            self._completer = Oracle(GLUCOSE, self.record_work)
            self._completer.add_problem(self.problem.select(self.problem.hard))
        numbers = np.arange(1, len(values) + 1)
        has_extension = self._completer.solve_limited(np.where(values, numbers, -numbers).tolist())
        assert has_extension, "a feasible assignment does not extend to the encoding"
        extended = self._completer.get_assignment(self.problem)
        if self.best_values is values:  # A better one may have arrived in the meantime.
            self.best_values = extended
        return extended

    def record_work(self, seconds: float) -> None:
        """Count work that is estimated at `seconds`, and end the slice if it is used up."""
        self._work_seconds += seconds
        if self._get_used_seconds() >= self._request.seconds:
            self._end_slice()

    def update_incumbent(self, assignment: Bools) -> None:
        """Keep `assignment`, which must violate no hard clause, if it is no worse."""
        cost, previous_cost = self._soft.compute_cost(assignment), self.cost
        if previous_cost is None or cost <= previous_cost:
            self.best_values, self.cost = assignment, cost
            self._unreported = self._unreported if cost == previous_cost else assignment
        if previous_cost is None or cost <= self.lower_bound:
            self._end_slice()
        self.record_work(2e-5 + 5e-9 * len(self._soft.literals))

    def take_result(self, is_final: bool) -> TimeSliceResult:
        """Return what the slice has found. `is_final` says that the algorithm has returned."""
        assignment, self._unreported = self._unreported, None
        proofs = self.lower_bound, self.is_unsatisfiable
        return TimeSliceResult(self._get_used_seconds(), assignment, *proofs, is_final)

    def _end_slice(self) -> None:
        self._connection.send(self.take_result(is_final=False))
        self._begin_slice()

    def _begin_slice(self) -> None:
        self._request: TimeSliceRequest = self._connection.recv()
        self._started, self._work_seconds = time.perf_counter(), 0.0
        if self._request.incumbent is not None:
            self.best_values, self.cost = self._request.incumbent, self._request.cost
        if (hints := self._request.phase_hints) is not None:
            self.phase_hints = np.pad(hints, (0, self.problem.variables - len(hints)))

    def _get_used_seconds(self) -> float:
        if self._request.uses_wall_clock:
            return time.perf_counter() - self._started
        return self._work_seconds


def preload_algorithm(target: str) -> None:
    """Import the function `target`, given as `module:name`, and python-sat, for all forks."""
    load_pysat()
    import_target(target)


def run_algorithm(target: str, connection: Connection) -> TimeSliceResult:
    """Run the function `target` on the problem that the first message on `connection` holds."""
    problem, is_weighted, initial, seed = connection.recv()
    context = SubsolverContext(connection, problem, is_weighted, initial)
    import_target(target)(context, np.random.default_rng(seed))
    return context.take_result(is_final=True)
