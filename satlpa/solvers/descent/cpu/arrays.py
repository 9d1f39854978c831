"""The arrays that the CPU kernel writes. Each has rows of one float per lane."""

from typing import NamedTuple

from satlpa.runtime.jit.arrays import Float32s, UInt64s

Lanes = tuple[int, ...]
"""Its length is the lane count, which numba then knows at compile time."""

VELOCITY, SCALE, LITERAL_MULTIPLIERS = range(3)
"""A variable's rows in `optimizer_state`. With binary clauses, each literal has a multiplier."""
EXCESS, PENALTY, DUAL, LINEAR_ROW_COUNT = range(4)
"""A linear constraint's rows in `constraint_state`, and their number."""


class LaneArrays(NamedTuple):
    """The state of all lanes."""

    false_probabilities: Float32s
    """A row for each literal. With binary clauses, a second has that times its multiplier."""
    optimizer_state: Float32s
    multipliers: Float32s
    constraint_state: Float32s
    """For a clause, one row: its violation probability times its weight and multiplier."""
    parameters: Float32s
    """The values of the schedule at the present step."""
    noise_table: Float32s
    rng: UInt64s
