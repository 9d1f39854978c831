"""Short vectors of float32 for kernels, which numba does not vectorise by itself.

They are LLVM's portable vectors, so they use whatever registers the processor has. `+ - * /` work
on two vectors, or on a vector and a number. Arrays must be contiguous and are read as flat.
Indices are not checked.
"""

import functools
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import binding, ir
from numba import config, types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from satlpa.runtime.jit.arrays import Float32s


def allocate_aligned_zeros(size: int) -> Float32s:
    """An array whose vectors do not straddle cache lines."""
    padded = np.zeros(size + 16, np.float32)
    return padded[-padded.ctypes.data % 64 // 4 :][:size]


@functools.cache
def get_register_lane_count() -> int:
    """How many lanes one instruction works on, on the processor that numba compiles for."""
    chosen = config.CPU_FEATURES
    features = (binding.get_host_cpu_features().flatten() if chosen is None else chosen).split(",")
    return 16 if "+avx512f" in features else 8 if {"+avx", "+avx2"} & set(features) else 4


class Lanes(types.Type):
    """The numba type of a vector."""

    def __init__(self, width: int) -> None:
        self.width = width
        self.llvm = ir.VectorType(ir.FloatType(), width)
        super().__init__(f"Lanes{width}")


@register_model(Lanes)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Lanes) -> None:
        super().__init__(manager, kind, kind.llvm)


def _lanes(width: Any) -> Lanes:
    """A width is a constant, or a tuple of that length, so that it can be an argument."""
    return Lanes(len(width) if isinstance(width, types.BaseTuple) else width.literal_value)


def _address(context: Any, builder: Any, signature: Any, args: Any, lanes: Lanes) -> Any:
    assert signature.args[0].dtype == types.float32 and signature.args[0].layout == "C"
    data = context.make_array(signature.args[0])(context, builder, args[0]).data
    row = context.cast(builder, args[1], signature.args[1], types.intp)
    first = builder.mul(row, ir.Constant(row.type, lanes.width))
    return builder.bitcast(builder.gep(data, [first]), lanes.llvm.as_pointer())


def _spread(context: Any, builder: Any, value: Any, kind: Any, lanes: Lanes) -> Any:
    if isinstance(kind, Lanes):
        return value
    number, blank = context.cast(builder, value, kind, types.float32), lanes.llvm(ir.Undefined)
    single = builder.insert_element(blank, number, ir.IntType(32)(0))
    return builder.shuffle_vector(single, blank, ir.VectorType(ir.IntType(32), lanes.width)(None))


@intrinsic(prefer_literal=True)
def load(_: Any, array: Any, row: Any, width: Any) -> Any:
    """`array[row * width:(row + 1) * width]`."""
    lanes = _lanes(width)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = _address(context, builder, signature, args, lanes)
        return builder.load(address, typ=lanes.llvm, align=4)

    return lanes(array, row, width), emit


@intrinsic
def store(_: Any, array: Any, row: Any, vector: Any) -> Any:
    """The inverse of `load`."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _address(context, builder, signature, args, vector), align=4)

    return types.none(array, row, vector), emit


@intrinsic(prefer_literal=True)
def splat(_: Any, value: Any, width: Any) -> Any:
    """A number in every lane."""
    lanes = _lanes(width)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _spread(context, builder, args[0], value, lanes)

    return lanes(value, width), emit


@intrinsic
def lane(_: Any, vector: Any, index: Any) -> Any:
    """One number of a vector."""
    return types.float32(vector, index), lambda c, builder, s, args: builder.extract_element(*args)


@intrinsic
def total(_: Any, vector: Any) -> Any:
    """The sum of the lanes, whose number must be a power of two."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        value, size = args[0], vector.width
        while size := size // 2:
            masks = (ir.VectorType(ir.IntType(32), size)([*range(i, i + size)]) for i in (0, size))
            value = builder.fadd(*(builder.shuffle_vector(value, value, mask) for mask in masks))
        return builder.extract_element(value, ir.IntType(32)(0))

    return types.float32(vector), emit


