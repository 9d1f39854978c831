"""Core-guided search by python-sat's RC2, which raises the lower bound until it meets the cost.

python-sat's CoreTrail cannot replace the subclass: it reports no bound before the optimum, takes
no upper bound, and is limited only by the wall clock.
"""

from collections.abc import Callable

import numpy as np
from pysat.examples.rc2 import RC2Stratified
from pysat.formula import WCNF

from satlpa.runtime.jit.arrays import Bools
from satlpa.solvers.cdcl.pysat_adapter import GLUCOSE
from satlpa.solvers.clause_arrays import ClauseArrays
from satlpa.solvers.maxsat.objective_literals import ObjectiveLiterals
from satlpa.solvers.maxsat.oracle import Oracle
from satlpa.solvers.time_slicing import SubsolverContext

_MAX_PROBED_LITERALS = 8000
"""Looking for objective literals that exclude each other takes a propagation each, per level."""
_MAX_MINIMIZED_CORE = 300
"""Minimising a core takes a call of the SAT solver for each of its literals."""


class CoreSearch(RC2Stratified):
    """RC2 on `problem`, in slices. `record_work` may block, or end the search by raising.

    RC2 takes the objective in levels of falling weight. `on_model` gets the model of each level.
    """

    def __init__(
        self,
        problem: ClauseArrays,
        record_work: Callable[[float], None],
        on_model: Callable[[Bools], object] = lambda _: None,
    ) -> None:
        objective, soft = ObjectiveLiterals(problem), WCNF()
        soft.nv, soft.wght = objective.clauses.variables, objective.weights.tolist()
        soft.soft = objective.literals[:, None].tolist()
        super().__init__(
            soft, adapt=len(soft.soft) <= _MAX_PROBED_LITERALS, exhaust=True, minz=True
        )
        self._problem, self._cost_offset, self._on_model = problem, objective.cost_offset, on_model
        self.oracle.delete()
        self.oracle: Oracle = Oracle(GLUCOSE, record_work)
        self.oracle.add_problem(objective.clauses)
        record_work(3e-4 + 3e-6 * len(soft.soft) + 3e-7 * soft.nv)

    @property
    def lower_bound(self) -> int:
        return self._cost_offset + int(self.cost)

    def update_upper_bound(self, cost: int) -> None:
        """Use that some assignment has this `cost`: a literal that would cost more becomes hard."""
        self.ubnd: int = min(self.ubnd, cost - self._cost_offset)

    def find_optimum(self, phases: Bools | None) -> Bools | None:
        """Return a least-cost assignment, trying `phases` first, or None if there is none."""
        if phases is not None:
            self.oracle.set_phases(phases)
        if not self.oracle.solve_limited():
            return None
        if phases is None:  # There is no incumbent yet, and a level may take long.
            self._on_model(self.oracle.get_assignment(self._problem))
        if self.wght and self.compute() is None:
            return None
        return self.oracle.get_assignment(self._problem)

    def minimize_core(self) -> None:
        if len(self.core) <= _MAX_MINIMIZED_CORE:
            super().minimize_core()

    def finish_level(self) -> None:
        self._on_model(self.oracle.get_assignment(self._problem))
        super().finish_level()


def search_cores(context: SubsolverContext, _: np.random.Generator) -> None:
    """Search the problem in `context` until its optimum or its infeasibility is proved."""
    search: CoreSearch | None = None

    def record_work(seconds: float) -> None:
        if search:
            context.lower_bound = search.lower_bound
            if context.cost is not None:
                search.update_upper_bound(context.cost)
        context.record_work(seconds)

    search = CoreSearch(context.problem, record_work, context.update_incumbent)
    if (optimum := search.find_optimum(context.best_values)) is None:
        context.is_unsatisfiable = True
    else:
        context.lower_bound = search.lower_bound
        context.update_incumbent(optimum)
