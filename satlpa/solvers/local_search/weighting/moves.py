"""The main loop of the weighting search, after SPB-MaxSAT (Zheng et al., 2024).

It flips a variable that lowers the weighted penalty, for as long as there is one. At a local
optimum, the weight of each violated constraint rises or, if there is none, that of the objective.
A forced flip then repairs a violated row. So the search keeps crossing the boundary between
feasible assignments and those that cost less than the best.

Where `linear` is None, the compiler removes all code for linear constraints.
"""

import numpy as np

from satlpa.runtime.jit.arrays import Bools, Int32s, UInt64s
from satlpa.runtime.jit.decorators import leaf, leaf_kernel
from satlpa.runtime.jit.random import draw_integer, draw_uniform
from satlpa.solvers.local_search.flips import record_flip, sync_best_assignment
from satlpa.solvers.local_search.weighting.clauses import (
    ClauseRows,
    add_clause_weight,
    update_clauses,
)
from satlpa.solvers.local_search.weighting.linear import (
    LinearRows,
    add_linear_weight,
    is_true,
    update_linear,
)
from satlpa.solvers.local_search.weighting.state import (
    BEST,
    CANDIDATE_COUNT,
    CONSTRAINT,
    CURRENT,
    FLIP_COUNT,
    MIN_GAIN,
    OBJECTIVE,
    TRAIL_LENGTH,
    VIOLATED_HARD_COUNT,
    WeightingParameters,
    WeightingState,
    get_gain,
    update_candidate,
)


@leaf_kernel
def run_flips(
    clauses: ClauseRows,
    linear: LinearRows | None,
    state: WeightingState,
    parameters: WeightingParameters,
    best: Bools,
    trail: Int32s,
    rng: UInt64s,
    max_visit_count: int,
) -> None:
    """Flip until no row is violated, or `max_visit_count` array entries have been visited.

    `best` receives each feasible assignment of a new least cost, and `trail` the flips since.
    """
    counters, costs, visit_count = state.counters, state.costs, 0
    while visit_count < max_visit_count:
        if counters[VIOLATED_HARD_COUNT] == 0 and costs[CURRENT] < costs[BEST]:
            sync_best_assignment(best, state.values, trail, counters[TRAIL_LENGTH])
            costs[BEST], counters[TRAIL_LENGTH] = costs[CURRENT], 0
        if counters[CONSTRAINT] + counters[OBJECTIVE] == 0:
            return
        visit_count += 20 + 2 * min(parameters.bms_sample_size, counters[CANDIDATE_COUNT])
        variable = _select_improving_flip(state, parameters, rng)
        if variable < 0:
            visit_count += _raise_weights(clauses, linear, state, parameters)
            kind = CONSTRAINT if counters[CONSTRAINT] else OBJECTIVE
            row = state.violated[kind, draw_integer(rng, counters[kind])]
            if linear is not None and row >= linear.first_row:
                variable = _select_linear_repair(linear, state, parameters, row, rng)
            else:
                variable = _select_clause_repair(clauses, state, parameters, row, rng)
        visit_count += _flip_variable(clauses, linear, state, variable)
        counters[TRAIL_LENGTH] = record_flip(trail, counters[TRAIL_LENGTH], variable)


@leaf
def _is_preferred(
    state: WeightingState, tabu_tenure: int, variable: int, gain: float, rival: int, max_gain: float
) -> bool:
    """Whether `variable` is not tabu and gains more than `rival`, or as much and is older."""
    times, u = state.flip_times, np.uint64
    is_better = gain > max_gain or (gain == max_gain and times[u(variable)] < times[u(rival)])
    return is_better and state.counters[FLIP_COUNT] - times[u(variable)] >= tabu_tenure


@leaf
def _select_improving_flip(
    state: WeightingState, parameters: WeightingParameters, rng: UInt64s
) -> int:
    """The best of a sample of the improving variables, or -1 if there is none."""
    candidates, count, u = state.candidates, state.counters[CANDIDATE_COUNT], np.uint64
    chosen, max_gain, sampled_count, sample_size = -1, 0.0, 0, parameters.bms_sample_size
    while sampled_count < min(count, sample_size):
        index = sampled_count if count <= sample_size else draw_integer(rng, count)
        variable = candidates[u(index)]
        gain = get_gain(state, variable)
        if gain <= MIN_GAIN:
            count -= 1
            state.is_candidate[u(variable)], candidates[u(index)] = False, candidates[u(count)]
            continue
        sampled_count += 1
        if _is_preferred(state, parameters.tabu_tenure, variable, gain, chosen, max_gain):
            chosen, max_gain = variable, gain
    state.counters[CANDIDATE_COUNT] = count
    return chosen


