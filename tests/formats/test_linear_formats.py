"""OPB, KNF, CNF+ and WCNF+: reading, converting, and their answers."""

import random
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pysat.formula import CNF, WCNF, Atom, CNFPlus, WCNFPlus

import satlpa as library
from satlpa import ConstraintModel, SatlpaError
from satlpa.formats.conversion import FILE_FORMATS, get_recorded_offset
from satlpa.formats.problems import format_problem
from satlpa.formats.solution import parse_solution
from tests.formula.linear_cases import (
    build_model,
    compute_encoded_costs,
    compute_expected_costs,
    compute_model_costs,
    draw_cases,
)

KNAPSACK = (
    "min: -5 tent -4 Stove -2 rope ;\n+4 tent +3 Stove +2 rope <= 5 ;\n+1 ~tent +1 rope >= 1;\n"
)


def write_opb(case, rng):
    """The text of `case`, in one of the ways that tools and people write it."""

    def write_sum(terms):
        styles = ["%+d %sx%d", "%+d*%sx%d", "%+d\t %sx%d", "%+d.0 %sx%d"]
        text = " ".join(rng.choice(styles) % (a, "~" * (x < 0), abs(x)) for a, x in terms)
        return rng.choice([text, text.replace(" +", " + "), text.replace(" -", "\n-")])

    lines = [f"* #variable= {case.variables} #constraint= {len(case.rows)}", "* a; comment"]
    if case.objective is not None:
        lines.append(f"min: {write_sum(case.objective)};")
    for terms, relation, bound, _ in case.rows:
        lines.append(rng.choice([" ", ""]).join([write_sum(terms), relation, str(bound), ";"]))
    return rng.choice(["\n", "\r\n"]).join(lines)


@given(draw_cases(with_soft=False), st.integers())
def test_opb_has_the_costs_as_written(case, seed):
    model = library.parse(write_opb(case, random.Random(seed)))
    assert compute_model_costs(model) == compute_expected_costs(case)


@given(draw_cases(), st.lists(st.sampled_from(FILE_FORMATS), min_size=1, max_size=2))
@settings(max_examples=200)
def test_conversions_keep_every_cost(case, file_formats):
    problem = build_model(case)
    try:
        for file_format in file_formats:
            problem = library.parse(b"".join(format_problem(problem, file_format)))
    except SatlpaError as error:
        has_costs = build_model(case).weighted and file_format in ("cnf", "knf", "cnf+")
        assert ("cannot hold" if has_costs else "sum to more than the limit") in str(error)
        return
    cost_offset = get_recorded_offset(problem)
    if isinstance(problem, ConstraintModel):
        problem, cost_offset = problem.to_cnf(), cost_offset + problem.cost_offset
    costs = compute_encoded_costs(problem, case.variables, cost_offset)
    assert costs == compute_expected_costs(case)


@pytest.mark.parametrize(
    "text",
    [
        "x1 + x2 + ~x3 <= 1;\n2x1 - x2 + 1 > 0 ;",
        "@first 1 x1 1 x2 -1 x3 <= 0 ; * why\n1 x1 1 ~x2 >= 1 ;",
        "p knf 3 2\nk 2 -1 -2 3 0\nc why\n1\n-2 0\n",
        "p cnf+ 3 2\n1 2 -3 <= 1\n1 -2 0",
        "p cnf+ 3 2\r\nw 2*-1 2*-2 2*3 >= 3\r\n1 -2 0\r\n",
    ],
)
def test_spellings_of_one_model(text):
    assert compute_model_costs(library.parse(text)) == [0, 0, None, None, None, 0, None, None]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("* c\n+1 x1 x2 >= 1 ;", "line 2: .* non-linear"),
        ("min: +1 x1 * ~x2 ;", "line 1: .* non-linear"),
        ("min: x1 x2 ;", "line 1: .* non-linear"),
        ("min: +9223372036854775808 x1 ;", r"line 1: .* limit of 2\^63 - 1"),
        ("min: +9223372036854775807 x1 -1 x2 ;", r"objective: .* limit of 2\^63 - 1"),
        ("min: +0.5 x1 ;", "line 1: '0.5' is not a whole number"),
        ("min: +1e+06 x1 ;", "not a whole number"),
        ("min: +1\u00a0x1 ;", "invisible character"),
        ("max: +1 x1 ;", "only minimises"),
        ("soft: 6 ;\n[2] +1 x1 >= 1 ;", "WBO"),
        ("min: +1 x1 ;\nmin: +1 x2 ;", "2 objectives"),
        ("min: +1 x1\n+1 x1 >= 1 ;", "line 2: expected ';'"),
        ("*\n+1 x1 >= 1\n+1 x2 >= 1 ;", "line 2: expected ';'"),
        ("*\n+1 x1 >= x2 ;", "line 2: expected an integer bound"),
        ("*\n+1 x1 +2 3 x2 >= 1 ;", "line 2: expected a term"),
        ("* #variable= 1 #constraint= 2\n+1 x1 >= 1 ;", "promises 2 constraints"),
        ("p knf 3 1\nk 1 0 1 2 0\n", "line 2: a 0 inside"),
        ("p cnf+ 3 1\n0 1 2 <= 1\n", "line 2: a 0 inside"),
        ("p cnf+ 3 1\n1 2\n", "line 2: expected a final 0, or <="),
        ("p wcnf+ 3 1 9\n5 1 2 3 <= 1\n", "constraint 1 has weight 5"),
    ],
)
def test_refusals(text, cause):
    with pytest.raises(SatlpaError, match=cause):
        library.parse(text)


