import math

import numpy as np
import pytest
from hypothesis import given

import satlpa
from satlpa import Formula, Status
from satlpa.solvers.survey import solver
from satlpa.solvers.survey.decimation import Decimation
from satlpa.solvers.survey.propagation import UNASSIGNED
from satlpa.solvers.survey.suitability import is_likely_random
from tests import naive


def generate_k_sat(k, n, ratio):
    return satlpa.generate("rand", k=k, n=n, m=round(n * ratio), seed=0)


def create_decimation(formula):
    return Decimation(
        formula, np.full(formula.variables, UNASSIGNED, np.int8), np.random.default_rng(0)
    )


def test_a_sweep_follows_the_equations():
    mixed = Formula.from_clauses(
        [*generate_k_sat(3, 12, 3), *generate_k_sat(2, 12, 0.5), *generate_k_sat(5, 12, 2)]
    )
    state, literals = create_decimation(mixed), mixed.literals.tolist()
    surveys = (1 - state._slacks).astype(float)

    def compute_pressure(i):
        own, opposite = (
            math.prod(
                1 - surveys[j] for j, x in enumerate(literals) if x == query_literal and j != i
            )
            for query_literal in (literals[i], -literals[i])
        )
        return own * (1 - opposite) / (own + opposite - own * opposite)

    for clause in map(range, mixed.offsets[:-1], mixed.offsets[1:]):
        surveys[clause] = [math.prod(compute_pressure(j) for j in clause if j != i) for i in clause]
    state.update_surveys()
    np.testing.assert_allclose(1 - state._slacks, surveys, atol=1e-5)


@pytest.mark.parametrize(("ratio", "sign"), [(4.15, 1), (4.35, -1)])
def test_the_complexity_changes_its_sign_at_the_threshold(ratio, sign):
    state = create_decimation(generate_k_sat(3, 20_000, ratio))
    for _ in range(60):
        state.update_surveys()
    assert 0.003 < sign * state.compute_complexity() < 0.015


@pytest.mark.parametrize(("k", "n", "ratio"), [(3, 20_000, 4.18), (4, 5000, 9.4), (5, 4000, 18.5)])
def test_the_default_satisfies_a_hard_random_formula(k, n, ratio):
    result = satlpa.optimize(generate_k_sat(k, n, ratio))
    assert (result.cost, result.found_by) == (0, "survey")


@given(naive.draw_formulas() | naive.draw_weighted_formulas())
def test_decimation_never_leads_to_a_proof(formula):
    result = satlpa.optimize(formula, method="survey", restarts=2, steps=50, finish=None)
    if result.cost is not None:
        assert result.cost == naive.compute_cost(formula, result.assignment)
    assert result.status != Status.UNSATISFIABLE or (formula.lengths == 0).any()
    assert not result.optimal or result.cost == naive.compute_optimum(formula)


def test_wrong_decisions_are_undone(monkeypatch):
    fix_variables, corrupted = Decimation.fix_variables, []

    def fix_with_errors(self, count):
        if not corrupted and np.mean(self.values != UNASSIGNED) > 0.25:
            corrupted.append(np.flatnonzero(self.values == UNASSIGNED)[:2000])
            self.values[corrupted[0]] = 0
        fix_variables(self, count)

    monkeypatch.setattr(Decimation, "fix_variables", fix_with_errors)
    result = satlpa.optimize(generate_k_sat(3, 10_000, 4.15), method="survey", steps=10**6)
    assert result.trace[0].cost > 0
    assert result.cost == 0


def test_the_default_leaves_other_formulas_to_the_descent(monkeypatch):
    planted = satlpa.generate("planted-color", k=3, nodes=2000, degree=4.6, seed=0)
    skewed = satlpa.generate("ps", n=5000, m=21_000, seed=0)
    local = satlpa.generate("ca", n=5000, ratio=4.2, communities=20, seed=0)
    others = (
        planted,
        skewed,
        local,
        generate_k_sat(3, 5000, 3),
        generate_k_sat(3, 5000, 6),
        generate_k_sat(3, 500, 4.2),
    )
    assert not any(map(is_likely_random, others))
    monkeypatch.setattr(solver, "_run_walksat", None)
    assert is_likely_random(too_dense := generate_k_sat(3, 5000, 4.5))
    assert satlpa.optimize(too_dense, time_limit=0.5).found_by == "adaptive"


def test_the_descent_alone_has_no_surveys():
    result = satlpa.optimize(generate_k_sat(3, 5000, 4.15), finish="none", time_limit=0.3)
    assert result.found_by == "adaptive"


def test_a_search_that_is_cut_short_has_an_assignment():
    assert satlpa.optimize(generate_k_sat(3, 5000, 4.2), method="survey", time_limit=1e-4).cost > 0


def test_values_that_units_have_forced_can_be_flipped_again():
    clauses = [[1], *(clause for i in range(2, 12) for clause in ([-1, i], [-i]))]
    assert satlpa.optimize(Formula.from_clauses(clauses), method="survey", restarts=0).cost == 1
