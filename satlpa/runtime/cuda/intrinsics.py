"""Short float32 vectors, memory accesses and barriers for CUDA kernels.

The vectors have the arithmetic of `runtime.jit.lanes`, so that both can compile the same function.
An *address* is an integer. An index has 32 bits, counts items of the size that is accessed, and is
not checked.
The argument `lanes` is a tuple whose length is the width of the vector.
Importing this module loads the compiler, which takes seconds.
"""

import functools
import operator
from collections.abc import Callable, Sequence
from typing import Any, get_type_hints

import numpy as np
from numba_cuda_mlir import extending, models, types
from numba_cuda_mlir._mlir import ir
from numba_cuda_mlir._mlir.dialects import arith, llvm
from numba_cuda_mlir._mlir.extras import types as mlir_types
from numba_cuda_mlir.extending import intrinsic
from numba_cuda_mlir.lowering_utilities import convert
from numba_cuda_mlir.numba_cuda.types import BaseTuple

from satlpa.runtime.cuda.properties import Address

int32: Any = np.int32
"""Kernels compute integers in 64 bits, and this cast lets the compiler narrow them."""

_SHARED_SYMBOL, _SHARED_ADDRESS_SPACE = "satlpa_shared_memory", 3
_REGISTER_TYPES = {"f": mlir_types.f32, "r": mlir_types.i32, "l": mlir_types.i64}


class Lanes(types.Type):
    """The compiler's type of a vector."""

    def __init__(self, width: int) -> None:
        self.width = width
        super().__init__(f"CudaLanes{width}")


@extending.register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Lanes) -> None:
        super().__init__(manager, kind, ir.VectorType.get([kind.width], mlir_types.f32()))


def _create_lowering(emit: Callable[..., Any]) -> Callable[..., None]:
    """Make a lowering of a function from the arguments' values to the result's."""
    return lambda builder, target, args, _: builder.store_var(
        target, emit(*builder.load_vars(args))
    )


def _emit_ptx(text: str, outputs: str, inputs: str, *values: Any, is_pure: bool = False) -> Any:
    """Emit inline PTX. `outputs` and `inputs` have a register letter for each operand."""
    kinds = [_REGISTER_TYPES[letter]() for letter in outputs]
    result_type = llvm.StructType.get_literal(kinds) if len(kinds) > 1 else next(iter(kinds), None)
    operands = [convert(v, _REGISTER_TYPES[k]()) for k, v in zip(inputs, values, strict=True)]
    constraints = ",".join([*(f"={letter}" for letter in outputs), *inputs])
    result = llvm.inline_asm(result_type, operands, text, constraints, has_side_effects=not is_pure)
    if len(kinds) > 1:
        return [llvm.extractvalue(kind, result, [i]) for i, kind in enumerate(kinds)]
    return [result] * len(kinds)


def _create_index(index: int) -> Any:
    return arith.constant(mlir_types.i32(), index)


def _unpack_vector(value: Any, width: int) -> list[Any]:
    """The elements of a vector, or `width` copies of a number."""
    if isinstance(value.type, ir.VectorType):
        return [llvm.extractelement(value, _create_index(i)) for i in range(width)]
    return [convert(value, mlir_types.f32(), signed=True)] * width


def _pack_vector(elements: Sequence[Any]) -> Any:
    packed = llvm.mlir_undef(ir.VectorType.get([len(elements)], mlir_types.f32()))
    for index, element in enumerate(elements):
        packed = llvm.insertelement(packed, element, _create_index(index))
    return packed


def _map_elements(emit: Callable[..., Any], *values: Any) -> Any:
    width = next(v.type.shape[0] for v in values if isinstance(v.type, ir.VectorType))
    return _pack_vector(list(map(emit, *(_unpack_vector(value, width) for value in values))))


def _find_lanes(left: Any, right: Any) -> Any:
    return next((kind for kind in (left, right) if isinstance(kind, Lanes)), None)


def _emit_instruction(name: str) -> Callable[..., Any]:
    """An element-wise PTX instruction. Without a rounding mode, ptxas may fuse it with another."""

    def emit(*elements: Any) -> Any:
        operands = ", ".join(f"${i}" for i in range(len(elements) + 1))
        return _emit_ptx(f"{name} {operands};", "f", "f" * len(elements), *elements, is_pure=True)[
            0
        ]

    return lambda *values: _map_elements(emit, *values)


