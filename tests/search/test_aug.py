import numpy as np
from hypothesis import given, settings

import satlpa
from satlpa import Augmentation
from satlpa.common.seeds import derive_seed
from satlpa.objective.cost import find_violated_clauses
from satlpa.search.settings import AugOptions
from satlpa.search.state import SearchState
from satlpa.search.strategies.aug import Aug
from satlpa.search.strategies.interface import Outcome
from satlpa.solvers.preprocessing import create_simplified_bases
from tests import naive


def create_strategy(formula, augmentation):
    bases = create_simplified_bases(formula, derive_seed(0, formula.digest, 0))
    return Aug(SearchState(formula, keep_numbering=True), bases, AugOptions(augmentation))


@settings(max_examples=200)
@given(naive.draw_formulas())
def test_guided_augmentations_keep_the_label_and_lift(formula):
    aug = create_strategy(formula, Augmentation(up=0.5, pl=0.5, au=0.5, ve=1, cr=1, sc=1))
    rng = np.random.default_rng(0)
    for restart in range(1, 4):
        probabilities = rng.random(formula.variables)
        aug.observe_outcome(Outcome(probabilities < 0.5, probabilities))
        drawn = aug.plan_run(restart, seed=restart).variant.augmented
        assert naive.is_satisfiable(drawn.formula) == naive.is_satisfiable(formula)
        for model in naive.iterate_models(drawn.formula, 20):
            assert naive.compute_cost(formula, drawn.lift(np.array(model))) == 0


def test_the_work_goes_where_clauses_stayed_violated():
    formula = satlpa.generate("rand", n=300, m=1800, seed=0)
    stuck = satlpa.optimize(formula, restarts=0).assignment
    violated = formula.select(find_violated_clauses(formula, stuck))

    def plan_restart(augmentation):
        aug = create_strategy(formula, augmentation)
        aug.observe_outcome(Outcome(stuck, stuck.astype(float)))
        return aug.plan_run(1, 0).variant.augmented.formula

    assert naive.sort_clauses(plan_restart(Augmentation())) == naive.sort_clauses(
        [*formula, *violated]
    )
    eliminated = ~plan_restart(Augmentation(ve=1)).mask_used_variables()
    assert eliminated.any()
    assert violated.mask_used_variables()[eliminated].all()
