import itertools
import json
import math
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings

import satlpa as library
from satlpa import Formula, SatlpaError, Status
from satlpa.formats.solution import as_assignment, as_literals
from satlpa.solvers.cdcl import bitmask_dpll, sat_queries
from tests import naive
from tests.formula.linear_cases import (
    build_model,
    compute_expected_costs,
    draw_cases,
    list_assignments,
)

ALL_FIELDS = {"minimal": True, "backbone": True, "optimum": True}


def enumerate_models(clauses, variables):
    signs = itertools.product(*((v, -v) for v in range(1, variables + 1)))
    return [set(m) for m in signs if all(set(m).intersection(clause) for clause in clauses)]


def check_label(formula, label):
    clauses, n = list(formula), formula.variables
    models = enumerate_models(list(formula.select_required_clauses()), n)
    assert label.unknown == ()
    assert label.status == (Status.SATISFIABLE if models else Status.UNSATISFIABLE)
    assert (math.inf if label.optimum is None else label.optimum) == naive.compute_optimum(formula)
    if label.optimum is not None:
        assert (
            naive.compute_cost(formula, as_assignment(label.optimal_assignment, n)) == label.optimum
        )
    if models:
        assert set(label.model) in models
        assert set(label.backbone) == set.intersection(*models)
        assert label.core is None
    else:
        core = [clauses[index] for index in label.core]
        assert not formula.weighted or formula.hard[label.core].all()
        assert not enumerate_models(core, n)
        assert all(
            enumerate_models(rest, n) for rest in itertools.combinations(core, len(core) - 1)
        )


@given(naive.draw_formulas() | naive.draw_weighted_formulas())
def test_a_label_agrees_with_brute_force(formula):
    check_label(formula, library.label(formula, **ALL_FIELDS))


@pytest.mark.parametrize("quick", [True, False])
def test_labels_with_large_cores_and_backbones_agree_with_brute_force(quick, monkeypatch):
    if not quick:
        monkeypatch.setattr(sat_queries, "_QUICK_LITERALS", 0)
        monkeypatch.setattr(
            "satlpa.solvers.cdcl.bitmask_dpll.solve_clauses", lambda *_: bitmask_dpll.UNDECIDED
        )
    for seed in range(8):
        formula = library.generate("rand", n=8, m=44, seed=seed)
        check_label(formula, library.label(formula, **ALL_FIELDS))


@given(draw_cases(), draw_cases(with_soft=False))
@settings(max_examples=60)
def test_a_label_of_a_constraint_model_agrees_with_brute_force(first, second):
    variables, constraints = max(first.variables, second.variables), first.rows + second.rows
    case = first._replace(variables=variables, rows=constraints)
    label, costs = library.label(build_model(case), **ALL_FIELDS), compute_expected_costs(case)
    models = [
        set(as_literals(values).tolist())
        for values, cost in zip(list_assignments(variables), costs, strict=True)
        if cost is not None
    ]

    def is_feasible(indices):
        subset = case._replace(rows=[constraints[index] for index in indices])
        return any(cost is not None for cost in compute_expected_costs(subset))

    assert label.unknown == ()
    assert label.optimum == min((cost for cost in costs if cost is not None), default=None)
    if models:
        assert set(label.model) in models and set(label.backbone) == set.intersection(*models)
    else:
        assert not is_feasible(label.core)
        assert all(map(is_feasible, itertools.combinations(label.core, len(label.core) - 1)))


def test_a_core_counts_the_clauses_of_the_file(satlpa):
    Path("f.cnf").write_text("p cnf 3 5\n1 -1 0\n2 0\n3 0\n2 3 -3 0\n-2 0\n")
    for _ in range(2):  # The second time, it comes from the labels file.
        record = json.loads(satlpa("label f.cnf --minimal --json -o labels.jsonl").out)
        assert (record["file"], record["model"], record["core"]) == ("f.cnf", None, [1, 4])
    graph = library.FormulaDataset("f.cnf", labels="labels.jsonl")[0]
    assert graph.core.tolist() == [1, 0, 1]


def test_a_false_core_is_caught(monkeypatch):
    monkeypatch.setattr(sat_queries, "find_core", lambda problem, conflicts: [0])
    with pytest.raises(SatlpaError, match="core has a model"):
        library.label(Formula.from_clauses([[1], [-1]]), core=True)


