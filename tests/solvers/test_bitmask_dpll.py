import numpy as np
import pytest
from hypothesis import given

import satlpa
from satlpa.solvers.cdcl import bitmask_dpll
from satlpa.solvers.cdcl.cadical import find_easy_model, measure_effort
from satlpa.solvers.cdcl.sat_queries import ConflictLimitError
from tests import naive


def solve_formula(formula):
    model = np.empty(formula.variables, np.bool_)
    outcome = bitmask_dpll.solve_clauses(formula.literals, formula.offsets, model)
    assert outcome != bitmask_dpll.SATISFIABLE or naive.compute_cost(formula, model) == 0
    return outcome


@given(naive.draw_formulas())
def test_it_agrees_with_brute_force(formula):
    assert solve_formula(formula) == (naive.compute_optimum(formula) == 0)


@pytest.mark.parametrize(("k", "n", "ratio"), [(2, 64, 1.3), (3, 64, 4.3), (5, 20, 21)])
def test_it_agrees_with_cadical(k, n, ratio):
    formulas = [satlpa.generate("rand", k=k, n=n, ratio=ratio, seed=seed) for seed in range(30)]
    expected = [measure_effort(formula, 10**6).satisfiable for formula in formulas]
    assert [solve_formula(formula) for formula in formulas] == expected
    assert set(expected) == {False, True}


def test_a_hard_formula_is_left_to_others():
    formula = satlpa.generate("rand", k=7, n=60, ratio=100, seed=0)
    assert solve_formula(formula) == bitmask_dpll.UNDECIDED
    with pytest.raises(ConflictLimitError):
        find_easy_model(formula)
