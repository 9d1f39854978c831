import numpy as np
import pytest

from satlpa.runtime.jit.allocation import empty, zeros
from satlpa.runtime.jit.decorators import kernel


@kernel
def allocate(row_count):
    return (
        zeros((np.int32(row_count), 2, 3), np.float32),
        zeros(row_count, np.bool_),
        empty(row_count, np.uint16),
    )


@pytest.mark.parametrize("row_count", [0, 5, 1000])
def test_arrays_are_numpys(row_count):
    for dirty in allocate(row_count):  # The next call is likely to get this memory again.
        dirty[:] = 1
    actual, expected = allocate(row_count), allocate.py_func(row_count)
    assert [(a.shape, a.dtype) for a in actual] == [(a.shape, a.dtype) for a in expected]
    assert all(array.flags.c_contiguous and array.flags.writeable for array in actual)
    assert not actual[0].any() and not actual[1].any()


@pytest.mark.parametrize("size", [-1, 2**62])
def test_an_impossible_size_is_a_memory_error(size):
    with pytest.raises(MemoryError):
        allocate(size)
