"""`empty` and `zeros` for kernels, which compile in no time.

For NumPy's, numba compiles up to three functions for each type and caller, and those would be a
sixth of a first run. These emit the allocation in place.
"""

import functools
from typing import Any, SupportsIndex

import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, type_callable
from numpy.typing import NDArray

Shape = SupportsIndex | tuple[SupportsIndex, ...]

_ALIGNMENT = 32
_MAX_AXIS_LENGTH = 2**40
"""No memory holds a longer axis. Read as unsigned, a negative length is longer too."""


def empty(shape: Shape, dtype: type[np.generic]) -> NDArray[Any]:
    """Allocate an uninitialized array of `shape` and `dtype`."""
    return np.empty(shape, dtype)


def zeros(shape: Shape, dtype: type[np.generic]) -> NDArray[Any]:
    """Allocate a zero-filled array of `shape` and `dtype`."""
    return np.zeros(shape, dtype)


def _infer_array_type(shape: Any, dtype: Any) -> Any:
    return types.Array(dtype.dtype, len(shape) if isinstance(shape, types.BaseTuple) else 1, "C")


def _emit_allocation(clear: bool, context: Any, builder: Any, signature: Any, args: Any) -> Any:
    array_type, size_types, sizes = signature.return_type, signature.args[:1], args[:1]
    if isinstance(size_types[0], types.BaseTuple):
        size_types, sizes = size_types[0], cgutils.unpack_tuple(builder, args[0])
    shape = [
        context.cast(builder, *pair, types.intp) for pair in zip(sizes, size_types, strict=True)
    ]
    item = context.get_data_type(array_type.dtype)
    strides = [context.get_constant(types.intp, context.get_abi_sizeof(item))]
    for size in reversed(shape):
        with cgutils.if_unlikely(
            builder, builder.icmp_unsigned(">", size, size.type(_MAX_AXIS_LENGTH))
        ):
            context.call_conv.return_user_exc(builder, MemoryError, ("no array has this size",))
        strides.insert(0, builder.mul(strides[0], size))
    size_in_bytes = strides.pop(0)
    memory = context.nrt.meminfo_alloc_aligned(builder, size_in_bytes, _ALIGNMENT)
    data = context.nrt.meminfo_data(builder, memory)
    if clear:
        cgutils.memset(builder, data, size_in_bytes, 0)
    array = context.make_array(array_type)(context, builder)
    data = builder.bitcast(data, item.as_pointer())
    context.populate_array(
        array, data=data, shape=shape, strides=strides, itemsize=strides[-1], meminfo=memory
    )
    return array._getvalue()


for _function in empty, zeros:
    type_callable(_function)(lambda _: _infer_array_type)
    lower_builtin(_function, types.Any, types.Any)(
        functools.partial(_emit_allocation, _function is zeros)
    )
