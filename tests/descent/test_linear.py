"""The descent on linear constraints."""

import itertools

import numpy as np
import pytest

import satlpa
from satlpa import ConstraintModel, Formula
from satlpa.formula.linear import LinearConstraints
from satlpa.objective.cost import compute_score
from satlpa.solvers.descent.features import FEATURE_COUNT, compute_features
from satlpa.solvers.descent.linear_layout import build_linear_layout
from tests.descent.cases import PROBLEMS, make_formula, make_linear


def make_constraint(coefficients, bound):
    count = len(coefficients)
    terms = np.arange(1, count + 1, dtype=np.int32), np.array(coefficients), np.array([0, count])
    return LinearConstraints(*terms, np.array([bound]), np.zeros(1, np.uint64), np.ones(1, bool))


@pytest.mark.parametrize("command", [satlpa.solve, satlpa.optimize])
@pytest.mark.parametrize("soft_count", [0, 3])
def test_descent_alone_finds_the_optimum_of_a_small_model(command, soft_count):
    model = ConstraintModel(make_formula({3: 2}, {1: 20}, 21), make_linear(6, soft_count, 21))
    expected = satlpa.optimize(model, finish="cdcl")
    assert expected.optimal
    result = command(model, finish="none", restarts=3, steps=500)
    assert result.cost == compute_score(model, result.assignment).cost == expected.cost


@pytest.mark.parametrize(("coefficients", "bound"), [([9, 2, 3, 4], 10), ([1000, 1, 1, 1], 1001)])
def test_saturated_constraint_has_the_same_models(coefficients, bound):
    layout = build_linear_layout(Formula.from_clauses([], 4), make_constraint(coefficients, bound))
    for values in itertools.product([0, 1], repeat=4):
        is_violated = layout.linear.coefficients @ values > layout.linear.bounds[0, 1]
        assert is_violated == (np.dot(coefficients, values) > bound)


@pytest.mark.parametrize("bound", [-1, 9])
def test_constant_constraint_is_omitted(bound):
    layout = build_linear_layout(Formula.from_clauses([], 3), make_constraint([2, 3, 4], bound))
    assert layout.literal_count == 0
    assert np.isfinite(compute_features(layout)).all()


def test_features_have_the_network_input_size():
    assert compute_features(build_linear_layout(*PROBLEMS["soft linear"])).shape[1] == FEATURE_COUNT


def test_checkpoint_without_a_linear_network_uses_the_bundled_one(request):
    model = satlpa.generate("knapsack", items=30, seed=0)
    released = request.path.parents[1] / "released" / "descent.safetensors"
    first, second = (
        satlpa.solve(model, checkpoint=path, finish="none", restarts=0, steps=20).model
        for path in (released, None)
    )
    assert first == second
