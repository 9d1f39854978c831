"""Ranges, ratios and balanced sets."""

import json
import random

import pytest

import satlpa as library
from satlpa import SatlpaError
from satlpa.generators.families.sr import generate_sr
from satlpa.generators.families.sr_clauses import draw_sr_clauses
from satlpa.solvers.cdcl.cadical import measure_effort


def has_model(formula):
    return measure_effort(formula, 10**6).satisfiable


def test_a_range_has_both_its_ends_and_the_ratio_follows_each_size():
    formulas = [library.generate("rand", n=(8, 11), ratio=4.25, seed=1, index=i) for i in range(60)]
    sizes = {(formula.variables, len(formula)) for formula in formulas}
    assert sizes == {(8, 34), (9, 38), (10, 42), (11, 47)}


def test_a_ratio_gives_the_formula_of_its_clause_count():
    by_ratio = library.generate("rand", n=50, ratio=4.3, seed=1)
    assert by_ratio == library.generate("rand", n=50, m=215, seed=1)


@pytest.mark.parametrize(
    "family", ["rand -n 10:30 --ratio 3:6", "sr -n 5:30", "kcolor --nodes 6:12 -p 0.4"]
)
def test_a_balanced_set_alternates_and_says_so(satlpa, family):
    done = satlpa(f"generate {family} --only balanced --count 20 --seed 1 -o d --json")
    records = list(map(json.loads, done.out.splitlines()))
    assert [record["status"] for record in records] == ["SATISFIABLE", "UNSATISFIABLE"] * 10
    assert [has_model(library.read(record["file"])) for record in records] == [True, False] * 10


def test_the_sizes_of_a_balanced_set_do_not_tell_the_status(satlpa):
    done = satlpa(
        "generate rand -n 10:30 --ratio 2:9 --only balanced --count 20 -o d --seed 1 --json"
    )
    sizes = [json.loads(line)["variables"] for line in done.out.splitlines()]
    assert sizes[::2] == sizes[1::2]
    assert len(set(sizes)) > 3


def test_python_gives_the_commands_formula(satlpa):
    satlpa("generate rand -n 10:30 --ratio 4.6 --only balanced --count 4 --seed 2 -o d")
    formula = library.generate("rand", n=(10, 30), ratio=4.6, only="balanced", seed=2, index=3)
    assert library.read("d/rand-0003.cnf") == formula


@pytest.mark.parametrize(
    ("family", "status"),
    [("rand -n 5 -m 9", None), ("latin-square -n 3", "SATISFIABLE"), ("sr -n 5", "SATISFIABLE")],
)
def test_a_status_is_reported_only_where_it_is_known(satlpa, family, status):
    assert json.loads(satlpa(f"generate {family} -o f.cnf --json").out)["status"] == status


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("rand -n 40:10 -m 5", "lower end"),
        ("rand -n 10:20:30 -m 5", "two ends"),
        ("rand -n 10: -m 5", "whole number"),
        ("rand -n 10.5:20 -m 5", "whole number"),
        ("rand -n 10 --ratio inf", "a number"),
        ("rand -n 10", "m or ratio"),
        ("rand -n 10 -m 5 --ratio 2", "not both"),
        ("latin-square -n 3 --only balanced", "every formula"),
    ],
)
def test_bad_options_get_one_line(satlpa, options, cause):
    done = satlpa(f"generate {options}")
    assert (done.code, done.err.count("\n")) == (2, 1)
    assert cause in done.err


def test_a_huge_ratio_is_refused():
    with pytest.raises(SatlpaError, match="limit"):
        library.generate("rand", n=10, ratio=1e308)


def draw_reference_sr_clauses(seed, n):
    rng = random.Random(seed)
    while True:
        length = 2 + (rng.random() < 0.7)
        while rng.random() >= 0.4:
            length += 1
        variables = rng.sample(range(1, n + 1), min(n, length))
        yield [v * rng.choice((1, -1)) for v in variables]


@pytest.mark.parametrize("n", [1, 2, 16, 21, 22, 85, 86, 300])
def test_the_clauses_of_sr_are_those_of_pythons_generator(n):
    clauses = list(draw_sr_clauses(n, n, 2000))
    assert len(clauses) > 1000
    assert all(a == b for a, b in zip(clauses, draw_reference_sr_clauses(n, n), strict=False))


@pytest.mark.parametrize("n", [1, 3, 30, 64, 65])
def test_sr_ends_at_the_first_clause_that_leaves_no_model(n):
    for seed in range(20):
        clauses = list(generate_sr(seed, n, satisfiable=False))
        assert not has_model(library.Formula.from_clauses(clauses))
        assert has_model(library.Formula.from_clauses(clauses[:-1]))
