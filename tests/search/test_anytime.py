"""The anytime MaxSAT search, and each of its subsolvers, against brute force."""

import itertools
import math
import signal
import subprocess
import sys
from random import Random

import numpy as np
import psutil
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import satlpa as library
from satlpa import Formula, Status
from satlpa.api.choices import BaselineSolverSpec, MethodSolverSpec
from satlpa.api.request import Request
from satlpa.search.forked import ForkedSubsolver
from satlpa.search.scheduler import ProportionalShareScheduler
from satlpa.search.settings import Budget
from satlpa.solvers.isolated import InvalidSolutionError, get_child_process
from satlpa.solvers.registry import SUBSOLVERS
from satlpa.solvers.time_slicing import TimeSliceResult
from scripts.weights.kinds import applications
from tests import naive

OPTIMIZING_SUBSOLVERS = ("weighting", "improving", "cores", "neighbourhoods")


@st.composite
def draw_tiered_formula(draw):
    """Weights of very different sizes, up to the limit."""
    formula = draw(naive.draw_weighted_formulas())
    tiers = st.sampled_from([1, 2, 1000, 2**53 + 1, 2**61])
    weights = [None if hard else draw(tiers) for hard in formula.hard]
    return Formula.from_clauses(formula, formula.variables, weights)


def make_random_problem(seed):
    rng = Random(seed)

    def draw_clause(length):
        return [v * rng.choice((1, -1)) for v in rng.sample(range(1, 11), length)]

    clauses = [draw_clause(3) for _ in range(22)] + [
        draw_clause(rng.randint(1, 3)) for _ in range(40)
    ]
    return Formula.from_clauses(clauses, 10, [None] * 22 + [rng.randint(1, 30) for _ in range(40)])


def run_search(formula, solver, target=None, seconds=None):
    reports = []
    portfolio = Request(solver, Budget(time_limit=seconds), finish="auto").create_portfolio()
    return portfolio.search([formula], 0, reports.append, targets=[target])[0], reports


def assert_true_and_decreasing(formula, reports):
    costs = [report.cost for report in reports]
    assert costs == sorted(set(costs), reverse=True)
    assert costs == [naive.compute_cost(formula, report.assignment) for report in reports]


@settings(max_examples=60)
@given(
    naive.draw_weighted_formulas() | draw_tiered_formula(),
    st.sampled_from([None, 60]),
    st.integers(1, 2),
)
def test_every_report_is_true_and_the_last_is_the_optimum(formula, seconds, threads):
    result, reports = run_search(formula, MethodSolverSpec(threads=threads), seconds=seconds)
    best = naive.compute_optimum(formula)
    assert_true_and_decreasing(formula, reports)
    assert all(report.cost == best for report in reports if report.optimal)
    expected = (Status.UNSATISFIABLE, None) if best == math.inf else (Status.OPTIMUM, best)
    assert (result.status, result.cost) == expected


@pytest.mark.parametrize("name", OPTIMIZING_SUBSOLVERS)
def test_each_subsolver_reaches_the_optimum_alone(name):
    finders, entry = set(), SUBSOLVERS[name]
    for formula in map(make_random_problem, range(6)):
        best = naive.compute_optimum(formula)
        target = None if name == "cores" else best
        result, reports = run_search(formula, BaselineSolverSpec(name), target)
        assert_true_and_decreasing(formula, reports)
        assert (result.cost, result.optimal) == (best, name == "cores")
        finders.add(result.found_by)
    assert finders - {"cadical" * entry.needs_incumbent} == {entry.found_by}


@pytest.mark.parametrize("unsatisfiable", [[], [[1], [-1]], [[]]])
def test_walksat_is_first_to_satisfy_many_easy_hard_clauses_and_leaves_the_rest(unsatisfiable):
    hard = [*library.generate("rand", n=6000, ratio=3, seed=0), *unsatisfiable]
    formula = Formula.from_clauses([*hard, [2], [-2]], weights=[*[None] * len(hard), 3, 3])
    result, reports = run_search(formula, MethodSolverSpec(), target=3)
    assert_true_and_decreasing(formula, reports)
    if unsatisfiable:
        assert (result.status, reports) == (Status.UNSATISFIABLE, [])
    else:
        assert (result.cost, result.found_by) == (3, "walksat")


