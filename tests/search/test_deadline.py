"""A time limit holds even while a solver is inside one long call."""

import threading

import numpy as np
import pytest

import satlpa
from satlpa.api.choices import BaselineSolverSpec, CheckpointSolverSpec, MethodSolverSpec
from satlpa.api.request import Request
from satlpa.runtime.processes.deadline import run_with_timeout, wait_for_abandoned_work
from satlpa.search.portfolio import Portfolio
from satlpa.search.settings import Budget
from satlpa.solvers.interface import Candidate
from tests.search.test_restarts import AllTrue

LARGE = satlpa.Formula.from_clauses([[1], *([-v, -v - 1, 1] for v in range(2, 40_000)), [-1, 2]])


class BlockingSolver(AllTrue):
    """Finds a model, but only once it is released."""

    def __init__(self):
        self.release = threading.Event()

    def search(self, runs):
        assert self.release.wait(60)
        yield [Candidate(runs[0], np.ones(LARGE.variables, bool))]


def test_a_search_returns_with_an_answer_and_what_comes_later_is_ignored():
    solver, costs = BlockingSolver(), []
    portfolio = Portfolio(solver, "plain", Budget(time_limit=0.2))
    [result] = portfolio.search([LARGE], on_improvement=lambda better: costs.append(better.cost))
    solver.release.set()
    wait_for_abandoned_work()
    assert (result.cost, result.found_by, costs) == (1, "majority", [1])
    assert satlpa.verify(LARGE, result).fault is None


@pytest.mark.parametrize(
    "solver",
    [
        CheckpointSolverSpec(),
        CheckpointSolverSpec("recurrent"),
        MethodSolverSpec(),
        MethodSolverSpec(threads=2),
        MethodSolverSpec("adam"),
        BaselineSolverSpec("walksat"),
    ],
    ids=repr,
)
@pytest.mark.parametrize(("time_limit", "stopped"), [(1e-9, False), (None, True)])
def test_a_search_that_ends_after_one_slice_has_an_answer(solver, time_limit, stopped):
    formula = satlpa.generate("rand", n=30, m=300, seed=0)
    portfolio = Request(solver, Budget(time_limit=time_limit)).create_portfolio()
    [result] = portfolio.search([formula], stop=lambda: stopped)
    assert result.cost is not None


def test_an_error_in_time_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        run_with_timeout(60, lambda: 1 / 0)
