"""The CUDA kernel's main loop. One launch takes many steps, with a barrier per independent set.

Its results do not depend on how the blocks are scheduled: sums have a fixed order, noise is a hash
of the seed, step, variable and column, and a team stops only after the earliest step with a model.
"""

import math
from typing import Any

from numba_cuda_mlir import cuda
from numpy import float32, uint32, uint64

from satlpa.runtime.cuda.intrinsics import (
    above,
    exp2,
    get_minimum,
    int32,
    load_constant,
    load_counter,
    load_floats,
    load_global,
    load_integers,
    lower_counter,
    minimum,
    splat,
    store_global,
    store_shared,
)
from satlpa.runtime.jit.random import mix_bits
from satlpa.solvers.descent.cuda.arguments import (
    NO_MODEL,
    PROGRESS_SCALE,
    Buffers,
    Dimensions,
    Launch,
    Tables,
)
from satlpa.solvers.descent.cuda.loops import (
    move_linear_variable,
    move_variable,
    refresh_clause,
    refresh_constraint,
)
from satlpa.solvers.descent.cuda.team import (
    LANES,
    SCALAR,
    USES_SHARED_MEMORY,
    VECTOR_BYTES,
    Thread,
    get_warp_slot,
    load_parameter,
    load_state,
    locate_thread,
    store_state,
    store_streamed,
    sum_over_team,
    synchronize_team,
)
from satlpa.solvers.descent.parameters import (
    DAMPING,
    IDENTITY,
    KNOTS,
    LINKS,
    LOGISTIC,
    PARAMETER_COUNT,
    ROW_COUNT,
)
from satlpa.solvers.descent.state import (
    BEST_COST,
    BEST_STEP,
    INITIAL_DEVIATION,
    NOISE_TABLE,
    RECENT_COST,
    REFRESH_INTERVAL,
    VIOLATION_DENSITY,
)
from satlpa.solvers.descent.update_rule import clamp_probability, load_multiplier_parameters

IS_LINEAR = False
"""Replaced for each variant."""
_LOG2_E = math.log2(math.e)
_NOISE_BYTES = NOISE_TABLE.nbytes
_KNOTS = tuple(KNOTS.astype(float32))
_PACKED_LINKS = sum(int(link) << 2 * column for column, link in enumerate(LINKS))


def advance_lanes(tables: Tables, sizes: Dimensions, buffers: Buffers, launch: Launch) -> None:
    """Take the steps of `launch`."""
    thread = locate_thread(sizes, buffers)
    column_count = (cuda.gridDim.x if USES_SHARED_MEMORY else 1) << thread.column_shift
    statistics = buffers.statistics + VECTOR_BYTES * thread.global_column
    density = load_global(statistics, VIOLATION_DENSITY * column_count, LANES)
    if launch.resets_recent_costs and thread.slot == 0:
        store_global(statistics, RECENT_COST * column_count, splat(math.inf, LANES))
    if USES_SHARED_MEMORY and not launch.is_first:
        _copy_state(thread, sizes, False)

    step = int32(-launch.is_first)  # Step -1 initialises.
    while step < launch.step_count:
        steps_done, model_step = int32(launch.first_step + step + 1), int32(NO_MODEL)
        if launch.stops_at_model and cuda.threadIdx.x == 0:
            model_step = load_counter(buffers.model_step)
        if step <= 0 or (steps_done - 1) & REFRESH_INTERVAL - 1 == 0:
            _evaluate_schedule(thread, sizes, buffers, launch, step)
        stream = uint64(steps_done * column_count + thread.global_column + (launch.seed << 32))
        noise_key, cost, violated = int32(mix_bits(stream)), splat(0, LANES), splat(0, LANES)
        if step < 0:
            _initialize_state(thread, tables, sizes, buffers, noise_key)
        else:
            cost, violated = _move_variables(thread, tables, sizes, buffers, noise_key, density)
        cost, violated = _refresh_constraints(thread, tables, sizes, density, cost, violated)
        best_cost = load_global(statistics, BEST_COST * column_count, LANES)
        cost, violated = sum_over_team(thread, buffers, cost, violated)
        has_model = False
        if step >= 0:
            density, is_better = violated / sizes.variable_count, above(best_cost, cost)
            has_model = launch.stops_at_model != 0 and get_minimum(cost) <= 0
            if get_minimum(1 - is_better) <= 0:
                _keep_best_point(thread, sizes, buffers, is_better)
            if thread.slot == 0:
                _record_costs(statistics, column_count, cost, best_cost, steps_done)
                if has_model:
                    lower_counter(buffers.model_step, step + 1)
        step = int32(step + 1)
        should_stop = cuda.syncthreads_or(int32(has_model or step >= model_step))
        if not USES_SHARED_MEMORY:
            synchronize_team(buffers)
        if should_stop:
            break

    if thread.slot == 0:
        store_global(statistics, VIOLATION_DENSITY * column_count, density)
    if USES_SHARED_MEMORY:
        _copy_state(thread, sizes, True)


