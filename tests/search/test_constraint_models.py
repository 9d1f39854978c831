"""Searches on linear constraints, against brute force."""

import itertools
import json
from pathlib import Path
from random import Random

import pytest

import satlpa as library
from satlpa import Status
from satlpa.api.choices import BaselineSolverSpec, CheckpointSolverSpec, MethodSolverSpec
from satlpa.api.request import Request
from satlpa.formula.constraint_model import ConstraintModel
from satlpa.search.settings import Budget

VARIABLE_COUNT = 8
KNAPSACK = "min: -5 a -4 b -3 c +1 d ;\n+4 a +3 b +2 c <= 5 ;\n+1 a +1 b +1 c +1 d >= 2 ;\n"


def make_model(seed, has_objective=True):
    """A random model, and the objective value of each of its feasible assignments."""
    rng, variables = Random(seed), range(VARIABLE_COUNT)
    scale = 2**50 if seed % 3 == 0 else 1
    rows = [{v: rng.randint(-9, 9) * scale + 1 for v in rng.sample(variables, 5)} for _ in range(5)]
    bounds = [rng.randint(-9, 2 if seed < 6 else 9) * scale for _ in rows]
    objective = {
        v: rng.randint(-20, 20) * rng.choice((1, scale)) * has_objective for v in variables
    }

    def format_terms(row):
        return " ".join(f"{coefficient:+} x{v + 1}" for v, coefficient in row.items())

    def evaluate(row, values):
        return sum(coefficient * values[v] for v, coefficient in row.items())

    lines = [f"* #variable= {VARIABLE_COUNT} #constraint= {len(rows)}"]
    lines += [f"min: {format_terms(objective)} ;"] * has_objective
    lines += [f"{format_terms(row)} >= {b} ;" for row, b in zip(rows, bounds, strict=True)]
    costs = {
        values: evaluate(objective, values)
        for values in itertools.product((False, True), repeat=VARIABLE_COUNT)
        if all(evaluate(row, values) >= b for row, b in zip(rows, bounds, strict=True))
    }
    return library.parse("\n".join(lines) + "\n"), costs


def run_search(model, costs, request, target=None):
    """The result, after checking it and every report on the way against `costs`."""
    reports = []
    [result] = request.create_portfolio().search([model], 0, reports.append, targets=[target])
    for report in [*reports, result]:
        if report.assignment is not None:
            assert report.cost == costs[tuple(report.assignment.tolist())]
            assert report.lower_bound is None or report.lower_bound <= min(costs.values())
    return result


@pytest.mark.parametrize("has_objective", [True, False])
@pytest.mark.parametrize(
    "request_",
    [Request(MethodSolverSpec(), finish="auto"), Request(BaselineSolverSpec("cdcl"))],
    ids=["auto", "cdcl"],
)
def test_optima_and_infeasibility_are_proved(request_, has_objective):
    statuses = set()
    for model, costs in (make_model(seed, has_objective) for seed in range(12)):
        result = run_search(model, costs, request_)
        statuses.add(result.status)
        assert result.cost == min(costs.values(), default=None)
        assert not costs or result.lower_bound == (result.cost if has_objective else None)
    solved = Status.OPTIMUM if has_objective else Status.SATISFIABLE
    assert statuses == {solved, Status.UNSATISFIABLE}


@pytest.mark.parametrize(
    "request_",
    [
        *(
            Request(BaselineSolverSpec(name))
            for name in ("weighting", "improving", "neighbourhoods")
        ),
        Request(MethodSolverSpec(), Budget(8, 200), "aug"),
        Request(MethodSolverSpec("adam"), Budget(1, 5), "aug", finish="walksat"),
    ],
    ids=["weighting", "improving", "neighbourhoods", "descent", "finisher"],
)
def test_incomplete_searches_reach_the_optimum(request_):
    model, costs = make_model(1)
    optimum = min(costs.values())
    assert run_search(model, costs, request_, optimum).cost == optimum < 0


@pytest.mark.parametrize("solver", [BaselineSolverSpec("weighting"), CheckpointSolverSpec()])
def test_a_native_subsolver_builds_no_encoding(solver, monkeypatch):
    monkeypatch.delattr(ConstraintModel, "to_cnf")
    model, costs = make_model(1)
    assert run_search(model, costs, Request(solver), max(costs.values())).cost is not None


def test_a_request_to_stop_aborts_the_encoding(monkeypatch):
    monkeypatch.delattr("satlpa.formula.encoding._encode_template")
    portfolio = Request(BaselineSolverSpec("cadical")).create_portfolio()
    assert portfolio.search([make_model(1)[0]], stop=lambda: True)[0].status == Status.UNKNOWN


def test_answers_follow_the_conventions_of_opb(satlpa):
    Path("k.opb").write_text(KNAPSACK)
    code, out, _ = satlpa("solve k.opb")
    assert (code, out.splitlines()[-3:]) == (30, ["o -7", "s OPTIMUM FOUND", "v -a b c -d"])
    assert satlpa("verify k.opb", stdin=out).code == 0
    record = json.loads(satlpa("optimize . --json").out)
    assert (record["cost"], record["lower_bound"], record["model"]) == (-7, -7, [-1, 2, 3, -4])
    decision = satlpa(
        "solve", stdin="+1 x1 +1 x2 +1 x3 >= 2 ;\n+1 x1 +1 x2 +1 x3 <= 2 ;\n1 x1 = 0 ;\n"
    )
    assert decision[:2] == (10, "s SATISFIABLE\nv -x1 x2 x3\n")


def test_a_bench_scores_negative_objectives_and_gives_outside_solvers_the_model(satlpa):
    Path("k.opb").write_text(KNAPSACK)
    rows = {
        "cores": "cores",
        "command": "cmd:sh -c 'grep -q min: {file} && echo v a -b -c d'",
        "function": lambda model: [2, 3] if model.names == tuple("abcd") else None,
    }
    report = library.bench({"d": "k.opb"}, rows)
    assert ([report.costs("d", row) for row in rows], report.faults()) == ([[-7], [-4], [-7]], [])
    # The objective's least value is -12, from which the scores count.
    assert report.get_measurements("d", "command").get_samples("score", None) == [6 / 9]


def test_a_model_that_normalises_to_clauses_is_refuted_by_default():
    model = library.parse("+2 x1 +2 x5 = 3 ;\n", "opb")
    assert library.solve(model).status == Status.UNSATISFIABLE
