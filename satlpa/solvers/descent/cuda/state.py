"""One run of the descent on a GPU."""

from typing import TYPE_CHECKING

import numpy as np

from satlpa.runtime.jit.arrays import Bools, Float32s, Float64s, Int64s
from satlpa.solvers.descent.cuda.arguments import NO_MODEL, PROGRESS_SCALE, Buffers, Launch
from satlpa.solvers.descent.parameters import SCHEDULE_SHAPE
from satlpa.solvers.descent.state import (
    BEST_COST,
    BEST_STEP,
    RECENT_COST,
    compute_initial_point,
    restore_variable_order,
)

if TYPE_CHECKING:
    from satlpa.solvers.descent.cuda.program import CudaProgram

_MERGED_LANE_COUNT = 4
_FIRST_CHUNK_STEPS = 64
_STEP_PERIOD = 1 << 30


class CudaDescentState:
    """A `DescentState` on a GPU. Lane i is in column `i % column_count`."""

    def __init__(self, program: "CudaProgram", start: Float64s | None, seed: int) -> None:
        self.program, self._device, self._seed = program, program.device, seed & 0x7FFFFFFF
        geometry, sizes = program.geometry, program.sizes
        self.schedule_count, lane_count = geometry.schedule_count, geometry.lane_count
        float_counts = {
            "center": sizes.variable_count,
            "schedules": int(np.prod(SCHEDULE_SHAPE)) * self.schedule_count,
            "model_step": 2,
            "statistics": 4 * lane_count,
            "best_points": sizes.variable_count * lane_count,
            "state": sizes.row_count * lane_count,
            "streamed": (2 * sizes.variable_count + sizes.constraint_count) * lane_count,
            "block_sums": 2 * geometry.block_count * lane_count // geometry.team_count,
        }
        addresses = program.allocate_arrays(self, {name: 4 * n for name, n in float_counts.items()})
        self.buffers = Buffers(**addresses, arrival_count=addresses["model_step"] + 4)
        self._step, self._is_initialized, self._resets_recent_costs = 0, False, False
        self.lane_statistics = np.zeros((4, lane_count), np.float32)
        self.lane_statistics[[BEST_COST, RECENT_COST]] = np.inf
        self._device.upload(self.buffers.center, compute_initial_point(program.layout, start))
        self._device.upload(self.buffers.statistics, self.lane_statistics)

    @property
    def probabilities(self) -> Float64s:
        return self._download_best_point(self._rank_lanes(1)[0])

    @property
    def rounded_assignments(self) -> Bools:
        lanes = self._rank_lanes(1 + _MERGED_LANE_COUNT)[1:]
        return np.array([self._download_best_point(lane) > 0.5 for lane in lanes])

    def set_schedule(self, settings: Float32s) -> None:
        link_inputs = self.program.layout.space.compute_link_inputs(settings)
        self._device.upload(self.buffers.schedules, link_inputs.astype(np.float32, copy=False))

    def reset_recent_costs(self) -> None:
        self.lane_statistics[RECENT_COST], self._resets_recent_costs = np.inf, True

    def advance(
        self, step_count: int, begin: float, end: float, model_count: int | None = 1
    ) -> int:
        """The kernel looks only for the first model. The host counts more between launches."""
        if model_count is None or model_count == 1:
            return self._launch_kernel(step_count, begin, end, stops_at_model=model_count == 1)
        taken = 0
        while taken < step_count and np.sum(self.lane_statistics[BEST_COST] == 0) < model_count:
            stop = min(step_count, max(_FIRST_CHUNK_STEPS, 2 * taken))
            progress = (begin + (end - begin) * step / step_count for step in (taken, stop))
            taken += self._launch_kernel(stop - taken, *progress, stops_at_model=False)
        return taken

    def _launch_kernel(
        self, step_count: int, begin: float, end: float, *, stops_at_model: bool
    ) -> int:
        program, geometry = self.program, self.program.geometry
        launch = Launch(
            is_first=not self._is_initialized,
            first_step=self._step % _STEP_PERIOD,
            step_count=step_count,
            begin=round(begin * PROGRESS_SCALE),
            end=round(end * PROGRESS_SCALE),
            stops_at_model=stops_at_model,
            resets_recent_costs=self._resets_recent_costs,
            seed=self._seed,
        )
        self._device.upload(self.buffers.model_step, np.array([NO_MODEL, 0], np.int32))
        shared_bytes = geometry.count_shared_bytes(program.sizes.row_count)
        self._device.launch(
            program.kernel,
            (geometry.block_count, geometry.thread_count, shared_bytes),
            (*program.tables, *program.sizes, *self.buffers, *launch),
            is_cooperative=not geometry.variant.uses_shared_memory,
        )
        by_column = np.empty((4, geometry.column_count, geometry.variant.vector_width), np.float32)
        self._device.download(self.buffers.statistics, by_column)
        statistics = self.lane_statistics = by_column.transpose(0, 2, 1).reshape(4, -1)
        if (
            stops_at_model
            and (model_steps := statistics[BEST_STEP, statistics[BEST_COST] == 0]).size
        ):
            step_count = int(np.clip(model_steps.min() - self._step, 1, step_count))
        self._step += step_count
        self._is_initialized, self._resets_recent_costs = True, False
        return step_count

    def _rank_lanes(self, count: int) -> Int64s:
        """The `count` lanes with the least cost. Among equals, the one that reached it first."""
        costs, steps = self.lane_statistics[[BEST_COST, BEST_STEP]]
        lanes = np.flatnonzero(costs <= np.partition(costs, min(count, len(costs)) - 1)[:count][-1])
        return lanes[np.lexsort((steps[lanes], costs[lanes]))[:count]]

    def _download_best_point(self, lane: int) -> Float64s:
        layout, geometry = self.program.layout, self.program.geometry
        element, column = divmod(int(lane), geometry.column_count)
        points = np.empty((len(layout.order), geometry.variant.vector_width), np.float32)
        self._device.download(self.buffers.best_points + column * points.nbytes, points)
        return restore_variable_order(layout, points[:, element])