@leaf
def _raise_weights(
    clauses: ClauseRows,
    linear: LinearRows | None,
    state: WeightingState,
    parameters: WeightingParameters,
) -> int:
    """Raise the weights at a local optimum. Return the number of entries visited."""
    counters, increment, visit_count = state.counters, parameters.weight_increment, 0
    for row in state.violated[CONSTRAINT, : counters[CONSTRAINT]]:
        state.weights[np.uint64(row)] += increment
        if linear is not None and row >= linear.first_row:
            visit_count += add_linear_weight(linear, state, row, increment)
        else:
            visit_count += add_clause_weight(clauses, state, row, increment)
    if counters[CONSTRAINT] == 0:
        multiplier = state.objective_multiplier
        multiplier[0] = parameters.soft_weight_growth * (multiplier[0] + 1)
        for row in state.violated[OBJECTIVE, : counters[OBJECTIVE]]:
            if linear is not None and row >= linear.first_row:
                visit_count += add_linear_weight(linear, state, row, 0.0)
            else:
                offsets = clauses.offsets
                for i in range(offsets[np.uint64(row)], offsets[np.uint64(row + 1)]):
                    update_candidate(state, abs(clauses.literals[np.uint64(i)]) - 1)
        visit_count += counters[OBJECTIVE]
    return visit_count


@leaf
def _select_clause_repair(
    clauses: ClauseRows,
    state: WeightingState,
    parameters: WeightingParameters,
    row: int,
    rng: UInt64s,
) -> int:
    """The best variable of the violated clause `row`, or a random one."""
    begin, end = clauses.offsets[row], clauses.offsets[row + 1]
    chosen = abs(clauses.literals[begin + draw_integer(rng, end - begin)]) - 1
    if draw_uniform(rng) >= parameters.random_walk_probability:
        max_gain = -np.inf
        for i in range(begin, end):
            variable = abs(clauses.literals[np.uint64(i)]) - 1
            gain = get_gain(state, variable)
            if _is_preferred(state, parameters.tabu_tenure, variable, gain, chosen, max_gain):
                chosen, max_gain = variable, gain
    return chosen


@leaf
def _select_linear_repair(
    linear: LinearRows,
    state: WeightingState,
    parameters: WeightingParameters,
    row: int,
    rng: UInt64s,
) -> int:
    """The variable of the best true literal of the violated constraint `row`, or a random one."""
    constraint, true_count = row - linear.first_row, 0
    chosen, random_choice, max_gain = -1, -1, -np.inf
    for i in range(linear.offsets[constraint], linear.offsets[constraint + 1]):
        literal = linear.literals[np.uint64(i)]
        if is_true(state.values, literal):
            variable, true_count = abs(literal) - 1, true_count + 1
            if draw_integer(rng, true_count) == 0:
                random_choice = variable
            gain = get_gain(state, variable)
            if _is_preferred(state, parameters.tabu_tenure, variable, gain, chosen, max_gain):
                chosen, max_gain = variable, gain
    is_random = chosen < 0 or draw_uniform(rng) < parameters.random_walk_probability
    return random_choice if is_random else chosen


@leaf
def _flip_variable(
    clauses: ClauseRows, linear: LinearRows | None, state: WeightingState, variable: int
) -> int:
    """Flip `variable`. Return the number of entries visited."""
    scores = state.scores
    constraint_gain, objective_gain = scores[variable, CONSTRAINT], scores[variable, OBJECTIVE]
    state.values[variable] = not state.values[variable]
    state.counters[FLIP_COUNT] += 1
    state.flip_times[variable] = state.counters[FLIP_COUNT]
    visit_count = update_clauses(clauses, state, variable)
    if linear is not None:
        visit_count += update_linear(linear, state, variable)
    scores[variable, CONSTRAINT], scores[variable, OBJECTIVE] = -constraint_gain, -objective_gain
    update_candidate(state, variable)
    return visit_count
