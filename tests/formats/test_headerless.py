"""Input without a header is read rightly, or refused with the cause."""

import lzma

import pytest

import satlpa
from satlpa import Formula, SatlpaError

SOFT_ONLY = "3 1 0\n2 -1 0\n4 -1 2 0\n"
WEIGHTED = Formula.from_clauses([[1], [-1], [-1, 2]], weights=[3, 2, 4])
PLAIN = Formula.from_clauses([[3, 1], [2, -1], [4, -1, 2]])


@pytest.fixture
def read_text(tmp_path):
    def write_and_read(name, text, format=None):
        (tmp_path / name).write_text(text)
        return satlpa.read(tmp_path / name, format)

    return write_and_read


@pytest.mark.parametrize(
    ("name", "header", "format", "expected", "warnings"),
    [
        ("f.wcnf", "", "maxsat", WEIGHTED, 0),
        ("f.cnf", "", None, PLAIN, 0),
        ("f.cnf", "", "cnf+maxsat", PLAIN.as_maxsat(), 0),
        ("f.txt", "", "cnf+maxsat", PLAIN.as_maxsat(), 0),
        ("f.txt", "", "wcnf+maxsat", WEIGHTED, 0),
        ("f.cnf", "", "wcnf", WEIGHTED, 1),
        ("f.wcnf", "", "cnf", PLAIN, 1),
        ("f.txt", "p cnf 4 3\n", "wcnf+maxsat", PLAIN.as_maxsat(), 1),
        ("f.txt", "p wcnf 2 3\n", "cnf", WEIGHTED, 1),
        ("f.cnf", "c satlpa wcnf, variables: 2\n", "cnf+maxsat", WEIGHTED, 0),
    ],
)
def test_what_decides_the_kind(read_text, caplog, name, header, format, expected, warnings):
    assert read_text(name, header + SOFT_ONLY, format) == expected
    assert len(caplog.records) == warnings


@pytest.mark.parametrize("name", ["f.txt", "f.dimacs", "f.cnf"])
def test_maxsat_does_not_say_whether_there_are_weights(read_text, name):
    with pytest.raises(SatlpaError, match="--format"):
        read_text(name, SOFT_ONLY, "maxsat")


def test_the_name_decides_under_maxsat_if_the_lines_cannot_be_wcnf(read_text):
    assert read_text("f.cnf", SOFT_ONLY + "-1 0\n", "maxsat").soft_total == 4


@pytest.mark.parametrize(
    ("format", "text", "cause"),
    [
        ("cnf", "1 2 0\n-1 0\n0\n", "line 3: a lone 0"),
        ("cnf", "1 2 0\n0\n-1 0\n", "line 2: a lone 0"),
        ("cnf", "1 2 0 0\n", "line 1: a 0 inside"),
        ("cnf", "1 2\n\n-1 0\n", "line 1: the clause does not end in 0"),
        ("cnf", "1 2 0\nh 1 0\n", "line 2: 'h' starts a hard clause"),
        ("wcnf", "3 1 0\n0\n2 -1 0\n", "line 2: a lone 0"),
        ("wcnf", "3 1 0\n0 c end\n", "line 2: a lone 0"),
        ("wcnf", "p wcnf 2 2\n3 1 0\n0 \n2 -1 0\n", "line 3: a lone 0"),
        ("wcnf", "3 1\n2 -1 0\n", "line 1: the clause does not end in 0"),
        ("wcnf", "3 1\nh -1 0\n", "line 1: the clause does not end in 0"),
        ("wcnf", "3 1\n0 2 0\n", "line 1: the clause does not end in 0"),
        ("wcnf", "3 1 0\nh", "line 2: the input ends after a weight"),
        ("wcnf", "1 2 0\n-1 0\n", "line 2: a weight must not be negative"),
        ("wcnf", "", "the input is empty"),
        ("wcnf", "3 1 0\n2 -1", "line 2: the input is truncated"),
        ("wcnf", "1 -1 0\n1 -2 0\nh 0 1 0\nh 1 2 0\n", "line 3: a 0 inside .* start at 1"),
        ("wcnf", "h 1 0 2 0\n", "line 1: a 0 inside"),
        ("wcnf", "h 1 0\n1 0 0\n", "line 2: a 0 inside"),
        ("wcnf", "h 1 0 -2 0\n", "line 1: a 0 inside"),
        (None, "p wcnf 2 2 9\n9 0 1 0\n1 -1 0\n", "line 2: a 0 inside"),
        (None, "p cnf 2 2\n1 2 0\n0 1 0\n", "line 3: a 0 inside"),
        (None, "p cnf 2 2\n1 2 0\n1 0 0\n", "line 3: a 0 inside"),
        (None, "p cnf 2 2\n1 2 0\n-1 2 0\na 1 0\n", "line 4: this is iCNF.* assumptions"),
        (None, "p inccnf\n1 2 0\n", "line 1: this is iCNF"),
        (None, "p cnf 2 1\nk 1 1 2 0\n", "line 2: .* 'p knf'"),
        (None, lzma.compress(b"p cnf 1 0\n", lzma.FORMAT_ALONE), "compressed as .lzma"),
        ("ignore-clause-count", "p cnf 2 5\n1 2 0\n0\n", "a lone 0"),
    ],
)
def test_refusals(format, text, cause):
    with pytest.raises(SatlpaError, match=cause):
        satlpa.parse(text, format)


@pytest.mark.parametrize(
    ("format", "text", "clauses"),
    [
        ("cnf", "1 2\n0\n-1 0 2 0\n", [[1, 2], [-1], [2]]),
        ("cnf", "1 2 0\n%\n0\n", [[1, 2]]),
        ("wcnf", "0 1 0\n0 0\n3 2\n", [[1], [], [2]]),
        ("wcnf", "h 1 0 h 2 0\n", [[1], [2]]),
        ("wcnf", "p wcnf 1 1\n3 1 0\n0 \n", [[1]]),
    ],
)
def test_zeros_that_have_one_meaning(format, text, clauses):
    assert list(satlpa.parse(text, format)) == clauses


def test_a_wcnf_file_without_clauses_needs_a_comment(read_text):
    assert read_text("f.wcnf", "c no clauses\n") == Formula.from_clauses([], weights=[])
    with pytest.raises(SatlpaError, match=r"empty .* needs a comment"):
        read_text("f.wcnf", "")
