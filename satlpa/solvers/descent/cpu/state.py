"""One run of the descent on a CPU: the state of its lanes, and the best point so far."""

import itertools

import numpy as np

from satlpa.runtime.jit.arrays import Bools, Float32s, Float64s
from satlpa.runtime.jit.lanes import allocate_aligned_zeros
from satlpa.runtime.jit.random import create_rng
from satlpa.solvers.descent.cpu.arrays import LINEAR_ROW_COUNT, LaneArrays
from satlpa.solvers.descent.cpu.kernel import StepRange, advance_lanes, initialize_lanes
from satlpa.solvers.descent.layout import Layout
from satlpa.solvers.descent.parameters import PARAMETER_COUNT, ROW_COUNT
from satlpa.solvers.descent.state import (
    NOISE_TABLE,
    RECENT_COST,
    VIOLATION_DENSITY,
    compute_initial_point,
    restore_variable_order,
)

LANE_COUNTS = 16, 8, 4
_MAX_LITERALS = 8000, 300_000
"""The most literals for 16 and for 8 lanes. A larger formula gains more from faster steps."""
_MAX_DENSE_VARIABLES = 300


def choose_lane_count(layout: Layout) -> int:
    """The number of lanes that suits `layout`.

    Wide rows amortise the reading of long occurrence lists, but make binary clauses slower. The
    best number is the same with narrower registers, as `make studies STUDIES=lanes` shows.
    """
    lane_count = list_lane_counts(layout.literal_count)[-1]
    is_dense = not layout.has_binary and len(layout.order) <= _MAX_DENSE_VARIABLES
    return LANE_COUNTS[0] if is_dense and lane_count == LANE_COUNTS[1] else lane_count


def list_lane_counts(max_literal_count: int) -> tuple[int, ...]:
    """Every result of `choose_lane_count` for a layout with at most `max_literal_count`."""
    return LANE_COUNTS[: 1 + sum(max_literal_count > limit for limit in _MAX_LITERALS)]


class CpuDescentState:
    """A `DescentState` whose lanes are the elements of a SIMD vector."""

    def __init__(
        self, layout: Layout, start: Float64s | None, seed: int, lane_count: int | None = None
    ) -> None:
        self.schedule_count = lane_count = lane_count or choose_lane_count(layout)
        self._layout, self._lanes, self._step = layout, (0,) * lane_count, 0
        variable_rows = len(layout.order) * (4 if layout.has_binary else 2)
        clause_count = len(layout.clauses.terms)
        constraint_rows = clause_count * (1 if layout.linear is None else LINEAR_ROW_COUNT)
        rows = variable_rows, variable_rows, clause_count, constraint_rows
        ends = (lane_count * np.cumsum([0, *rows, ROW_COUNT * PARAMETER_COUNT])).tolist()
        memory = allocate_aligned_zeros(ends[-1])
        views = (memory[begin:end] for begin, end in itertools.pairwise(ends))
        self.arrays = LaneArrays._make([*views, NOISE_TABLE, create_rng(seed)])
        self.arrays.multipliers[:] = 1
        self._best_point = compute_initial_point(layout, start)
        self.lane_statistics = np.full((4, lane_count), np.inf, np.float32)
        self.lane_statistics[VIOLATION_DENSITY] = 0
        initialize_lanes(self._lanes, self._best_point, self.arrays)

    @property
    def probabilities(self) -> Float64s:
        return restore_variable_order(self._layout, self._best_point)

    @property
    def rounded_assignments(self) -> Bools:
        order, lane_count = self._layout.order, len(self._lanes)
        by_literal = self.arrays.false_probabilities.reshape(len(order), 2, -1, lane_count)
        assignments = np.empty((len(order), lane_count), np.bool_)
        assignments[order] = by_literal[:, 1, 0] > 0.5
        return np.ascontiguousarray(assignments.T)

    def set_schedule(self, settings: Float32s) -> None:
        self._schedule = self._layout.space.compute_link_inputs(settings)

    def reset_recent_costs(self) -> None:
        self.lane_statistics[RECENT_COST] = np.inf

    def advance(
        self, step_count: int, begin: float, end: float, model_count: int | None = 1
    ) -> int:
        layout = self._layout
        taken = advance_lanes(
            self._lanes,
            layout.variables,
            layout.clauses,
            layout.binary if layout.linear is None else None,
            layout.linear,
            self.arrays,
            self._schedule,
            self.lane_statistics.reshape(-1),
            self._best_point,
            StepRange(
                self._step,
                int(step_count),
                float(begin),
                float(end),
                model_count or len(self._lanes) + 1,
            ),
        )
        self._step += taken
        return taken
