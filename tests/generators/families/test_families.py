import collections
import itertools

import cnfgen
import networkx as nx
import numpy as np
import pytest

import satlpa
from satlpa.generators.families.domset import encode_domset
from satlpa.generators.families.graphs import Graph, draw_erdos_renyi
from satlpa.generators.families.kclique import encode_kclique
from satlpa.generators.families.kcolor import encode_kcolor
from satlpa.generators.families.vertex_cover import encode_vertex_cover
from tests import naive


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (encode_domset, cnfgen.DominatingSet),
        (encode_kclique, cnfgen.CliqueFormula),
        (encode_kcolor, cnfgen.GraphColoringFormula),
    ],
)
@pytest.mark.parametrize(("nodes", "k"), [(1, 1), (2, 3), (7, 1), (9, 3), (8, 4)])
@pytest.mark.parametrize("p", [0, 0.4, 1])
def test_the_encodings_are_cnfgens(ours, theirs, nodes, k, p):
    graph = draw_erdos_renyi(0, nodes, p)
    same = nx.empty_graph(nodes)
    same.add_edges_from(graph.edges.tolist())
    formula, expected = ours(graph, k), theirs(same, k)
    assert formula.variables == expected.number_of_variables()
    assert naive.sort_clauses(formula) == naive.sort_clauses(expected.clauses())


@pytest.mark.parametrize("n", range(4, 11))
def test_theorems_about_cycles(n):
    cycle = Graph(n, np.array([sorted((v, (v + 1) % n)) for v in range(n)]))
    assert [naive.is_satisfiable(encode_domset(cycle, k)) for k in (1, 2, 3)] == [
        n <= 3,
        n <= 6,
        n <= 9,
    ]
    assert naive.is_satisfiable(encode_kcolor(cycle, 2)) == (n % 2 == 0)
    assert not naive.is_satisfiable(encode_kclique(cycle, 3))


def test_every_edge_is_equally_likely():
    edges = [
        tuple(e) for seed in range(2000) for e in draw_erdos_renyi(seed, 5, 0.3).edges.tolist()
    ]
    counts = collections.Counter(edges)
    assert set(counts) == set(itertools.combinations(range(5), 2))
    assert all(520 < count < 680 for count in counts.values())


def test_random_clauses_are_distinct_and_uniform():
    full = satlpa.generate("rand", n=5, m=80, seed=0)
    assert len({frozenset(clause) for clause in full}) == 80
    assert all(len({abs(x) for x in clause}) == 3 for clause in full)
    counts = collections.Counter(satlpa.generate("rand", n=50, m=20_000, seed=0).literals.tolist())
    assert len(counts) == 100
    assert all(500 < count < 700 for count in counts.values())
    with pytest.raises(satlpa.SatlpaError, match="only 80 distinct"):
        satlpa.generate("rand", n=5, m=81)


@pytest.mark.parametrize("only", ["sat", "unsat"])
def test_only(only):
    for index in range(10):
        formula = satlpa.generate("rand", n=20, m=91, only=only, seed=0, index=index)
        assert naive.is_satisfiable(formula) == (only == "sat")


def test_only_gives_up():
    with pytest.raises(satlpa.SatlpaError, match="5 formulas were not"):
        satlpa.generate("rand", n=20, m=3, only="unsat", attempts=5)
    with pytest.raises(satlpa.SatlpaError, match="raise --time-limit"):
        satlpa.generate("rand", n=2000, m=8600, only="sat", time_limit=0.05, seed=0)


@pytest.mark.parametrize("n", range(4, 8))
def test_a_cycle_needs_half_its_nodes_to_cover_it(n):
    cycle = Graph(n, np.array([sorted((v, (v + 1) % n)) for v in range(n)]))
    covers = [naive.is_satisfiable(encode_vertex_cover(cycle, k)) for k in range(1, n)]
    assert covers == [2 * k >= n for k in range(1, n)]


@pytest.mark.parametrize("pair", range(5))
def test_an_sr_pair_differs_in_one_literal_and_in_its_label(pair):
    sat, unsat = (satlpa.generate("sr", n=20, seed=0, index=2 * pair + i) for i in (0, 1))
    assert np.count_nonzero(sat.literals != unsat.literals) == 1
    assert (naive.is_satisfiable(sat), naive.is_satisfiable(unsat)) == (True, False)
    assert satlpa.generate("sr", n=20, seed=0, index=pair, only="unsat") == unsat


@pytest.mark.parametrize("modularity", [0.5, 0.8])
def test_ca_has_the_modularity_asked_for(modularity):
    formula = satlpa.generate("ca", n=2000, m=6000, modularity=modularity, communities=20, seed=0)
    assert satlpa.stats(formula).vig_modularity == pytest.approx(modularity, abs=0.04)


@pytest.mark.parametrize("temperature", [0.05, 0.75, 1.5])
def test_ps_has_the_mean_length_and_the_popularity_asked_for(temperature):
    formula = satlpa.generate("ps", n=500, m=20_000, k=5, temperature=temperature, seed=0)
    assert formula.lengths.mean() == pytest.approx(5, rel=0.05)
    assert formula.lengths.min() >= 2
    assert satlpa.parse(satlpa.dimacs(formula)) == formula
    degrees = np.bincount(np.abs(formula.literals), minlength=501)[1:]
    slope = np.polyfit(np.log(np.arange(1, 501)), np.log(degrees + 1), 1)[0]
    assert slope == pytest.approx(-0.5 / max(1, temperature), abs=0.12)


@pytest.mark.parametrize(
    ("n", "k", "beta", "temperature"), [(400, 6, 1, 0.01), (400, 2.3, 0.5, 10)]
)
def test_ps_with_skewed_lengths_and_extreme_temperatures(n, k, beta, temperature):
    skews = {"beta": beta, "clause_beta": beta}
    formula = satlpa.generate("ps", n=n, m=3000, k=k, temperature=temperature, seed=0, **skews)
    assert (len(formula), formula.lengths.min()) == (3000, 2)
    assert formula.lengths.mean() == pytest.approx(k, rel=0.12)
    assert formula.lengths[:30].mean() > formula.lengths[30:].mean()
    assert satlpa.parse(satlpa.dimacs(formula)) == formula


def test_ps_ends_although_no_angle_may_be_near_to_two_variables():
    for seed in range(20):
        formula = satlpa.generate("ps", n=5, m=50, k=2.2, beta=0, temperature=0.01, seed=seed)
        assert (len(formula), formula.lengths.min()) == (50, 2)


def test_ps_is_more_modular_when_colder():
    cold, hot = (satlpa.generate("ps", n=500, m=2000, temperature=t, seed=0) for t in (0.2, 2))
    assert satlpa.stats(cold).vig_modularity > 2 * satlpa.stats(hot).vig_modularity
