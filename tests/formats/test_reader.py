import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import satlpa
from satlpa import SatlpaError
from tests import naive

CASES = Path(__file__).with_name("cases")
EXPECTED = json.loads((CASES / "expected.json").read_text())
CAUSES = {
    "cut-short.cnf": "promises 4 clauses and the file holds 2",
    "zeros-left-out.cnf": "4 lines but 1 clause",
    "junk-token.cnf": "line 3: 'b2' is not a literal",
    "xor-line.cnf": "line 2: XOR",
    "quantifiers.cnf": "line 2: this is QDIMACS",
    "graph.cnf": "line 1: this is a DIMACS graph",
    "two-formulas.cnf": "line 6: a second header",
    "empty-file.cnf": "the input is empty",
    "web-page.cnf": "line 1: not DIMACS",
    "utf-16.cnf": "not ASCII or UTF-8",
    "literal-too-large.cnf": "line 2: .* above the limit",
    "header-too-large.cnf": "line 1: .* above the limit",
    "negative-weight.wcnf": "line 2: a weight must not be negative",
}


@pytest.mark.parametrize("name", EXPECTED)
def test_case(name, caplog):
    expected = EXPECTED[name]
    if "error" in expected:
        with pytest.raises(SatlpaError, match=f"{name}: .*{CAUSES[name]}"):
            satlpa.read(CASES / name)
        return
    formula = satlpa.read(CASES / name)
    if "optimum" in expected:
        best = expected["optimum"]
        assert naive.compute_optimum(formula) == (float("inf") if best is None else best)
    else:
        assert formula.variables == expected["variables"]
        assert naive.sort_clauses(formula) == naive.sort_clauses(expected["clauses"])
    assert len(caplog.records) == expected.get("warns", 0)
    assert satlpa.parse(satlpa.dimacs(formula)) == formula


@given(naive.draw_clause_lists(300), st.data())
def test_any_spacing_reads_as_the_naive_reader_does(clauses, data):
    gap = st.sampled_from([" ", "  ", "\t", "\n", "\r\n", "\r", " \n\n ", "\nc 1 0\n"])
    tokens = [str(x) for clause in clauses for x in [*clause, 0]]
    text = f"p cnf 300 {len(clauses)}\n" + "".join(token + data.draw(gap) for token in tokens)
    assert list(satlpa.parse(text)) == naive.read_clauses(text)


def test_clauses_and_line_numbers_carry_across_chunks():
    formula = satlpa.generate("rand", n=50_000, m=120_000, seed=0)
    text = satlpa.dimacs(formula.with_comments([])).replace(" 0\n", "\n0\n")
    assert satlpa.parse(text) == formula
    with pytest.raises(SatlpaError, match="line 240002: 'oops'"):
        satlpa.parse(text + "oops\n")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1 2 0\n", "--format"),
        ("p cnf 2\n1 0\n", "the header must be"),
        ("p cnf 2 1\n1 -0 0\n", "'-0' is not a literal"),
        ("p cnf 2 1\n1 2.5 0\n", "'2.5' is not a literal"),
        ("p cnf 2 1\n18446744073709551617 0\n", "above the limit"),
        ("p cnf 2 1\n1 0\n%\n0\np cnf 2 1\n2 0\n", "a second header"),
        ("h 1 0\n9223372036854775808 1 0\n", "weight is above the limit"),
        ("h 1 0\n18446744073709551615 1 0\n", "weight is above the limit"),
        ("h 1 0\n" + "9223372036854775807 1 0\n" * 3, "sum to more"),
        ("p wcnf 2 1\n2.5 1 0\n", "line 2: '2.5' is a decimal weight"),
        ("h 1 0\n1e3 1 0\n", "line 2: '1e3' is a decimal weight"),
        ("p wcnf 2 1 9.5\n2 1 0\n", "line 1: '9.5' is a decimal weight"),
        ("h 1 0\nten 1 0\n", "'ten' is not a weight"),
        ("c satlpa wcnf, variables: 99999999999\n", "limit"),
        ("c nothing else\n", "only comments"),
    ],
)
def test_refusals(text, cause):
    with pytest.raises(SatlpaError, match=cause):
        satlpa.parse(text)


def test_the_largest_weights_survive_writing():
    formula = satlpa.Formula.from_clauses([[1], [-1], [2]], weights=[2**63 - 1, 2**63 - 1, None])
    assert satlpa.parse(satlpa.dimacs(formula)) == formula


@pytest.mark.parametrize("suffix", [".gz", ".xz", ".bz2"])
def test_compressed_files(tmp_path, suffix):
    formula, path = satlpa.generate("rand", n=99, m=400, seed=0), tmp_path / f"f.cnf{suffix}"
    satlpa.write(formula, path)
    assert b"p cnf" not in path.read_bytes()
    assert satlpa.read(path) == formula
    path.write_bytes(path.read_bytes()[:-200])
    with pytest.raises(SatlpaError, match="damaged"):
        satlpa.read(path)


def test_comments_stay_comments():
    formula = satlpa.Formula.from_clauses([[1]]).with_comments(["two\n1 0", "--elim=0"])
    assert satlpa.dimacs(formula) == "c two\\n1 0\nc - -elim=0\np cnf 1 1\n1 0\n"


def test_comments_are_kept_wherever_they_stand():
    text = "c one\np cnf 2 2\nc 1\tdoor\r\n1 c two\n2 0 c three\rc\n-1 0\n%\n0\nC  é "
    comments = ("one", "1\tdoor", "two", "three", "", "é")
    assert satlpa.parse(text).comments == comments
    assert satlpa.parse(satlpa.dimacs(satlpa.parse(text))).comments == comments


def test_comments_keep_their_order_across_chunks():
    names = tuple(f"{i} name" for i in range(150_000))
    text = "p cnf 1 150000\n" + "".join(f"1 0\nc {name}\n" for name in names)
    assert satlpa.parse(text).comments == names


def test_fuzzing_with_bounds_checks(tmp_path):
    checked = os.environ | {"NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": str(tmp_path)}
    line, root = [sys.executable, "-m", "tests.formats.fuzz", "10000"], Path(__file__).parents[2]
    outcome = subprocess.run(line, cwd=root, env=checked, capture_output=True, text=True)
    assert outcome.returncode == 0, outcome.stderr[-2000:]
    assert int(outcome.stdout) > 500


def test_whole_weights_may_have_a_decimal_point():
    expected = satlpa.Formula.from_clauses([[-1], [-2], [1, 2]], weights=[9, 5, None])
    assert satlpa.parse("9.0 -1 0\n5. -2 0\nh 1 2 0\n") == expected
    assert satlpa.parse("p wcnf 2 3 15.0\n9.00 -1 0\n5 -2 0\n15.0 1 2 0\n") == expected
    with pytest.raises(SatlpaError, match=r"'9\.05' is a decimal weight"):
        satlpa.parse("h 1 0\n9.05 -1 0\n")


def test_overcounting_header_is_refused_with_an_option_that_accepts_it(satlpa):
    text = "p wcnf 2 4 20\n10 -1 0\n5 -2 0\n20 1 2 0\n"
    refusal = satlpa("label --optimum", stdin=text)
    assert refusal.code == 1 and "--ignore-clause-count" in refusal.err
    assert "optimum 5" in satlpa("label --optimum --ignore-clause-count", stdin=text).out