@pytest.mark.parametrize("seed", range(4))
def test_the_shared_bounds_lead_to_the_optimum_of_rc2(seed):
    formula = applications.draw_circuit_goals(Random(seed), inputs=16)
    [plain] = Request(BaselineSolverSpec("rc2")).create_portfolio().search([formula])
    result = library.optimize(formula, finish="cdcl")
    assert (result.status, result.cost) == (Status.OPTIMUM, plain.cost)


def test_cadical_gives_a_feasible_answer_where_the_descent_has_none(tmp_path):
    hard = library.generate("rand", n=150, m=630, only="sat", seed=0)
    formula = Formula.from_clauses([*hard, [1], [2]], weights=[None] * len(hard) + [1, 1])
    brief = {"restarts": 0, "steps": 1}
    assert library.solve(formula, finish="none", **brief).cost is None
    assert library.solve(formula, **brief).cost is not None
    library.write(formula, tmp_path / "f.wcnf")
    row = library.bench({"d": tmp_path}, ["solve"], optimum_time_limit=0, **brief)
    assert row.costs("d", "solve") == [None]


def test_without_a_time_limit_the_search_repeats():
    formula = applications.draw_circuit_goals(Random(0), inputs=150)
    first, second = (library.optimize(formula, restarts=3, steps=600) for _ in range(2))
    assert [cost for _, cost in first.improvements] == [cost for _, cost in second.improvements]
    np.testing.assert_array_equal(first.assignment, second.assignment)


def test_a_bound_that_an_assignment_refutes_is_an_error(monkeypatch):
    result = TimeSliceResult(1.0, None, 10**9, False, False)
    monkeypatch.setattr(ForkedSubsolver, "_wait_for_result", lambda *_: result)
    with pytest.raises(InvalidSolutionError):
        library.optimize(make_random_problem(0))


def test_the_others_go_on_if_a_fork_dies(monkeypatch, caplog):
    monkeypatch.setattr("satlpa.search.forked.run_algorithm", lambda *_: 1 / 0)
    formula = make_random_problem(0)
    result = library.optimize(formula, restarts=300, steps=50)
    assert (result.cost, result.optimal) == (naive.compute_optimum(formula), False)


def test_no_fork_is_left_running():
    library.optimize(applications.draw_circuit_goals(Random(0), inputs=150), time_limit=0.3)
    forks = psutil.Process(get_child_process().pid).children()
    for _ in range(1000):
        if all(fork.status() == psutil.STATUS_ZOMBIE for fork in forks):
            return
        psutil.wait_procs(forks, 0.01)
    pytest.fail("a fork lives on")


@pytest.mark.parametrize("first_gain", [0, 10**15])
def test_time_goes_to_the_subsolver_that_gains_even_after_a_heavier_tier(first_gain):
    scheduler, names = ProportionalShareScheduler(), []
    for _ in range(200):
        name = scheduler.select_subsolver({"idle": 0, "gaining": 0})
        scheduler.record_slice(name, 0.5, 0.02, gain=name == "gaining" if names else first_gain)
        names.append(name)
    assert 0 < names.count("idle") < names.count("gaining") / 6


@pytest.mark.parametrize("name", ["weighting", "cores"])
def test_a_signal_gets_the_best_solution_during_any_subsolver(satlpa, name):
    library.write(applications.draw_circuit_goals(Random(0), inputs=400), "f.wcnf")
    program = (
        "from satlpa.search.presets import PRESETS; import satlpa.cli.main as cli\n"
        f"PRESETS['auto/weighted'] = PRESETS[{name!r}]\n"
        "cli.main()"
    )
    line = [sys.executable, "-c", program, "optimize", "f.wcnf", "--time-limit", "999"]
    with subprocess.Popen(line, stdout=subprocess.PIPE, text=True) as process:
        first = "".join(itertools.islice(process.stdout, 1))
        process.send_signal(signal.SIGTERM)
        answer = first + process.stdout.read()
    last = [line for line in answer.splitlines() if line[0] == "o"][-1]
    checked = satlpa("verify f.wcnf", stdin=answer)
    assert (process.returncode, checked.code, checked.out.splitlines()[0]) == (10, 0, last)
