"""The paper's Table 1 for a network of your own. Usage: python examples/own_model.py [UPDATES]"""

import sys
from tempfile import TemporaryDirectory

import satlpa
from torch import nn
from torch_geometric.nn import GINEConv


class Net(nn.Module):
    """Maps a batch of graphs to one logit for each node."""

    def __init__(self, width=32, depth=6):
        super().__init__()
        self.embed, self.readout = nn.Linear(3, width), nn.Linear(width, 1)
        mlps = (nn.Sequential(nn.Linear(width, width), nn.LayerNorm(width)) for _ in range(depth))
        self.layers = nn.ModuleList(GINEConv(mlp, edge_dim=1) for mlp in mlps)

    def forward(self, graphs):
        hidden = self.embed(graphs.x)
        for layer in self.layers:
            hidden = hidden + layer(hidden, graphs.edge_index, graphs.edge_attr).relu()
        return self.readout(hidden) / len(self.layers)


if __name__ == "__main__":
    formulas = [satlpa.generate("rand", n=40, m=170, seed=0, index=index) for index in range(220)]
    with TemporaryDirectory() as directory:
        checkpoint, updates = f"{directory}/net.safetensors", int([1000, *sys.argv[1:]][-1])
        satlpa.train(formulas[20:], checkpoint, model=Net, updates=updates)
        for index, formula in enumerate(formulas[:20]):
            satlpa.write(formula, f"{directory}/{index}.cnf")
        strategies = ("aug", "layer-noise", "input-noise", "output-noise", "chain")
        rows = {strategy: f"solve:{strategy}@{checkpoint}" for strategy in strategies}
        report = satlpa.bench({"rand3(40, 170)": directory}, rows, model=Net, at=[0, 1, 4, 16])
    print(satlpa.table(report))