def test_what_is_not_found_in_time_is_unknown(satlpa):
    satlpa("generate rand -n 600 --ratio 4.6 --seed 0 -o hard.cnf")
    outcome = satlpa("label hard.cnf --core --time-limit 0.1 --json")
    record = json.loads(outcome.out)
    assert (record["status"], record["model"], record["core"]) == ("UNKNOWN", None, None)
    assert (record["unknown"], outcome.code) == (["status", "core"], 0)
    assert "--time-limit" in outcome.err


def test_a_hard_optimum_leaves_the_rest_of_the_label():
    formula = library.generate("rand", n=60, ratio=30, seed=0)
    label = library.label(formula, core=True, optimum=True, time_limit=0.5)
    assert (label.status, label.unknown) == (Status.UNSATISFIABLE, ("optimum",))
    assert label.core


def read_label_records():
    return [json.loads(line) for line in Path("labels.jsonl").read_text().splitlines()]


def test_labels_resume_and_follow_the_contents(satlpa):
    satlpa("generate sr -n 8 --count 4 --seed 0 -o d")
    assert "reused 0 of 4" in satlpa("label d -o labels.jsonl").err
    Path("d/sr-0002.cnf").rename("d/renamed.cnf")
    Path("d/sr-0000.cnf").write_text("p cnf 1 2\n1 0\n-1 0\n")
    assert "reused 3 of 4" in satlpa("label d -o labels.jsonl").err
    changed = [line["status"] for line in read_label_records() if line["file"] == "d/sr-0000.cnf"]
    assert changed == ["UNSATISFIABLE"]
    assert len({line["key"] for line in read_label_records()}) == 5  # The old label is not lost.


def test_asking_for_more_adds_to_a_label_and_asking_for_less_keeps_it(satlpa):
    satlpa("generate sr -n 8 --count 2 --seed 0 -o d")
    for options in ("--backbone", "--core --jobs 2", ""):
        assert satlpa(f"label d -o labels.jsonl {options}").code == 0
    satisfiable, unsatisfiable = read_label_records()
    assert satisfiable["backbone"]
    assert unsatisfiable["core"]


def test_a_truncated_record_is_computed_again(satlpa):
    satlpa("generate sr -n 8 --count 3 --seed 0 -o d")
    satlpa("label d -o labels.jsonl")
    complete_text = Path("labels.jsonl").read_text()
    Path("labels.jsonl").write_text(complete_text[:-30])
    assert "reused 2 of 3" in satlpa("label d -o labels.jsonl").err
    assert Path("labels.jsonl").read_text() == complete_text


def test_another_file_is_not_taken_for_labels(satlpa):
    satlpa("generate sr -n 8 -o f.cnf")
    Path("notes.jsonl").write_text('{"mine": 1}\n')
    outcome = satlpa("label f.cnf -o notes.jsonl")
    assert (outcome.code, Path("notes.jsonl").read_text()) == (1, '{"mine": 1}\n')
    assert "not a file of labels" in outcome.err


def test_a_bad_file_does_not_stop_the_others(satlpa):
    satlpa("generate sr -n 8 --count 2 -o d")
    Path("d/bad.cnf").write_text("nonsense\n")
    outcome = satlpa("label d")
    assert (outcome.code, len(outcome.out.splitlines())) == (1, 2)
    with pytest.raises(SatlpaError, match=r"bad\.cnf"):
        library.label("d")


def test_unused_variables_have_a_value_and_are_no_backbone():
    label = library.label(Formula.from_clauses([[2]], variables=100), backbone=True)
    assert (np.abs(label.model).tolist(), label.backbone) == (list(range(1, 101)), [2])


@pytest.mark.parametrize("family", ["rand -n 10 --ratio 5 --only balanced", "knapsack --items 9"])
def test_generate_writes_the_labels_that_label_would(satlpa, family):
    satlpa(f"generate {family} --count 6 --seed 0 -o d --labels labels.jsonl")
    written = read_label_records()
    assert "reused 6 of 6" in satlpa("label d -o labels.jsonl").err
    Path("labels.jsonl").unlink()
    satlpa("label d -o labels.jsonl")
    assert read_label_records() == written


def test_a_damaged_label_gets_one_line(satlpa):
    Path("f.cnf").write_text("p cnf 1 2\n1 0\n-1 0\n")
    satlpa("label f.cnf --core -o labels.jsonl")
    Path("labels.jsonl").write_text(
        json.dumps(read_label_records()[0] | {"core": [0, None]}) + "\n"
    )
    outcome = satlpa("label f.cnf --core -o labels.jsonl")
    assert (outcome.code, outcome.err.count("\n"), "damaged" in outcome.err) == (1, 1, True)
