"""The hard satisfiable families, against theorems and definitions."""

import itertools

import pytest

import satlpa
from satlpa.generators.families.dense_color import estimate_chromatic_number
from satlpa.solvers.cdcl.cadical import find_easy_model


@pytest.mark.parametrize(("lengths", "number"), [((2, 2), 3), ((3, 4), 18), ((4, 4), 35)])
def test_a_colouring_exists_exactly_below_the_van_der_waerden_number(lengths, number):
    options = dict(zip(("first_length", "second_length"), lengths, strict=True))
    for n in (1, number - 1, number):
        formula = satlpa.generate("van-der-waerden", n=n, **options)
        assert (formula.variables, find_easy_model(formula) is not None) == (n, n < number)


@pytest.mark.parametrize("n", [1, 5, 65])
def test_each_pythagorean_triple_has_a_clause_for_each_colour(n):
    triples = itertools.combinations(range(1, n + 1), 3)
    expected = [[a, b, c] for a, b, c in triples if a * a + b * b == c * c]
    expected += [[-c, -b, -a] for a, b, c in expected]
    formula = satlpa.generate("pythagorean-triples", n=n)
    assert (formula.variables, sorted(map(sorted, formula))) == (n, sorted(expected))


@pytest.mark.parametrize(("nodes", "p"), [(1, 0.5), (4, 0.7), (6, 0), (6, 1), (9, 0.9), (12, 0.5)])
def test_a_dense_graph_has_the_given_density_and_a_colouring(nodes, p):
    formula = satlpa.generate("dense-color", nodes=nodes, p=p, encoding="minimal", seed=0)
    k, edge_count = estimate_chromatic_number(nodes, p), round(p * nodes * (nodes - 1) / 2)
    assert (formula.variables, len(formula)) == (nodes * k, nodes + k * edge_count)
    assert find_easy_model(formula) is not None


def test_the_estimate_is_near_the_chromatic_number_of_a_random_graph():
    assert estimate_chromatic_number(125, 0.5) in (16, 17)
