"""G2SAT as its slides give it (You et al., 2019): GraphSAGE, and sigmoid(h_u . h_v) for a merge.

A state of the literal-clause graph is a clause node for each occurrence. Splitting gives an
occurrence a node of its own, and the template is the state in which all have one.
"""

from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch_geometric.nn import SAGEConv

from satlpa.formula.formula import Formula
from satlpa.generators.g2sat.template import Template
from satlpa.runtime.jit.allocation import zeros
from satlpa.runtime.jit.arrays import Int32s, Int64s
from satlpa.runtime.jit.decorators import kernel
from satlpa.training.sparse import Partition, Rows, multiply_sparse

_LAYER_COUNT = 3
_ROUND_COUNT = 100
_PROPOSALS_PER_MERGE = 50


class SplitGraph(NamedTuple):
    """A partly split graph, and clause nodes u, v+ and v-. Only u and v+ belong together."""

    codes: Int32s
    nodes: Int64s
    u: Int64s
    positive: Int64s
    negative: Int64s


def split_clauses(formula: Formula, rng: np.random.Generator) -> SplitGraph:
    """Split off a fraction of the occurrences of `formula`, by `rng`. Each clause keeps one."""
    owners = np.repeat(np.arange(len(formula)), formula.lengths)
    detached = rng.random(len(owners)) < rng.uniform(0.05, 1)
    indices = formula.offsets[:-1] + (rng.random(len(formula)) * formula.lengths).astype(np.int64)
    detached[indices[formula.lengths > 0]] = False
    nodes = np.where(detached, len(formula) + np.cumsum(detached) - 1, owners)
    others = np.flatnonzero(detached)
    permuted = rng.permutation(others)
    apart = owners[others] != owners[permuted]
    return SplitGraph(
        formula.codes, nodes, *(x[apart] for x in (owners[others], nodes[others], nodes[permuted]))
    )


class _SymmetricSAGEConv(SAGEConv):
    """GraphSAGE over an undirected graph, given as the rows of its adjacency matrix."""

    def propagate(self, edge_index: Rows, size: Any = None, **inputs: Any) -> Tensor:
        """Return the mean of `inputs["x"]` over each node's neighbours in `edge_index`."""
        degrees = edge_index.offsets.diff().clamp(min=1)
        return multiply_sparse(edge_index, edge_index, inputs["x"][0]) / degrees[:, None]


class Sage(nn.Module):
    """Embeds three types of node: positive literals, negative literals and clauses."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.types = nn.Embedding(3, width)
        self.layers = nn.ModuleList(
            _SymmetricSAGEConv(width, width, project=True) for _ in range(_LAYER_COUNT)
        )
        self.output = nn.Linear(width, width)

    def forward(self, codes: Int32s, nodes: Int64s) -> Tensor:
        """Embed the clause nodes, where occurrence i joins literal `codes[i]` to `nodes[i]`.

        A literal is also adjacent to its complement.
        """
        literals = np.arange((codes.max() | 1) + 1)
        clauses = len(literals) + nodes
        edges = np.stack([np.r_[codes, clauses, literals], np.r_[clauses, codes, literals ^ 1]])
        types = np.concatenate([literals & 1, np.full(nodes.max() + 1, 2)])
        sources, targets = torch.from_numpy(edges).to(self.output.weight.device)
        arriving = Partition(targets, len(types)).members
        neighbours = Rows(sources.index_select(0, arriving.columns), arriving.offsets)
        h = _gather_rows(self.types.weight, types)
        for layer in self.layers:
            h = layer(h, neighbours).relu()
        return self.output(h[len(literals) :])

    def compute_loss(self, example: SplitGraph) -> Tensor:
        """Return the slides' equation 11 for `example`."""
        h = self(example.codes, example.nodes)
        u = _gather_rows(h, example.u)
        positive, negative = (
            (u * _gather_rows(h, v)).sum(1) for v in (example.positive, example.negative)
        )
        terms = nn.functional.softplus(-positive) + nn.functional.softplus(negative)
        return terms.sum() / max(1, len(terms))


def _gather_rows(table: Tensor, indices: Int64s) -> Tensor:
    """Return `table[indices]`, with a gradient that is summed in a fixed order."""
    return Partition(torch.from_numpy(indices).to(table.device), len(table)).spread(table)


def merge_clauses(template: Template, sage: Sage, seed: int) -> tuple[Int32s, Int64s]:
    """Return the codes and lengths of clauses for `template`, as rated by `sage`, for `seed`.

    Each round embeds the graph once, and merges the smallest nodes, each with the best of
    many uniformly proposed nodes.
    """
    rng = np.random.default_rng(seed)
    counts, clauses = template.counts.sum(axis=1), len(template.lengths)
    codes = np.repeat(np.arange(len(counts), dtype=np.int32), counts)
    nodes, per_round = np.arange(len(codes)), (len(codes) - clauses) // _ROUND_COUNT + 1
    for _ in range(2 * _ROUND_COUNT):
        size = int(nodes.max()) + 1
        if size <= clauses:
            break
        # Nodes merge in order of size, with ties at random. For each literal, one node that holds
        # it alone waits behind the other single ones, so that no unit clause ends up repeated.
        priority = np.bincount(nodes) + rng.random(size) / 2
        alone = np.flatnonzero(priority[nodes] < 2)
        one_per_literal = alone[np.unique(codes[alone], return_index=True)[1]]
        priority[nodes[one_per_literal]] += 0.5
        smallest = np.argsort(priority)[: 2 * per_round]
        proposed = rng.integers(size, size=(len(smallest), _PROPOSALS_PER_MERGE))
        with torch.inference_mode():
            h = sage(codes, nodes)
            scores = (h[proposed] * h[smallest, None]).sum(2)
            best_first = scores.argsort(dim=1, descending=True, stable=True)
        u = np.take_along_axis(proposed, best_first.cpu().numpy(), 1).ravel()
        v = smallest.repeat(_PROPOSALS_PER_MERGE)
        by_node = np.argsort(nodes, kind="stable")
        starts = np.searchsorted(nodes[by_node], np.arange(size + 1))
        quota = min(per_round, size - clauses)
        targets = _merge_best_pairs(codes[by_node] >> 1, starts, u, v, quota)
        nodes = np.unique(targets[nodes], return_inverse=True)[1]
    return codes[np.argsort(nodes, kind="stable")], np.bincount(nodes)


@kernel
def _merge_best_pairs(
    variables: Int32s, starts: Int64s, u: Int64s, v: Int64s, quota: int
) -> Int64s:
    """Merge the first `quota` pairs (u, v) that can be merged, and return what each node becomes.

    A node merges at most once, and never with one that shares a variable with it.
    """
    targets, is_merged = np.arange(len(starts) - 1), zeros(len(starts) - 1, np.bool_)
    seen_in = np.full(variables.max() + 1, -1)
    for pair in range(len(u)):
        a, b = u[pair], v[pair]
        if quota and not (is_merged[a] or is_merged[b]):
            shares_variable = False
            for i in range(starts[a], starts[a + 1]):
                seen_in[variables[i]] = pair
            for i in range(starts[b], starts[b + 1]):
                shares_variable |= seen_in[variables[i]] == pair
            if not shares_variable:
                targets[b], is_merged[a], is_merged[b] = a, True, True
                quota -= 1
    return targets