for _symbols, _name in {
    (operator.add, operator.iadd): "add.ftz.f32",
    (operator.sub, operator.isub): "sub.ftz.f32",
    (operator.mul, operator.imul): "mul.ftz.f32",
    (operator.truediv,): "div.approx.ftz.f32",
}.items():
    for _symbol in _symbols:
        extending.type_callable(_symbol)(lambda _: _find_lanes)
        for _kinds in (Lanes, Lanes), (Lanes, types.Number), (types.Number, Lanes):
            extending.lower_builtin(_symbol, *_kinds)(_create_lowering(_emit_instruction(_name)))


def _define_binary(emit: Callable[..., Any]) -> Any:
    return intrinsic(
        lambda _, left, right: (_find_lanes(left, right)(left, right), _create_lowering(emit))
    )


def _emit_above(left: Any, right: Any) -> Any:
    one, zero = (arith.constant(mlir_types.f32(), value) for value in (1.0, 0.0))
    return arith.select(arith.cmpf(arith.CmpFPredicate.OGT, left, right), one, zero)


minimum = _define_binary(_emit_instruction("min.ftz.f32"))
maximum = _define_binary(_emit_instruction("max.ftz.f32"))
above = _define_binary(functools.partial(_map_elements, _emit_above))
"""1 where the first is greater, and otherwise 0."""


@intrinsic
def multiply_add(_: Any, left: Any, right: Any, addend: Any) -> Any:
    """`left * right + addend`."""
    return left(left, right, addend), _create_lowering(_emit_instruction("fma.rn.ftz.f32"))


@intrinsic
def exp2(_: Any, value: Any) -> Any:
    """2 to the power of each element."""
    return value(value), _create_lowering(_emit_instruction("ex2.approx.ftz.f32"))


@intrinsic
def splat(_: Any, value: Any, lanes: Any) -> Any:
    """A vector of one number."""
    width = len(lanes)
    return Lanes(width)(value, lanes), _create_lowering(
        lambda number, _: _pack_vector(_unpack_vector(number, width))
    )


@intrinsic
def get_minimum(_: Any, value: Any) -> Any:
    """The least element of a vector."""
    emit = _create_lowering(
        lambda lanes: functools.reduce(arith.minnumf, _unpack_vector(lanes, value.width))
    )
    return types.float32(value), emit


@intrinsic
def shuffle_xor(_: Any, value: Any, mask: Any) -> Any:
    """The `value` of the warp's thread whose index differs by `mask`. The whole warp must call."""

    def emit(lanes: Any, distance: Any) -> Any:
        text = "shfl.sync.bfly.b32 $0, $1, $2, 31, -1;"
        return _map_elements(lambda x: _emit_ptx(text, "f", "fr", x, distance)[0], lanes)

    return value(value, mask), _create_lowering(emit)


def _emit_access(
    instruction: str, address: Any, index: Any, letter: str, stored: Sequence[Any] | int
) -> Any:
    """Emit a load of `stored` words or a store of those values, at an item of that size."""
    count = stored if isinstance(stored, int) else len(stored)
    pointer_letter, mode = ("r", "lo") if "shared" in instruction else ("l", "wide")
    text = f"mad.{mode}.u32 $0, $1, {4 * count}, $2;"
    [pointer] = _emit_ptx(text, pointer_letter, f"r{pointer_letter}", index, address, is_pure=True)
    words = ", ".join(f"${i}" for i in range(count))
    name, words = (f"{instruction}.v{count}", f"{{{words}}}") if count > 1 else (instruction, words)
    if isinstance(stored, int):
        text = f"{name}.b32 {words}, [${count}];"
        return _emit_ptx(text, letter * count, pointer_letter, pointer)
    text = f"{name}.b32 [${count}], {words};"
    _emit_ptx(text, "", letter * count + pointer_letter, *stored, pointer)
    return None


def _define_load(instruction: str) -> Any:
    def load(_: Any, address: Any, index: Any, lanes: Any) -> Any:
        count = len(lanes)
        emit = _create_lowering(
            lambda base, i, _: _pack_vector(_emit_access(instruction, base, i, "f", count))
        )
        return Lanes(count)(address, index, lanes), emit

    return intrinsic(load)


