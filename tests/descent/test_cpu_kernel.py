"""The CPU kernel."""

import itertools

import numpy as np
import pytest

from satlpa import Formula
from satlpa.solvers.descent.backends import CpuProgram
from satlpa.solvers.descent.clause_layout import build_layout
from satlpa.solvers.descent.cpu.kernel import PREFETCH_MIN_ROWS
from satlpa.solvers.descent.cpu.state import LANE_COUNTS, CpuDescentState
from satlpa.solvers.descent.state import BEST_COST, BEST_STEP
from tests.descent.cases import FORMULAS, NEGLIGIBLE, PROBLEMS, make_settings
from tests.descent.parity import assert_matches_reference, read_probabilities


@pytest.mark.parametrize(
    ("name", "lane_count"),
    [*itertools.product(FORMULAS, LANE_COUNTS[1:]), *((name, 16) for name in PROBLEMS)],
)
def test_kernel_matches_reference_with_noise(name, lane_count):
    layout = CpuProgram(*PROBLEMS[name]).layout
    state, slices = (
        CpuDescentState(layout, None, 5, lane_count),
        [(1, 0, 0.2), (9, 0.2, 0.8), (2, 0.97, 1)],
    )
    assert_matches_reference(PROBLEMS[name], layout, state, 5, slices)


def test_prefetching_changes_no_value():
    small, padded_count = FORMULAS["every length"], PREFETCH_MIN_ROWS // 2
    layout = build_layout(small, np.arange(small.variables))
    # Unused variables make the formula large, and leave the lanes' first points as they are.
    padded = build_layout(Formula.from_clauses(small, padded_count), np.arange(padded_count))
    padded.variables.classes[: small.variables] = layout.variables.classes
    states = [CpuDescentState(each, None, 0, 8) for each in (layout, padded)]
    for state in states:
        state.set_schedule(make_settings(8, 0.3, noise=NEGLIGIBLE, violation_decay=NEGLIGIBLE))
        state.advance(5, 0, 1, model_count=9)
    expected, actual = map(read_probabilities, states)
    np.testing.assert_allclose(actual[: small.variables], expected, atol=1e-4)


@pytest.mark.parametrize("length", [1, 2, 3, 4])
def test_exact_center_is_not_a_model(length):
    every_clause = itertools.product(*((v, -v) for v in range(1, length + 1)))
    state = CpuDescentState(build_layout(Formula.from_clauses(every_clause)), None, 0)
    state.arrays.false_probabilities[:] = 0.5
    state.set_schedule(make_settings(16, noise=NEGLIGIBLE))
    state.advance(1, 0, 1)
    assert (read_probabilities(state) == 0.5).all()
    assert state.lane_statistics[BEST_COST].min() >= 1


def test_kernel_stops_at_model_count():
    formula = Formula.from_clauses([[1, 2], [-1, 2], [1, -2], [-1, -2, 3]])
    state = CpuDescentState(build_layout(formula), None, 0)
    state.set_schedule(make_settings(16))
    step_count = state.advance(10_000, 0, 1, model_count=16)
    assert not state.lane_statistics[BEST_COST].any()
    assert step_count == state.lane_statistics[BEST_STEP].max() < 10_000
