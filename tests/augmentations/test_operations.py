"""Each operation does what the paper's appendix B says."""

import pytest
from hypothesis import given

import satlpa
from satlpa import Augmentation, Formula, augment
from tests import naive


def apply_operation(clauses, **settings):
    return list(augment(Formula.from_clauses(clauses), Augmentation(**settings), 0).formula)


@pytest.mark.parametrize(
    ("settings", "clauses", "expected"),
    [
        ({"up": 1, "up_share": 0.5}, [[1], [-1, 2]], [[2]]),
        ({"up": 1}, [[1], [-1, 2], [-2]], [[]]),
        ({"pl": 1}, [[1, 2], [1, -3]], []),
        ({"sc": 1}, [[1, 2], [1, 2, 3]], [[1, 2]]),
        ({"cr": 1}, [[1, 2], [-1, 3]], [[1, 2], [-1, 3], [2, 3]]),
        ({"cr": 1}, [[1], [-1]], [[1], [-1], []]),
        ({"ve": 1}, [[1], [-1]], [[]]),
    ],
)
def test_examples(settings, clauses, expected):
    assert naive.sort_clauses(apply_operation(clauses, **settings)) == naive.sort_clauses(expected)


@given(naive.draw_formulas())
def test_subsumption_removes_exactly_the_subsumed(formula):
    sets = [set(clause) for clause in formula]
    kept = [c for i, c in enumerate(sets) if c not in sets[:i] and not any(d < c for d in sets)]
    assert [set(c) for c in augment(formula, Augmentation(sc=1), 0).formula] == kept


@pytest.mark.parametrize("seed", range(10))
def test_elimination_leaves_all_resolvents(seed):
    formula = satlpa.generate("rand", n=12, m=40, seed=seed)
    result = augment(formula, Augmentation(ve=1, ve_share=0.01), seed)
    v = abs(int(result.extension.entries[list(result.extension.entries).index(0) + 1]))
    merged = [{*a, *b} - {v, -v} for a in formula if v in a for b in formula if -v in b]
    expected = [c for c in merged if not any(-x in c for x in c)]
    expected += [c for c in formula if v not in map(abs, c)]
    assert naive.sort_clauses(result.formula) == naive.sort_clauses(expected)


def test_propagation_undoes_added_units():
    formula = Formula.from_clauses(satlpa.generate("rand", n=40, m=150, seed=0), variables=50)
    added = augment(formula, Augmentation(au=1, au_share=0.1), 0).formula
    assert sorted(abs(c[0]) for c in added if len(c) == 1) == [51, 52, 53, 54]
    assert list(augment(added, Augmentation(up=1), 0).formula) == list(formula)


def test_shares_and_probabilities():
    formula = satlpa.generate("rand", n=100, m=430, seed=0)
    assert augment(formula, Augmentation(ve=1, cr=1), 0).applied["ve"] == 2
    assert augment(formula, Augmentation(cr=1), 0).applied == {"cr": 86}
    runs = sum("ve" in augment(formula, seed=seed).applied for seed in range(400))
    assert 55 < runs < 105
