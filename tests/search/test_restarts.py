import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import satlpa
from satlpa import Augmentation, Formula, Status
from satlpa.api.choices import CheckpointSolverSpec
from satlpa.api.request import Request
from satlpa.search.portfolio import Portfolio
from satlpa.search.schedule import Schedule
from satlpa.search.settings import AugOptions, Budget
from satlpa.search.strategies.registry import SOLVE_STRATEGIES
from satlpa.solvers.interface import Candidate, Solver
from tests import naive

UNSATISFIABLE = Formula.from_clauses([[1, 2], [-1, 2], [1, -2], [-1, -2]])
HEAVY = Augmentation(up=0.5, pl=0.5, au=0.5, ve=0.5, cr=0.5, sc=0.5, ve_share=0.5)


class AllTrue(Solver):
    """Offers one assignment, and remembers the batches that it was given."""

    name = "all-true"

    def __init__(self):
        self.batches = []

    def prepare_search(self, formulas):
        return None

    def get_default_steps(self, formula):
        return 100

    def estimate_step_seconds(self, formula):
        return 1e-3 * formula.variables

    def get_batch_fraction(self, formula):
        return 0.25

    def search(self, runs):
        self.batches.append(runs)
        ones = [np.ones(run.formula.variables) for run in runs]
        yield [Candidate(run, p > 0, p) for run, p in zip(runs, ones, strict=True)]


def test_restarts_are_batched_within_the_bound_and_solved_formulas_leave():
    solver, easy = AllTrue(), Formula.from_clauses([[1, 2]])
    results = Portfolio(solver, "plain", Budget(restarts=20)).search([easy, UNSATISFIABLE])
    runs = [run for batch in solver.batches for run in batch]
    assert [result.cost for result in results] == [0, 1]
    assert [run.formula for run in runs] == [easy] + [UNSATISFIABLE] * 21
    assert max(map(len, solver.batches)) == 4
    assert len({run.seed for run in runs}) == 22


def test_the_trace_has_every_requested_restart_count():
    budget = Budget(restarts=100, trace_restart_counts=(0, 3, 50, 100))
    [result] = Portfolio(AllTrue(), "plain", budget).search([UNSATISFIABLE])
    assert {0, 3, 50, 100} <= {point.restarts for point in result.trace}


def test_a_time_limit_alone_searches_until_then():
    [result] = Portfolio(AllTrue(), "plain", Budget(time_limit=0.3)).search([UNSATISFIABLE])
    assert result.seconds >= 0.3
    assert result.status == Status.UNKNOWN


def test_the_default_budget_shrinks_with_size():
    def count_runs_and_steps(variables):
        schedule = Schedule(AllTrue(), Formula.from_clauses([[variables]]), None, Budget(), True)
        return sum(
            bool(schedule.get_restart_batch(done)) for done in range(99)
        ), schedule.get_step_count(0)

    assert [count_runs_and_steps(n) for n in (10, 100, 6000)] == [(33, 100), (6, 100), (1, 10)]


def test_what_each_strategy_gives_a_restart():
    def plan_restart(name):
        solver, options = AllTrue(), AugOptions(Augmentation(cr=1), unguided=True)
        Portfolio(solver, name, Budget(restarts=1), options).search([UNSATISFIABLE])
        assert solver.batches[0][0].start is None
        return solver.batches[1][0] if len(solver.batches) > 1 else None

    assert 0 < plan_restart("plain").start.min() < plan_restart("plain").start.max() < 1
    assert set(plan_restart("input-noise").start) <= {0, 1}
    assert plan_restart("chain").start.tolist() == [1, 1]
    assert plan_restart("layer-noise").start is None
    assert len(plan_restart("aug").formula) == 5
    assert plan_restart("output-noise") is None


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, "plain"),
        ({"aug": AugOptions(unguided=True)}, "aug"),
        ({"aug": AugOptions(HEAVY)}, "aug"),
        ({"solver": CheckpointSolverSpec("recurrent", "cpu")}, "aug"),
        (
            {"solver": CheckpointSolverSpec("recurrent", "cpu"), "budget": Budget(restarts=0)},
            "plain",
        ),
    ],
)
def test_the_default_strategy_is_the_solvers_unless_options_ask_for_aug(options, expected):
    request = Request(**{"solver": CheckpointSolverSpec()} | options)
    assert request.create_portfolio().strategy == expected


@settings(max_examples=150)
@given(
    naive.draw_formulas() | naive.draw_weighted_formulas(),
    st.sampled_from([*SOLVE_STRATEGIES]),
    st.sampled_from(["descent", "recurrent"]),
)
def test_answers_are_true_of_the_original(formula, strategy, checkpoint):
    options = {"strategy": strategy, "augmentation": HEAVY, "checkpoint": checkpoint}
    result = satlpa.solve(formula, restarts=4, steps=8, **options)
    best = naive.compute_optimum(formula)
    if result.assignment is not None:
        assert len(result.assignment) == formula.variables
        assert result.cost == naive.compute_cost(formula, result.assignment)
    if result.status == Status.UNSATISFIABLE:
        assert best == float("inf") if formula.weighted else best > 0
    if result.status == Status.OPTIMUM:
        assert result.cost == best
    if not formula.weighted:
        assert (result.status == Status.SATISFIABLE) == (result.cost == 0)


@pytest.mark.parametrize("strategy", SOLVE_STRATEGIES)
@pytest.mark.parametrize("checkpoint", ["descent", "recurrent"])
def test_the_seed_fixes_the_answer(strategy, checkpoint):
    formula = satlpa.generate("rand", n=400, m=2400, seed=0)
    options = {"restarts": 2, "steps": 6, "strategy": strategy, "checkpoint": checkpoint}
    a, b, c = (satlpa.solve(formula, seed=seed, **options).model for seed in (1, 1, 2))
    assert a == b != c


def test_unused_variables_cost_nothing():
    formula = Formula.from_clauses([[3, -9_999_999], [9_999_999]], 10_000_000)
    assert satlpa.solve(formula).assignment.nonzero()[0].tolist() == [2, 9_999_998]
