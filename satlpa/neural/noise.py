"""Gaussian noise that depends on a run's seed alone, not on its batch or device.

Each variable steps through a fixed table of random rows with a stride of its own, which is also
many times cheaper than drawing fresh numbers.
"""

import functools
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from satlpa.neural.batch import Batch

_ROW_COUNT = 1024
_FRACTION_BITS = 20


def create_noise_state(batch: Batch, seeds: Sequence[int]) -> dict[str, Tensor]:
    """Return each variable's stride ("keys") and number of draws, as `State.variables` entries.

    The number is a tensor, so that each replay of a CUDA graph draws new rows.

    Args:
        batch: The formulas.
        seeds: One seed per formula.
    """
    strides = [
        np.random.default_rng(seed).integers(_ROW_COUNT << _FRACTION_BITS, size=formula.variables)
        for formula, seed in zip(batch.formulas, seeds, strict=True)
    ]
    keys = batch.to_tensor(np.concatenate(strides))
    return {"keys": keys, "draw_counts": torch.zeros_like(keys)}


def compute_noise_indices(keys: Tensor, first: int | Tensor, count: int) -> Tensor:
    """Return [count, len(keys)] row indices: for each stride in `keys`, the draws from `first`."""
    draws = torch.arange(1, 1 + count, device=keys.device)[:, None] + first
    return (draws * keys >> _FRACTION_BITS) & (_ROW_COUNT - 1)


def draw_noise_indices(variables: dict[str, Tensor], count: int) -> Tensor:
    """Return the indices of the next `count` draws, and record them in the state's `variables`."""
    first = variables["draw_counts"]
    variables["draw_counts"] = first + count
    return compute_noise_indices(variables["keys"], first, count)


@functools.cache
def get_noise_table(width: int, device: torch.device) -> Tensor:
    """Return the table: rows of `width` standard normal numbers, on `device`."""
    with torch.inference_mode(False):
        table = np.random.default_rng(width).standard_normal((_ROW_COUNT, width), np.float32)
        return torch.from_numpy(table).to(device)
