import numpy as np
import pytest

import satlpa
from tests import naive
from tests.solvers.test_weighting import find_best_score

TIGHT = {
    "rostering": {"nurses": (1, 5), "days": (1, 9), "shifts": (1, 3), "cover": 1},
    "timetabling": {"exams": (1, 12), "slots": (1, 5), "students": 60},
    "facility-location": {"facilities": (1, 3), "customers": (1, 7), "capacity": 1},
    "bin-packing": {"items": (1, 9), "capacity": (3, 50), "fill": 1},
    "assignment": {"agents": (1, 3), "jobs_per_agent": (1, 3), "capacity": 0},
    "knapsack": {"items": (1, 9), "dimensions": (1, 3), "capacity": (0.0, 1.0)},
    "set-partitioning": {"sets": (1, 9), "elements": (3, 20), "max_size": 3},
    "planted-cardinality": {"n": (6, 30), "m": 100, "k": (4, 6), "at_least": 2},
}


@pytest.mark.parametrize("family", TIGHT)
def test_the_smallest_and_tightest_models_are_feasible(family):
    for seed in range(8):
        model = satlpa.generate(family, seed=seed, **TIGHT[family])
        assert find_best_score(model.formula, 1, model.linear).violated_hard_count == 0


def test_a_roster_obeys_its_rules():
    model = satlpa.generate("rostering", nurses=4, days=9, seed=0)
    for values in naive.iterate_models(model.to_cnf().select_required_clauses(), 10):
        works = np.reshape(values[: model.variables], (4, 9, 3))
        on_duty, shifts = works.any(axis=2), works.argmax(axis=2)
        assert works.sum(axis=2).max() == 1
        assert not any(on_duty[:, day : day + 6].all(axis=1).any() for day in range(4))
        assert not (on_duty[:, 1:] & (shifts[:, 1:] < shifts[:, :-1])).any()


def test_the_optimum_of_bin_packing_is_a_third_of_the_items():
    model = satlpa.generate("bin-packing", items=12, fill=1, seed=0)
    assert find_best_score(model.formula, 1, model.linear) == (0, 4)


def test_a_majority_vote_does_not_find_the_planted_model():
    model = satlpa.generate("planted-cardinality", n=100, ratio=100, seed=0)
    literals = model.linear.literals
    votes = np.bincount(np.abs(literals) - 1, -np.sign(literals))
    assert np.abs(votes).mean() < 1.2 * (2 * 1000 / np.pi) ** 0.5  # As for 1,000 fair coins.