Instruction = Callable[[Any, Any, Any], Any]
"""Emits code, given LLVM's builder and two operands."""


def _emit_binary(instruction: Instruction) -> Callable[..., Any]:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        left, right = (
            _spread(context, builder, value, kind, signature.return_type)
            for value, kind in zip(args, signature.args, strict=True)
        )
        return instruction(builder, left, right)

    return emit


def _lanes_among(left: Any, right: Any) -> Lanes | None:
    return next((kind for kind in (left, right) if isinstance(kind, Lanes)), None)


def _binary(instruction: Instruction) -> Any:
    @intrinsic
    def apply(_: Any, left: Any, right: Any) -> Any:
        lanes = left if isinstance(left, Lanes) else right
        return lanes(left, right), _emit_binary(instruction)

    return apply


def _define_operator(symbols: tuple[Any, ...], name: str) -> None:
    """Emit the instruction in place. With `overload`, numba would compile a function for each."""
    emit = _emit_binary(lambda builder, a, b: getattr(builder, name)(a, b, flags=("contract",)))
    for symbol in symbols:
        type_callable(symbol)(lambda _: _lanes_among)
        for kinds in (Lanes, Lanes), (Lanes, types.Number), (types.Number, Lanes):
            lower_builtin(symbol, *kinds)(emit)


_define_operator((operator.add, operator.iadd), "fadd")
_define_operator((operator.sub, operator.isub), "fsub")
_define_operator((operator.mul, operator.imul), "fmul")
_define_operator((operator.truediv, operator.itruediv), "fdiv")


maximum = _binary(lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))
minimum = _binary(lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))
above = _binary(lambda builder, a, b: builder.uitofp(builder.fcmp_ordered(">", a, b), a.type))
"""1 where the first is greater, and otherwise 0."""
at_least = _binary(lambda builder, a, b: builder.uitofp(builder.fcmp_ordered(">=", a, b), a.type))
"""1 where the first is greater or equal, and otherwise 0."""


@intrinsic
def multiply_add(_: Any, left: Any, right: Any, addend: Any) -> Any:
    """`left * right + addend` for three vectors, with one rounding if the processor can fuse it."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kind = ir.FunctionType(left.llvm, [left.llvm] * 3)
        name = f"llvm.fmuladd.v{left.width}f32"
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), args)

    return left(left, right, addend), emit


def _unary(instruction: Instruction) -> Any:
    @intrinsic
    def apply(_: Any, vector: Any) -> Any:
        integers = ir.VectorType(ir.IntType(32), vector.width)
        return vector(vector), lambda c, builder, s, args: instruction(builder, args[0], integers)

    return apply


@_unary
def truncate(builder: Any, x: Any, integers: Any) -> Any:
    """The whole part."""
    return builder.sitofp(builder.fptosi(x, integers), x.type)


@_unary
def sqrt(builder: Any, x: Any, integers: Any) -> Any:
    """The square root."""
    name = f"llvm.sqrt.v{integers.count}f32"
    function = cgutils.get_or_insert_function(
        builder.module, ir.FunctionType(x.type, [x.type]), name
    )
    return builder.call(function, [x])


@_unary
def from_exponent(builder: Any, x: Any, integers: Any) -> Any:
    """2 ** (x - 127), for a whole x from 1 to 254."""
    shift = integers([23] * integers.count)
    return builder.bitcast(builder.shl(builder.fptosi(x, integers), shift), x.type)


@_unary
def to_exponent(builder: Any, x: Any, integers: Any) -> Any:
    """floor(log2(x)) + 127, for a positive x."""
    shift = integers([23] * integers.count)
    return builder.sitofp(builder.lshr(builder.bitcast(x, integers), shift), x.type)


@intrinsic
def any_above(_: Any, left: Any, right: Any) -> Any:
    """Whether the first is greater in any lane."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        greater = builder.fcmp_ordered(
            ">", args[0], _spread(context, builder, args[1], right, left)
        )
        mask = builder.bitcast(greater, ir.IntType(left.width))
        return builder.icmp_unsigned("!=", mask, mask.type(0))

    return types.boolean(left, right), emit
