import collections
import itertools

import numpy as np
import pytest

import satlpa
from satlpa.generators.families.latin_square import draw_latin_square
from satlpa.generators.families.planted_color import draw_flat_graph
from tests import naive

ENCODINGS = ["minimal", "extended"]


@pytest.mark.parametrize("n", [1, 2, 3, 10, 31])
def test_a_random_square_is_latin(n):
    square = draw_latin_square(0, n)
    assert all(sorted(line) == list(range(n)) for line in [*square, *square.T])


def test_all_576_squares_of_order_four_are_equally_likely():
    counts = collections.Counter(draw_latin_square(seed, 4).tobytes() for seed in range(576 * 20))
    assert len(counts) == 576
    chi_squared = sum((count - 20) ** 2 / 20 for count in counts.values())
    assert chi_squared < 700  # Its mean is 575, and its standard deviation 34.


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_an_empty_square_of_order_three_has_twelve_completions(encoding):
    formula = satlpa.generate("latin-square", n=3, holes=1, encoding=encoding)
    assert len(list(naive.iterate_models(formula, 20))) == 12
    assert len(formula) == {"minimal": 9 + 2 * 27, "extended": 3 * (9 + 27)}[encoding]


@pytest.mark.parametrize(("holes", "given"), [(0, 100), (0.3, 70), (None, 43)])
def test_the_given_cells_can_be_completed(holes, given):
    formula = satlpa.generate("latin-square", n=10, holes=holes, seed=0)
    assert (formula.variables, np.count_nonzero(formula.lengths == 1)) == (1000, given)
    assert naive.is_satisfiable(formula)


@pytest.mark.parametrize(
    ("k", "nodes", "degree"), [(3, 150, 4.8), (4, 30, 11), (5, 23, 18), (2, 8, 4), (1, 3, 0)]
)
def test_a_flat_graph_spreads_its_edges_evenly_between_the_classes(k, nodes, degree):
    edges = draw_flat_graph(0, k, nodes, degree).edges
    assert len(np.unique(edges, axis=0)) == len(edges) == round(nodes * degree / 2)
    adjacent = np.zeros((nodes, nodes), int)
    adjacent[tuple(edges.T)] = adjacent[tuple(edges.T[::-1])] = 1
    for a, b in itertools.product(range(k), repeat=2):
        neighbours = adjacent[a::k, b::k].sum(axis=1)
        assert neighbours.max() <= (0 if a == b else neighbours.min() + 1)


def test_a_flat_graph_has_as_few_squares_as_a_random_one():
    adjacent = np.zeros((200, 200), int)
    adjacent[tuple(draw_flat_graph(0, 2, 200, 4).edges.T)] = 1
    between = (adjacent + adjacent.T)[::2, 1::2]
    shared = np.triu(between @ between.T, 1)
    assert 5 < (shared * (shared - 1) // 2).sum() < 40  # About (4 - 1)^4 / 4 are expected.


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_a_planted_colouring_exists_far_above_the_threshold_and_is_hidden(encoding):
    formula = satlpa.generate("planted-color", nodes=30, degree=12, encoding=encoding, seed=0)
    assert len(formula) == 30 + 180 * 3 + (90 if encoding == "extended" else 0)
    assert naive.is_satisfiable(formula)
    in_order = [[3 * v + v % 3 + 1] for v in range(30)]
    assert not naive.is_satisfiable(satlpa.Formula.from_clauses([*formula, *in_order]))


@pytest.mark.parametrize(
    ("family", "keywords", "message"),
    [
        ("planted-color", {"nodes": 9, "degree": 6.1}, "degree of at most 6"),
        ("planted-color", {"nodes": 9, "degree": 1e308}, "degree of at most 6"),
        ("planted-color", {"nodes": 2, "degree": 1}, "k must be at most"),
        ("planted-color", {"nodes": 10**400, "degree": 1}, "above the limit"),
        ("latin-square", {"n": 300}, "clauses is above the limit"),
        ("latin-square", {"n": 3, "encoding": "full"}, "be minimal or extended, not 'full'"),
    ],
)
def test_what_cannot_be_made_is_refused(family, keywords, message):
    with pytest.raises(satlpa.SatlpaError, match=message):
        satlpa.generate(family, **keywords)


def test_the_command_takes_an_encoding(satlpa):
    assert "p cnf 27 63" in satlpa("generate latin-square -n 3 --holes 1 --encoding minimal").out
    assert "'minimal', 'extended'" in satlpa("generate latin-square -n 3 --encoding full").err
