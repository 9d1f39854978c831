"""Software prefetching, so that a kernel's cache misses overlap."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

PREFETCH_DISTANCE = 48
"""How many iterations ahead to prefetch."""
PREFETCH_MIN_VARIABLES = 10_000
"""The variable count from which prefetching is faster."""


@intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Prefetch `array.flat[index]` of a contiguous `array`. `index` may be out of range."""

    def emit_prefetch(context: Any, builder: Any, signature: Any, args: Any) -> None:
        data = context.make_array(array)(context, builder, args[0]).data
        entry = builder.gep(data, [context.cast(builder, args[1], index, types.intp)])
        address, number = builder.bitcast(entry, ir.IntType(8).as_pointer()), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [address.type, number, number, number])
        hint = builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=kind)
        builder.call(hint, [address, number(0), number(3), number(1)])

    return types.none(array, index), emit_prefetch
