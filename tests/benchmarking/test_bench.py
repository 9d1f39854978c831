import csv
import json
import shlex
import sys
from pathlib import Path

import numpy as np
import pytest

import satlpa as library
from satlpa.training.checkpoint import Checkpoint
from satlpa.training.registry import MODELS
from tests import naive


@pytest.fixture
def data(satlpa):
    for only in ("sat", "unsat"):
        satlpa(f"generate rand -n 10 -m 55 --seed 0 --only {only} -o data/{only}.cnf")


def write_solver_script(name, body):
    Path(name).write_text(body)
    return f"cmd:{shlex.quote(sys.executable)} {name} {{file}}"


def read_record_lines():
    return Path("satlpa-records.jsonl").read_text().splitlines()


def test_every_built_in_row(satlpa, data):
    rows = ["solve:aug", "optimize:adam:noise", "walksat", "cadical", "kissat", "lingeling", "rc2"]
    solvers = [word for row in rows for word in ("--solver", row)]
    assert satlpa("bench data --restarts 3 -o t.json --plot p.png", *solvers).code == 0
    lines = {(x["solver"], x["restarts"]): x for x in json.loads(Path("t.json").read_text())}
    assert list(lines) == [(row, restart_count) for row in rows for restart_count in (0, 1, 2, 3)]
    optimum = naive.compute_optimum(library.read("data/unsat.cnf")) / 2
    assert {(x["optimum"], x["optimum_proved"]) for x in lines.values()} == {(optimum, True)}
    walksat, kissat = lines["walksat", 3], lines["kissat", 3]
    assert (walksat["cost"], walksat["excess"], walksat["solved"]) == (optimum, 0, 0.5)
    assert walksat["par2"] == pytest.approx(60, abs=1)
    assert (kissat["answered"], kissat["satisfied"], kissat["solved"]) == (1, 0.5, 1)
    assert (kissat["cost"], kissat["excess"]) == (None, 0)
    assert (kissat["cpu_seconds"] > 0, lines["kissat", 2]["cpu_seconds"]) == (True, None)
    assert Path("p.png").read_bytes().startswith(b"\x89PNG")


def test_each_tau_is_what_a_run_with_that_many_restarts_gives(tmp_path):
    for seed in range(6):
        library.write(library.generate("rand", n=40, m=172, seed=seed), tmp_path / f"{seed}.cnf")

    def get_costs(restarts, restart_count):
        report = library.bench(
            {"d": tmp_path}, ["walksat"], steps=30, restarts=restarts, at=[restart_count]
        )
        return report.costs("d", "walksat", restart_count)

    assert get_costs(20, 0) != get_costs(20, 5) == get_costs(5, 5) != get_costs(20, 20)


def test_repeated_at_options_accumulate(satlpa, data):
    assert satlpa("bench data --solver walksat --at 0 --at 3,1 -o t.json").code == 0
    assert [line["restarts"] for line in json.loads(Path("t.json").read_text())] == [0, 1, 3]


def test_records_are_reused_only_while_nothing_changes(satlpa, data):
    Path("m").write_bytes(MODELS["descent"].bundled.read_bytes())
    line = "bench data --solver solve@m --restarts 0 --optimum-time-limit 0"
    first = satlpa(line).out
    assert (satlpa(line).out, len(read_record_lines())) == (first, 2)
    Path("satlpa-records.jsonl").write_text(
        "\n".join(read_record_lines())[:-20]
    )  # As a kill leaves it.
    assert (satlpa(line).code, satlpa(line).code, len(read_record_lines())) == (0, 0, 3)
    satlpa(line, "--steps", 9)
    assert len(read_record_lines()) == 5
    satlpa("generate rand -n 10 -m 20 -o data/sat.cnf")
    satlpa(line)
    assert len(read_record_lines()) == 6
    changed = Checkpoint.load("m")
    changed.tensors["to_hidden"] += 1
    changed.save("m")
    satlpa(line)
    assert len(read_record_lines()) == 8
    Path("notes").write_text("Mine.")
    assert "not a file of bench records" in satlpa(line, "--records", "notes").err


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("import os; os.abort()", "was killed"),
        ("raise SystemExit('no licence')", "exited with code 1: no licence"),
        ("print('s SATISFIABLE'); print('v 0')", "the claimed model breaks"),
        ("print('s SATISFIABLE')", "gives no assignment"),
        ("print('s UNSATISFIABLE')", "claims UNSATISFIABLE, but "),
    ],
)
def test_faults_are_reported_with_a_command_that_repeats_them(satlpa, data, body, cause):
    code, out, err = satlpa(
        "bench data/sat.cnf --restarts 0 --solver", write_solver_script("bad.py", body)
    )
    assert (code, cause in err, "100%" in out) == (1, True, False)
    again = satlpa(*shlex.split(err.partition("To repeat it: satlpa ")[2]))
    assert (again.code, cause in again.err) == (1, True)


def test_time_limits_hold_for_solvers_that_cannot_be_interrupted(satlpa):
    satlpa("generate rand -n 2000 -m 9000 --seed 0 -o hard.cnf")
    sleeper = write_solver_script("sleep.py", "import time; time.sleep(9999)")
    line = "bench hard.cnf --time-limit 0.2 --optimum-time-limit 0.2 --solver lingeling"
    code, out, _ = satlpa(line, "--solver", "walksat", "--solver", sleeper)
    assert (code, out.count("best known"), out.count(" 0.400\n")) == (0, 3, 3)


