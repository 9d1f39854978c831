"""A heavy tier of soft weights does not hide the light clauses from any local search."""

import numpy as np
import pytest

import satlpa
from satlpa import Formula
from satlpa.objective.cost import compute_score
from satlpa.objective.merging import merge_assignments
from satlpa.objective.scaling import compute_search_weights
from satlpa.objective.tiers import compress_costs, find_tiers
from satlpa.solvers.interface import Run
from satlpa.solvers.registry import create_solver
from tests import naive

HEAVY = 2**60


def add_clauses(formula, clauses, weight):
    weights = np.where(formula.hard, None, formula.weights).tolist()
    return Formula.from_clauses([*formula, *clauses], weights=weights + [weight] * len(clauses))


def make_max_2_sat():
    weights = np.random.default_rng(0).integers(1, 10, 1000)
    return Formula.from_clauses(satlpa.generate("rand", n=200, m=1000, k=2, seed=0), 0, weights)


def run_solver(name, formula, step_count):
    slices = create_solver(name).search([Run(formula, 0, step_count)])
    return min(compute_score(formula, found.assignment) for batch in slices for found in batch)


@pytest.mark.parametrize("max_weight", [1, 100, 10**6, 10**15])
def test_uniform_weights_have_no_tiers(max_weight):
    for seed in range(100):
        weights = np.random.default_rng(seed).integers(1, max_weight + 1, 500, np.uint64)
        assert find_tiers(weights) is None


def test_compressed_costs_keep_the_order_of_assignments():
    weights = np.array([1, 5, 5, 9, 10**9, 3 * 10**9, 10**9, HEAVY, 2 * HEAVY], np.uint64)
    subsets = np.array(list(naive.iterate_assignments(len(weights))))
    exact, compressed = subsets @ weights, subsets @ compress_costs(weights)
    assert compressed.max() < 1000
    assert (np.argsort(exact, stable=True) == np.argsort(compressed, stable=True)).all()


@pytest.mark.parametrize(("name", "step_count"), [("adaptive", 500), ("annealing", 1000)])
@pytest.mark.parametrize("clauses", [[[201]], [[201], [-201]]], ids=str)
def test_a_heavy_clause_leaves_the_light_cost_as_it_is(name, step_count, clauses):
    light = make_max_2_sat()
    expected = run_solver(name, light, step_count).cost
    cost = run_solver(name, add_clauses(light, clauses, HEAVY), step_count).cost
    assert cost - HEAVY * (len(clauses) - 1) <= 1.01 * expected


@pytest.mark.parametrize(
    ("name", "step_count"),
    [("adaptive", 500), ("annealing", 1000), ("adam", 2000), ("walksat", 20_000)],
)
def test_many_heavy_clauses_do_as_well_as_hard_ones(name, step_count):
    hard = satlpa.generate("set-cover", sets=200, elements=300, p=0.03, seed=0)
    soft = Formula.from_clauses(hard, weights=np.where(hard.hard, 2**55, hard.weights))
    expected = run_solver(name, hard, step_count).cost
    assert run_solver(name, soft, step_count).cost <= 1.15 * expected


def test_the_descent_pays_a_high_light_cost_for_a_heavy_clause():
    cover = satlpa.generate("set-cover", sets=200, elements=300, p=0.03, seed=0)
    implications = [[-201, variable] for variable in range(1, 101)]
    formula = add_clauses(add_clauses(cover, implications, None), [[201]], HEAVY)
    assert run_solver("adaptive", formula, 500) < (0, HEAVY)


def test_the_networks_see_the_light_weights_on_their_usual_scale():
    light = make_max_2_sat()
    weights = compute_search_weights(add_clauses(light, [[1]], HEAVY))
    np.testing.assert_allclose(weights[:-1], compute_search_weights(light), rtol=1e-6)


def test_heavy_clauses_that_cancel_leave_the_light_one_to_decide():
    formula = Formula.from_clauses([[1], [1], [-1]], weights=[5, HEAVY, HEAVY])
    assert satlpa.round_probabilities(formula, [0.5]).tolist() == [True]
    assert merge_assignments(formula, np.array([True]), np.array([False])).tolist() == [True]


@pytest.mark.parametrize("base", [2, 10])
def test_geometric_weights_do_not_hide_the_light_clauses(base):
    light = formula = make_max_2_sat()
    for power in range(1, int(40 / np.log2(base))):
        formula = add_clauses(formula, [[light.variables + power]], 10 * base**power)
    expected, actual = (run_solver("adaptive", each, 2000).cost for each in (light, formula))
    assert actual <= 1.01 * expected
