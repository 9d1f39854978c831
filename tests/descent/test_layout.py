"""The layout, the weights and the features of a formula."""

import numpy as np
import pytest

from satlpa import Formula
from satlpa.solvers.descent.clause_layout import build_layout
from satlpa.solvers.descent.features import compute_features
from satlpa.solvers.descent.parameters import GROUP_COUNT
from satlpa.solvers.descent.weights import compute_weights_and_costs
from tests.descent.cases import FORMULAS


def get_weights(formula):
    pairs = zip(formula.hard, formula.weights.tolist(), strict=True)
    return [None if hard else weight for hard, weight in pairs]


def permute_formula(formula):
    """The same formula with other names, signs and orders."""
    rng, clauses = np.random.default_rng(1), list(formula)
    names = (rng.permutation(formula.variables) + 1) * rng.choice([-1, 1], formula.variables)
    order = rng.permutation(len(clauses))
    renamed = [rng.permutation(np.sign(clauses[c]) * names[np.abs(clauses[c]) - 1]) for c in order]
    weights = [get_weights(formula)[c] for c in order] if formula.weighted else None
    return Formula.from_clauses(renamed, formula.variables, weights)


@pytest.mark.parametrize("name", FORMULAS)
def test_features_do_not_depend_on_names_signs_or_order(name):
    original, permuted = (
        compute_features(build_layout(f)) for f in (FORMULAS[name], permute_formula(FORMULAS[name]))
    )
    np.testing.assert_allclose(original, permuted, atol=1e-4, equal_nan=False)


def test_features_differ_between_formulas():
    tables = [
        compute_features(build_layout(formula)).round(1).tobytes() for formula in FORMULAS.values()
    ]
    assert len(set(tables)) == len(FORMULAS)


def test_cases_cover_every_group_and_both_kinds_of_binary_clauses():
    layouts = [build_layout(formula) for formula in FORMULAS.values()]
    members = sum(np.diff(layout.clauses.group_starts) for layout in layouts)
    assert np.count_nonzero(members) == GROUP_COUNT
    kinds = {each.has_soft_binary for each in layouts if each.weighted and each.has_binary}
    assert kinds == {False, True}


def test_clauses_that_cannot_matter_change_nothing():
    formula, weightless = FORMULAS["hard binary"], [[1, 2]] * 100 + [[1, 2, 3], []]
    weights = get_weights(formula) + [0] * len(weightless)
    padded = Formula.from_clauses([*formula, *weightless], formula.variables, weights)
    np.testing.assert_equal(build_layout(padded), build_layout(formula))


def test_a_hard_clause_weighs_what_its_cheapest_literal_costs():
    soft, weights = [[-1], [-2], [-3]], [1, 4, 25]  # Their mean is 10.

    def compute_hard_terms(*hard):
        formula = Formula.from_clauses([*soft, *hard], weights=weights + [None] * len(hard))
        return compute_weights_and_costs(formula)[len(soft) :]

    np.testing.assert_allclose(
        compute_hard_terms([1, 2], [2, 3], [4]), [[0.1, 4], [0.4, 4], [2.5, 4]]
    )
    # Making 1 true may now break the second clause.
    np.testing.assert_allclose(compute_hard_terms([1, 3], [-1, 4])[0], [1, 4])
