"""A linear layer and ReLU on both literals of a variable: one operation, in torch and as a kernel.

    hidden(x) = relu(inputs(x) own + inputs(not x) other + bias)

The kernel multiplies the sum and the difference of the two inputs, which is half the arithmetic.
"""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from satlpa.neural.gating import WIDTH
from satlpa.neural.messages import FEATURE_COUNT, QUERY_COUNT
from satlpa.runtime.jit.allocation import empty
from satlpa.runtime.jit.arrays import Float32s
from satlpa.runtime.jit.decorators import inline, kernel
from satlpa.runtime.jit.lanes import load, maximum, splat, store

HIDDEN_WIDTH = 2 * WIDTH
"""The width that the kernel is for."""
_INPUT_WIDTH, _ROW_WIDTH = WIDTH + FEATURE_COUNT, 2 * WIDTH


class MirroredLayer(NamedTuple):
    """The weights, for rows that hold both literals of a variable."""

    from_state: Tensor
    from_features: Tensor
    bias: Tensor
    halves: Tensor
    """For each input, (own + other) / 2 and then (own - other) / 2."""

    @classmethod
    def from_parameters(cls, state: Tensor, features: Tensor, bias: Tensor) -> "MirroredLayer":
        """Mirror the weights, in which a literal's own part precedes its complement's.

        Args:
            state: [2, WIDTH, hidden] weights of the state.
            features: [3, 2, QUERY_COUNT, hidden] weights of the features.
            bias: [hidden].
        """
        own, other = torch.cat([state, *features], 1).detach()
        return cls(
            mirror_weights(*state),
            torch.cat([mirror_weights(*feature) for feature in features]),
            bias.repeat(2),
            torch.cat([own + other, own - other], 1) / 2,
        )


def mirror_weights(own: Tensor, other: Tensor) -> Tensor:
    """Return the block matrix [[own, other], [other, own]], symmetric in two literals."""
    return torch.cat([torch.cat([own, other], 1), torch.cat([other, own], 1)])


def apply_hidden_layer(layer: MirroredLayer, memory: Tensor, features: Tensor) -> Tensor:
    """Return [literals, hidden] outputs of `layer`, from per-variable `memory` and `features`."""
    hidden = torch.addmm(layer.bias, memory, layer.from_state)
    return hidden.addmm_(features, layer.from_features).relu_().view(2 * len(memory), -1)


def apply_hidden_layer_compiled(layer: MirroredLayer, memory: Tensor, features: Tensor) -> Tensor:
    """Compute `apply_hidden_layer`, with the same arguments, for a width of `HIDDEN_WIDTH`."""
    hidden = memory.new_empty(2 * len(memory), HIDDEN_WIDTH)
    arrays = memory, features, layer.halves, layer.bias, hidden
    _apply_hidden_kernel(*(array.numpy() for array in arrays))
    return hidden


@inline
def _write_sums_and_differences(
    memory: Float32s, features: Float32s, v: int, mixed: Float32s, row: int
) -> None:
    """Write the sums and differences of variable `v` to `mixed[row]` and `mixed[row + 1]`."""
    a, b = load(memory, 2 * v, WIDTH), load(memory, 2 * v + 1, WIDTH)
    store(mixed, row * (_ROW_WIDTH // WIDTH), a + b)
    store(mixed, (row + 1) * (_ROW_WIDTH // WIDTH), a - b)
    for k in range(FEATURE_COUNT // QUERY_COUNT):
        index = 2 * (v * (FEATURE_COUNT // QUERY_COUNT) + k)
        a_part, b_part = load(features, index, QUERY_COUNT), load(features, index + 1, QUERY_COUNT)
        store(mixed, (row * _ROW_WIDTH + WIDTH) // QUERY_COUNT + k, a_part + b_part)
        store(mixed, ((row + 1) * _ROW_WIDTH + WIDTH) // QUERY_COUNT + k, a_part - b_part)


@kernel
def _apply_hidden_kernel(
    memory: Float32s, features: Float32s, halves: Float32s, bias: Float32s, hidden: Float32s
) -> None:
    # Two variables at a time, with the low and high lanes of both sums and both differences, are
    # enough independent products to keep the processor busy.
    mixed = empty((4, _ROW_WIDTH), np.float32)
    for u in range(0, len(memory), 2):
        v = min(u + 1, len(memory) - 1)
        _write_sums_and_differences(memory, features, u, mixed, 0)
        _write_sums_and_differences(memory, features, v, mixed, 2)
        u_low = v_low = load(bias, 0, WIDTH)
        u_high = v_high = load(bias, 1, WIDTH)
        du_low = du_high = dv_low = dv_high = splat(0, WIDTH)
        for k in range(_INPUT_WIDTH):
            low, high = load(halves, 4 * k, WIDTH), load(halves, 4 * k + 1, WIDTH)
            u_low, u_high = u_low + mixed[0, k] * low, u_high + mixed[0, k] * high
            v_low, v_high = v_low + mixed[2, k] * low, v_high + mixed[2, k] * high
            low, high = load(halves, 4 * k + 2, WIDTH), load(halves, 4 * k + 3, WIDTH)
            du_low, du_high = du_low + mixed[1, k] * low, du_high + mixed[1, k] * high
            dv_low, dv_high = dv_low + mixed[3, k] * low, dv_high + mixed[3, k] * high
        for index, total, difference in (
            (4 * u, u_low, du_low),
            (4 * u + 1, u_high, du_high),
            (4 * v, v_low, dv_low),
            (4 * v + 1, v_high, dv_high),
        ):
            store(hidden, index, maximum(total + difference, 0))
            store(hidden, index + 2, maximum(total - difference, 0))
