import functools

import numpy as np
import pytest
import torch
from torch_geometric.nn import GINEConv

import satlpa
from satlpa.neural import walks
from satlpa.neural.batch import Batch
from satlpa.neural.gine import Gine, OneTypeGINEConv

CPU = torch.device("cpu")
FORMULAS = [
    satlpa.generate("rand", n=9, m=30, seed=0),
    satlpa.generate("kcolor", nodes=5, p=0.5, seed=0),
]


def build_incidence_matrix(formula):
    matrix = np.zeros((len(formula), 2 * formula.variables))
    for row, clause in zip(matrix, formula, strict=True):
        row[[2 * abs(x) - 2 + (x < 0) for x in clause]] = 1
    return matrix


def compute_exact_returns(formula):
    matrix = build_incidence_matrix(formula)
    walk = (matrix / np.maximum(matrix.sum(0), 1)).T @ (matrix / matrix.sum(1, keepdims=True))
    return np.stack([np.linalg.matrix_power(walk, k).diagonal() for k in (1, 2, 3)], axis=1)


def test_the_sparse_layer_is_pygs():
    batch, layer = Batch(FORMULAS, CPU), torch.nn.Linear(4, 4)
    sparse_layer, reference_layer = OneTypeGINEConv(layer), GINEConv(layer)
    clauses, literals = build_incidence_matrix(batch.union.formula).nonzero()
    x, edge = torch.randn(2 * batch.variables, 4), torch.randn(4)
    edges, size = torch.tensor(np.stack([literals, clauses])), (len(x), clauses.max() + 1)
    expected = reference_layer((x, None), edges, edge.expand(len(clauses), 4), size)
    torch.testing.assert_close(sparse_layer((x, None), batch.sum_over_literals, edge), expected)


@pytest.mark.parametrize("entries", [1, 1 << 24])
def test_encodings_are_exact_for_small_formulas(entries, monkeypatch):
    monkeypatch.setattr(walks, "_MAX_GROUP_ENTRIES", entries)
    expected = np.concatenate([compute_exact_returns(formula) for formula in FORMULAS])
    np.testing.assert_allclose(
        walks.compute_return_probabilities(Batch(FORMULAS, CPU)), expected, atol=1e-6
    )


def test_encodings_are_close_for_larger_ones():
    formula = satlpa.generate("rand", n=600, m=2500, seed=0)
    errors = walks.compute_return_probabilities(
        Batch([formula], CPU)
    ).numpy() - compute_exact_returns(formula)
    assert np.abs(errors).mean() < 0.01


@pytest.fixture(scope="module")
def measure_cost(tmp_path_factory):
    """The total cost on unseen formulas, after training for some updates."""
    directory = tmp_path_factory.mktemp("gine")
    formulas = [satlpa.generate("rand", n=30, m=128, seed=seed) for seed in range(40)]
    for i, formula in enumerate(formulas[:10]):
        satlpa.write(formula, directory / "data" / f"{i}.cnf")

    @functools.cache
    def sum_costs(updates, **options):
        checkpoint = directory / f"{updates}.safetensors"
        if not checkpoint.exists():
            satlpa.train(
                directory / "data", checkpoint, model="gine", updates=updates, validation=0
            )
        return sum(r.cost for r in satlpa.solve(formulas[10:], checkpoint=checkpoint, **options))

    return sum_costs


def test_training_lowers_the_cost(measure_cost):
    assert measure_cost(60, restarts=0) < measure_cost(1, restarts=0)


@pytest.mark.parametrize(
    "strategy", ["plain", "aug", "layer-noise", "input-noise", "output-noise", "chain"]
)
def test_restarts_find_what_the_first_run_did_not(measure_cost, strategy):
    """A strategy whose restarts repeat the first run would only equal its cost."""
    first, best = (measure_cost(60, restarts=n, strategy=strategy, unguided=True) for n in (0, 8))
    assert best < first


def test_computing_the_blocks_again_gives_the_same_gradient(monkeypatch):
    network, formula = Gine(blocks=14), satlpa.generate("rand", n=20, m=80, seed=0)

    def compute_gradient():
        network.zero_grad()
        network(network.create_episode([formula], 1)).backward()
        return [p.grad.clone() for p in network.parameters() if p.grad is not None]

    kept = compute_gradient()
    monkeypatch.setattr("satlpa.neural.gine.CHECKPOINTING_MIN_CLAUSES", 0)
    torch.testing.assert_close(compute_gradient(), kept)


def test_tiles_give_the_same_answers(monkeypatch):
    network, batch = Gine(blocks=6), Batch(FORMULAS, CPU)

    @torch.inference_mode()
    def compute_answers():
        return network.run_steps(batch, network.create_state(batch, [None, None], [1, 2]), 2)

    whole = compute_answers()
    monkeypatch.setattr("satlpa.neural.gine.TILE_ROWS", 5)
    torch.testing.assert_close(compute_answers(), whole)
