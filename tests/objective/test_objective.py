import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from satlpa import Formula, expected_cost, round_probabilities
from satlpa.objective.cost import compute_score
from tests import naive

PROBABILITIES = st.lists(st.sampled_from([0, 0.5, 1]) | st.floats(0, 1), min_size=8, max_size=8)


@given(naive.draw_formulas(), PROBABILITIES)
def test_the_loss_is_the_expectation(formula, p):
    p = p[: formula.variables]
    expectation = sum(
        naive.compute_cost(formula, values)
        * math.prod(q if value else 1 - q for q, value in zip(p, values, strict=True))
        for values in naive.iterate_assignments(formula.variables)
    )
    assert expected_cost(formula, p) == pytest.approx(expectation)


@settings(max_examples=300)
@given(naive.draw_formulas() | naive.draw_weighted_formulas(), PROBABILITIES)
def test_rounding_never_ends_above_the_expected_cost(formula, p):
    p = p[: formula.variables]
    rounded = round_probabilities(formula, p)
    assert expected_cost(formula, rounded) <= expected_cost(formula, p) + 1e-9


@given(naive.draw_formulas() | naive.draw_weighted_formulas(), PROBABILITIES)
def test_the_score_is_the_naive_count(formula, p):
    values = np.array(p) > 0.5
    broken, cost = compute_score(formula, values)
    assert (math.inf if broken else cost) == naive.compute_cost(formula, values)


def test_rounding_satisfies_a_clause_whose_product_underflows():
    formula = Formula.from_clauses([range(1, 100_001)])
    assert round_probabilities(formula, np.full(100_000, 0.5)).any()
