"""The arrays of one run of the weighting search, and the operations that all its kernels share.

Clauses and linear constraints are *rows*, numbered in that order. Each row is of the kind
`CONSTRAINT`, with a dynamic weight of its own, or `OBJECTIVE`, where all share one multiplier.
"""

from typing import Any, NamedTuple

import numpy as np

from satlpa.runtime.jit.arrays import Bools, Float64s, Int32s, Int64s, UInt64s
from satlpa.runtime.jit.decorators import leaf

CONSTRAINT, OBJECTIVE = range(2)
"""The kinds of rows. `WeightingState.counters` starts with the violated count of each."""
CANDIDATE_COUNT, FLIP_COUNT, TRAIL_LENGTH, VIOLATED_HARD_COUNT = range(2, 6)
TRUE_COUNT, TRUE_XOR, VIOLATED_INDEX, KIND = range(4)
"""The columns of `WeightingState.rows`. Only clauses use the first two."""
CURRENT, BEST = range(2)
HARD_COST = np.uint64(2**64 - 1)
"""The cost that marks a hard row. No sum of soft weights reaches it."""
MIN_GAIN = 1e-9


class WeightingParameters(NamedTuple):
    """The parameters of one run."""

    weight_increment: float
    """What a violated constraint's weight gains, where the mean objective weight gains 1."""
    soft_weight_growth: float
    """The objective's multiplier also grows by this factor, so increments matter less and less."""
    bms_sample_size: int
    """The number of improving flips that are compared."""
    random_walk_probability: float
    """The probability that a forced flip is a random one."""
    tabu_tenure: int
    """The number of flips for which a variable is not flipped back, except at random."""


class WeightingState(NamedTuple):
    """Everything that a flip updates, apart from the sums of linear constraints."""

    values: Bools
    rows: Int32s
    row_costs: UInt64s
    """The exact cost of violating each row, or `HARD_COST`."""
    weights: Float64s
    scores: Float64s
    """[variables, kinds]: the gain of each flip, before the objective's multiplier."""
    violated: Int32s
    """[kinds, rows]: a list of the violated rows of each kind."""
    candidates: Int32s
    """A superset of the variables whose flip is a gain."""
    is_candidate: Bools
    flip_times: Int64s
    """For each variable, the flip count at its last flip."""
    counters: Int64s
    costs: UInt64s
    """The `CURRENT` soft cost, and that of the `BEST` feasible assignment or `HARD_COST`."""
    objective_multiplier: Float64s
    """One number."""


def create_state(
    values: Bools, row_costs: UInt64s, weights: Float64s, is_constraint: Bools
) -> WeightingState:
    """A state in which no row is counted yet. It takes over `values` and `weights`."""
    variable_count, row_count = len(values), len(weights)
    rows, counters = np.zeros((row_count, 4), np.int32), np.zeros(6, np.int64)
    rows[:, KIND], counters[CANDIDATE_COUNT] = ~is_constraint, variable_count
    return WeightingState(
        values,
        rows,
        row_costs,
        weights,
        scores=np.zeros((variable_count, 2)),
        violated=np.empty((2, row_count), np.int32),
        candidates=np.arange(variable_count, dtype=np.int32),
        is_candidate=np.ones(variable_count, np.bool_),
        flip_times=np.full(variable_count, -(2**40)),
        counters=counters,
        costs=np.array([0, HARD_COST], np.uint64),
        objective_multiplier=np.ones(1),
    )


@leaf
def get_gain(state: WeightingState, variable: int) -> float:
    """By how much flipping `variable` lowers the weighted penalty."""
    index, multiplier = np.uint32(variable), state.objective_multiplier[0]
    return state.scores[index, CONSTRAINT] + multiplier * state.scores[index, OBJECTIVE]


@leaf
def update_candidate(state: WeightingState, variable: int) -> None:
    """Add `variable` to the candidates if its flip is a gain."""
    if get_gain(state, variable) > MIN_GAIN and not state.is_candidate[np.uint32(variable)]:
        state.is_candidate[np.uint32(variable)] = True
        state.candidates[np.uint64(state.counters[CANDIDATE_COUNT])] = variable
        state.counters[CANDIDATE_COUNT] += 1


@leaf
def add_violated(state: WeightingState, row: Any) -> None:
    """Record that `row` has become violated."""
    counters, kind = state.counters, np.uint32(state.rows[row, KIND])
    state.violated[kind, np.uint64(counters[kind])] = row
    state.rows[row, VIOLATED_INDEX] = counters[kind]
    counters[kind] += 1
    is_hard = state.row_costs[row] == HARD_COST
    counters[VIOLATED_HARD_COUNT] += is_hard
    state.costs[CURRENT] += np.uint64(0) if is_hard else state.row_costs[row]


@leaf
def remove_violated(state: WeightingState, row: Any) -> None:
    """Record that `row` has become satisfied."""
    counters, kind = state.counters, np.uint32(state.rows[row, KIND])
    counters[kind] -= 1
    last, index = state.violated[kind, np.uint64(counters[kind])], state.rows[row, VIOLATED_INDEX]
    state.violated[kind, np.uint32(index)] = last
    state.rows[np.uint32(last), VIOLATED_INDEX] = index
    is_hard = state.row_costs[row] == HARD_COST
    counters[VIOLATED_HARD_COUNT] -= is_hard
    state.costs[CURRENT] -= np.uint64(0) if is_hard else state.row_costs[row]
