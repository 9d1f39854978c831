"""Kissat as a subsolver. Its fork is paused from outside, so it searches as it would alone.

python-sat's Kissat has no budget, phases or assumptions. So its slices need the wall clock, and
CaDiCaL makes the attempt near an initial answer.
"""

import numpy as np

from satlpa.solvers.cdcl.pysat_adapter import CADICAL, KISSAT
from satlpa.solvers.cdcl.repair import find_nearby_model
from satlpa.solvers.cdcl.sat_queries import find_model
from satlpa.solvers.maxsat.oracle import Oracle
from satlpa.solvers.time_slicing import SubsolverContext


def decide_constraints(context: SubsolverContext, _: np.random.Generator) -> None:
    """Find a model of the hard clauses in `context`, or of plain CNF, or prove that none exists."""
    problem = context.problem
    required = problem.select(problem.hard) if context.is_weighted else problem
    if context.initial is not None:
        oracle = Oracle(CADICAL, context.record_work, lucky=0)
        oracle.add_problem(required)
        if (values := find_nearby_model(oracle, problem, context.initial)) is not None:
            return context.update_incumbent(values)
        oracle.delete()
    if (model := find_model(required, engine=KISSAT)) is None:
        context.is_unsatisfiable = True
    else:
        context.update_incumbent(problem.convert_model(model))
