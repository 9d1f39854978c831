"""Weighted formulas, the finishers, and answers at any moment."""

import json
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings

import satlpa as library
from satlpa import Status
from satlpa.search.portfolio import Portfolio
from satlpa.search.settings import Budget
from satlpa.solvers.registry import create_solver
from tests import naive

CASES = Path(__file__).parents[1] / "formats" / "cases"
OPTIMA = {
    name: case["optimum"]
    for name, case in json.loads((CASES / "expected.json").read_text()).items()
    if "optimum" in case
}
ANY = naive.draw_formulas(empty=False) | naive.draw_weighted_formulas()


def get_cost(result):
    return float("inf") if result.cost is None else result.cost


@pytest.mark.parametrize(
    "command", ["optimize", "solve --steps 16 --finish none", "solve --finish cdcl"]
)
@pytest.mark.parametrize("name", OPTIMA)
def test_weighted_cases(satlpa, name, command):
    code, out, _ = satlpa(command, CASES / name)
    lines = [line.split() for line in out.splitlines()]
    costs = [int(line[1]) for line in lines if line[0] == "o"]
    assert costs == sorted(set(costs), reverse=True)
    is_pure = "none" in command
    if OPTIMA[name] is None:
        assert not {"o", "v"} & {line[0] for line in lines}
        assert (code, "--finish cdcl" in out) == ((0, True) if is_pure else (20, False))
    else:
        assert costs[-1] == OPTIMA[name]
        assert code in ((10, 30) if is_pure else (30,))
        checked = satlpa("verify", CASES / name, stdin=out)
        assert (checked.code, checked.out.split()[:4]) == (
            0,
            ["o", str(costs[-1]), "s", "SATISFIABLE"],
        )


def test_verify_refuses_a_violated_hard_clause(satlpa):
    code, out, _ = satlpa("verify", CASES / "new-format.wcnf", stdin="o 0\ns SATISFIABLE\nv 11\n")
    assert (code, out) == (3, "s UNKNOWN\n")


def test_maxsat_reads_cnf_as_soft_clauses(satlpa):
    text = "p cnf 1 3\n1 0\n1 0\n-1 0\n"
    assert satlpa("optimize --finish cdcl", stdin=text).code == 20
    outcome = satlpa("optimize --finish cdcl --maxsat", stdin=text)
    assert (outcome.code, outcome.out.endswith("o 1\ns OPTIMUM FOUND\nv 1\n")) == (30, True)


@given(ANY)
def test_descent_and_annealing_reach_the_optimum_of_a_tiny_formula(formula):
    [annealed] = Portfolio(create_solver("annealing"), "noop", Budget(8, 200)).search([formula])
    assert (
        get_cost(annealed)
        == get_cost(library.optimize(formula, steps=200, finish=None))
        == naive.compute_optimum(formula)
    )


@settings(max_examples=60)
@given(ANY)
def test_cdcl_settles_everything(formula):
    result, best = (
        library.optimize(formula, restarts=0, steps=1, finish="cdcl"),
        naive.compute_optimum(formula),
    )
    if formula.weighted:
        assert result.status == (Status.UNSATISFIABLE if best == float("inf") else Status.OPTIMUM)
        assert get_cost(result) == best
    else:
        assert result.status == (Status.UNSATISFIABLE if best else Status.SATISFIABLE)


@pytest.mark.parametrize("finish", ["walksat", "cdcl"])
def test_found_by_names_the_subsolver(finish, monkeypatch):
    formula = library.generate("rand", n=100, m=410, only="sat", seed=0)
    result = library.solve(formula, restarts=0, steps=1, finish=finish)
    assert (result.cost, result.found_by) == (0, finish)
    easy = library.generate("rand", n=100, m=300, seed=0)
    monkeypatch.setattr("satlpa.search.forked.ForkedSubsolver.latency_seconds", 999)
    options = {"finish": finish, "simplify": False, "steps": 2000}
    assert library.optimize(easy, **options).found_by == "adaptive"
    assert library.solve(easy, **options).found_by == "descent"


@pytest.mark.parametrize(("n", "k", "ratio"), [(200, 3, 3.9), (3000, 3, 3.7), (150, 5, 16)])
@pytest.mark.parametrize("threads", [1, 2])
def test_descent_satisfies_random_formulas(n, k, ratio, threads):
    formula = library.generate("rand", n=n, m=int(n * ratio), k=k, seed=1)
    assert library.optimize(formula, steps=2000, threads=threads).cost == 0


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_gets_the_best_solution(satlpa, number):
    satlpa("generate rand -n 500 -m 4000 -o f.cnf")
    line = [sys.executable, "-m", "satlpa", "optimize", "f.cnf", "--maxsat", "--time-limit", "999"]
    with subprocess.Popen(line, stdout=subprocess.PIPE, text=True) as process:
        first = process.stdout.readline()
        process.send_signal(number)
        answer = first + process.stdout.read()
    assert (process.returncode, first[:2]) == (10, "o ")
    assert satlpa("verify f.cnf --maxsat", stdin=answer).code == 0
