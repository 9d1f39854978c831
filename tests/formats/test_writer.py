"""Which WCNF format is written, and what survives it."""

import pickle

import pytest

import satlpa
from satlpa import Formula

OLD = "p wcnf 4 3 6\n6 1 0\n6 -1 2 0\n5 -3 0\n"
NEW = "c satlpa wcnf up to 'c satlpa end', variables: 4\nh 1 0\nh -1 2 0\n5 -3 0\nc satlpa end\n"


def test_the_format_is_no_part_of_the_formula():
    formula = Formula.from_clauses([[1], [-1, 2], [-3]], 4, [None, None, 5])
    assert satlpa.dimacs(formula) == NEW
    assert satlpa.dimacs(formula.with_wcnf_header()) == OLD
    assert satlpa.dimacs(satlpa.parse(OLD).with_wcnf_header(False)) == NEW
    assert satlpa.parse(OLD) == satlpa.parse(NEW) == formula


@pytest.mark.parametrize("text", [OLD, NEW])
def test_the_format_that_was_read_is_written(text):
    formula = satlpa.parse(text)
    assert satlpa.dimacs(formula) == text
    for derived in (
        pickle.loads(pickle.dumps(formula)),
        formula.with_comments(["mine"]),
        formula.as_maxsat(),
        formula.compact()[0],
        satlpa.augment(formula, preset="none", up=1).formula,
    ):
        assert ("p wcnf" in satlpa.dimacs(derived)) == (text == OLD)


@pytest.mark.parametrize("clauses", [[], [[2]], [[]]])
def test_kind_and_variables_survive_without_a_hard_clause(clauses):
    formula = Formula.from_clauses(clauses, 5).as_maxsat()
    assert "p wcnf" not in satlpa.dimacs(formula)
    assert satlpa.parse(satlpa.dimacs(formula)) == formula


def test_files_may_be_edited_and_joined(caplog):
    assert satlpa.parse(NEW + "2 9 0\n").variables == 9
    assert len(satlpa.parse(NEW.replace("h 1 0\n", ""))) == 2
    joined = satlpa.parse(NEW + NEW.replace("4", "7"))
    assert (joined.variables, len(joined), joined.comments) == (7, 6, ())
    assert not caplog.records


def test_the_largest_top_weight_is_written_as_a_number():
    formula = Formula.from_clauses([[1], [-1], [2]], weights=[2**63 - 1, 2**63 - 1, None])
    text = satlpa.dimacs(formula.with_wcnf_header())
    assert text.endswith(f"\n{2**64 - 1} 2 0\n")
    assert satlpa.parse(text) == formula


@pytest.mark.parametrize(
    "comment", [b"1 main::x--y", b"2 caf\xe9", "3 a\u00a0b".encode(), b"run with --seed 3"]
)
def test_names_are_written_byte_for_byte(tmp_path, comment):
    text = b"c %s\np cnf 3 0\n" % comment
    satlpa.write(satlpa.parse(text), tmp_path / "f.cnf")
    assert (tmp_path / "f.cnf").read_bytes() == text
    assert satlpa.dimacs(satlpa.parse(text)).encode()  # It can be printed.


@pytest.mark.parametrize("comment", ["--no-elim", "try --plain", "x--seed=1e3", "--elim=false "])
def test_no_comment_sets_an_option_of_a_solver(comment):
    assert "--" not in satlpa.dimacs(Formula.from_clauses([]).with_comments([comment]))
