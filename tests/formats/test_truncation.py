"""No prefix of satlpa's output is read as another problem, and the output can still be edited."""

import pytest
from pysat.formula import WCNF

import satlpa as library
from satlpa import SatlpaError

WEIGHTED = "c a comment\np wcnf 12 4 99\n99 1 12 0\n99 -1 2 0\n15 -12 0\n7 -2 -11 0\n"
DECISION = "+1 x1 +1 x12 >= 1 ;\n+1 x1 +1 x2 +1 x11 <= 1 ;\n+7 x1 +8 x2 +9 x3 +4 x4 <= 12 ;\n"


@pytest.mark.parametrize(
    ("command", "text", "suffix"),
    [
        ("generate independent-set --nodes 4 -p 0.5 --seed 1", "", "wcnf"),
        ("generate rand -n 12 -m 3 --seed 1", "", "cnf"),
        ("augment --preset none --seed 1", WEIGHTED, "wcnf"),
        ("convert --to wcnf+", "min: -3 x1 ;\n" + DECISION, "wcnf+"),
        ("convert --to opb", WEIGHTED, "opb"),
        ("convert --to opb", "min: +1 x1 ;", "opb"),
        ("convert --to cnf+", DECISION, "cnf+"),
        ("convert --to knf", DECISION, "knf"),
    ],
    ids=lambda value: value[:20],
)
def test_every_prefix_is_refused(satlpa, tmp_path, command, text, suffix):
    output, path = satlpa(command, stdin=text).out, tmp_path / f"f.{suffix}"
    complete = library.parse(output)
    assert library.parse(output.rstrip()) == complete
    for length in range(len(output) - 1):
        path.write_text(output[:length])
        with pytest.raises(SatlpaError):
            library.read(path)
        with pytest.raises(SatlpaError):
            library.parse(output[:length] + "\n")


def test_truncated_pipe_names_the_cause(satlpa):
    lines = satlpa("generate independent-set --nodes 40 -p 0.2 --seed 1").out.splitlines(True)
    for text in ["".join(lines[:-10]), "".join(lines[:-10] + lines), "".join(lines)[:-16]]:
        code, out, err = satlpa("optimize", stdin=text)
        assert (code, out) == (1, "") and "truncated" in err


def test_markers_are_comments_to_pysat_and_survive_its_rewriting():
    formula = library.generate("independent-set", nodes=9, p=0.3, seed=1)
    rewritten = WCNF(from_string=library.dimacs(formula)).to_dimacs()
    assert sorted(library.parse(rewritten)) == sorted(formula)


def test_wcnf_of_the_release_without_an_end_marker_opens(caplog):
    formula = library.parse("c satlpa wcnf, variables: 4\n5 -3 0\n")
    assert (formula.weighted, formula.variables, formula.comments) == (True, 4, ())
    assert not caplog.records
