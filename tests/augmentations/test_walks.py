"""The operations that add variables or clauses back, long walks, and shuffling."""

import json
from pathlib import Path

import pytest

import satlpa as library
from satlpa import Formula, augment
from satlpa.formula.overlap import compute_copied_fraction
from scripts.circuits import generate_circuit
from tests import naive


def apply_once(name, clauses, **options):
    formula = Formula.from_clauses(clauses)
    return augment(formula, preset="none", seed=0, **{name: 1, f"{name}_share": 1}, **options)


def test_a_grid_of_clauses_becomes_its_rows_and_columns():
    result = apply_once("va", [[row, column] for row in (1, 2, 3) for column in (4, 5, 6)])
    assert (result.formula.variables, len(result.formula)) == (7, 6)


def test_a_parity_of_five_is_cut_into_shorter_ones():
    signs = [x for x in naive.iterate_assignments(5) if sum(x) % 2]
    result = apply_once("xd", [[v if s else -v for v, s in enumerate(x, 1)] for x in signs])
    assert sorted(result.formula.lengths) == [3] * 4 + [4] * 8


def test_a_gate_takes_the_place_of_the_commonest_pair():
    result = apply_once("gd", [[1, 2, v] for v in range(3, 23)], max_growth=1)
    assert result.formula.lengths[:20].tolist() == [2] * 20


def test_splitting_strengthening_and_blocking():
    assert apply_once("sp", [[1, 2, 3, 4]]).formula.lengths.tolist() == [3, 3]
    assert list(apply_once("st", [[1, 2], [1, -2, 3]]).formula) == [[1, 2], [1, 3]]
    assert len(apply_once("be", [[1, 2], [-1, -2]]).formula) == 0
    assert {-1, -2} in map(set, apply_once("ba", [[1, 2]]).formula)


def test_a_walk_renews_most_clauses_at_a_steady_size():
    formula = generate_circuit(0, 30, 400, 8)
    first, second = (augment(formula, preset="diverse", seed=seed).formula for seed in (0, 1))
    assert (
        max(compute_copied_fraction(first, formula), compute_copied_fraction(first, second)) <= 0.35
    )
    for size in (len, lambda f: len(f.literals), lambda f: f.variables):
        assert 1 / 1.3 < size(first) / size(formula) < 1.3


@pytest.mark.parametrize("family", ["rand -n 30 -m 100", "independent-set --nodes 20 -p 0.2"])
def test_shuffling_alone_changes_nothing_else_and_its_map_lifts(satlpa, family):
    name = "f.wcnf" if "set" in family else "f.cnf"
    satlpa(f"generate {family} --seed 0 -o {name}")
    text = satlpa(f"augment {name} --shuffle --seed 1 --map f.map").out
    original, shuffled = library.read(name), library.parse(text)
    assert sorted(shuffled.lengths) == sorted(original.lengths)
    assert compute_copied_fraction(shuffled, original) < 0.4
    answer = satlpa("optimize --maxsat --finish cdcl", stdin=text).out
    lifted = satlpa(f"verify {name} --map f.map", stdin=answer)
    assert f"o {library.label(original, optimum=True).optimum}\n" in lifted.out


def test_names_of_variables_are_marked_once_they_are_renamed(satlpa):
    out = satlpa("augment --shuffle --seed 0", stdin="c 1 door\np cnf 3 2\n1 2 0\n2 3 0\n").out
    assert out.startswith("c before augment: 1 door\n")


def test_the_default_changes_soft_clauses_and_keeps_the_optimum(satlpa):
    satlpa("generate rand -n 12 -m 90 --seed 0 -o f.cnf")
    original, changed = (
        library.read("f.cnf", "maxsat"),
        library.parse(satlpa("augment f.cnf --maxsat").out),
    )
    assert changed != original
    assert (
        library.label(changed, optimum=True).optimum
        == library.label(original, optimum=True).optimum
        > 0
    )


def test_a_comparison_shows_hardness_and_copying(satlpa):
    satlpa("generate rand -n 60 --ratio 4.3 --only balanced --count 2 --seed 0 -o real")
    satlpa("augment real --preset none --cr 1 --cr-share 1 -o copies")
    records = list(map(json.loads, satlpa("stats real copies --json -o t.csv").out.splitlines()))
    assert [record["status"] for record in records] == ["SATISFIABLE", "UNSATISFIABLE"] * 2
    assert [record.get("copied") for record in records] == [None, None, 0.5, 0.5]
    assert "copied,copies,0.5," in Path("t.csv").read_text()
    undecided = json.loads(satlpa("stats real/rand-0001.cnf --hardness --conflicts 2 --json").out)
    assert (undecided["status"], records[1]["conflicts"] > undecided["conflicts"]) == (
        "UNKNOWN",
        True,
    )


def test_repeated_clauses_make_no_grid():
    assert apply_once("va", [[1, 2]] * 100 + [[3, 2]]).applied == {}


def test_a_walk_on_a_dense_formula_takes_the_variables_that_it_needs():
    formula = library.generate("rand", k=7, n=30, m=2000, seed=0)
    result = augment(formula, preset="diverse", seed=0).formula
    assert compute_copied_fraction(result, formula) <= 0.35
    assert len(result) < 1.3 * len(formula)
