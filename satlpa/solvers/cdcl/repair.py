"""Finding a model near an initial answer with a SAT solver."""

import numpy as np

from satlpa.runtime.jit.arrays import Bools, Int8s
from satlpa.solvers.clause_arrays import ClauseArrays
from satlpa.solvers.maxsat.oracle import Oracle

_MAX_CORE_COUNT = 50
_CONFLICTS_PER_CALL = 2000


def find_nearby_model(oracle: Oracle, problem: ClauseArrays, signs: Int8s) -> Bools | None:
    """Briefly look for a model in `oracle`, which holds the required clauses of `problem`.

    The known values in `signs` are assumed, and those in each core are released. Phases alone
    would not do: a decision on a variable without a sign, such as an auxiliary one, overrides them.
    """
    known = np.flatnonzero(signs)
    assumptions = ((known + 1) * signs[known]).tolist()
    oracle.add_clause([problem.variables, -problem.variables])  # This declares all variables.
    oracle.set_phases(signs > 0, known)
    oracle.conf_budget(_CONFLICTS_PER_CALL)
    for core_count in range(_MAX_CORE_COUNT + 1):
        if answer := oracle.solve_limited(assumptions):
            return oracle.get_assignment(problem)
        if not assumptions:
            break
        core = set(oracle.get_core() or ()) if answer is False else set()
        is_last = not core or core_count == _MAX_CORE_COUNT - 1
        assumptions = [] if is_last else [literal for literal in assumptions if literal not in core]
    return None