def _copy_state(thread: Thread, sizes: Dimensions, is_saving: bool) -> None:
    """Save the state from shared to global memory, or restore it."""
    row = thread.slot
    while row < sizes.row_count:
        index = row * thread.column_count
        if is_saving:
            store_global(thread.global_state, index, load_state(thread, row))
        else:
            store_state(thread, row, load_global(thread.global_state, index, LANES))
        row = int32(row + thread.slot_count)


def _load_noise(tables: Tables, key: int, variable: int) -> Any:
    """The row of the noise table that a 32-bit hash of `key` and `variable` selects."""
    bits = uint32(uint32(key + variable) * 0x9E3779B1)
    bits = uint32(uint32(bits ^ bits >> 15) * 0x85EBCA77)
    return load_constant(tables.noise, bits >> 22 & _NOISE_BYTES // VECTOR_BYTES - 1, LANES)


def _evaluate_schedule(
    thread: Thread, sizes: Dimensions, buffers: Buffers, launch: Launch, step: int
) -> None:
    """Write the parameters of the block's columns at `step` to its shared memory."""
    elapsed = float32(max(0, step)) / float32(max(1, launch.step_count))
    progress = float32(launch.begin) + float32(launch.end - launch.begin) * elapsed
    knot, fraction = _locate_progress(progress * float32(1 / PROGRESS_SCALE))
    size, shift = ROW_COUNT * PARAMETER_COUNT, thread.column_shift
    schedule = buffers.schedules + 4 * (uint32(thread.global_column) % uint32(sizes.schedule_count))
    index = int32(cuda.threadIdx.x >> shift)
    while index < size:
        value = load_constant(schedule, (knot * size + index) * sizes.schedule_count, SCALAR)
        after = load_constant(schedule, ((knot + 1) * size + index) * sizes.schedule_count, SCALAR)
        value += fraction * (after - value)
        link = _PACKED_LINKS >> 2 * (uint32(index) % uint32(PARAMETER_COUNT)) & 3
        if link != IDENTITY:
            value = exp2(minimum(value, 60.0) * _LOG2_E)
        if link == LOGISTIC:
            value = value / (1 + value)
        store_shared(thread.parameters, index << shift, value)
        index = int32(index + (cuda.blockDim.x >> shift))
    cuda.syncthreads()


def _locate_progress(progress: Any) -> tuple[int, Any]:
    """The last knot before `progress`, and the fraction of the way from it to the next."""
    first, second, third, last = _KNOTS
    if progress <= second:
        return 0, (progress - first) / (second - first)
    if progress <= third:
        return 1, (progress - second) / (third - second)
    return 2, (progress - third) / (last - third)


def _initialize_state(
    thread: Thread, tables: Tables, sizes: Dimensions, buffers: Buffers, noise_key: int
) -> None:
    zero, one, variable_count = splat(0, LANES), splat(1, LANES), sizes.variable_count
    row = thread.slot
    while row < sizes.row_count:
        if row < variable_count:
            center = get_minimum(load_constant(buffers.center, row, SCALAR))
            normal = _load_noise(tables, noise_key, row)
            store_state(thread, row, clamp_probability(center + INITIAL_DEVIATION * normal))
            damping = load_parameter((thread, load_integers(tables.variables, 3 * row)[3]), DAMPING)
            log_scale = 0 - load_floats(tables.variables, 3 * row + 2)[1] * damping
            store_streamed(thread, 2 * row + 1, exp2(minimum(log_scale, 60.0) * _LOG2_E))
        else:
            store_state(
                thread, row, one if variable_count < row < sizes.first_constraint_row else zero
            )
        if row < sizes.constraint_count:
            store_streamed(thread, 2 * variable_count + row, one)
        row = int32(row + thread.slot_count)
    synchronize_team(buffers)


def _get_task(first: int, count: int, slot_shift: int, slot: int) -> tuple[int, int, int, bool]:
    """The task of `slot` among `count` items from `first` on. An invalid one repeats the last."""
    item, part = int32(slot >> slot_shift), int32(slot & (1 << slot_shift) - 1)
    return int32(first + min(item, int32(count - 1))), part, slot_shift, item < count


def _move_variables(
    thread: Thread,
    tables: Tables,
    sizes: Dimensions,
    buffers: Buffers,
    noise_key: int,
    density: Any,
) -> tuple[Any, Any]:
    cost = violated = splat(0, LANES)
    upcoming = load_integers(tables.blocks, 0)
    block = int32(0)
    while block < sizes.block_count:
        first, count, slot_shift, _ = upcoming
        block = int32(block + 1)
        upcoming = load_integers(tables.blocks, block)  # Its latency overlaps with this block.
        slot = thread.slot
        while int32(slot - get_warp_slot(thread)) < int32(count << slot_shift):
            task = _get_task(first, count, slot_shift, slot)
            normal = _load_noise(tables, noise_key, task[0])
            if IS_LINEAR:
                cost += move_linear_variable(thread, tables, task, normal)
            else:
                own_cost, own_count = move_variable(thread, tables, sizes, task, normal, density)
                cost, violated = cost + own_cost, violated + own_count
            slot = int32(slot + thread.slot_count)
        synchronize_team(buffers)
    return cost, violated


def _refresh_constraints(
    thread: Thread, tables: Tables, sizes: Dimensions, density: Any, cost: Any, violated: Any
) -> tuple[Any, Any]:
    segment = int32(0)
    while segment < sizes.segment_count:
        first, count, slot_shift, row_index = load_integers(tables.segments, 2 * segment)
        first_quad, quad_count, _, _ = load_integers(tables.segments, 2 * segment + 1)
        row, slot, segment = (thread, row_index), thread.slot, int32(segment + 1)
        shared = load_multiplier_parameters(row, density)
        while int32(slot - get_warp_slot(thread)) < int32(count << slot_shift):
            task = _get_task(first, count, slot_shift, slot)
            begin = int32(first_quad + (task[0] - first) * quad_count)
            quads = begin, int32(begin + quad_count)
            if IS_LINEAR:
                own = refresh_constraint(thread, tables, sizes, task, quads, row, shared)
            else:
                own = refresh_clause(thread, tables, sizes, task, quads, shared)
            cost, violated = cost + own[0], violated + own[1]
            slot = int32(slot + thread.slot_count)
    return cost, violated


def _keep_best_point(thread: Thread, sizes: Dimensions, buffers: Buffers, is_better: Any) -> None:
    points = buffers.best_points + VECTOR_BYTES * thread.global_column * sizes.variable_count
    v = thread.slot
    while v < sizes.variable_count:
        kept = (1 - is_better) * load_global(points, v, LANES)
        store_global(points, v, kept + is_better * load_state(thread, v))
        v = int32(v + thread.slot_count)


def _record_costs(statistics: int, column_count: int, cost: Any, best_cost: Any, step: int) -> None:
    is_better = above(best_cost, cost)
    store_global(statistics, BEST_COST * column_count, minimum(best_cost, cost))
    recent_cost = load_global(statistics, RECENT_COST * column_count, LANES)
    kept_step = (1 - is_better) * load_global(statistics, BEST_STEP * column_count, LANES)
    store_global(statistics, RECENT_COST * column_count, minimum(recent_cost, cost))
    store_global(statistics, BEST_STEP * column_count, kept_step + is_better * step)
