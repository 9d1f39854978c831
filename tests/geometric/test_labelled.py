"""Literal-clause graphs, labels, and two views."""

import re
import runpy
from pathlib import Path

import pytest
import torch
from torch_geometric.loader import DataLoader

import satlpa
from satlpa import Formula, SatlpaError
from satlpa.augmentations.registry import OPERATIONS
from tests import naive

KINDS = ["variable-clause", "literal-clause"]


@pytest.fixture(scope="module")
def directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("labelled")
    for index in range(8):
        satlpa.write(
            satlpa.generate("sr", n=(5, 9), seed=0, index=index), directory / f"{index}.cnf"
        )
    satlpa.label(directory, directory / "labels", core=True, backbone=True, optimum=True)
    return directory


def load_dataset(directory, transform=None, kind="literal-clause"):
    return satlpa.FormulaDataset(directory, transform, kind=kind, labels=directory / "labels")


def test_a_batch_has_each_formulas_clauses_and_complements(directory):
    [batch] = DataLoader(load_dataset(directory), 8)
    for formula, first in zip(batch.formula, batch.ptr.tolist(), strict=False):
        node = {
            v * s: first + 2 * v - 2 + (s < 0)
            for v in range(1, formula.variables + 1)
            for s in (1, -1)
        }
        assert all(batch.complement_index[node[x]] == node[-x] for x in node)
        for clause_node, clause in enumerate(formula, first + len(node)):
            for edges in (batch.edge_index, batch.edge_index.flip(0)):
                assert edges[0, edges[1] == clause_node].tolist() == [node[x] for x in clause]
            assert batch.complement_index[clause_node] == clause_node


def test_the_labels_of_a_batch_line_up_with_its_nodes(directory):
    [batch] = DataLoader(load_dataset(directory), 8)
    assert (batch.y.tolist(), batch.optimum.tolist()) == ([1, 0] * 4, [0, 1] * 4)
    is_literal = batch.x[:, 0] > 0
    has_model = batch.y[batch.batch] == 1
    values = torch.zeros(batch.num_nodes).masked_scatter(is_literal, batch.model)
    true_literals = torch.zeros(batch.num_nodes).index_add(
        0, batch.edge_index[1], values[batch.edge_index[0]]
    )
    assert (true_literals[~is_literal & has_model] >= 1).all()
    assert torch.equal(batch.model.isnan(), ~has_model[is_literal])
    assert torch.equal(batch.core.isnan(), has_model[~is_literal])
    assert set(batch.model[batch.backbone == 1].tolist()) == {1}
    assert set(batch.model[batch.backbone == -1].tolist()) == {0}


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("operation", OPERATIONS)
def test_the_status_and_the_model_follow_an_augmentation_and_other_labels_are_removed(
    directory, kind, operation
):
    torch.manual_seed(0)
    transform = satlpa.Augment(preset="none", rounds=2, **{"au": 0.5, operation: 1})
    [batch] = DataLoader(load_dataset(directory, transform, kind), 8)
    assert batch.y.tolist() == [1, 0] * 4
    assert batch.optimum.nan_to_num(-1).tolist() == [0, -1] * 4
    assert not {"core", "backbone"} & set(batch.keys())
    for graph in batch.to_data_list()[::2]:
        assert len(graph.model) == graph.x[:, 0].sum()
        values = graph.model[:: 1 + KINDS.index(kind)] == 1
        assert naive.compute_cost(graph.formula, values.numpy()) == 0


def test_two_views_give_two_batches_of_different_copies(directory):
    data = load_dataset(directory, satlpa.TwoViews(preset="none", cr=1))
    [(first, second)] = DataLoader(data, 8)
    assert torch.equal(first.y, second.y)
    for path, a, b in zip(data.paths, first.formula, second.formula, strict=True):
        original = set(map(frozenset, satlpa.read(path)))
        assert a != b
        assert original <= set(map(frozenset, a)) & set(map(frozenset, b))


def test_a_changed_formula_gets_no_old_label(directory, tmp_path):
    clauses = list(satlpa.read(directory / "1.cnf"))
    satlpa.write(Formula.from_clauses(clauses[:-1]), path := Path(tmp_path, "1.cnf"))
    with pytest.raises(SatlpaError, match="no label"):
        satlpa.FormulaDataset(path, labels=directory / "labels")[0]
    assert satlpa.FormulaDataset(path, labels=directory / "labels", partly_labelled=True)[
        0
    ].y.isnan()


def test_the_loss_refuses_literal_graphs_and_surplus_logits():
    with pytest.raises(SatlpaError, match="logits has 3 entries"):
        satlpa.MultilinearLoss()(torch.zeros(3), satlpa.to_graph(Formula.from_clauses([[1]])))
    graph = satlpa.to_graph(Formula.from_clauses([[1]]), "literal-clause")
    with pytest.raises(SatlpaError, match="variable-clause"):
        satlpa.MultilinearLoss()(torch.zeros(3), graph)


def test_the_contrastive_example_runs(tmp_path, capsys):
    example = runpy.run_path(Path(__file__).parents[2] / "examples" / "contrastive.py")
    example["main"](tmp_path, step_count=5, seed_count=2, formula_count=60)
    printed = capsys.readouterr().out
    assert re.findall(r"^([a-z ]+): \d+\.\d% ± \d", printed, re.M) == ["from scratch", "pretrained"]
