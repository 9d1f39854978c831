"""Initial answers, assumptions, target costs and callbacks, against brute force."""

import itertools
import json
import sys
from pathlib import Path
from random import Random
from types import SimpleNamespace

import numpy as np
import pytest

import satlpa as library
from satlpa import Formula, Status
from satlpa.cli.status_line import StatusLine
from satlpa.common.errors import SatlpaError
from satlpa.formats.partial_assignment import resolve_initial_signs
from satlpa.formats.solution import parse_solution
from satlpa.objective.cost import compute_score
from satlpa.objective.proximity import build_rows, revert_changes
from tests.search.test_constraint_models import KNAPSACK, VARIABLE_COUNT, make_model

ASSIGNMENTS = list(itertools.product((False, True), repeat=VARIABLE_COUNT))
KINDS = ["cnf", "wcnf", "opb", "opb decision"]


def draw_literals(rng, count, variable_count=VARIABLE_COUNT):
    return [rng.choice((-1, 1)) * v for v in rng.sample(range(1, variable_count + 1), count)]


def count_true(literals, values):
    return sum(values[abs(literal) - 1] == (literal > 0) for literal in literals)


def create_problem(kind, seed):
    """A random problem, and the cost of each feasible assignment. Clauses omit one variable."""
    if kind.startswith("opb"):
        return make_model(seed, has_objective=kind == "opb")
    rng = Random(seed)
    clauses = [draw_literals(rng, rng.choice((2, 3, 3)), VARIABLE_COUNT - 1) for _ in range(18)]
    weights = [None if kind == "cnf" or i < 9 else rng.choice((1, 1, 2, 2**60)) for i in range(18)]
    costs = {}
    for values in ASSIGNMENTS:
        violated = [w for c, w in zip(clauses, weights, strict=True) if not count_true(c, values)]
        if None not in violated:
            costs[values] = sum(violated)
    return Formula.from_clauses(clauses, VARIABLE_COUNT, weights if kind == "wcnf" else None), costs


def filter_costs(costs, literals):
    return {v: cost for v, cost in costs.items() if count_true(literals, v) == len(literals)}


@pytest.mark.parametrize("kind", KINDS)
def test_answers_bounds_and_failed_assumptions_match_brute_force(kind):
    statuses = set()
    for seed in range(8):
        (problem, all_costs), rng, reports = create_problem(kind, seed), Random(seed), []
        assumptions = draw_literals(rng, rng.randint(1, 4))
        initial = draw_literals(rng, rng.randint(2, VARIABLE_COUNT)) if seed % 4 else None
        options = {"initial": initial, "assumptions": assumptions, "callback": reports.append}
        result = library.optimize(problem, finish="cdcl", **options)
        costs = filter_costs(all_costs, assumptions)
        statuses.add(result.status)
        assert result.assumptions == tuple(assumptions)
        assert [r.cost for r in reports] == sorted({r.cost for r in reports}, reverse=True)
        for report in reports:
            assert count_true(assumptions, report.assignment) == len(assumptions)
            if kind != "cnf":
                assert report.cost == costs[tuple(report.assignment.tolist())]
                assert report.lower_bound is None or report.lower_bound <= min(costs.values())
        if costs:
            assert result.status == (Status.OPTIMUM if problem.weighted else Status.SATISFIABLE)
            assert result.cost == costs[tuple(result.assignment.tolist())] == min(costs.values())
            assert result.lower_bound == (result.cost if problem.weighted else None)
            assert result.failed_assumptions is None
        else:
            failed = set(result.failed_assumptions)
            assert result.status == Status.UNSATISFIABLE
            assert failed <= set(assumptions)
            assert not filter_costs(all_costs, failed)
            assert all(filter_costs(all_costs, failed - {literal}) for literal in failed)
    assert len(statuses) == 2


@pytest.mark.parametrize("kind", KINDS)
def test_an_optimal_initial_answer_is_returned_unchanged(kind):
    for seed in range(3):
        problem, costs = create_problem(kind, seed)
        if costs:
            optimum = min(reversed(costs), key=costs.get)
            result = library.optimize(problem, initial=optimum)
            assert (tuple(result.assignment.tolist()), result.found_by) == (optimum, "initial")


@pytest.mark.parametrize("kind", KINDS)
def test_reverting_never_worsens_the_score_and_leaves_no_needless_single_change(kind):
    rng = np.random.default_rng(0)
    for seed in range(10):
        problem = create_problem(kind, seed)[0]
        rows = build_rows(getattr(problem, "formula", problem), getattr(problem, "linear", None))
        for _ in range(20):
            values = rng.random(VARIABLE_COUNT) < 0.5
            signs = rng.choice([-1, -1, 0, 1, 1], VARIABLE_COUNT).astype(np.int8)
            reverted = revert_changes(rows, values, signs)
            score = compute_score(problem, reverted)
            assert score <= compute_score(problem, values)
            assert (signs == 2 * reverted - 1)[reverted != values].all()
            for flip in np.eye(VARIABLE_COUNT, dtype=bool)[signs == 1 - 2 * reverted]:
                assert compute_score(problem, reverted ^ flip) > score


