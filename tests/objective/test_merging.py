import numpy as np
from hypothesis import given
from hypothesis import strategies as st

import satlpa
from satlpa.objective.cost import compute_score
from satlpa.objective.merging import merge_assignments
from satlpa.solvers.descent.solver import Descent
from tests import naive

VALUES = st.lists(st.booleans(), min_size=8, max_size=8).map(np.array)


@given(naive.draw_formulas() | naive.draw_weighted_formulas(), VALUES, VALUES)
def test_the_result_is_no_worse_than_either_and_keeps_what_they_share(formula, one, other):
    both = merge_assignments(formula, one, other)
    assert compute_score(formula, both) <= min(
        compute_score(formula, one), compute_score(formula, other)
    )
    assert (both == one)[one == other].all()


def test_each_region_takes_its_cheaper_values():
    clauses = [[-1, -2], [1], [2], [-3, -4], [3], [4]]
    formula = satlpa.Formula.from_clauses(clauses, weights=[None, 5, 1, None, 1, 5])
    one = np.array([True, False, True, False])
    assert merge_assignments(formula, one, ~one).tolist() == [True, False, False, True]


def test_merging_the_lanes_lowers_the_cost_of_a_large_formula(monkeypatch):
    formula = satlpa.generate("independent-set", nodes=5000, p=0.001, seed=0)
    options = {"restarts": 0, "steps": 200, "finish": None}
    with_merging = satlpa.optimize(formula, **options).cost
    monkeypatch.setattr(Descent, "merges", False)
    assert with_merging < satlpa.optimize(formula, **options).cost