def test_numbered_variables_keep_their_numbers_beside_names():
    model = library.parse("+1 a[1,2] +1 x0 +1 ~x2 +1 a[1,2] +1 X2 >= 2 ;")
    assert model.names == ("x1", "x2", "a[1,2]", "x0", "X2")
    assert model.linear.literals.tolist() == [-3, -4, 2, -5]


def test_pysat_objects_and_their_files_agree(tmp_path):
    plain, weighted = CNFPlus(), WCNFPlus()
    for source in (plain, weighted):
        source.append([1, -2])
        source.append([[1, 2, 3], 1], is_atmost=True)
        source.append([[-1, 3, 4, 2], 5, [2, 3, 4, 1]], is_atmost=True)
    weighted.append([4], weight=7)
    for source, keywords in [(plain, {}), (weighted, {}), (weighted, {"format": "legacy"})]:
        model = library.from_pysat(source)
        source.to_file(str(tmp_path / "f.txt"), **keywords)
        assert compute_model_costs(library.read(tmp_path / "f.txt")) == compute_model_costs(model)
        assert library.from_pysat(library.to_pysat(model)) == model
        library.write(model, tmp_path / "g.txt")
        assert library.from_pysat(type(source)(from_file=str(tmp_path / "g.txt"))) == model
    assert compute_model_costs(model)[:4] == [7, None, 7, None]


def test_pysat_objects_are_taken_as_formulas():
    assert library.dimacs(CNF(from_clauses=[[1, -2]])) == "p cnf 2 1\n1 -2 0\n"
    cnf = CNF(from_clauses=[[1, -2]])
    assert library.expected_cost(cnf, [0.5, 0.5]) == 0.25
    assert library.round_probabilities(cnf, [1, 1]).all()
    assert library.smoothness(cnf, at=[0, 0]).L == 1
    assert library.verify(WCNF(from_string="h 1 0\n4 -1 0\n"), [1]).cost == 4
    with pytest.raises(SatlpaError, match="And is not one of PySAT's clausal formulas"):
        library.dimacs(Atom("a") & Atom("b"))


@pytest.mark.parametrize("command", ["augment", "stats", "smoothness"])
def test_commands_that_need_clauses_name_convert(satlpa, command):
    Path("m.opb").write_text(KNAPSACK)
    code, _, err = satlpa(f"{command} m.opb")
    assert code == 1 and "satlpa convert" in err


@pytest.mark.parametrize("name", ["augment", "dimacs", "smoothness", "stats"])
def test_functions_that_need_clauses_name_convert(name):
    with pytest.raises(SatlpaError, match="satlpa convert"):
        getattr(library, name)(library.parse(KNAPSACK))


@pytest.mark.parametrize(
    ("answer", "code", "expected"),
    [
        (
            "o -6\ns OPTIMUM FOUND\nv -tent Stove\nv rope",
            0,
            "o -6\ns SATISFIABLE\nv -tent Stove rope",
        ),
        ("o -5\ns SATISFIABLE\nv ~tent Stove rope", 3, "claimed cost is -5, but it is -6"),
        ("s SATISFIABLE\nv tent -Stove -rope", 3, "the first being constraint 2"),
        ("o -11\nv x1 x2 x3", 3, "the first being constraint 1"),
        ("o 5\ns OPTIMUM FOUND\nv 01101", 3, "cost offset of -11"),
        ("s SATISFIABLE\nv stove", 1, "'stove' is not a literal"),
    ],
)
def test_verify_checks_answers_to_opb(satlpa, answer, code, expected):
    Path("m.opb").write_text(KNAPSACK)
    outcome = satlpa("verify m.opb", stdin=answer)
    assert outcome.code == code and expected in outcome.out + outcome.err


def test_verify_is_exact_where_floats_are_not():
    model = library.parse(f"+{2**61} x1 +{2**61 + 1} x2 +1 x3 +1 x10 <= {2**62 + 1} ;")
    assert library.verify(model, [1, 2]).fault is None
    assert library.verify(model, [1, 2, 3]).fault
    assert np.flatnonzero(parse_solution(b"v x1 x10").assignment).tolist() == [0, 9]


def test_convert_follows_the_suffix_and_restores_the_objective(satlpa):
    assert "plus -11" in satlpa("convert -o m.wcnf.xz", stdin=KNAPSACK).err
    assert "satlpa variable 2: Stove" in library.read("m.wcnf.xz").comments
    assert "\nmin: -5 x1 -4 x2 -2 x3 ;\n" in satlpa("convert m.wcnf.xz --to opb").out
    assert "cannot hold the objective" in satlpa("convert m.wcnf.xz -o m.cnf").err
    assert "--to" in satlpa("convert m.wcnf.xz").err
    assert not Path("m.cnf").exists()
