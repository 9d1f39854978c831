"""Distinguishing graph-level attributes from node-level and edge-level ones."""

from collections.abc import Iterator, Mapping, Set
from typing import Any

from torch import Tensor
from torch_geometric.data import Data

from satlpa.geometric.graph import compute_graph_attributes, get_graph_kind

GRAPH_TENSORS = frozenset({"x", "edge_index", "edge_attr", "complement_index"})
"""The tensors that `to_graph` builds."""


def find_modified_tensors(graph: Data, names: Set[str]) -> list[str]:
    """Return those `names` whose tensor in `graph` differs from `to_graph`'s, on any device."""
    present = sorted(name for name in names if name in graph)
    if not present:
        return []
    expected = compute_graph_attributes(graph.formula, get_graph_kind(graph))
    return [name for name in present if not _is_unmodified(graph[name], expected.get(name))]


def _is_unmodified(value: Any, expected: Tensor | None) -> bool:
    if expected is None or not isinstance(value, Tensor):
        return False
    return (value.dtype, value.layout) == (expected.dtype, expected.layout) and expected.equal(
        value.cpu()
    )


def describe_structural_dependency(graph: Data, name: str) -> str | None:
    """Return why `graph[name]` may be a node-level or edge-level attribute, or None.

    The test compares axis lengths. A length of 1 counts as graph-level, as it does in a batch.
    """
    value, formula = graph[name], graph.formula
    counts = {
        "node": graph.num_nodes,
        "variable": formula.variables,
        "clause": len(formula),
        "edge": graph.num_edges,
        "literal": 2 * formula.variables,
        "occurrence of a literal": len(formula.literals),
        "variable, counted from 1": formula.variables + 1,
    }
    sizes = set(_iterate_axis_lengths(value)) - {0, 1}
    for unit, count in counts.items():
        if count in sizes:
            return f"has an entry for each {unit}"
    # PyTorch Geometric shifts such attributes when it makes a batch.
    if isinstance(value, Tensor) and "index" in name:
        return "is named as a list of nodes"
    return None


def _iterate_axis_lengths(value: Any) -> Iterator[int]:
    """Yield the length of each axis of `value`: a tensor, an array, or containers of them."""
    if isinstance(value, list | tuple | Mapping):
        yield len(value)
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from _iterate_axis_lengths(item)
    else:
        yield from getattr(value, "shape", ())
