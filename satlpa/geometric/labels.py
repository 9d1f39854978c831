"""Labels as graph attributes, and their mapping through an augmentation."""

import math
from collections.abc import Collection

import numpy as np
import torch
from torch import Tensor
from torch_geometric.data import Data

from satlpa.augmentations.augmented import Augmented
from satlpa.formats.labels import Label
from satlpa.formats.solution import Status, as_assignment
from satlpa.formula.formula import Formula
from satlpa.geometric.graph import LITERAL_CLAUSE, get_graph_kind
from satlpa.runtime.jit.arrays import Bools

FORMULA_DEPENDENT_LABELS = frozenset({"model", "core", "backbone", "optimum"})
"""The attributes that an augmentation may change. It never changes the status `y`."""
_Y_BY_STATUS = {Status.SATISFIABLE: 1.0, Status.UNSATISFIABLE: 0.0, Status.UNKNOWN: math.nan}


class LabelledGraph(Data):
    """A graph with its formula's label. What is not known, or does not apply, is NaN.

    `y` is 1 for a satisfiable formula and 0 for an unsatisfiable one. `model` is 1 for each true
    variable node, or literal node, and 0 for a false one. `backbone` is 1 for each such node that
    is true in every model, -1 if it is false in every model, and otherwise 0. `core` is 1 for each
    clause in the core and 0 for the others. `optimum` is the least cost.
    """


def create_label_tensors(
    formula: Formula, kind: str, label: Label, optional_fields: Collection[str]
) -> dict[str, Tensor]:
    """Return `label` as attributes. All graphs of a batch need the same `optional_fields`."""
    values = None if label.model is None else as_assignment(label.model, formula.variables)
    arrays = {
        "y": np.array([_Y_BY_STATUS[label.status]], np.float32),
        "model": _encode_model(formula, kind, values),
    }
    if "core" in optional_fields:
        arrays["core"] = _create_zeros_or_nans(len(formula), label.core)
        arrays["core"][label.core or []] = 1
    if "backbone" in optional_fields:
        signs, literals = (
            _create_zeros_or_nans(formula.variables, label.backbone),
            label.backbone or [],
        )
        signs[np.abs(literals).astype(int) - 1] = np.sign(literals)
        arrays["backbone"] = _arrange_by_node(kind, signs, -signs)
    if "optimum" in optional_fields:
        arrays["optimum"] = np.array([label.optimum], np.float64)  # None becomes NaN.
    return {name: torch.from_numpy(array) for name, array in arrays.items()}


def map_labels_forward(graph: LabelledGraph, augmented: Augmented) -> dict[str, Tensor]:
    """Return the `FORMULA_DEPENDENT_LABELS` of `graph` that remain valid for `augmented`.

    The keys do not depend on the formula, so that the graphs can be batched.
    """
    mapped, kind = {}, get_graph_kind(graph)
    if "model" in graph:
        old_values = graph.model.cpu().numpy()[:: 2 if kind == LITERAL_CLAUSE else 1]
        values = None if np.isnan(old_values).any() else augmented.carry(old_values > 0)
        mapped["model"] = torch.from_numpy(_encode_model(augmented.formula, kind, values))
    if "optimum" in graph:  # In plain CNF, only an optimum of 0 is preserved.
        is_preserved = augmented.formula.weighted or bool(graph.optimum == 0)
        mapped["optimum"] = (
            graph.optimum if is_preserved else torch.full_like(graph.optimum, math.nan)
        )
    return mapped


def _encode_model(formula: Formula, kind: str, values: Bools | None) -> np.ndarray:
    truth_values = _create_zeros_or_nans(formula.variables, values)
    if values is not None:
        truth_values += values
    return _arrange_by_node(kind, truth_values, 1 - truth_values)


def _create_zeros_or_nans(size: int, field: object) -> np.ndarray:
    return np.full(size, math.nan if field is None else 0, np.float32)


def _arrange_by_node(kind: str, positive: np.ndarray, negative: np.ndarray) -> np.ndarray:
    return np.array([positive, negative]).T.flatten() if kind == LITERAL_CLAUSE else positive
