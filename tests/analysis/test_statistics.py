import itertools
import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from hypothesis import given

import satlpa as library
from satlpa.analysis.clustering import compute_clustering
from satlpa.analysis.communities import find_communities
from satlpa.analysis.power_law import fit_exponent
from satlpa.formula.views import VIEWS, build_graph
from tests import naive


def build_networkx_graph(formula, name):
    """The view in networkx, with the same numbers."""
    formula = formula.compact()[0]
    literals = name in ("lig", "lcg")
    result = nx.empty_graph(formula.variables * (1 + literals))
    for i, clause in enumerate(formula, len(result)):
        nodes = [2 * abs(x) - 2 + (x < 0) if literals else abs(x) - 1 for x in clause]
        if name.endswith("ig"):
            result.add_edges_from(itertools.combinations(nodes, 2))
        else:
            nx.add_star(result, [i, *nodes])
    return result


@given(naive.draw_formulas())
def test_the_views_are_the_simple_graphs(formula):
    for name in VIEWS:
        edges, expected = build_graph(formula, name), build_networkx_graph(formula, name)
        assert edges.nodes == len(expected)
        assert naive.sort_clauses(zip(*edges[1:], strict=True)) == naive.sort_clauses(
            expected.edges
        )


def test_the_figures_are_those_of_networkx():
    formula = library.generate("ca", n=200, m=700, seed=0)
    statistics = vars(library.stats(formula))
    mean = nx.average_clustering(build_networkx_graph(formula, "vig"))
    assert statistics["vig_clustering"] == pytest.approx(mean, abs=1e-6)
    for name in VIEWS:
        reference = build_networkx_graph(formula, name)
        expected = nx.community.modularity(
            reference, nx.community.louvain_communities(reference, seed=0)
        )
        assert statistics[f"{name}_modularity"] == pytest.approx(expected, rel=0.03)


@given(naive.draw_formulas())
def test_each_clustering_coefficient_is_that_of_networkx(formula):
    expected = nx.clustering(build_networkx_graph(formula, "lig"))
    np.testing.assert_allclose(
        compute_clustering(build_graph(formula, "lig")), [*expected.values()]
    )


def test_clustering_with_long_clauses_that_span_several_words():
    rng = np.random.default_rng(0)
    clauses = [(rng.permutation(300)[:size] + 1).tolist() for size in (100, 70, *[3] * 400)]
    formula = library.Formula.from_clauses(clauses)
    expected = nx.clustering(build_networkx_graph(formula, "vig"))
    np.testing.assert_allclose(
        compute_clustering(build_graph(formula, "vig")), [*expected.values()]
    )


@given(naive.draw_formulas())
def test_the_modularity_is_that_of_the_partition(formula):
    labels, modularity = find_communities(build_graph(formula, "lcg"))
    if modularity is not None:
        parts = [np.flatnonzero(labels == label) for label in range(labels.max() + 1)]
        assert all(map(len, parts))
        assert modularity == pytest.approx(
            nx.community.modularity(build_networkx_graph(formula, "lcg"), parts)
        )


def test_planted_communities_are_found_in_blocks_of_nodes_and_split_at_a_higher_resolution():
    formula = library.generate("ca", n=6000, m=24_000, communities=20, modularity=0.8, seed=0)
    edges = build_graph(formula, "vig")
    assert find_communities(edges).labels.max() + 1 == 20
    assert find_communities(edges, resolution=50).labels.max() + 1 > 100


def test_threads_get_the_same_figures():
    formula = library.generate("rand", n=60, m=300, seed=0)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(library.stats, [formula] * 20)) == [library.stats(formula)] * 20


@pytest.mark.parametrize("alpha", [1.8, 3.0])
def test_a_power_law_is_recovered(alpha):
    assert fit_exponent(np.random.default_rng(0).zipf(alpha, 20_000)) == pytest.approx(
        alpha, abs=0.1
    )


@pytest.mark.parametrize("text", ["p cnf 0 0\n", "p cnf 9 2\n1 0\n0\n"])
def test_what_is_undefined_is_null(satlpa, text):
    record = json.loads(satlpa("stats --json", stdin=text).out)
    assert (record["vig_modularity"], record["alpha_c"]) == (None, None)
    assert satlpa("stats", stdin=text).code == 0


def test_two_directories_are_compared(satlpa):
    satlpa("generate rand -n 50 -m 200 --count 2 -o a")
    satlpa("generate ca -n 50 -m 300 --count 2 -o b")
    assert "300 ± 0 (+50.0%)" in satlpa("stats a b --plot p.png").out
    assert Path("p.png").stat().st_size > 0
    table = satlpa("stats --compare --no-hardness a/rand-0000.cnf b").out
    rows = {line.split()[0]: line.split()[1:] for line in table.splitlines()}
    assert rows["variables"] == ["50.000", "50.000", "±", "0.000"]
