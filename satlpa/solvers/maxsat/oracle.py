"""A SAT solver of python-sat that works in slices of conflicts, and reports its work."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from satlpa.runtime.jit.arrays import Bools, Int64s
from satlpa.solvers.cdcl.pysat_adapter import create_sat_solver
from satlpa.solvers.clause_arrays import ClauseArrays

_MIN_SLICE_CONFLICTS, _MAX_SLICE_CONFLICTS = 100, 2000
"""The slices of one call double between these."""
_CLAUSES_PER_SLICE = 2000
_CALL_SECONDS, _CLAUSE_SECONDS, _LITERAL_SECONDS = 2e-5, 8e-7, 1e-7
_PROPAGATION_SECONDS, _CONFLICT_SECONDS = 8e-8, 8e-6
"""Rough costs, by which time slices are measured where there is no time limit."""


class Oracle:
    """Wraps `create_sat_solver(engine, **options)`, and passes its work to `record_work`.

    It has the methods of python-sat's solvers, so RC2 can use it.
    """

    def __init__(self, engine: str, record_work: Callable[[float], None], **options: int) -> None:
        self._solver, self._record_work = create_sat_solver(engine, **options), record_work
        self._conflict_limit, self._conflict_count, self._work_seconds = math.inf, 0, 0.0

    def __getattr__(self, name: str) -> Any:
        return getattr(self._solver, name)

    def add_clause(self, clause: Sequence[int]) -> None:
        self._solver.add_clause(clause)
        self._record_work(3 * _CLAUSE_SECONDS)

    def add_problem(self, problem: ClauseArrays) -> None:
        """Add all clauses of `problem`."""
        add_clause = self._solver.add_clause
        for number, clause in enumerate(problem.iterate_clauses(), 1):
            add_clause(clause)
            if number % _CLAUSES_PER_SLICE == 0:
                self._record_work(_CLAUSE_SECONDS * _CLAUSES_PER_SLICE)
        self._record_work(_CLAUSE_SECONDS * (len(problem.hard) % _CLAUSES_PER_SLICE))

    def conf_budget(self, budget: int) -> None:
        """Limit each later call to `budget` conflicts. -1 means no limit."""
        self._conflict_limit = math.inf if budget < 0 else budget

    def solve_limited(self, assumptions: Sequence[int] = (), **_: bool) -> bool | None:
        """Return whether there is a model under `assumptions`, or None at the conflict limit."""
        end, slice_conflicts = self._conflict_count + self._conflict_limit, _MIN_SLICE_CONFLICTS
        while True:
            self._solver.conf_budget(int(min(slice_conflicts, end - self._conflict_count)))
            answer: bool | None = self._solver.solve_limited(assumptions)
            self._record_call(len(assumptions))
            if answer is not None or self._conflict_count >= end:
                return answer
            slice_conflicts = min(2 * slice_conflicts, _MAX_SLICE_CONFLICTS)

    def propagate(self, assumptions: Sequence[int], phase_saving: int) -> tuple[bool, list[int]]:
        is_consistent, implied = self._solver.propagate(assumptions, phase_saving)
        self._record_call(5 * len(implied))
        return is_consistent, implied

    def set_phases(self, values: Bools, variables: Int64s | None = None) -> None:
        """Decide all variables, or those with the indices in `variables`, as in `values`."""
        indices = np.arange(len(values)) if variables is None else variables
        self._solver.set_phases(np.where(values[indices], indices + 1, -indices - 1).tolist())
        self._record_work(_LITERAL_SECONDS * len(indices))

    def get_assignment(self, problem: ClauseArrays) -> Bools:
        """Return the latest model's values for the variables of `problem`."""
        values = problem.convert_model(self._solver.get_model())
        self._record_work(_LITERAL_SECONDS * problem.variables)
        return values

    def _record_call(self, literal_count: int) -> None:
        counts, previous = self._solver.accum_stats(), self._work_seconds
        self._conflict_count = counts["conflicts"]
        self._work_seconds = (
            _PROPAGATION_SECONDS * counts["propagations"] + _CONFLICT_SECONDS * self._conflict_count
        )
        overhead = _CALL_SECONDS + _LITERAL_SECONDS * literal_count
        self._record_work(overhead + self._work_seconds - previous)
