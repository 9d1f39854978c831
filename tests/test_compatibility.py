"""torch-geometric works, and commands are quiet, on every supported Python version."""

import subprocess
import sys

import pytest
import torch
from torch_geometric.nn import MessagePassing, Sequential

import satlpa as library


class NeighborSum(MessagePassing):
    def forward(self, x: torch.Tensor, edge_index: torch.Tensor) -> torch.Tensor:
        return self.propagate(edge_index, x=x)

    def message(self, x_j: "torch.Tensor") -> torch.Tensor:
        return x_j


@pytest.mark.filterwarnings("error::DeprecationWarning")
def test_a_users_message_passing_layer_runs_on_a_formula_graph():
    network = Sequential("x, edge_index", [(NeighborSum(), "x, edge_index -> x")])
    graph = library.to_graph(library.Formula.from_clauses([[1, -2], [2]]))
    assert network(torch.ones(graph.num_nodes, 1), graph.edge_index).sum() == graph.num_edges


def test_training_gine_prints_only_satlpas_own_messages(satlpa):
    satlpa("generate rand -n 9 -m 20 --count 4 --seed 0 -o data")
    arguments = ["train", "data", "-o", "weights", "--model", "gine", "--updates", "1"]
    process = subprocess.run(
        [sys.executable, "-m", "satlpa", *arguments], capture_output=True, text=True
    )
    other_lines = [line for line in process.stderr.splitlines() if not line.startswith("satlpa: ")]
    assert (process.returncode, other_lines) == (0, [])
