"""Networks and solvers from outside the package."""

import json
import pickle
import sys
from pathlib import Path

import pytest
import safetensors.torch
import torch
from torch import nn

import satlpa as library
from satlpa.api.choices import CheckpointSolverSpec
from satlpa.api.models import find_model
from satlpa.neural.batch import Batch
from satlpa.training.checkpoint import Checkpoint
from satlpa.training.weights import create_network, load_network

MODULE = """
from torch import nn
from torch_geometric.nn import GINEConv

class Net(nn.Module):
    def __init__(self, width=8):
        super().__init__()
        self.embed, self.readout = nn.LazyLinear(width), nn.Linear(width, 1)
        self.layer = GINEConv(nn.Linear(width, width), edge_dim=1)

    def forward(self, graphs):
        return self.readout(self.layer(self.embed(graphs.x), graphs.edge_index, graphs.edge_attr))

class Other(Net):
    pass

class TwoColumns(Net):
    def forward(self, graphs):
        return super().forward(graphs).repeat(1, 2)

class Detached(Net):
    def forward(self, graphs):
        return super().forward(graphs).detach()

class NeedsWidth(Net):
    def __init__(self, width):
        super().__init__(width)

def guess(formula):
    return list(range(1, formula.variables + 1))
"""
FORMULAS = [library.generate("rand", n=12, m=90, seed=seed) for seed in range(4)]
SOLVE = "solve data --checkpoint net --restarts 1 --json"


@pytest.fixture
def project(satlpa, monkeypatch):
    """A working directory with the module `mynet`, formulas in `data`, and the checkpoint `net`."""
    monkeypatch.setattr(sys, "path", sys.path.copy())
    Path("mynet.py").write_text(MODULE)
    for index, formula in enumerate(FORMULAS):
        library.write(formula, f"data/{index}.cnf")
    assert satlpa("train data -o net --model py:mynet:Net --updates 2").code == 0
    yield
    sys.modules.pop("mynet", None)


def read_models(outcome):
    assert outcome.code == 0, outcome.err
    return [json.loads(line)["model"] for line in outcome.out.splitlines()]


def test_a_class_resumes_solves_and_benches_under_each_of_its_names(satlpa, project):
    metadata = Path("plugin-1.dist-info")
    metadata.mkdir()
    (metadata / "METADATA").write_text("Name: plugin\nVersion: 1\n")
    (metadata / "entry_points.txt").write_text(
        "[satlpa.models]\nmine = mynet:Net\n[satlpa.solvers]\nguess = mynet:guess\n"
    )
    assert "at update 2" in satlpa("train data -o net --model mine --resume --updates 4").err
    expected = read_models(satlpa(SOLVE, "--model", "py:mynet:Net"))
    for name in ("mine", "py:mynet.py:Net"):
        outcome = satlpa(SOLVE, "--model", name)
        assert (read_models(outcome), outcome.err) == (expected, "")
    network_class = sys.modules["mynet"].Net
    results = library.solve(FORMULAS, checkpoint="net", model=network_class, restarts=1)
    assert [result.model for result in results] == expected
    network_class().load_state_dict(safetensors.torch.load_file("net"))

    rows = ["solve@net", "solve[model=py:mynet:Net]@net", "solve", "all-true=guess"]
    line = "bench data/0.cnf --model mine --restarts 0 --json --optimum-time-limit 0"
    outcome = satlpa(line, *(f"--solver={row}" for row in rows))
    costs = [run["cost"] for run in json.loads(outcome.out)["solvers"].values()]
    assert costs[0] == costs[1]
    assert costs[3] == sum(max(clause) < 0 for clause in FORMULAS[0])


def test_each_mistake_gets_one_line(satlpa, project):
    del sys.modules["mynet"]
    for line in (SOLVE, "bench data --solver solve@net", "train data -o net --resume"):
        assert satlpa(line).err.endswith("add --model py:mynet:Net\n")
    assert "mynet" not in sys.modules
    train = "train data -o new --model"
    causes = {
        f"{train} py:missing:Net": "No module named 'missing'",
        f"{train} py:mynet:Missing": "mynet.py defines no class Missing",
        f"{train} py:mynet": "the form py:MODULE:CLASS",
        f"{train} mynet:Net": "or py:MODULE:CLASS, not 'mynet:Net'",
        f"{train} py:pathlib:Path": "not a subclass of torch.nn.Module",
        f"{train} py:torch.nn:ReLU": "no trainable parameters",
        f"{train} py:mynet:NeedsWidth": "needs a default: missing a required argument: 'width'",
        f"{train} py:mynet:TwoColumns": "shape [24, 2], expected one logit for each node [24]",
        f"{train} py:mynet:Detached": "without a gradient",
        f"{SOLVE} --model py:mynet:Other": "a py:mynet:Net checkpoint, not py:mynet:Other",
        f"{SOLVE} --model gine": "a py:mynet:Net checkpoint, not gine",
        "solve data --model py:mynet:Net": "no checkpoint file was given",
        "solve data --model py:mynet:Net --checkpoint recurrent": "a recurrent checkpoint, not",
        f"{SOLVE} --model py:wider/mynet.py:Net": "of shape [8, 3] in the file and of shape [9, 3]",
    }
    Path("wider").mkdir()
    Path("wider/mynet.py").write_text(MODULE.replace("width=8", "width=9"))
    for line, cause in causes.items():
        code, out, err = satlpa(line)
        assert (code > 0, out, err.count("\n"), cause in err) == (True, "", 1, True), (line, err)
    assert not list(Path().glob("new*"))


def test_an_exception_in_a_constructor_is_not_blamed_on_the_checkpoint():
    def construct():
        raise TypeError("a bug")

    with pytest.raises(TypeError, match="a bug"):
        load_network(Checkpoint("m", {}, {}), construct)


@pytest.mark.parametrize("kind", ["variable-clause", "literal-clause"])
def test_the_start_and_the_layer_noise_reach_a_module_whatever_its_batch(kind):
    class Echo(nn.Module):
        graph_kind = kind

        def __init__(self):
            super().__init__()
            self.layer = nn.Linear(3, 1, bias=False)
            self.layer.weight.data = torch.tensor([[0.0, 0, 1]])

        def forward(self, graphs):
            return 10 * self.layer(graphs.x)

    network = create_network(find_model(Echo)[1].load(), 0)

    def compute_logits(seeds, start=None):
        batch = Batch(FORMULAS[: len(seeds)], network.device)
        state = network.create_state(batch, [start] * len(seeds), seeds)
        return network.run_steps(batch, state, 1)[0, :12].logit()

    start = torch.arange(12) % 3 == 0
    assert (compute_logits([0], start.double().numpy()) > 0).equal(start)
    torch.testing.assert_close(compute_logits([0]), compute_logits([0, 1]))
    # The layer's noise has a deviation of 0.01, and is multiplied by 10.
    assert 0.05 < (compute_logits([0]) - compute_logits([1])).std() < 0.4
    spec = pickle.loads(pickle.dumps(CheckpointSolverSpec(model=Echo)))
    assert spec.model.graph_kind == kind
