"""Names for the array types that cross module borders, and a few helpers for such arrays."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Bools = NDArray[np.bool_]
Bytes = NDArray[np.uint8]
Int8s = NDArray[np.int8]
Int32s = NDArray[np.int32]
Int64s = NDArray[np.int64]
UInt32s = NDArray[np.uint32]
UInt64s = NDArray[np.uint64]
Float32s = NDArray[np.float32]
Float64s = NDArray[np.float64]


def compute_offsets(sizes: Sequence[int] | NDArray[Any]) -> Int64s:
    """Return the `len(sizes) + 1` boundaries of consecutive segments with these `sizes`."""
    ends = np.zeros(len(sizes) + 1, np.int64)
    np.add.accumulate(sizes, out=ends[1:])
    return ends


def get_read_only_view(array: NDArray[Any]) -> NDArray[Any]:
    """Return a read-only view of `array`. numba compiles again for a writable array."""
    view = array.view()
    view.setflags(write=False)
    return view


def is_in_sorted(query_keys: ArrayLike, sorted_keys: NDArray[Any]) -> Bools:
    """Return `np.isin(query_keys, sorted_keys)`, by binary search."""
    query_keys = np.asarray(query_keys, sorted_keys.dtype)
    if not len(sorted_keys):
        return np.zeros(len(query_keys), np.bool_)
    return sorted_keys.take(sorted_keys.searchsorted(query_keys), mode="clip") == query_keys