def _define_store(instruction: str) -> Any:
    def store(_: Any, address: Any, index: Any, value: Any) -> Any:
        def emit(base: Any, i: Any, lanes: Any) -> None:
            _emit_access(instruction, base, i, "f", _unpack_vector(lanes, value.width))

        return types.none(address, index, value), _create_lowering(emit)

    return intrinsic(store)


load_shared, store_shared = _define_load("ld.shared"), _define_store("st.shared")
load_global, store_global = _define_load("ld.global.cg"), _define_store("st.global.cg")
"""These bypass the L1 cache, which is not coherent between multiprocessors."""
load_constant = _define_load("ld.global.nc")
"""For memory that the kernel does not write."""


def _define_quad_load(letter: str, kind: Any) -> Any:
    def load(_: Any, address: Any, index: Any) -> Any:
        emit = _create_lowering(
            lambda base, i: tuple(_emit_access("ld.global.nc", base, i, letter, 4))
        )
        return types.UniTuple(kind, 4)(address, index), emit

    return intrinsic(load)


load_integers = _define_quad_load("r", types.int32)
load_floats = _define_quad_load("f", types.float32)
"""A *quad* is four consecutive words that the kernel does not write. These return it as a tuple."""


@intrinsic
def load_counter(_: Any, address: Any) -> Any:
    """An int32 that other blocks may be writing."""
    text = "ld.relaxed.gpu.global.b32 $0, [$1];"
    return types.int32(address), _create_lowering(lambda a: _emit_ptx(text, "r", "l", a)[0])


@intrinsic
def lower_counter(_: Any, address: Any, value: Any) -> Any:
    """Atomically lower an int32 to `value`, unless it is lower already."""

    def emit(pointer: Any, number: Any) -> None:
        _emit_ptx("red.relaxed.gpu.global.min.s32 [$0], $1;", "", "lr", pointer, number)

    return types.none(address, value), _create_lowering(emit)


@intrinsic
def wait_for_blocks(_: Any, address: Any, block_count: Any) -> Any:
    """Return once one thread of each block has called. The uint32 at `address` starts at 0.

    The launch must be cooperative, so that all blocks are resident.
    """
    text = """{
        .reg .u32 target, seen; .reg .pred is_waiting;
        fence.acq_rel.gpu;
        atom.relaxed.gpu.global.add.u32 target, [$0], 1;
        div.u32 target, target, $1;
        mad.lo.u32 target, target, $1, $1;
        WAIT: ld.acquire.gpu.global.u32 seen, [$0];
        setp.lt.u32 is_waiting, seen, target;
        @is_waiting bra WAIT;
    }"""

    def emit(pointer: Any, count: Any) -> None:
        _emit_ptx(text, "", "lr", pointer, count)

    return types.none(address, block_count), _create_lowering(emit)


@intrinsic
def get_shared_address(_: Any) -> Any:
    """The address of the block's dynamic shared memory. A kernel may call this only once."""

    def lower(builder: Any, target: Any, *_: Any) -> None:
        with ir.InsertionPoint.at_block_begin(builder.mlir_gpu_module.bodyRegion.blocks[0]):
            llvm.GlobalOp(
                ir.Type.parse("!llvm.array<0 x i8>"),
                _SHARED_SYMBOL,
                ir.Attribute.parse("#llvm.linkage<external>"),
                addr_space=_SHARED_ADDRESS_SPACE,
                alignment=128,
            )
        pointer = llvm.mlir_addressof(llvm.PointerType.get(_SHARED_ADDRESS_SPACE), _SHARED_SYMBOL)
        builder.store_var(target, llvm.ptrtoint(mlir_types.i32(), pointer))

    return types.int32(), lower


def get_tuple_type(kind: Any) -> Any:
    """The compiler's type of the named tuple `kind`: int64 for an `Address`, else int32."""
    hints = get_type_hints(kind).values()
    return BaseTuple.from_types([types.int64 if h is Address else types.int32 for h in hints], kind)


def define_constructor(kind: Any) -> Any:
    """A function from a tuple of integers to the named tuple `kind`, which kernels cannot call."""
    result = get_tuple_type(kind)

    def emit(values: Any) -> Any:
        widths = (ir.IntegerType.get_signless(field.bitwidth) for field in result)
        return tuple(
            convert(v, width, signed=True) for v, width in zip(values, widths, strict=True)
        )

    return intrinsic(lambda _, values: (result(values), _create_lowering(emit)))
