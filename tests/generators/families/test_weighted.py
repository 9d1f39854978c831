import itertools

import networkx as nx
import numpy as np
import pytest

import satlpa
from satlpa.generators.families.graphs import draw_erdos_renyi
from satlpa.generators.families.independent_set import encode_independent_set
from satlpa.generators.families.max_cut import encode_max_cut
from tests import naive


@pytest.mark.parametrize("p", [0, 0.5, 1])
def test_a_cut_weighs_the_positive_edges_less_the_cost(p):
    graph = draw_erdos_renyi(0, 6, p)
    weights = np.random.default_rng(0).choice([-7, -2, 1, 3, 8], len(graph.edges))
    formula = encode_max_cut(graph, weights)
    assert formula.variables == 6
    for sides in map(np.array, itertools.product([False, True], repeat=6)):
        cut = weights[sides[graph.edges[:, 0]] != sides[graph.edges[:, 1]]].sum()
        assert naive.compute_cost(formula, sides) == weights[weights > 0].sum() - cut


def test_max_cut_has_the_weights_and_signs_asked_for():
    plain = satlpa.generate("max-cut", nodes=60, p=0.5, seed=0)
    signed = satlpa.generate("max-cut", nodes=60, p=0.5, max_weight=3, negative=0.25, seed=0)
    assert (set(plain.weights), set(signed.weights)) == ({1}, {1, 2, 3})
    assert all(u * v > 0 for u, v in plain)
    assert np.mean([u * v < 0 for u, v in signed]) == pytest.approx(0.25, abs=0.05)


@pytest.mark.parametrize("p", [0, 0.3, 0.6, 1])
def test_the_best_independent_set_is_the_best_clique_of_the_complement(p):
    graph, weights = draw_erdos_renyi(0, 8, p), np.random.default_rng(0).integers(1, 100, 8)
    complement = nx.complete_graph(8)
    complement.remove_edges_from(graph.edges.tolist())
    best = max(weights[clique].sum() for clique in nx.find_cliques(complement))
    assert naive.compute_optimum(encode_independent_set(graph, weights)) == weights.sum() - best


@pytest.mark.parametrize("p", [0, 0.2, 1])
def test_set_cover_is_feasible_and_costs_the_lightest_cover(p):
    formula = satlpa.generate("set-cover", sets=7, elements=9, p=p, seed=0)
    holders, weights = list(formula.select(formula.hard)), formula.weights[~formula.hard]
    assert len(holders) == 9
    choices = (set(c) for size in range(8) for c in itertools.combinations(range(1, 8), size))
    covers = [chosen for chosen in choices if all(map(chosen.intersection, holders))]
    assert naive.compute_optimum(formula) == min(sum(weights[s - 1] for s in c) for c in covers)


@pytest.mark.parametrize(
    ("family", "sizes", "literals"),
    [
        ("max-cut", ["nodes"], 800_000),
        ("independent-set", ["nodes"], 500_000),
        ("set-cover", ["sets", "elements"], 502_000),
    ],
)
def test_large_sparse_formulas_are_made_and_huge_ones_refused(family, sizes, literals):
    formula = satlpa.generate(family, p=4e-5, seed=0, **dict.fromkeys(sizes, 100_000))
    assert formula.variables == 100_000
    assert len(formula.literals) == pytest.approx(literals, rel=0.01)
    for size in (10**6, 10**400):
        with pytest.raises(satlpa.SatlpaError, match="above the limit"):
            satlpa.generate(family, p=0.5, **dict.fromkeys(sizes, size))
