"""Finding a feasible assignment with CaDiCaL, and then better ones near the incumbent.

CaDiCaL decides each variable as the incumbent does, so a model that is forced to satisfy one more
objective literal changes little else. Two kinds of pass alternate, after Nadel's Polosat (2020) and
Mrs Beaver (2018).
"""

import itertools

import numpy as np

from satlpa.runtime.jit.arrays import Bools, Int64s
from satlpa.solvers.cdcl.pysat_adapter import CADICAL
from satlpa.solvers.cdcl.repair import find_nearby_model
from satlpa.solvers.maxsat.objective_literals import ObjectiveLiterals
from satlpa.solvers.maxsat.oracle import Oracle
from satlpa.solvers.time_slicing import SubsolverContext

_GUIDED_CONFLICTS = 2000
"""CaDiCaL never drops given phases, which can ruin a long search. After this, it starts anew."""
_CONFLICTS_PER_LITERAL = 300


def improve_models(context: SubsolverContext, rng: np.random.Generator) -> None:
    """Improve the incumbent of `context` without end, in orders that `rng` perturbs."""
    improver = _Improver(context)
    if context.cost is None and not (improver.find_guided_model() or _find_model(context)):
        context.is_unsatisfiable = True
        return
    for number in itertools.count():
        order = improver.order_by_weight(rng, deviation=0.5 * rng.random() * min(number, 2))
        if number % 2:
            improver.force_each_literal(order)
        else:
            uses_hints = number % 4 == 2 and context.phase_hints is not None
            improver.fix_greedily(
                order, context.phase_hints if uses_hints else context.get_incumbent()
            )
        context.record_work(1e-4)


def _find_model(context: SubsolverContext) -> bool:
    """Search without phases until any subsolver has a model, or until there is provably none."""
    oracle, problem = Oracle(CADICAL, context.record_work), context.problem
    oracle.add_problem(problem.select(problem.hard))
    oracle.conf_budget(10 * _GUIDED_CONFLICTS)
    while context.cost is None:
        if answer := oracle.solve_limited():
            context.update_incumbent(oracle.get_assignment(problem))
        elif answer is False:
            return False
    oracle.delete()
    return True


class _Improver:
    def __init__(self, context: SubsolverContext) -> None:
        self._context, self._objective = context, ObjectiveLiterals(context.problem)
        # Eliminated variables would have to be restored for each assumption.
        self._oracle = Oracle(CADICAL, context.record_work, elim=0, lucky=0)
        self._oracle.add_problem(self._objective.clauses)
        self._oracle.add_clause([(last := self._objective.clauses.variables), -last])
        self._phases: Bools | None = None

    def find_guided_model(self) -> bool:
        """Search briefly near the initial answer or the phase hints. Return True for a model."""
        context, hints = self._context, self._context.phase_hints
        if context.initial is not None:
            model = find_nearby_model(self._oracle, context.problem, context.initial)
            if model is not None:
                context.update_incumbent(model)
                return True
        self._set_phases(
            np.zeros(self._context.problem.variables, bool) if hints is None else hints
        )
        return self._solve_assuming([], _GUIDED_CONFLICTS) is not None

    def order_by_weight(self, rng: np.random.Generator, deviation: float) -> Int64s:
        """Sort the objective's indices by falling log weight, plus noise of this `deviation`."""
        noise = rng.standard_normal(len(self._objective.weights)) * (deviation + 1e-6)
        return np.argsort(noise - np.log(self._objective.weights.astype(float)))

    def force_each_literal(self, order: Int64s) -> None:
        """For each literal in `order` that the incumbent falsifies, look for a model with it."""
        incumbent = is_true = None
        for index in order:
            if incumbent is not self._context.best_values:
                incumbent = self._context.get_incumbent()
                is_true = self._set_phases(incumbent)
            if is_true is not None and not is_true[index]:
                self._solve_assuming([int(self._objective.literals[index])], _CONFLICTS_PER_LITERAL)

    def fix_greedily(self, order: Int64s, guide: Bools | None) -> None:
        """Starting near `guide`, satisfy each literal in `order` if that loses no earlier one."""
        self._set_phases(guide)
        if (model := self._solve_assuming([], _GUIDED_CONFLICTS)) is None:
            return
        fixed, is_true = list[int](), self._set_phases(model)
        for index in order:
            fixed.append(int(self._objective.literals[index]))
            if not is_true[index]:
                if (model := self._solve_assuming(fixed, _CONFLICTS_PER_LITERAL)) is None:
                    fixed.pop()
                else:
                    is_true = self._set_phases(model)

    def _solve_assuming(self, assumptions: list[int], conflict_limit: int) -> Bools | None:
        self._oracle.conf_budget(conflict_limit)
        if not self._oracle.solve_limited(assumptions):
            return None
        model = self._oracle.get_assignment(self._context.problem)
        self._context.update_incumbent(model)
        return model

    def _set_phases(self, guide: Bools | None) -> Bools:
        """Prefer every objective literal, and otherwise `guide`. Return which it satisfies."""
        assert guide is not None
        phases = self._objective.extend_assignment(guide)
        variables, signs = np.abs(self._objective.literals) - 1, self._objective.literals > 0
        is_true: Bools = phases[variables] == signs
        phases[variables] = signs
        changed = None if self._phases is None else np.flatnonzero(phases != self._phases)
        self._oracle.set_phases(phases, changed)
        self._phases = phases
        self._context.record_work(3e-5 + 2e-8 * len(phases))
        return is_true
