"""The gated update of a literal's state: one operation, in torch and as a kernel for CPU inference.

state <- lerp(state, sigmoid(proposal) - 1/2, sigmoid(gate)) + scale * noise
"""

import numpy as np
import torch
from torch import Tensor

from satlpa.neural.noise import get_noise_table
from satlpa.runtime.jit.arrays import Float32s, Int64s
from satlpa.runtime.jit.decorators import kernel
from satlpa.runtime.jit.lane_math import sigmoid
from satlpa.runtime.jit.lanes import load, store

WIDTH = 16
"""The numbers in a literal's state."""


def apply_gate(memory: Tensor, output: Tensor, bias: Tensor, rows: Tensor, scale: float) -> Tensor:
    """Return the updated state. This is the definition.

    Args:
        memory: [variables, 2 * WIDTH] old state.
        output: [literals, 2 * WIDTH] logits of each literal's gate, then of its proposal.
        bias: [2 * WIDTH], added to `output`.
        rows: [variables] indices into the noise table.
        scale: The standard deviation of the noise.
    """
    gate, proposal = (output + bias).sigmoid().split(WIDTH, 1)
    updated = torch.lerp(memory.view(-1, WIDTH), proposal - 0.5, gate).view_as(memory)
    return updated.add(get_noise_table(2 * WIDTH, memory.device).index_select(0, rows), alpha=scale)


def apply_gate_compiled(
    memory: Tensor, output: Tensor, bias: Tensor, rows: Tensor, scale: float
) -> Tensor:
    """Compute `apply_gate`, with the same arguments, in place in `memory`."""
    table = get_noise_table(2 * WIDTH, memory.device)
    _apply_gate_kernel(
        memory.numpy(), output.numpy(), bias.numpy(), table.numpy(), rows.numpy(), scale
    )
    return memory


@kernel
def _apply_gate_kernel(
    memory: Float32s, output: Float32s, bias: Float32s, noise: Float32s, rows: Int64s, scale: float
) -> None:
    gate_bias, proposal_bias = load(bias, 0, WIDTH), load(bias, 1, WIDTH)
    for literal in range(len(output)):
        gate = sigmoid(load(output, 2 * literal, WIDTH) + gate_bias)
        proposal = sigmoid(load(output, 2 * literal + 1, WIDTH) + proposal_bias) - 0.5
        old = load(memory, literal, WIDTH)
        noise_row = load(noise, 2 * rows[np.uint64(literal >> 1)] + (literal & 1), WIDTH)
        store(memory, literal, old + gate * (proposal - old) + np.float32(scale) * noise_row)
