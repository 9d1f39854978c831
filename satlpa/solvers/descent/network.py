"""The network that proposes the descent's settings, for NumPy and torch alike, and its solver.

A checkpoint has two such networks. The second, whose tensors are named with `LINEAR_PREFIX`, is for
models with linear constraints.
"""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from satlpa.common.errors import SatlpaError
from satlpa.runtime.jit.arrays import Float32s
from satlpa.solvers.descent.features import FEATURE_COUNT, compute_features
from satlpa.solvers.descent.layout import Layout
from satlpa.solvers.descent.online_adaptation import compute_mutation_scales
from satlpa.solvers.descent.parameters import (
    KIND_COUNT,
    KNOTS,
    PARAMETER_COUNT,
    ROW_COUNT,
    ROW_KINDS,
    convert_to_settings,
)
from satlpa.solvers.descent.run import Proposer
from satlpa.solvers.descent.solver import Descent

BUNDLED_WEIGHTS = Path(__file__).with_name("descent.safetensors")
LINEAR_PREFIX = "linear_"
LINEAR_HIDDEN_SIZE = 96
FEATURE_NOISE = 0.3
"""The standard deviation of the noise on the features, for the last schedule."""


def get_tensor_prefix(layout: Layout) -> str:
    """What the names of the tensors for `layout` begin with."""
    return "" if layout.linear is None else LINEAR_PREFIX


def get_weight_shapes(hidden_size: int) -> dict[str, tuple[int, ...]]:
    """The shapes of both networks' weights. Each kind of row has an output layer of its own."""
    output_size, shapes = len(KNOTS) * PARAMETER_COUNT, dict[str, tuple[int, ...]]()
    for prefix, size in ("", hidden_size), (LINEAR_PREFIX, LINEAR_HIDDEN_SIZE):
        shapes[f"{prefix}to_hidden"], shapes[f"{prefix}hidden_bias"] = (
            (FEATURE_COUNT, size),
            (size,),
        )
        shapes[f"{prefix}to_terms"] = KIND_COUNT, size, output_size
        shapes[f"{prefix}terms_bias"] = KIND_COUNT, output_size
    return shapes


def add_linear_network(tensors: Mapping[str, Float32s]) -> dict[str, Float32s]:
    """`tensors`, with the bundled linear network if they are from a checkpoint that has none."""
    if any(name.startswith(LINEAR_PREFIX) for name in tensors):
        return dict(tensors)
    bundled = safetensors.numpy.load_file(BUNDLED_WEIGHTS)
    return {**tensors, **{n: array for n, array in bundled.items() if n.startswith(LINEAR_PREFIX)}}


def compute_schedule_terms(
    weights: Mapping[str, Any], prefix: str, features: Any, tanh: Callable[[Any], Any]
) -> Any:
    """From `features` of shape [..., rows, features] to [..., terms, rows, parameters]."""
    hidden = tanh(features @ weights[f"{prefix}to_hidden"] + weights[f"{prefix}hidden_bias"])
    by_kind = hidden[..., None, :, :] @ weights[f"{prefix}to_terms"]
    outputs = (by_kind + weights[f"{prefix}terms_bias"][:, None])[
        ..., ROW_KINDS, np.arange(ROW_COUNT), :
    ]
    return outputs.reshape(*features.shape[:-1], len(KNOTS), PARAMETER_COUNT).swapaxes(-3, -2)


class LearnedDescent(Descent):
    """The descent under the settings that a network with `weights` gives for each formula."""

    name = "descent"

    def __init__(self, weights: Mapping[str, Float32s]) -> None:
        self._weights = weights

    def create_proposer(self, layout: Layout) -> Proposer:
        features, prefix = compute_features(layout), get_tensor_prefix(layout)

        def propose(schedule_count: int, rng: np.random.Generator) -> Float32s:
            """Later schedules are those of formulas that differ from this one by more."""
            noise = rng.standard_normal((schedule_count, 1, FEATURE_COUNT), np.float32)
            deviations = FEATURE_NOISE * compute_mutation_scales(schedule_count)
            noisy = features + noise * deviations[:, None, None]
            terms = compute_schedule_terms(self._weights, prefix, noisy, np.tanh)
            return convert_to_settings(terms.transpose(1, 2, 3, 0))

        return propose


def load_descent_solver(saved: Any, device: str) -> Descent:
    """The solver for the `Checkpoint` `saved`, on `device`. It does not need torch."""
    expected, tensors = (
        get_weight_shapes(saved.sizes.get("hidden", 0)),
        add_linear_network(saved.tensors),
    )
    weights = {
        name: array.astype(np.float32) for name, array in tensors.items() if name in expected
    }
    if {name: array.shape for name, array in weights.items()} != expected:
        raise SatlpaError(f"{saved.source}: its weights do not fit {saved.model}")
    return LearnedDescent(weights).with_device(device)
