"""Odd formulas under odd names, through every command that takes formulas."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

import satlpa as library
from satlpa import Formula
from satlpa.cli.commands import SUMMARIES
from satlpa.cli.generate import generate

FORMULAS = {
    "no clauses": lambda: Formula.from_clauses([], 3),
    "only #units": lambda: Formula.from_clauses([[1], [-2], [3], [1]]),
    "=one long clause": lambda: Formula.from_clauses([range(1, 100_001)]),
    "étoile": lambda: Formula.from_clauses([[(-1) ** v, v] for v in range(2, 3000)]),
    "two of ten million": lambda: Formula.from_clauses([[1, -(10**7)], [10**7]]),
}


@pytest.mark.parametrize("name", FORMULAS)
def test_every_command(satlpa, name):
    file, formula = f"{name}.cnf", FORMULAS[name]()
    library.write(formula, file)
    assert satlpa("augment --up 1 --pl 1 --au 1 --ve 1 --map m -o a.cnf", file).code == 0
    for command in ("solve --steps 4", "optimize --steps 8", "optimize --method adam --steps 4"):
        if formula.variables < 10**6 or command.startswith("solve"):  # Its `v` lines are 90 MB.
            answer = satlpa(command, "--restarts", 1, "--finish", "walksat", "a.cnf")
            assert (answer.code, satlpa("verify --map m", file, stdin=answer.out).code) == (10, 0)
    assert json.loads(satlpa("smoothness --json", file).out)["file"] == file
    assert (
        satlpa("bench --solver walksat --solver cadical --restarts 0", file).out.count("100%") == 4
    )
    stats, trained = (
        satlpa("stats --json", file),
        satlpa("train -o w --updates 1 --batch-size 1", file),
    )
    if name == "=one long clause":
        assert (stats.code, "above the limit" in stats.err) == (1, True)
    else:
        assert json.loads(stats.out)["clauses"] == len(formula)
    assert trained.code == (name == "no clauses")


@pytest.mark.parametrize(
    "line",
    [
        "rand -n 300000000 -m 1",
        "rand -n 1000000 -m 2000000000",
        "domset --nodes 100000 -p 0.00001",
        "kclique --nodes 100000 -p 0.00001",
        "kcolor --nodes 1000000 -p 0.5",
        "vertex-cover --nodes 1000 -p 0.1",
        "ca -n 1000 -m 2000000000",
        "ps -n 1000 -m 2000000000",
    ],
)
def test_sizes_beyond_the_limits_are_refused(satlpa, line):
    code, out, err = satlpa("generate " + line)
    assert (code, out, "above the limit" in err) == (1, "", True)


def test_every_help_has_an_example(satlpa):
    names = [*SUMMARIES, *(f"generate {name}" for name in generate.commands)]
    assert [name for name in names if "Example" not in satlpa(name, "--help").out] == []


@pytest.mark.skipif(not shutil.which("cadical"), reason="needs the cadical program")
def test_cadical_reads_ours_and_we_lift_through_its_map(satlpa):
    satlpa("generate rand -n 200 -m 500 --only sat --seed 0 -o f.cnf")
    satlpa("augment f.cnf --ve 1 --au 1 --map ours -o a.cnf")
    subprocess.run(["cadical", "-q", "-P2", "-c", "0", "-o", "b.cnf", "-e", "theirs", "a.cnf"])
    assert Path("theirs").stat().st_size > 0
    answer = subprocess.run(["cadical", "b.cnf"], capture_output=True, text=True).stdout
    assert satlpa("verify f.cnf --map ours --map theirs", stdin=answer).code == 0


@pytest.mark.skipif(not shutil.which("minisat"), reason="needs the minisat program")
def test_minisat_reads_ours_and_we_read_its_answer(satlpa):
    satlpa("generate kcolor --nodes 20 -p 0.15 --only sat --seed 0 -o f.cnf.gz")
    assert subprocess.run(["minisat", "f.cnf.gz", "out"], capture_output=True).returncode == 10
    assert satlpa("verify f.cnf.gz out").code == 0
