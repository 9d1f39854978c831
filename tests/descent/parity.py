"""Comparing a back end with the reference, with the noise on, and with an exact recount."""

import numpy as np
import pytest

from satlpa.runtime.jit.random import draw_integer, mix_bits
from satlpa.solvers.descent.cpu.state import CpuDescentState
from satlpa.solvers.descent.state import (
    BEST_COST,
    BEST_STEP,
    NOISE_TABLE,
    RECENT_COST,
    REFRESH_INTERVAL,
    VIOLATION_DENSITY,
)
from tests.descent.cases import make_settings
from tests.descent.reference import ReferenceDescent


def read_probabilities(state):
    """Of shape [variables, lanes], in the layout's order."""
    lane_count = state.lane_statistics.shape[1]
    if isinstance(state, CpuDescentState):
        shape = len(state.probabilities), 2, -1, lane_count
        return state.arrays.false_probabilities.reshape(shape)[:, 1, 0]
    geometry, sizes = state.program.geometry, state.program.sizes
    shape = (
        geometry.team_count,
        sizes.row_count,
        1 << sizes.column_shift,
        geometry.variant.vector_width,
    )
    state.program.device.download(state.buffers.state, rows := np.empty(shape, np.float32))
    return rows[:, : sizes.variable_count].transpose(1, 3, 0, 2).reshape(-1, lane_count)


def predict_noise(state, seed, step_count):
    """The noise of the first steps, of shape [steps, variables, lanes]. It draws nothing."""
    variables = np.arange(len(read_probabilities(state)))
    with np.errstate(over="ignore"):
        if isinstance(state, CpuDescentState):
            table, rng = NOISE_TABLE.reshape(-1, state.schedule_count), state.arrays.rng.copy()
            draws = [[draw_integer(rng, 1 << 24) for _ in range(2)] for _ in range(step_count)]
            return table[[(a + b * (variables + 1) >> 14) % len(table) for a, b in draws]]
        geometry = state.program.geometry
        table = NOISE_TABLE.reshape(-1, geometry.variant.vector_width)
        streams = np.arange(geometry.column_count * (step_count + 1))[geometry.column_count :]
        keys = (
            mix_bits(np.uint64(streams + (seed << 32))).astype(np.uint32).reshape(step_count, 1, -1)
        )
        bits = (keys + np.uint32(variables[:, None])) * np.uint32(0x9E3779B1)
        bits = (bits ^ bits >> 15) * np.uint32(0x85EBCA77)
        return (
            table[(bits >> 22) % len(table)].swapaxes(2, 3).reshape(step_count, len(variables), -1)
        )


def count_cost(formula, linear, assignment):
    """The cost in the units of `lane_statistics`, in which soft weights have a mean of 1."""

    def is_true(literals):
        return assignment[np.abs(literals) - 1] == (np.array(literals) > 0)

    is_violated = [not is_true(clause).any() for clause in formula]
    weights, hard = formula.weights, formula.hard
    if linear is not None:
        sums = np.add.reduceat(linear.coefficients * is_true(linear.literals), linear.offsets[:-1])
        is_violated += list(sums > linear.bounds)
        if formula.weighted:
            weights, hard = np.append(weights, linear.weights), np.append(hard, linear.hard)
    if not formula.weighted:
        return sum(is_violated)
    soft_count = np.count_nonzero(weights)
    return np.where(hard, soft_count + 1, weights * soft_count / weights.sum()) @ is_violated


def assert_matches_reference(problem, layout, state, seed, slices):
    """Advance `state` by `slices` of (steps, begin, end), beside the reference."""
    settings = make_settings(state.schedule_count, 0.3, step_size=0.25, multiplier_decay=0.05)
    if layout.linear:
        settings = np.random.default_rng(0).normal(-0.3, 0.2, settings.shape).astype(np.float32)
    state.set_schedule(settings)
    if not isinstance(state, CpuDescentState):
        state.advance(0, slices[0][1], slices[0][1])
    by_lane = np.tile(settings, state.lane_statistics.shape[1] // state.schedule_count)
    reference = ReferenceDescent(layout, by_lane, read_probabilities(state), slices[0][1])
    noise, costs = predict_noise(state, seed, sum(count for count, _, _ in slices)), []
    for step_count, begin, end in slices:
        state.reset_recent_costs()
        assert state.advance(step_count, begin, end, model_count=None) == step_count
        for step in range(step_count):
            if step == 0 or len(costs) % REFRESH_INTERVAL == 0:
                reference.evaluate_schedule(begin + step / step_count * (end - begin))
            costs.append(reference.take_step(noise[len(costs)]))
        # A probability within a rounding error of 1/2 may send a lane another way.
        agrees = np.isclose(read_probabilities(state), reference.p, rtol=0, atol=2e-3).all(axis=0)
        agrees &= np.isclose(state.lane_statistics[VIOLATION_DENSITY], reference.density)
        for row, expected in (RECENT_COST, costs[-step_count:]), (BEST_COST, costs):
            agrees &= np.isclose(state.lane_statistics[row], np.min(expected, axis=0), rtol=1e-4)
        at_best_step = np.take_along_axis(
            np.array(costs), np.int64(state.lane_statistics[[BEST_STEP]]) - 1, 0
        )
        agrees &= np.isclose(at_best_step[0], state.lane_statistics[BEST_COST], rtol=1e-4)
        assert agrees.mean() > 0.98
    best_cost = count_cost(*problem, state.probabilities > 0.5)
    assert best_cost == pytest.approx(state.lane_statistics[BEST_COST].min(), rel=1e-5)
