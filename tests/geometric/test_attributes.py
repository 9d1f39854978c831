import numpy as np
import pytest
import torch
from torch_geometric.data import Data

import satlpa
from satlpa import Augment, SatlpaError

FORMULA = satlpa.generate("rand", n=10, m=35, seed=0)


class CustomData(Data):
    pass


def make_graph(**attributes):
    return CustomData(**satlpa.to_graph(FORMULA).to_dict(), **attributes)


def test_the_class_and_graph_level_attributes_are_kept():
    graph_level = {
        "y": torch.ones(1),
        "name": "ten letter",
        "sizes": torch.ones(3),
        "original": FORMULA,
    }
    old = make_graph(**graph_level)
    new = Augment(au=1)(old)
    assert type(new) is CustomData
    assert all(new[name] is value for name, value in graph_level.items())
    rebuilt = satlpa.to_graph(new.formula)
    assert new.num_nodes == rebuilt.num_nodes > old.num_nodes == len(old.x) == 45
    assert all(new[name].equal(rebuilt[name]) for name in ("x", "edge_index", "edge_attr"))


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("y", torch.ones(45), "each node"),
        ("y", torch.ones(10), "each variable"),
        ("y", torch.ones(1, 10), "each variable"),
        ("y", [True] * 10, "each variable"),
        ("y", {"model": np.ones(10)}, "each variable"),
        ("core", np.ones(35), "each clause"),
        ("edge_weight", torch.ones(210), "each edge"),
        ("core_index", torch.tensor([11, 12]), "list of nodes"),
    ],
)
def test_node_and_edge_attributes_need_keep_or_drop(name, value, cause):
    old = make_graph(**{name: value})
    for options in ({"au": 1}, {"cr": 1}, {"up": 1}):  # Some leave the sizes as they are.
        with pytest.raises(SatlpaError, match=f"'{name}' .*{cause}"):
            Augment(**options)(old)
    assert name not in Augment(drop=name)(old)
    assert Augment(keep=[name])(old)[name] is value


@pytest.mark.parametrize("options", [{"keep": "x"}, {"keep": "y", "drop": ["y"]}])
def test_contradictory_options_are_refused(options):
    with pytest.raises(SatlpaError, match="cannot"):
        Augment(**options)


def test_subclasses_of_the_data_set_and_the_transform_are_not_bypassed(tmp_path):
    class Labelled(satlpa.FormulaDataset):
        def get(self, idx):
            return make_graph(y=7)

    class Annotating(Augment):
        def forward(self, data):
            return super().forward(data).update({"y": 8})

    satlpa.write(FORMULA, tmp_path / "f.cnf")
    assert Labelled(tmp_path, Augment())[0].y == 7
    assert satlpa.FormulaDataset(tmp_path, Annotating())[0].y == 8


@pytest.mark.parametrize("name", ["x", "edge_attr", "edge_index"])
@pytest.mark.parametrize("change", [lambda t: t[:, :0], torch.Tensor.double, lambda t: t * 2])
def test_modified_features_need_drop(name, change):
    old = make_graph()
    old[name] = change(old[name])
    with pytest.raises(SatlpaError, match=f"drop='{name}'"):
        Augment(au=1)(old)
    new = Augment(au=1, drop=name)(old)
    assert new[name].equal(satlpa.to_graph(new.formula)[name])


def test_samples_do_not_carry_comments_out_of_the_workers():
    assert FORMULA.comments[0] not in Augment(au=1)(make_graph()).formula.comments
