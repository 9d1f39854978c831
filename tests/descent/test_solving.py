"""The descent behind `solve` and `optimize`."""

import subprocess
import sys
import time

import numba
import numpy as np
import pytest

import satlpa
from satlpa import Formula
from satlpa.common.limits import MAX_WEIGHT
from satlpa.generators.families.weighting import make_soft
from satlpa.search.strategies.registry import OPTIMIZE_STRATEGIES, SOLVE_STRATEGIES
from satlpa.solvers.descent import backends
from satlpa.solvers.descent.adaptive import Adaptive
from satlpa.solvers.descent.cpu import state as cpu_state
from satlpa.solvers.descent.cpu.state import CpuDescentState
from satlpa.solvers.interface import Run
from tests import naive
from tests.descent.cases import write_checkpoint

EASY = satlpa.generate("rand", n=60, m=180, only="sat", seed=0)
UNSATISFIABLE = satlpa.generate("rand", n=400, m=4000, seed=0)
LONG = list(range(1, 2001))
COMMANDS = pytest.mark.parametrize("command", [satlpa.solve, satlpa.optimize])


def make_weighted(*pairs):
    return Formula.from_clauses([clause for _, clause in pairs], weights=[w for w, _ in pairs])


EDGE_CASES = {
    "no clauses": (Formula.from_clauses([]), 0),
    "no clauses, but variables": (Formula.from_clauses([], 5), 0),
    "an empty clause": (Formula.from_clauses([[], [1, 2]]), 1),
    "an empty soft clause": (make_weighted((7, []), (1, [1, 2]), (1, [-1])), 7),
    "only tautologies": (Formula.from_clauses([[1, -1], [2, 3, -2]]), 0),
    "repeated literals": (Formula.from_clauses([[1, 1], [1, -1], [-1, -2, -1], [3, 3, 3]]), 0),
    "repeated pairs": (Formula.from_clauses([[1, 2], [2, 1], [-1, 2]] * 50), 0),
    "opposite units": (Formula.from_clauses([[1], [-1]]), 1),
    "unused variables": (Formula.from_clauses([[3, -70], [70]], 100), 0),
    "a long clause": (Formula.from_clauses([LONG, *([-v] for v in LONG[1:])]), 0),
    "a long hard clause": (make_weighted((None, LONG), *((2, [-v]) for v in LONG)), 2),
    "only weights of 0": (make_weighted((0, [1]), (0, [-1]), (0, [1, 2])), 0),
    "some weights of 0": (make_weighted((0, [1]), (3, [-1]), (0, [-1, 2]), (None, [-2, 3])), 0),
    "only hard clauses": (make_weighted(*((None, clause) for clause in EASY)), 0),
    "hard clauses in conflict": (make_weighted((None, [1]), (None, [-1]), (1, [2])), None),
    "huge weights": (make_weighted((MAX_WEIGHT, [1]), (MAX_WEIGHT, [-1])), MAX_WEIGHT),
    "tiny beside huge": (make_weighted((MAX_WEIGHT, [1]), (1, [-1]), (2, [-1, 2])), 1),
    "tiny beside a huge loss": (
        make_weighted((MAX_WEIGHT, [1]), (MAX_WEIGHT // 2, [-1]), (1, [2]), (2, [-2])),
        MAX_WEIGHT // 2 + 1,
    ),
}
"""Formulas, and their least costs."""


@pytest.fixture
def check_finite_state(monkeypatch):
    advance = CpuDescentState.advance

    def advance_and_check(state, *arguments):
        taken = advance(state, *arguments)
        assert all(np.isfinite(array).all() for array in (*state.arrays[:5], state.lane_statistics))
        return taken

    monkeypatch.setattr(CpuDescentState, "advance", advance_and_check)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.usefixtures("check_finite_state")
@COMMANDS
@pytest.mark.parametrize("simplify", [True, False])
@pytest.mark.parametrize("name", EDGE_CASES)
def test_odd_formulas_get_their_least_cost(name, simplify, command):
    formula, min_cost = EDGE_CASES[name]
    result = command(formula, restarts=3, steps=200, simplify=simplify)
    assert result.cost == min_cost
    if min_cost is not None:
        assert naive.compute_cost(formula, result.assignment) == min_cost
    assert result.loss is None or np.isfinite(result.loss)


@pytest.mark.usefixtures("check_finite_state")
@COMMANDS
@pytest.mark.parametrize("weights", [[1, 10**6] * 100, [MAX_WEIGHT] + [1] * 199])
def test_uneven_soft_weights_keep_hard_clauses_satisfied(weights, command):
    required = satlpa.generate("rand", n=200, m=600, only="sat", seed=0)
    soft_units = ((weight, [-v]) for v, weight in enumerate(weights, 1))
    formula = make_weighted(*((None, clause) for clause in required), *soft_units)
    result = command(formula, restarts=3, steps=1000)
    assert result.cost is not None
    assert naive.compute_cost(formula, result.assignment) == result.cost


@pytest.mark.parametrize(
    ("command", "strategy"),
    [(satlpa.solve, name) for name in SOLVE_STRATEGIES]
    + [(satlpa.optimize, name) for name in OPTIMIZE_STRATEGIES],
)
def test_every_strategy_solves_restarts_and_repeats(command, strategy):
    assert naive.compute_cost(EASY, command(EASY, strategy=strategy).assignment) == 0
    first, again, other = (
        command(UNSATISFIABLE, strategy=strategy, restarts=2, steps=140, seed=seed)
        for seed in (1, 1, 2)
    )
    assert first.trace[-1].restarts == 2
    assert (
        first.cost == naive.compute_cost(UNSATISFIABLE, first.assignment) < len(UNSATISFIABLE) / 10
    )
    assert first.model == again.model != other.model


@COMMANDS
def test_a_slice_that_overruns_the_time_limit_still_answers(command, monkeypatch):
    advance = CpuDescentState.advance

    def advance_slowly(*arguments):
        time.sleep(0.06)
        return advance(*arguments)

    monkeypatch.setattr(CpuDescentState, "advance", advance_slowly)
    small = satlpa.generate("rand", n=30, m=300, seed=0)
    result = command(small, time_limit=0.05, steps=1000)
    assert result.cost is not None
    assert result.cost == naive.compute_cost(small, result.assignment)


def test_threads_repeat():
    first, again = (
        satlpa.optimize(UNSATISFIABLE, threads=2, restarts=3, steps=140) for _ in range(2)
    )
    assert first.model == again.model


def test_weights_of_other_shapes_are_refused(tmp_path):
    path = write_checkpoint(tmp_path / "m")
    path.write_bytes(path.read_bytes().replace(b'hidden\\": 2', b'hidden\\": 3'))
    with pytest.raises(satlpa.SatlpaError, match="do not fit descent"):
        satlpa.solve(EASY, checkpoint=path)


def test_solve_imports_no_torch(tmp_path):
    satlpa.write(EASY, tmp_path / "f.cnf")
    script = (
        "import sys; from satlpa.cli.main import run\n"
        "assert run(['solve', 'f.cnf']) == 10 and 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)


@pytest.mark.parametrize("search", [satlpa.solve, satlpa.optimize])
def test_light_clauses_count_beside_far_heavier_ones(search):
    clauses = satlpa.generate("rand", n=100, m=600, seed=1)
    weights = np.random.default_rng(0).choice([1, 1, 1, 10**3, 10**6], len(clauses))
    assert search(make_soft(clauses, weights), restarts=3, steps=2000).cost < 20


@pytest.mark.parametrize("variables", [100, 177, 1000])
def test_warming_up_loads_every_kernel_signature_that_a_search_uses(variables, monkeypatch):
    """Otherwise one is compiled while the time limit runs."""
    signatures, advance = [], cpu_state.advance_lanes

    def record_signature(*arguments):
        signatures.append(tuple(map(numba.typeof, arguments)))
        return advance(*arguments)

    monkeypatch.setattr(cpu_state, "advance_lanes", record_signature)
    backends._run_trial.cache_clear()
    formula = satlpa.generate("rand", n=variables, ratio=5, seed=0)
    Adaptive().load_kernels(formula, None)
    loaded = set(signatures)
    grown = satlpa.augment(formula, preset="none", cr=1, cr_share=1, rounds=5, seed=0).formula
    for variant in formula, grown:
        list(Adaptive().search([Run(variant, 0, 10)]))
    assert set(signatures) == loaded
