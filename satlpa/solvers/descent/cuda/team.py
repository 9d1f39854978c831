"""Device functions for a team of threads: its state, its barrier and its sums.

`arguments.py` defines the terms. The capitalised constants here are replaced for each variant.
"""

from typing import Any, NamedTuple

from numba_cuda_mlir import cuda

from satlpa.runtime.cuda.intrinsics import (
    define_constructor,
    get_minimum,
    get_shared_address,
    int32,
    load_global,
    load_shared,
    shuffle_xor,
    splat,
    store_global,
    store_shared,
    wait_for_blocks,
)
from satlpa.runtime.cuda.properties import Address
from satlpa.solvers.descent.cuda.arguments import WARP_SIZE, Buffers, Dimensions
from satlpa.solvers.descent.parameters import PARAMETER_COUNT

LANES: tuple[int, ...] = (0, 0, 0, 0)
VECTOR_BYTES = 16
USES_SHARED_MEMORY = True
SCALAR = (0,)


class Thread(NamedTuple):
    """A thread's position in its team, and the addresses of row 0 in its own column."""

    global_column: int
    slot: int
    slot_count: int
    column_shift: int
    column_count: int
    shared_state: int
    global_state: Address
    streamed: Address
    parameters: int
    warp_sums: int


_create_thread = define_constructor(Thread)


def locate_thread(sizes: Dimensions, buffers: Buffers) -> Thread:
    """The calling thread's `Thread`. Consecutive warps of a grid's team are in different blocks."""
    index, count, team = cuda.threadIdx.x + 0, cuda.blockDim.x + 0, cuda.blockIdx.x + 0
    if not USES_SHARED_MEMORY:
        warp = (index >> 5) * cuda.gridDim.x + team
        index, count, team = WARP_SIZE * warp + (index & 31), count * cuda.gridDim.x, 0
    shift = sizes.column_shift
    column, shared = index & (1 << shift) - 1, get_shared_address()
    global_state = buffers.state + VECTOR_BYTES * ((team * sizes.row_count << shift) + column)
    streamed_rows = 2 * sizes.variable_count + sizes.constraint_count
    streamed = buffers.streamed + VECTOR_BYTES * ((team * streamed_rows << shift) + column)
    state_end = shared + VECTOR_BYTES * (sizes.row_count << shift) * USES_SHARED_MEMORY
    parameters = state_end + VECTOR_BYTES * (2 * (cuda.blockDim.x >> 5) << shift) + 4 * column
    return _create_thread(
        (
            (team << shift) + column,
            index >> shift,
            count >> shift,
            shift,
            1 << shift,
            shared + VECTOR_BYTES * column,
            global_state,
            streamed,
            parameters,
            state_end + VECTOR_BYTES * column,
        )
    )


def load_state(thread: Thread, row: int) -> Any:
    """The thread's column of a state row."""
    if USES_SHARED_MEMORY:
        return load_shared(thread.shared_state, row * thread.column_count, LANES)
    return load_global(thread.global_state, row * thread.column_count, LANES)


def store_state(thread: Thread, row: int, value: Any) -> None:
    """The inverse of `load_state`."""
    if USES_SHARED_MEMORY:
        store_shared(thread.shared_state, row * thread.column_count, value)
    else:
        store_global(thread.global_state, row * thread.column_count, value)


def load_streamed(thread: Thread, row: int) -> Any:
    """The thread's column of a row of `Buffers.streamed`."""
    return load_global(thread.streamed, row * thread.column_count, LANES)


def store_streamed(thread: Thread, row: int, value: Any) -> None:
    """The inverse of `load_streamed`."""
    store_global(thread.streamed, row * thread.column_count, value)


def load_false_probability(thread: Thread, code: int) -> Any:
    """The probability that the literal with this `code` is false."""
    probability = load_state(thread, code >> 1)
    return probability if code & 1 else 1 - probability


def load_parameter(row: Any, column: int) -> Any:
    """A parameter of the thread's schedule. `row` is a `Thread` and the index of a row."""
    thread, row_index = row
    index = (PARAMETER_COUNT * row_index + column) * thread.column_count
    return splat(get_minimum(load_shared(thread.parameters, index, SCALAR)), LANES)


def get_warp_slot(thread: Thread) -> int:
    """The thread's slot within its warp."""
    return int32((cuda.threadIdx.x & WARP_SIZE - 1) >> thread.column_shift)


def synchronize_team(buffers: Buffers) -> None:
    """Wait for the whole team, and make its writes visible."""
    cuda.syncthreads()
    if not USES_SHARED_MEMORY:
        if cuda.threadIdx.x == 0:
            wait_for_blocks(buffers.arrival_count, cuda.gridDim.x)
        cuda.syncthreads()


def sum_over_slots(thread: Thread, value: Any, slot_shift: int) -> Any:
    """Sum over aligned runs of 2 ** `slot_shift` slots of a warp. The whole warp must call."""
    mask = thread.column_count
    while mask < int32(thread.column_count << slot_shift):
        value, mask = value + shuffle_xor(value, mask), int32(2 * mask)
    return value


def sum_over_team(thread: Thread, buffers: Buffers, first: Any, second: Any) -> tuple[Any, Any]:
    """Sum two vectors over all slots, in a fixed order. It is also a barrier for the team."""
    first, second = _sum_over_block(thread, first, second)
    if not USES_SHARED_MEMORY:
        shift, sums = thread.column_shift, buffers.block_sums + VECTOR_BYTES * thread.global_column
        if cuda.threadIdx.x >> shift == 0:
            store_global(sums, 2 * cuda.blockIdx.x << shift, first)
            store_global(sums, 2 * cuda.blockIdx.x + 1 << shift, second)
        synchronize_team(buffers)
        first = second = splat(0, LANES)
        block = cuda.threadIdx.x >> shift
        while block < cuda.gridDim.x:
            first += load_global(sums, 2 * block << shift, LANES)
            second += load_global(sums, 2 * block + 1 << shift, LANES)
            block += cuda.blockDim.x >> shift
        first, second = _sum_over_block(thread, first, second)
    return first, second


def _sum_over_block(thread: Thread, first: Any, second: Any) -> tuple[Any, Any]:
    shift, warp = thread.column_shift, cuda.threadIdx.x >> 5
    first, second = (
        sum_over_slots(thread, first, 5 - shift),
        sum_over_slots(thread, second, 5 - shift),
    )
    if get_warp_slot(thread) == 0:
        store_shared(thread.warp_sums, 2 * warp << shift, first)
        store_shared(thread.warp_sums, 2 * warp + 1 << shift, second)
    cuda.syncthreads()
    first = second = splat(0, LANES)
    other_warp = get_warp_slot(thread)
    while other_warp < cuda.blockDim.x >> 5:
        first += load_shared(thread.warp_sums, 2 * other_warp << shift, LANES)
        second += load_shared(thread.warp_sums, 2 * other_warp + 1 << shift, LANES)
        other_warp = int32(other_warp + (WARP_SIZE >> shift))
    return sum_over_slots(thread, first, 5 - shift), sum_over_slots(thread, second, 5 - shift)
