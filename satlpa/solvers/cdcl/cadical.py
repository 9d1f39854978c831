"""Deciding a `Formula` with CaDiCaL, in calls that are short enough for Ctrl-C to take effect."""

import time
from contextlib import AbstractContextManager, suppress
from typing import Any, NamedTuple

import numpy as np

from satlpa.formats.solution import Status, as_assignment
from satlpa.formula.formula import Formula
from satlpa.runtime.jit.arrays import Bools
from satlpa.solvers.cdcl import bitmask_dpll, sat_queries
from satlpa.solvers.cdcl.pysat_adapter import CADICAL, count_conflicts, open_solver
from satlpa.solvers.clause_arrays import ClauseArrays

_CONFLICTS_PER_SLICE = 2000
_MAX_LOCAL_CONFLICTS, _MAX_LOCAL_LITERALS = 20_000, 100_000
"""A call within both limits takes about a second at most. A longer one runs in a child process."""


def open_cadical(formula: Formula) -> AbstractContextManager[Any]:
    """Return a context manager for a solver that holds all clauses of `formula` as hard."""
    return open_solver(CADICAL, formula)


def solve_in_slices(solver: Any, conflict_limit: int) -> bool | None:
    """Return whether `solver` has a model, or None after about `conflict_limit` conflicts."""
    for remaining in range(conflict_limit, 0, -_MAX_LOCAL_CONFLICTS):
        solver.conf_budget(min(remaining, _MAX_LOCAL_CONFLICTS))
        if (answer := solver.solve_limited()) is not None:
            return bool(answer)
    return None


def find_easy_model(formula: Formula) -> Bools | None:
    """Return a model of `formula`, or None. Raise `ConflictLimitError` if it is not easy."""
    if formula.variables <= bitmask_dpll.MAX_VARIABLES:
        values = np.empty(formula.variables, np.bool_)
        answer = bitmask_dpll.solve_clauses(formula.literals, formula.offsets, values)
        if answer != bitmask_dpll.UNDECIDED:
            return values if answer == bitmask_dpll.SATISFIABLE else None
    model = sat_queries.run_bounded_query(
        sat_queries.find_model, ClauseArrays.from_formula(formula)
    )
    return None if model is None else as_assignment(model, formula.variables)


def decide_satisfiability(formula: Formula, deadline: float) -> bool | None:
    """Return whether `formula` has a model, or None once `time.monotonic` passes `deadline`."""
    with suppress(sat_queries.ConflictLimitError):
        return find_easy_model(formula) is not None
    with open_cadical(formula) as solver:
        while time.monotonic() < deadline:
            if (answer := solve_in_slices(solver, _CONFLICTS_PER_SLICE)) is not None:
                return answer
    return None


class Effort(NamedTuple):
    """Whether a formula is satisfiable (None if undecided), a model, and the conflicts it took."""

    satisfiable: bool | None
    model: Bools | None
    conflicts: int

    @property
    def status(self) -> Status:
        if self.satisfiable is None:
            return Status.UNKNOWN
        return Status.SATISFIABLE if self.satisfiable else Status.UNSATISFIABLE


def measure_effort(formula: Formula, conflict_limit: int) -> Effort:
    """Run CaDiCaL on `formula` in one call, for at most about `conflict_limit` conflicts."""
    problem, is_small = (
        ClauseArrays.from_formula(formula),
        len(formula.literals) <= _MAX_LOCAL_LITERALS,
    )
    answer = (
        count_conflicts(problem, min(conflict_limit, _MAX_LOCAL_CONFLICTS)) if is_small else None
    )
    if answer is None or (answer[0] is None and conflict_limit > _MAX_LOCAL_CONFLICTS):
        from satlpa.solvers.isolated import get_child_process

        answer = get_child_process().call(count_conflicts, problem, conflict_limit)
    satisfiable, model, conflict_count = answer
    return Effort(
        satisfiable, problem.convert_model(model) if satisfiable else None, conflict_count
    )