@pytest.mark.parametrize("is_encoded", [False, True])
def test_a_roster_with_one_forbidden_assignment_is_repaired_with_few_changes(is_encoded):
    model = library.generate("rostering", nurses=12, days=14, seed=0)
    old = library.optimize(model, callback=lambda _: True)
    forbidden = next(literal for literal in old.model if literal > 0)
    problem = model.to_cnf() if is_encoded else model
    new = library.optimize(problem, initial=old, assumptions=[-forbidden], callback=lambda _: True)
    assert (new.found_by, library.verify(problem, new).fault) == ("repair", None)
    changes = new.assignment[: model.variables] != old.assignment
    assert changes[forbidden - 1]
    assert changes.mean() < 0.1


def test_cdcl_completes_a_partial_answer_and_changes_only_what_conflicts(monkeypatch):
    monkeypatch.setattr("satlpa.search.forked.ForkedSubsolver.latency_seconds", -100)
    monkeypatch.setattr("satlpa.search.presets.Preset.prepend_repair", lambda preset: preset)
    clauses = []
    for v in range(1, 60):  # Variable 60 + v is the parity of variables v and v + 1.
        a, b, c = v, v + 1, 60 + v
        clauses += [[-a, -b, -c], [a, b, -c], [a, -b, c], [-a, b, c]]
    initial = draw_literals(Random(0), 60, 60)
    formula = Formula.from_clauses([*clauses, [-initial[0], -initial[1]]])
    result = library.optimize(formula, initial=initial, finish="cdcl")
    assert (result.cost, result.found_by) == (0, "cdcl")
    assert len(set(initial) - set(result.model)) == 1


def test_a_target_cost_or_a_callback_ends_a_search_that_has_no_other_limit():
    formula = library.generate("max-cut", nodes=300, p=0.1, seed=0)
    first = library.optimize(formula, finish="cdcl", callback=lambda result: result.cost > 0)
    assert (first.status, len(first.improvements)) == (Status.SATISFIABLE, 1)
    target_cost = library.optimize(formula, restarts=0, finish="none").cost + 20
    result = library.optimize(formula, finish="cdcl", target_cost=target_cost)
    assert result.lower_bound < result.cost <= target_cost


@pytest.mark.parametrize(
    ("initial", "expected"),
    [
        (b"v -a c gone\n", [-1, 0, 1, 0]),
        (b"s SATISFIABLE\nv -2 3 9 0\n", [0, -1, 1, 0]),
        (b"v 011\n", [-1, 1, 1, 0]),
        (b"v 011011\n", [-1, 1, 1, -1]),
        (b'{"status": "SATISFIABLE", "model": [-4]}', [0, 0, 0, -1]),
        ({"b": True, 4: False}, [0, 1, 0, -1]),
        ({-2, 3}, [0, -1, 1, 0]),
        ([True, False], [1, -1, 0, 0]),
    ],
)
def test_an_initial_answer_may_have_fewer_or_more_variables(initial, expected):
    initial = parse_solution(initial) if isinstance(initial, bytes) else initial
    assert resolve_initial_signs(initial, library.parse(KNAPSACK)).tolist() == expected


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"assumptions": [5]}, "'5' is not a literal of the formula, which has 4 variables"),
        ({"assumptions": [0]}, "'0' is not a literal"),
        ({"assumptions": "a"}, "must be a list of literals"),
        ({"initial": {"other": True}}, "has no variable of the formula"),
        ({"initial": [2, -2]}, "variable 2 is both true and false"),
        ({"initial": parse_solution(b"s UNSATISFIABLE")}, "has no assignment"),
        ({"target_cost": "3"}, "target_cost must be a finite number"),
    ],
)
def test_invalid_arguments_are_named(options, message):
    with pytest.raises(SatlpaError, match=message):
        library.optimize(library.parse(KNAPSACK), **options)


def test_the_commands_report_assumptions(satlpa):
    Path("k.opb").write_text(KNAPSACK)
    Path("old.sol").write_text("v -a b c d\n")
    assert satlpa("solve", "k.opb", "--assume=d,a", "--assume", "b")[:2] == (
        20,
        "c under assumptions: d a b\nc failed assumptions: a b\ns UNSATISFIABLE\n",
    )
    assert satlpa("optimize", "k.opb", "--initial", "old.sol", "--target-cost", "-6")[:2] == (
        10,
        "o -6\ns SATISFIABLE\nv -a b c d\n",
    )
    lines = satlpa("optimize", "k.opb", "k.opb", "--assume=-3,2,3", "--json")[1].splitlines()
    record = json.loads(lines[-1])
    assert (record["assumptions"], record["failed_assumptions"]) == ([-3, 2, 3], [-3, 3])


def test_a_terminal_shows_the_cost_the_bound_and_the_time(monkeypatch, capsys):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    line = StatusLine()
    line.state = SimpleNamespace(seconds=1.52, written_lower_bound=-9)
    line.draw_line(-7)
    line.erase_line()
    assert capsys.readouterr().err == "\r\x1b[Kcost -7, lower bound -9, 1.5 s\r\x1b[K"
