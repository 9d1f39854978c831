"""Tell satisfiable formulas from unsatisfiable ones with 100 labels, with and without pretraining.

The network is a small NeuroSAT (Selsam et al., 2019). Pretraining needs no labels: it teaches the
network that two augmentations of a formula belong together (Duan et al., 2022).

Usage: python examples/contrastive.py [PRETRAINING_STEPS [SEEDS [FORMULAS]]]
"""

import itertools
import sys
import tempfile
from pathlib import Path

import satlpa
import scipy.stats
import torch
from torch import nn
from torch.nn import functional
from torch_geometric.loader import DataLoader
from torch_geometric.utils import scatter

LABEL_COUNT, WIDTH, ROUND_COUNT, TEMPERATURE = 100, 32, 8, 0.2


class NeuroSat(nn.Module):
    """Literals and clauses exchange messages. A formula is described by its mean literal."""

    def __init__(self):
        super().__init__()
        self.start = nn.Parameter(torch.randn(WIDTH))
        self.clause = nn.Sequential(nn.Linear(WIDTH, WIDTH), nn.ReLU(), nn.Linear(WIDTH, WIDTH))
        self.literal = nn.GRUCell(2 * WIDTH, WIDTH)
        self.norm = nn.LayerNorm(WIDTH)

    def forward(self, graphs):
        is_literal = graphs.x[:, 0] > 0
        local_index = torch.where(is_literal, is_literal.cumsum(0), (~is_literal).cumsum(0)) - 1
        literal, clause = local_index[graphs.edge_index[:, is_literal[graphs.edge_index[0]]]]
        complement = local_index[graphs.complement_index[is_literal]]
        hidden = self.start.expand(len(complement), -1)
        for _ in range(ROUND_COUNT):
            clauses = self.clause(scatter(hidden.index_select(0, literal), clause))
            messages = scatter(clauses.index_select(0, clause), literal, dim_size=len(hidden))
            hidden = self.norm(
                self.literal(torch.cat([messages / 8, hidden[complement]], 1), hidden)
            )
        return scatter(hidden, graphs.batch[is_literal], reduce="mean")


def fit_network(network, loader, compute_loss, step_count, learning_rate):
    optimiser = torch.optim.Adam(network.parameters(), learning_rate)
    for batch in itertools.islice(
        itertools.chain.from_iterable(itertools.repeat(loader)), step_count
    ):
        optimiser.zero_grad()
        compute_loss(batch).backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1)
        optimiser.step()


def pretrain_encoder(encoder, files, step_count):
    """SimCLR's loss: each view must pick out the other view of its formula."""
    views = satlpa.TwoViews(preset="none", ve=0.5, ve_share=0.1, cr=1, cr_share=0.5, sc=1)
    data = satlpa.FormulaDataset(files, views, kind="literal-clause")
    head = nn.Sequential(nn.BatchNorm1d(WIDTH), nn.Linear(WIDTH, WIDTH))

    def compute_loss(pair):
        first, second = (functional.normalize(head(encoder(view))) for view in pair)
        return functional.cross_entropy(first @ second.T / TEMPERATURE, torch.arange(len(first)))

    loader = DataLoader(data, 32, shuffle=True, drop_last=True)
    fit_network(nn.ModuleList([encoder, head]), loader, compute_loss, step_count, 2e-3)


def measure_accuracy(splits, labels, step_count, pretrained):
    """Train a classifier on a few labelled formulas, and test it on held-out ones."""
    encoder = NeuroSat()
    if pretrained:
        pretrain_encoder(encoder, splits.train, step_count)
    training_set, test = (
        satlpa.FormulaDataset(files, kind="literal-clause", labels=labels)
        for files in (splits.train[:LABEL_COUNT], splits.test)
    )
    scaling = nn.BatchNorm1d(WIDTH, momentum=1)  # It keeps the statistics of the last batch.
    network = nn.Sequential(encoder, scaling, nn.Linear(WIDTH, 1), nn.Flatten(0))
    [labelled] = DataLoader(training_set, LABEL_COUNT)

    def compute_loss(graphs):
        return functional.binary_cross_entropy_with_logits(network(graphs), graphs.y)

    fit_network(network, [labelled], compute_loss, step_count // 10, 1e-3)
    with torch.no_grad():
        network(labelled)
        is_correct = [(network.eval()(graphs) > 0) == graphs.y for graphs in DataLoader(test, 200)]
    return torch.cat(is_correct).float().mean().item()


def main(directory, step_count=600, seed_count=5, formula_count=10_000):
    data, labels = directory / "formulas", directory / "labels.jsonl"
    for index in range(formula_count):
        formula = satlpa.generate("rand", n=12, ratio=4.9, only="balanced", seed=0, index=index)
        satlpa.write(formula, data / f"{index:06d}.cnf")
    satlpa.label(data, labels)
    scores = {False: [], True: []}
    for seed, pretrained in itertools.product(range(seed_count), scores):
        torch.manual_seed(seed)
        splits = satlpa.split(data, validation=0, test=0.2, seed=seed)
        scores[pretrained].append(measure_accuracy(splits, labels, step_count, pretrained))
    for name, runs in zip(("from scratch", "pretrained"), scores.values(), strict=True):
        margin = scipy.stats.t.ppf(0.975, seed_count - 1) * scipy.stats.sem(runs)
        mean = sum(runs) / seed_count
        print(f"{name}: {mean:.1%} ± {margin:.1%} (95% interval over {seed_count} seeds)")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary_directory:
        main(Path(temporary_directory), *map(int, sys.argv[1:]))
