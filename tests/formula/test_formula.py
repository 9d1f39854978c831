import pickle

import numpy as np
import pytest
from hypothesis import given

from satlpa import Formula, SatlpaError
from satlpa.formula.combine import build_disjoint_union
from tests import naive


def test_long_clauses_are_normalised_like_short_ones():
    long = list(range(1, 30))
    assert list(Formula.from_clauses([long * 2, [*long, -3], [3, 3]])) == [long, [3]]


def test_it_is_immutable_even_after_pickling():
    formula = pickle.loads(pickle.dumps(Formula.from_clauses([[1, 2]])))
    with pytest.raises(AttributeError):
        formula.variables = 3
    with pytest.raises(ValueError, match="read-only"):
        formula.literals[0] = 2


@pytest.mark.parametrize("clauses", [[[1, 0]], [[1.5]], [[2**40]], [1, 2]])
def test_bad_literals_are_refused(clauses):
    with pytest.raises(SatlpaError):
        Formula.from_clauses(clauses)


def test_clauses_and_weights_may_be_any_iterables():
    expected = Formula.from_clauses([[1, 2], [-2, -4]], weights=[3, 4])
    for clauses, weights in (
        (((factor * v for v in (1, 2)) for factor in (1, -2)), iter([3, 4])),
        (np.array([[1, 2], [-2, -4]], np.int8), np.array([3.0, 4.0])),
        ([range(1, 3), map(int, ["-2", "-4"])], range(3, 5)),
    ):
        assert Formula.from_clauses(clauses, weights=weights) == expected
    formula = Formula.from_clauses({frozenset([1, -2])}, weights=(None for _ in range(1)))
    assert (naive.sort_clauses(formula), formula.hard.tolist()) == (
        naive.sort_clauses([[1, -2]]),
        [True],
    )


@pytest.mark.parametrize("weight", [2.5, float("inf"), float("nan"), "2"])
def test_weights_are_whole_numbers(weight):
    with pytest.raises(SatlpaError, match="whole numbers"):
        Formula.from_clauses([[1]], weights=[weight])


@given(naive.draw_formulas())
def test_occurrences(formula):
    starts, clauses = formula.occurrences
    literals = [sign * v for v in range(1, formula.variables + 1) for sign in (1, -1)]
    for code, literal in enumerate(literals):
        expected = [i for i, clause in enumerate(formula) if literal in clause]
        assert clauses[starts[code] : starts[code + 1]].tolist() == expected


@given(naive.draw_formulas(4), naive.draw_formulas(4))
def test_the_optimum_of_a_union_is_the_sum(first, second):
    union = build_disjoint_union([first, second]).formula.compact()[0]
    assert naive.compute_optimum(union) == naive.compute_optimum(first) + naive.compute_optimum(
        second
    )
