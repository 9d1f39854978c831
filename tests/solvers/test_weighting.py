import itertools

import numpy as np
import pytest

import satlpa
from satlpa import Formula
from satlpa.formula.linear import LinearConstraints
from satlpa.objective.cost import compute_score
from satlpa.solvers.local_search.weighting.search import run_weighting_search
from satlpa.solvers.local_search.weighting.state import WeightingParameters
from tests import naive

PARAMETERS = WeightingParameters(1.0, 1.001, 50, 0.1, 2)


def find_best_score(formula, slice_count, linear=None):
    """The score of the last reported assignment, after checking that each one improves."""
    run = run_weighting_search(formula, np.zeros(formula.variables, bool), PARAMETERS, 0, linear)
    slices = itertools.islice(run, slice_count)
    scores = [compute_score(formula, best, linear) for _, best in slices if best is not None]
    assert scores == sorted(set(scores), reverse=True)
    return scores[-1] if scores else None


def draw_model(seed, scale):
    """Hard and soft constraints on 8 variables, with coefficients that floats cannot tell apart."""
    rng = np.random.default_rng(seed)
    variables = np.array([rng.permutation(8)[:5] + 1 for _ in range(6)])
    literals = (variables * rng.choice([-1, 1], variables.shape)).astype(np.int32)
    coefficients = scale * rng.integers(1, 4, literals.shape) + rng.integers(0, 3, literals.shape)
    hard = np.arange(6) < 3
    linear = LinearConstraints(
        literals.ravel(),
        coefficients.ravel(),
        np.arange(0, 31, 5),
        scale * rng.integers(2, 6, 6) + rng.integers(0, 3, 6),
        np.where(hard, 0, rng.integers(1, 20, 6)).astype(np.uint64),
        hard,
    )
    clauses = [[1, -2, 3], *([variable] for variable in range(1, 9))]
    return Formula.from_clauses(clauses, weights=[None, *rng.integers(1, 9, 8)]), linear


@pytest.mark.parametrize("scale", [1, 2**58])
def test_linear_constraints_get_the_optimum(scale):
    for seed in range(15):
        formula, linear = draw_model(seed, scale)
        optimum = min(
            compute_score(formula, np.array(x), linear) for x in naive.iterate_assignments(8)
        )
        expected = None if optimum.violated_hard_count else optimum
        assert find_best_score(formula, 1, linear) == expected


def test_a_heavy_clause_that_must_be_violated_leaves_the_light_cost_as_it_is():
    cover = satlpa.generate("set-cover", sets=200, elements=300, p=0.03, seed=0)
    weights = [*np.where(cover.hard, None, cover.weights), None, 2**60]
    tiered = Formula.from_clauses([*cover, [201], [-201]], weights=weights)
    assert find_best_score(tiered, 8).cost - 2**60 <= 1.01 * find_best_score(cover, 4).cost
