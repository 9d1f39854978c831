"""Sorting by small integers, in linear time."""

import numpy as np

from satlpa.runtime.jit.allocation import empty, zeros
from satlpa.runtime.jit.arrays import Int32s
from satlpa.runtime.jit.decorators import kernel
from satlpa.runtime.jit.prefetch import PREFETCH_DISTANCE, prefetch


@kernel
def counting_sort(keys: Int32s, bound: int) -> tuple[Int32s, Int32s]:
    """Sort `keys`, which are in [0, `bound`), stably.

    Return the offset at which each key starts, and the indices of `keys` in sorted order.
    """
    starts, order = zeros(bound + 2, np.int32), empty(len(keys), np.int32)
    for key in keys:
        starts[np.uint64(key + 2)] += 1
    for i in range(2, len(starts)):
        starts[i] += starts[i - 1]
    for i, key in enumerate(keys):
        prefetch(order, starts[np.uint64(keys[min(i + PREFETCH_DISTANCE, len(keys) - 1)] + 1)])
        order[np.uint64(starts[np.uint64(key + 1)])] = i
        starts[np.uint64(key + 1)] += 1
    return starts[:-1], order
