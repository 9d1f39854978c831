"""Which assignment a solver's output stands for, and what it claims of it."""

import dataclasses
import json
from pathlib import Path

import numpy as np
import pytest

from satlpa import Formula, SatlpaError, Status, read_solution, verify, write
from satlpa.formats.extension import Extension
from satlpa.formats.solution import parse_solution


def parse_answer(text):
    return parse_solution(text.replace("/", "\n").encode())


def make_formula_with_model(bits):
    return Formula.from_clauses([[i if bit == "1" else -i] for i, bit in enumerate(bits, 1)])


def make_json_record(model):
    return json.dumps({"status": "SATISFIABLE", "model": model})


@pytest.mark.parametrize(
    ("text", "bits"),
    [
        ("v 1 0 1 1", "1011"),
        ("v 1 1 0", "110"),
        ("v 10 11", "1011"),
        ("v 10/v 11", "1011"),
        ("v 10/v 11", "11"),
        ("v 101/c more/v 0", "1010"),
        ("v 1 0/v 1 0", "1010"),
        ("v 1/v 0/v 1", "101"),
        ("v 000/v 1/v 10/v 11", "1011"),
        ("v 1 0", "1"),
        ("v 1 0", "10"),
        ("v 1 0", "100"),
        ("v 10", "10"),
        ("v 10", "100"),
        ("v 10", "0000000001"),
        ("v 1 0/v 10 11 0", "00000000011"),
        ("v 111/v 011", "01"),
        ("v 0", "00"),
        ("v 1 2 0/v -1/v 2/v 0", "01"),
        ("v 1 2/v 3/v -1 2/v -3", "010"),
        ("s SATISFIABLE/v 1 2/s SATISFIABLE/v -1 2", "01"),
        ("s SATISFIABLE/v 1 2 0/s SATISFIABLE/v -1 2 0/s UNSATISFIABLE", "01"),
        ("s SATISFIABLE/v 1 2 0/s SATISFIABLE/v -1 2 0/s SOLUTIONS 2", "01"),
        ("s SATISFIABLE/v 11/s SATISFIABLE/v 01/s UNKNOWN", "01"),
        ("v 1 2 0/v -1 2 0/s UNSATISFIABLE", "01"),
        ("v -1 2 0/s UNSATISFIABLE", "01"),
        ("SAT/1 2 0/SAT/-1 2 0/UNSAT", "01"),
        (f"{make_json_record([1, 2])}/{make_json_record([-1, 2])}/", "01"),
    ],
)
def test_the_last_answer_counts_and_has_one_reading(text, bits):
    assert verify(make_formula_with_model(bits), parse_answer(text)).fault is None
    for other in range(2 ** min(len(bits), 4)):
        wrong = f"{int(bits, 2) ^ other:0{len(bits)}b}"
        assert (
            wrong == bits
            or "breaks" in verify(make_formula_with_model(wrong), parse_answer(text)).fault
        )


@pytest.mark.parametrize(
    ("text", "status", "cost"),
    [
        ("o 5/v 00/o 3/v 01/s OPTIMUM FOUND", Status.OPTIMUM, 3),
        ("v 00/o 5/v 01/o 3", None, 3),
        ("s OPTIMUM FOUND/v 01/o 3", Status.OPTIMUM, 3),
        ("o 5/v 00/o 3", None, 5),
        ("o 5/v 00/o 3/s UNKNOWN", Status.UNKNOWN, 5),
        ("o 5/v 00/o 3/s SATISFIABLE", Status.SATISFIABLE, 3),
        ("o 5/v 00/o 3/s OPTIMUM FOUND", Status.OPTIMUM, 3),
        ("o 5/v 00/s OPTIMUM FOUND/v 01", Status.OPTIMUM, 5),
        ("o 1/v 00/s UNSATISFIABLE", Status.UNSATISFIABLE, 1),
        ("s UNSATISFIABLE/v 00", Status.UNSATISFIABLE, None),
        ("s SOLUTIONS 0", Status.UNSATISFIABLE, None),
    ],
)
def test_what_is_claimed_of_the_last_assignment(text, status, cost):
    assert (parse_answer(text).status, parse_answer(text).cost) == (status, cost)


@pytest.mark.parametrize(
    ("text", "cause"),
    [("v 111/v 0", "whole answers"), ("v 1/v 1", "whole answers"), ("v 1 2/v -1 3", "both")],
)
def test_lines_that_make_no_answer_are_refused(text, cause):
    with pytest.raises(SatlpaError, match=cause):
        verify(make_formula_with_model("111"), parse_answer(text))


@pytest.mark.parametrize(
    "text", ["v 101/v 100", "v 1011/v 0", "v 000000/v 101100", "v 000/v 000/v 101/v 100"]
)
def test_an_answer_to_an_augmented_formula_may_have_more_variables(text):
    assert verify(make_formula_with_model("1011"), parse_answer(text), Extension()).fault is None


def test_an_assignment_that_was_changed_after_reading_is_the_one_checked():
    changed = dataclasses.replace(parse_answer("v 11"), assignment=np.array([True, False]))
    assert "breaks" in verify(make_formula_with_model("11"), changed).fault


@pytest.mark.parametrize("values", ["v 11\nv 11\n", "v 111\nv 1\n"])
def test_the_command_and_the_library_join_lines_alike(satlpa, values):
    formula = Formula.from_clauses([[1], [2], [3], [4], [-1]], weights=[None] * 4 + [2])
    write(formula, "f.wcnf")
    Path("answer").write_text("o 2\ns OPTIMUM FOUND\n" + values)
    assert satlpa("verify f.wcnf answer") == (0, "o 2\ns SATISFIABLE\nv 1111\n", "")
    assert verify(formula, read_solution("answer")).fault is None


@pytest.mark.parametrize(("values", "code"), [("", 4), ("v -1 0\n", 0), ("v 1 0\n", 3)])
def test_a_claim_of_unsatisfiability_is_unchecked_unless_a_model_refutes_it(satlpa, values, code):
    write(make_formula_with_model("1"), "f.cnf")
    outcome = satlpa("verify f.cnf", stdin=f"s UNSATISFIABLE\n{values}")
    assert (outcome.code, "UNSATISFIABLE" in outcome.out) == (code, False)
    assert ("claims UNSATISFIABLE, which verify cannot check" in outcome.err) == (code != 3)


@pytest.mark.parametrize(
    "text",
    [
        "\x1b[0ms SATISFIABLE\n\x1b[0m\x1b[1;32mv 1 2 -3 4 0\x1b(B\x1b[m\n",
        "s SATISFIABLE\n[1, 2, -3, 4]\r\n[0] thread done\n",
        "[-1, 2, 3, 4]\n(1, 2, -3, 4)\n",
        "[ 1  2\n -3  4]",
        "SAT\n[True, True, False, True]",
    ],
)
def test_colour_codes_and_python_lists_are_read(text):
    assert parse_solution(text.encode()).model == [1, 2, -3, 4]
