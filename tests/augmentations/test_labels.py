"""No chain of operations changes a label, and every model lifts."""

import math
import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import satlpa
from satlpa import Augmentation, Augmented, Extension, Formula, augment
from satlpa.augmentations.registry import OPERATIONS
from satlpa.augmentations.settings import GROWTH_ALLOWANCE
from tests import naive

SHARES = st.sampled_from([0.1, 0.5, 1.0])
ONE_OPERATION = st.builds(
    lambda name, share, renew: Augmentation(**{name: 1, f"{name}_share": share}, renew=renew),
    st.sampled_from(list(OPERATIONS)),
    SHARES,
    st.sampled_from([0, 1]),
)
CHAINS = st.lists(ONE_OPERATION, min_size=1, max_size=6)
EVERYTHING = Augmentation(**dict.fromkeys(OPERATIONS, 0.6), ve_share=0.3, rounds=3)
DIVERSE = Augmentation.preset("diverse", rounds=10)


def chain_operations(formula, steps, seed):
    """Every third seed shuffles after each step."""
    result = Augmented.from_unchanged(formula)
    for step in steps:
        result = result.then(augment(result.formula, step, seed, shuffle=seed % 3 == 2))
    return result


def check_augmentation(result, limit):
    original, formula = result.original, result.formula
    assert naive.is_satisfiable(formula) == naive.is_satisfiable(original)
    assert formula.variables >= original.variables
    assert satlpa.parse(satlpa.dimacs(formula)) == formula, "a variable is repeated in a clause"
    for model in naive.iterate_models(formula, limit):
        assert naive.compute_cost(original, result.lift(np.array(model))) == 0
    for model in naive.iterate_models(original, limit):
        assert naive.compute_cost(formula, result.carry(np.array(model))) == 0


@settings(max_examples=600)
@given(naive.draw_formulas(), CHAINS, st.integers(0, 99))
def test_chains_on_odd_formulas(original, steps, seed):
    check_augmentation(chain_operations(original, steps, seed), limit=64)


@pytest.mark.parametrize(
    ("family", "parameters"),
    [
        ("rand", {"n": 20, "m": 88}),
        ("rand", {"n": 25, "m": 35, "k": 2}),
        ("domset", {"nodes": 8, "p": 0.25, "k": 2}),
        ("kclique", {"nodes": 8, "p": 0.25}),
        ("kcolor", {"nodes": 10, "p": 0.4}),
    ],
)
def test_families_on_both_sides_of_the_threshold(family, parameters):
    labels = set()
    for seed in range(60):
        original = satlpa.generate(family, seed=seed, **parameters)
        check_augmentation(
            chain_operations(original, [DIVERSE if seed % 2 else EVERYTHING], seed), limit=5
        )
        labels.add(naive.is_satisfiable(original))
    assert labels == {True, False}


@settings(max_examples=300)
@given(naive.draw_weighted_formulas(), CHAINS, st.integers(0, 99))
def test_a_weighted_formula_keeps_its_optimum(original, steps, seed):
    result = chain_operations(original, steps, seed)
    best = satlpa.label(result.formula, optimum=True)
    assert (math.inf if best.optimum is None else best.optimum) == naive.compute_optimum(original)
    if best.model:
        assert naive.compute_cost(original, result.lift(best.model)) == best.optimum


@pytest.mark.parametrize("name", [name for name, entry in OPERATIONS.items() if entry.soft])
@pytest.mark.parametrize("heaviest", [5, 2**58])
def test_an_operation_on_soft_clauses_keeps_every_cost(name, heaviest):
    changed = 0
    for seed in range(25):
        rng = random.Random(seed)
        lists = [rng.sample(range(1, 6), rng.randint(1, 4)) for _ in range(20)]
        clauses = [[v * rng.choice((1, -1)) for v in variables] for variables in lists]
        formula = Formula.from_clauses(clauses, 5, [rng.randint(0, heaviest) for _ in clauses])
        result = augment(
            formula, Augmentation(**{name: 1, f"{name}_share": 1}, rounds=3), seed
        ).formula
        changed += result != formula
        assert satlpa.parse(satlpa.dimacs(result)) == result
        assert all(
            naive.compute_cost(result, x) == naive.compute_cost(formula, x)
            for x in naive.iterate_assignments(5)
        )
    assert changed > 20


@pytest.mark.parametrize("growth", [1, 1.5, 3])
@pytest.mark.parametrize("dense", [{"n": 30, "m": 900}, {"n": 60, "m": 200, "k": 9}])
def test_growth_is_bounded_over_all_rounds(dense, growth):
    formula = satlpa.generate("rand", seed=0, **dense)
    greedy = Augmentation(au=1, ve=1, cr=1, ve_share=1, cr_share=1, rounds=8, max_growth=growth)
    size = len(augment(formula, greedy, 0).formula.literals)
    assert len(formula.literals) < size <= growth * len(formula.literals) + GROWTH_ALLOWANCE


def test_a_map_survives_its_file(tmp_path):
    formula = satlpa.generate("rand", n=30, m=60, seed=0)
    extension = augment(formula, Augmentation(pl=1, ve=1, ve_share=0.5), 0).extension
    extension.write(tmp_path / "f.map")
    assert all(line.split().count("0") == 2 for line in (tmp_path / "f.map").open())
    assert Extension.read(tmp_path / "f.map").entries.tolist() == extension.entries.tolist() != []
