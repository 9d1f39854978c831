"""Planning as satisfiability: unrolling a problem until its goal can be reached."""

from collections.abc import Callable
from itertools import count
from random import Random

from satlpa import Formula
from satlpa.solvers.cdcl.cadical import open_cadical
from scripts.weights.kinds.encoding import Encoding

_CONFLICT_LIMIT = 500
"""A horizon that CaDiCaL cannot decide with this many conflicts counts as too short."""


def unroll_plan(
    rng: Random, cnf: Encoding, add_step: Callable[[int], None], goal: Callable[[int], list[int]]
) -> Formula:
    """The formula at the least horizon for which a plan is found, or sometimes one above it.

    `cnf` holds the state at time 0, `add_step(t)` adds the step to time t + 1 and the state there,
    and `goal(t)` lists the literals that are true if the goal holds at time t. A step must be able
    to keep the goal, so that a plan can be made longer.
    """
    with open_cadical(cnf.build_formula()) as solver:
        for horizon in count(1):
            known = len(cnf.clauses)
            add_step(horizon - 1)
            solver.append_formula(cnf.clauses[known:])
            solver.conf_budget(_CONFLICT_LIMIT)
            if solver.solve_limited(goal(horizon)):
                break
    if rng.random() < 0.3:
        add_step(horizon)
        horizon += 1
    cnf.add_clauses([literal] for literal in goal(horizon))
    return cnf.build_formula()
