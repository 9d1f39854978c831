"""A formula as a PyTorch Geometric graph, and the multilinear loss on such graphs."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch_geometric.data import Data

from satlpa.common.errors import require
from satlpa.formula.formula import Formula, as_formula
from satlpa.formula.indexing import encode_literal
from satlpa.objective.scaling import compute_search_weights
from satlpa.runtime.jit.allocation import empty, zeros
from satlpa.runtime.jit.arrays import Float32s, Int32s, Int64s
from satlpa.runtime.jit.decorators import kernel
from satlpa.training.sparse import Partition

VARIABLE_CLAUSE, LITERAL_CLAUSE = "variable-clause", "literal-clause"
_REDUCTIONS: dict[str, Callable[[Tensor], Tensor]] = {
    "mean": torch.mean,
    "sum": torch.sum,
    "none": torch.clone,
}


def to_graph(formula: Formula, kind: str = VARIABLE_CLAUSE) -> Data:
    """A node for each variable, or for each literal, and then for each clause.

    Edges go both ways. `x` is [1, 0, 0] for a variable or a literal, and [0, 1, weight] for a
    clause. `formula` is the formula itself.

    In the kind "variable-clause", `edge_attr` is [1] for a positive literal and [-1] for a negative
    one. In the kind "literal-clause", the nodes are x1, not x1, x2, and so on. `complement_index`
    has the node of each literal's complement, in a batch too, and a clause's own node.

    Args:
        formula: A `Formula`, or a PySAT `CNF` or `WCNF`.
        kind: "variable-clause" or "literal-clause".

    >>> formula = Formula.from_clauses([[1, -2]])
    >>> to_graph(formula).edge_index.tolist()
    [[0, 1, 2, 2], [2, 2, 0, 1]]
    >>> graph = to_graph(formula, "literal-clause")
    >>> graph.edge_index.tolist(), graph.complement_index.tolist()
    ([[0, 3, 4, 4], [4, 4, 0, 3]], [1, 0, 3, 2, 4])
    """
    check_kind(kind)
    return Data(**compute_graph_attributes(as_formula(formula), kind))


def compute_graph_attributes(formula: Formula, kind: str) -> dict[str, Any]:
    """Return the attributes of `to_graph(formula, kind)` by name."""
    arrays = formula.literals, formula.offsets, formula.variables, compute_search_weights(formula)
    x, edges, signs = _build_graph_arrays(*arrays, kind == LITERAL_CLAUSE)
    attributes = {"x": torch.from_numpy(x), "edge_index": torch.from_numpy(edges)}
    if kind == LITERAL_CLAUSE:
        complements = np.arange(len(x))
        complements[: 2 * formula.variables] ^= 1
        # PyTorch Geometric shifts an attribute with `index` in its name when it makes a batch.
        attributes["complement_index"] = torch.from_numpy(complements)
    else:
        attributes["edge_attr"] = torch.from_numpy(signs)
    return attributes | {"formula": formula, "num_nodes": len(x)}


def check_kind(kind: str) -> None:
    """Raise a `UsageError` for an unknown graph `kind`."""
    require(
        kind in (VARIABLE_CLAUSE, LITERAL_CLAUSE),
        f"kind must be {VARIABLE_CLAUSE!r} or {LITERAL_CLAUSE!r}, not {kind!r}",
    )


def get_graph_kind(graph: Data) -> str:
    """Return the kind of `graph`, which is a result of `to_graph` or a batch of those."""
    return LITERAL_CLAUSE if "complement_index" in graph else VARIABLE_CLAUSE


class MultilinearLoss(torch.nn.Module):
    """The expected cost of each formula of a batch. `reduction` is "mean", "sum" or "none".

    Weights are on the scale that gradients need: soft ones have a mean of 1, and a hard one is
    twice the heaviest of those.
    """

    def __init__(self, reduction: str = "mean") -> None:
        super().__init__()
        require(reduction in _REDUCTIONS, f"reduction must be mean, sum or none, not {reduction!r}")
        self.reduce = _REDUCTIONS[reduction]

    def forward(self, logits: Tensor, graphs: Data) -> Tensor:
        """Return the loss on `graphs`. `logits` has one entry for each node or each variable."""
        require(
            get_graph_kind(graphs) == VARIABLE_CLAUSE,
            f"MultilinearLoss needs {VARIABLE_CLAUSE} graphs",
        )
        is_variable, logits = graphs.x[:, 0] > 0, logits.flatten()
        if len(logits) != len(is_variable):
            require(
                len(logits) == (variable_count := int(is_variable.sum())),
                f"logits has {len(logits)} entries, expected one for each node "
                f"({len(is_variable)}) or for each variable ({variable_count})",
            )
            logits = logits.new_zeros(len(is_variable)).masked_scatter(is_variable, logits)
        source, target = (Partition(nodes, len(logits)) for nodes in graphs.edge_index)
        log_false = torch.nn.functional.logsigmoid(-graphs.edge_attr[:, 0] * source.spread(logits))
        costs = graphs.x[:, 2] * target.sum(log_false).exp()
        if graphs.batch is None:
            return self.reduce(costs.sum()[None])
        return self.reduce(Partition(graphs.batch, graphs.num_graphs).sum(costs))


@kernel
def _build_graph_arrays(
    literals: Int32s, offsets: Int64s, variables: int, weights: Float32s, by_literal: bool
) -> tuple[Float32s, Int64s, Float32s]:
    size, first_clause = len(literals), 2 * variables if by_literal else variables
    x = zeros((first_clause + len(weights), 3), np.float32)
    edges, signs = empty((2, 2 * size), np.int64), empty((2 * size, 1), np.float32)
    x[:first_clause, 0] = 1
    for clause in range(len(weights)):
        x[first_clause + clause, 1], x[first_clause + clause, 2] = 1, weights[clause]
        for i in range(offsets[clause], offsets[clause + 1]):
            edges[0, i] = edges[1, size + i] = encode_literal(literals[i]) >> (
                0 if by_literal else 1
            )
            edges[1, i] = edges[0, size + i] = first_clause + clause
            signs[i, 0] = signs[size + i, 0] = 1 if literals[i] > 0 else -1
    return x, edges, signs
