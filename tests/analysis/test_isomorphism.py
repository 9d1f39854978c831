import networkx
import pytest

from satlpa import Formula, augment, generate
from satlpa.analysis.isomorphism import compute_invariant_hash


def encode_cubic_two_coloring(seed):
    edges = networkx.random_regular_graph(3, 40, seed).edges
    return Formula.from_clauses([[s * (a + 1), s * (b + 1)] for a, b in edges for s in (1, -1)])


@pytest.mark.parametrize(
    "create_formula",
    [
        encode_cubic_two_coloring,
        lambda seed: generate("independent-set", nodes=30, p=0.2, seed=seed),
    ],
)
def test_hash_ignores_renaming_and_separates_a_family(create_formula):
    formulas = [create_formula(seed) for seed in range(10)]
    hashes = [compute_invariant_hash(formula) for formula in formulas]
    renamed = [augment(formula, seed=1, shuffle=True).formula for formula in formulas]
    assert list(map(compute_invariant_hash, renamed)) == hashes
    assert len(set(hashes)) == 10
