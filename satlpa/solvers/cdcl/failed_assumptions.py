"""Finding which assumptions a refutation needs. Nothing here imports numba."""

from collections.abc import Sequence
from multiprocessing.connection import Connection

from satlpa.solvers.cdcl.pysat_adapter import CADICAL, open_solver
from satlpa.solvers.clause_arrays import ClauseArrays

_MIN_CONFLICTS_PER_LITERAL = 10_000
"""The test of one assumption gets as many conflicts as the first refutation, or this many."""
_MAX_MINIMIZED_SIZE = 1000


def send_failed_assumptions(
    problem: ClauseArrays, assumptions: Sequence[int], connection: Connection
) -> None:
    """Send on `connection` smaller and smaller subsets of `assumptions` that refute `problem`.

    All clauses of `problem` count as hard, and together with `assumptions` they must have no model.
    The last subset is minimal, unless it is large or a test has reached its conflict limit.
    """
    with open_solver(CADICAL, problem.iterate_clauses()) as solver:
        is_satisfiable = solver.solve(assumptions)
        assert not is_satisfiable, "the refuted assumptions have a model"
        connection.send(core := sorted(solver.get_core() or ()))
        conflict_limit = max(_MIN_CONFLICTS_PER_LITERAL, solver.accum_stats()["conflicts"])
        for literal in core[:] if len(core) <= _MAX_MINIMIZED_SIZE else ():
            if literal not in core:
                continue
            solver.conf_budget(conflict_limit)
            if solver.solve_limited([other for other in core if other != literal]) is False:
                connection.send(core := sorted(solver.get_core() or ()))
