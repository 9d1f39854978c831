import numpy as np
from hypothesis import given

import satlpa
from satlpa.search.portfolio import Portfolio
from satlpa.search.settings import Budget
from satlpa.solvers.interface import Run
from satlpa.solvers.local_search.walksat import WalkSat
from satlpa.solvers.registry import create_solver
from tests import naive


def run_walksat(formulas, restarts, steps):
    return Portfolio(create_solver("walksat"), "noop", Budget(restarts, steps)).search(formulas)


@given(naive.draw_formulas(empty=False) | naive.draw_weighted_formulas())
def test_it_reaches_the_optimum_of_a_tiny_formula(formula):
    [result] = run_walksat([formula], 20, 300)
    assert (np.inf if result.cost is None else result.cost) == naive.compute_optimum(formula)


def test_the_best_assignment_never_worsens_as_a_run_goes_on():
    formula = satlpa.generate("rand", n=300, m=1500, seed=0)
    costs = []
    for steps in range(1, 3000, 37):
        [[candidate]] = WalkSat().execute_run(Run(formula, 5, steps))
        costs.append(satlpa.expected_cost(formula, candidate.assignment))
    assert costs == sorted(costs, reverse=True)
    assert costs[-1] < costs[0] / 4


def test_it_solves_formulas_at_the_threshold():
    formulas = [satlpa.generate("rand", n=100, m=425, only="sat", seed=s) for s in range(10)]
    assert [result.cost for result in run_walksat(formulas, 10, 100_000)] == [0] * 10


def test_slices_stay_short_when_a_flip_visits_many_clauses():
    formula = satlpa.Formula.from_clauses([[1], [-1], *([1, v] for v in range(2, 20_000))])
    assert len(list(WalkSat().execute_run(Run(formula, 0, 20_000)))) > 10
