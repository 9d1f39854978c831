"""What the solver and the training need of one run of the descent, on either back end."""

from typing import Protocol

import numpy as np

from satlpa.runtime.jit.arrays import Bools, Float32s, Float64s
from satlpa.runtime.jit.lanes import allocate_aligned_zeros
from satlpa.solvers.descent.layout import Layout

BEST_COST, BEST_STEP, RECENT_COST, VIOLATION_DENSITY = range(4)
"""The rows of `lane_statistics`: a lane's least cost, the step at which it reached that, its least
cost since `reset_recent_costs`, and its present violated constraints per variable."""
BELOW_HALF = float(np.nextafter(np.float32(0.5), np.float32(0)))
"""A literal counts as false if it is false with a greater probability. At exactly 1/2 both literals
of a variable do, so that a cost of 0 always means a model."""
INITIAL_DEVIATION = 0.06
"""The standard deviation of the lanes' first points."""
REFRESH_INTERVAL = 8
"""The number of steps between two evaluations of the schedule."""
MIN_PRODUCT = 1e-18
"""A smaller product of probabilities counts as 0, since denormal arithmetic is slow."""

NOISE_TABLE = allocate_aligned_zeros(1024)
"""Standard normal numbers and their negations, from which a step reads its noise."""
NOISE_TABLE[:512] = np.random.default_rng(0).standard_normal(512)
NOISE_TABLE[512:] = -NOISE_TABLE[:512]


class DescentState(Protocol):
    """The lanes of one run. Lane i runs the schedule `i % schedule_count`."""

    schedule_count: int
    lane_statistics: Float32s
    """A column for each lane, with the rows from `BEST_COST` to `VIOLATION_DENSITY`."""

    @property
    def probabilities(self) -> Float64s:
        """The point whose rounded assignment has the least cost so far."""

    @property
    def rounded_assignments(self) -> Bools:
        """A row for each of a few lanes, with an assignment of that lane."""

    def set_schedule(self, settings: Float32s) -> None:
        """Take `settings` of shape [knots, rows, parameters, schedule_count]."""

    def reset_recent_costs(self) -> None:
        """Set the row `RECENT_COST` to infinity."""

    def advance(
        self, step_count: int, begin: float, end: float, model_count: int | None = 1
    ) -> int:
        """Take steps while the progress rises from `begin` to `end`, and return their number.

        It stops early once `model_count` lanes have reached cost 0, unless that is None.
        """


class Program(Protocol):
    """A formula that is laid out for one back end. All runs on the formula share it."""

    layout: Layout
    step_seconds: float
    """An estimate of the time of one step."""

    def create_state(self, start: Float64s | None, seed: int) -> DescentState:
        """The lanes of a new run, near the probabilities `start` if those are given."""


def get_schedule_costs(state: DescentState, row: int) -> Float32s:
    """For each schedule, the least entry of its lanes in a row of `lane_statistics`."""
    return state.lane_statistics[row].reshape(-1, state.schedule_count).min(axis=0)


def compute_initial_point(layout: Layout, start: Float64s | None) -> Float32s:
    """The centre of the lanes' first points: near `start`, or else near the majority signs."""
    if start is None:
        return np.float32(0.5) + np.float32(0.4) * layout.variables.balance
    return (0.2 + 0.6 * start[layout.order]).astype(np.float32)


def restore_variable_order(layout: Layout, point: Float32s) -> Float64s:
    """Reorder `point` from the layout's numbering to the formula's."""
    probabilities = np.empty(len(point))
    probabilities[layout.order] = point
    return probabilities