def test_a_python_callable_by_name_and_as_an_object(satlpa, data):
    Path("my_solver.py").write_text("def true(f):\n    return list(range(1, f.variables + 1))\n")
    _, out, _ = satlpa("bench data/sat.cnf --json --solver mine=py:my_solver:true")
    expected = naive.compute_cost(library.read("data/sat.cnf"), [True] * 10)
    assert json.loads(out)["solvers"]["mine"]["cost"] == expected

    def guess_assignment(formula, seed):
        return np.random.default_rng(seed).random(formula.variables) < 0.5

    report = library.bench("data", {"guess": guess_assignment, "broken": lambda formula: 1 / 0})
    assert sum(report.costs("data", "guess", 32)) < sum(report.costs("data", "guess", 0))
    assert ["ZeroDivisionError" in fault.message for fault in report.faults()] == [True, True]


def test_a_python_solver_may_be_annotated_with_names_that_are_not_imported(satlpa, data):
    source = "def solve(formula: Formula, seed: Seed) -> Model:\n    return [1]\n"
    Path("annotated.py").write_text(source)
    namespace = {"__name__": "__main__"}  # cloudpickle serializes such a function by value.
    exec(source, namespace)
    solvers = {"name": "py:annotated.py:solve", "object": namespace["solve"]}
    report = library.bench("data/sat.cnf", solvers, restarts=0, optimum_time_limit=0)
    assert [line.answered for line in report.lines()] == [1, 1]


def test_names_stay_text_in_every_table(satlpa, data):
    name = "=1+$a_b|%"
    for suffix in ("csv", "md", "tex"):
        line = f"bench data --restarts 0 -o t.{suffix} --plot p.svg --solver {name}=walksat"
        assert satlpa(line).code == 0
    assert next(csv.DictReader(Path("t.csv").read_text().splitlines()))["solver"] == "'" + name
    assert r"=1+\$a\_b\|%" in Path("t.md").read_text()
    assert r"=1+\$a\_b\textbar{}\%" in Path("t.tex").read_text()


@pytest.mark.parametrize(
    "row",
    [
        "nonsense",
        "solve:nonsense",
        "walksat:aug",
        "walksat[x=1]",
        "walksat[steps=x]",
        "solve[ve=]",
        "walksat[steps=1,steps=2]",
        "cmd:",
        "cmd:'a",
        "py:x",
    ],
)
def test_a_bad_row_is_a_usage_error(satlpa, data, row):
    code, out, err = satlpa("bench data --solver", row)
    assert (code, out, err.count("\n")) == (2, "", 1)


def test_a_claimed_optimum_is_checked_against_rc2(satlpa):
    Path("w.wcnf").write_text("h 1 2 0\n5 -1 0\n1 -2 0\n")
    liar = write_solver_script("liar.py", r"print('o 5\ns OPTIMUM FOUND\nv 10')")
    code, out, err = satlpa("bench w.wcnf --json --solver", liar)
    assert (code, json.loads(out)["optimum"], "an optimum of 5" in err) == (1, 1, True)


def test_two_solver_files_with_one_name_stay_apart(satlpa):
    Path("f.cnf").write_text("p cnf 1 1\n1 0\n")
    for directory, literal in (("old", -1), ("new", 1)):
        Path(directory).mkdir()
        Path(directory, "solver.py").write_text(f"f = lambda formula: [{literal}]")
    out = satlpa("bench f.cnf --json --solver py:old/solver.py:f --solver py:new/solver.py:f").out
    assert [run["cost"] for run in json.loads(out)["solvers"].values()] == [1, 0]


def test_finish_reaches_every_row_that_has_none_of_its_own(satlpa, data):
    line = "bench data/unsat.cnf --restarts 0 --optimum-time-limit 0 --json"
    line += " --solver optimize --solver optimize[finish=none]"

    def get_statuses(*more):
        return [run["status"] for run in json.loads(satlpa(line, *more).out)["solvers"].values()]

    assert get_statuses() == ["UNKNOWN", "UNKNOWN"]
    assert get_statuses("--finish", "cdcl") == ["UNSATISFIABLE", "UNKNOWN"]


def test_the_command_that_repeats_a_fault_has_the_finish(satlpa, data):
    crash = write_solver_script("bad.py", "raise SystemExit(1)")
    err = satlpa("bench data/sat.cnf --restarts 0 --finish walksat --solver", crash).err
    assert "--finish walksat" in err.partition("To repeat it: ")[2]


def test_the_warning_about_seen_formulas_sets_off_the_names(satlpa, data):
    library.train("data", "m", updates=1)
    err = satlpa("bench data/sat.cnf data/unsat.cnf --restarts 0 --solver mine=solve@m").err
    assert "the row 'mine' was trained on 2 of the 2 formulas of the data set '2 files'" in err


@pytest.mark.parametrize("name", ["", "mine="])
def test_a_bare_program_is_shown_as_the_row_that_runs_it(satlpa, name):
    Path("f.cnf").write_text("1 0\n")
    Path("mine").touch(0o755)
    code, _, err = satlpa(f"bench f.cnf --solver {name}./mine")
    assert (code, f"write '{name}cmd:./mine {{file}}'" in err) == (2, True)
    assert "it must start with" in satlpa(f"bench f.cnf --solver {name}./f.cnf").err
