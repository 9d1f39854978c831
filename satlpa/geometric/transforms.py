"""Transforms that augment graphs as they are loaded."""

import copy
from collections.abc import Iterable

import torch
from torch_geometric.data import Data
from torch_geometric.transforms import BaseTransform

from satlpa.augmentations.augmented import Augmented
from satlpa.augmentations.pipeline import augment
from satlpa.augmentations.settings import Augmentation, declare_operation_keywords
from satlpa.common.errors import UsageError, require
from satlpa.formula.formula import Formula
from satlpa.geometric.attributes import (
    GRAPH_TENSORS,
    describe_structural_dependency,
    find_modified_tensors,
)
from satlpa.geometric.graph import (
    VARIABLE_CLAUSE,
    compute_graph_attributes,
    get_graph_kind,
    to_graph,
)
from satlpa.geometric.labels import FORMULA_DEPENDENT_LABELS, LabelledGraph, map_labels_forward

_REBUILT = GRAPH_TENSORS | {"formula", "num_nodes"}
"""The attributes that `to_graph` sets."""


class Augment(BaseTransform):
    """Replaces a graph by that of an augmented formula. The options are those of `augment`.

    The new graph has the input's class and graph-level attributes, such as a label `y`. Any other
    attribute with an entry for each node, edge, variable or clause would be invalid, and raises an
    error. So does an `x`, `edge_index` or `edge_attr` that differs from that of `to_graph`.

    A `LabelledGraph` keeps its status, gets a model of the new formula, and loses its core and
    backbone. Its optimum stays if it is 0 or the formula is weighted, and otherwise becomes NaN.

    Seeds come from torch's generator, which a `DataLoader` seeds separately for each worker.

    Args:
        keep: Attributes to copy, which are graph-level although an axis has such a length.
        drop: Attributes to remove, or to rebuild if `to_graph` sets them.
        shuffle, augmentation, preset, rounds, max_growth, operations: As in `augment`.
    """

    @declare_operation_keywords
    def __init__(
        self,
        *,
        keep: str | Iterable[str] = (),
        drop: str | Iterable[str] = (),
        shuffle: bool = False,
        augmentation: Augmentation | None = None,
        preset: str | None = None,
        rounds: int | None = None,
        max_growth: float | None = None,
        **operations: float | None,
    ) -> None:
        self.keep, self.drop = ({n} if isinstance(n, str) else set(n) for n in (keep, drop))
        require(self.keep.isdisjoint(self.drop), "Augment cannot both keep and drop an attribute")
        for option, names in (("keep", self.keep), ("drop", self.drop - GRAPH_TENSORS)):
            rebuilt = ", ".join(sorted(names & _REBUILT))
            require(not rebuilt, f"Augment cannot {option} a rebuilt attribute: {rebuilt}")
        self.shuffle = shuffle
        self.augmentation = Augmentation.from_options(
            augmentation, preset, rounds=rounds, max_growth=max_growth, **operations
        )

    def __call__(self, data: Data) -> Data:
        return self.forward(data)  # The base class would copy the graph a second time.

    def forward(self, data: Data) -> Data:
        """Return the augmented graph. `data` is not modified."""
        if modified := find_modified_tensors(data, GRAPH_TENSORS - self.drop):
            raise UsageError(
                f"Augment changes the nodes and edges, and the graph's {modified[0]!r} differs "
                f"from that of to_graph: set it after Augment, or give drop={modified[0]!r}"
            )
        graph, augmented = copy.copy(data), self._augment_formula(data.formula)
        new_attributes, names = (
            compute_graph_attributes(augmented.formula, get_graph_kind(data)),
            set(data.keys()),
        )
        if isinstance(data, LabelledGraph):
            mapped = map_labels_forward(data, augmented)
            new_attributes |= {name: mapped[name] for name in mapped.keys() - self.drop}
            for name in names & FORMULA_DEPENDENT_LABELS:
                del graph[name]
            names -= FORMULA_DEPENDENT_LABELS
        for name in sorted(names - _REBUILT - self.keep):
            if name in self.drop:
                del graph[name]
            elif dependency := describe_structural_dependency(data, name):
                raise UsageError(
                    f"Augment changes the nodes and edges, and the graph's {name!r} {dependency}: "
                    f"set it after Augment, or give drop={name!r}, "
                    f"or keep={name!r} if it describes the whole graph"
                )
        for name, value in new_attributes.items():
            graph[name] = value
        return graph

    def create_graph(self, formula: Formula, kind: str = VARIABLE_CLAUSE) -> Data:
        """Return the graph, of this `kind`, of a new augmentation of `formula`."""
        return to_graph(self._augment_formula(formula).formula, kind)

    def _augment_formula(self, formula: Formula) -> Augmented:
        seed = int(torch.randint(2**62, ()))
        # A loader's workers would have to send the comments along with every sample.
        return augment(formula, self.augmentation, seed, shuffle=self.shuffle, keep_comments=False)


class TwoViews(Augment):
    """Replaces a graph by two independent augmentations of it, for contrastive learning.

    A `DataLoader` then gives two batches, which have the two views of a formula at the same index.
    The options are those of `Augment`.
    """

    def forward(self, data: Data) -> tuple[Data, Data]:
        """The two new graphs."""
        return super().forward(data), super().forward(data)
