import json
from pathlib import Path

import pytest

import satlpa as library

CLEAN = "p cnf 3 4\n1 -2 3 0\n-1 2 0\n2 3 0\n-3 1 0\n"


def read_directory(directory):
    return {str(p.relative_to(directory)): p.read_bytes() for p in Path(directory).rglob("*.*")}


def test_a_fresh_seed_is_recorded_and_repeats_the_output(satlpa):
    for line in ("generate rand -n 20 -m 50", "augment --au 1"):
        first = satlpa(line, stdin=CLEAN).out
        seed = first.split("seed ")[1].replace(":", ",").split(",")[0]
        assert satlpa(line, "--seed", seed, stdin=CLEAN).out == first
        assert satlpa(line, stdin=CLEAN).out != first


def test_directories_are_mirrored_and_not_overwritten(satlpa):
    make = "generate kcolor --nodes 9 -p 0.4 --count 3 -o in/deep --seed 1"
    assert satlpa(make).code == 0
    assert satlpa("augment in -o out --seed 1").code == 0
    names = {f"deep/kcolor-000{i}.{suffix}" for i in range(3) for suffix in ("cnf", "map")}
    before = read_directory("out")
    assert set(before) == names
    for line in (make, "augment in -o out"):
        code, _, err = satlpa(line)
        assert (code, err.count("\n"), "--force" in err) == (1, 1, True)
    assert satlpa("augment in -o in --force").code == 1
    assert satlpa("augment in -o out --seed 1 --force --jobs 2").code == 0
    assert read_directory("out") == before


def test_copies_are_distinct_and_their_maps_lift(satlpa):
    satlpa("generate rand -n 30 -m 90 --only sat --seed 1 -o f.cnf")
    assert satlpa("augment f.cnf --ve 1 --ve-share 0.3 --copies 4 -o out").code == 0
    copies = sorted(Path("out").glob("*.cnf"))
    assert len({library.read(path) for path in copies}) == 4
    for path in copies:
        solution = satlpa("solve", path).out
        assert satlpa("verify f.cnf --map", path.with_suffix(".map"), stdin=solution).code == 0
    assert "only 0 distinct" in satlpa("augment f.cnf --preset none --copies 2 -o none").err


def test_augment_says_when_nothing_changed_and_keeps_counting_lines(satlpa):
    _, out, err = satlpa("augment --preset none", stdin="c mine\nc ind 1 0\nc p show 2 0\n" + CLEAN)
    assert "nothing changed" in err
    assert out.startswith("c mine\nc ind 1 0\nc p show 2 0\nc satlpa augment")
    assert out.endswith("nothing changed\n" + CLEAN)


def test_augment_keeps_names_that_follow_the_clauses(satlpa):
    out = satlpa("augment --au 1", stdin=CLEAN + "c 1 door\nc 2 cost\n").out
    assert out.startswith("c 1 door\nc 2 cost\nc satlpa ")


def test_the_optimum_of_augmented_cnf_is_not_taken_for_the_original_one(satlpa):
    text = "c optimum 2\np cnf 1 4\n1 0\n1 0\n-1 0\n-1 0\n"
    optimize = "optimize --maxsat --finish cdcl --restarts 1"
    changed = satlpa("augment --seed 1", stdin=text).out
    assert changed.startswith("c before augment: optimum 2\n")
    released = Path(__file__).parents[1].joinpath("released", "augmented.cnf").read_text()
    for piped in (changed, satlpa("augment --preset none", stdin=changed).out, released):
        code, out, err = satlpa(optimize, stdin=piped)
        assert (code, out, err.count("\n"), "augment --maxsat" in err) == (1, "", 1, True)
    for line in ("augment --maxsat --au 1", "augment --preset none"):
        assert "o 2\ns OPTIMUM FOUND" in satlpa(optimize, stdin=satlpa(line, stdin=text).out).out


def test_piped_weights_are_not_taken_for_literals(satlpa):
    text, line = "3 1 0\n2 -1 0\n4 -1 2 0\n", "optimize --maxsat --finish cdcl --restarts 1"
    code, out, err = satlpa(line, stdin=text)
    assert (code, out, "--format" in err) == (1, "", True)
    assert "o 2\ns OPTIMUM FOUND" in satlpa(line, "--format", "wcnf", stdin=text).out
    assert "o 0\ns OPTIMUM FOUND" in satlpa(line, "--format", "cnf", stdin=text).out


def test_wcnf_survives_a_chain_of_commands(satlpa):
    text = satlpa("augment --preset none --maxsat", stdin="p cnf 5 1\n2 0\n").out
    text = satlpa("augment --preset none", stdin=text).out
    assert (text.count("satlpa wcnf"), "p wcnf" in text) == (1, False)
    assert library.parse(text) == library.Formula.from_clauses([[2]], 5, [1])


def test_a_wcnf_file_without_clauses_has_optimum_0(satlpa):
    Path("f.wcnf").write_text("c no clauses\n")
    assert "o 0\ns OPTIMUM FOUND" in satlpa("optimize f.wcnf").out


@pytest.mark.parametrize(
    ("text", "code", "start"),
    [
        (CLEAN, 10, "o 0\ns SATISFIABLE\nv 1 2 "),
        ("p cnf 0 0\n", 10, "o 0\ns SATISFIABLE\nv 0\n"),
        ("p cnf 1 2\n1 0\n-1 0\n", 0, "none\ns UNKNOWN\nv "),
        ("p cnf 1 2\n1 0\n0\n", 20, "s UNSATISFIABLE\n"),
    ],
)
def test_the_competition_format(satlpa, text, code, start):
    outcome = satlpa("solve --restarts 1 --steps 8", stdin=text)
    assert outcome.code == code
    assert start in outcome.out
    assert satlpa("solve --restarts 0 --exit-zero", stdin=text).code == 0


def test_one_bad_file_among_many(satlpa):
    Path("a #é.cnf").write_text(CLEAN)
    Path("b.cnf").write_text("p cnf 1 1\nx\n")
    code, out, err = satlpa("solve --json", "b.cnf", "missing.cnf", "a #é.cnf")
    record = json.loads(out)
    assert (code, record["file"], record["cost"]) == (1, "a #é.cnf", 0)
    assert set(record) == {"file", "status", "cost", "model", "seconds", "found_by"}
    assert [line.split(": ")[2] for line in err.splitlines()] == ["b.cnf", "missing.cnf"]


@pytest.mark.parametrize(
    ("solution", "code", "status"),
    [
        ("c hello\ns SATISFIABLE\nv 1 2\nv 3 0\n", 0, "SATISFIABLE"),
        ("SAT\r\n1 2 -3 0\r\n", 0, "SATISFIABLE"),
        ("o 1\no 0\ns OPTIMUM FOUND\nv 110\n", 0, "SATISFIABLE"),
        ('{"status": "SATISFIABLE", "cost": 0, "model": [1, 2, 3]}', 0, "SATISFIABLE"),
        ("o 1\ns UNKNOWN\nv -1 -2 -3 0\n", 0, "UNKNOWN"),
        ("o 1\ns OPTIMUM FOUND\nv 000\n", 0, "UNKNOWN"),
        ("s SATISFIABLE\nv -1 -2 -3 0\n", 3, "UNKNOWN"),
        ("-1 -2 -3 0\n", 3, "UNKNOWN"),
        ("o 2\ns UNKNOWN\nv -1 -2 -3 0\n", 3, "UNKNOWN"),
        ("s UNSATISFIABLE\n", 4, "UNKNOWN"),
        ("s SATISFIABLE\n", 4, "UNKNOWN"),
        ("o 7.0\ns SATISFIABLE\nv 1 2 3 0\n", 1, None),
        ("s SATISFIABLE\n12 flips\nv 1\nv 2\nv 0\n", 0, "SATISFIABLE"),
        ("v 1 -1 2 0\n", 1, None),
        ("v 1 two 0\n", 1, None),
        (CLEAN, 1, None),
        ("", 1, None),
    ],
)
def test_verify(satlpa, solution, code, status):
    Path("f.cnf").write_text(CLEAN)
    outcome = satlpa("verify f.cnf", stdin=solution)
    assert outcome.code == code
    assert f"s {status}\n" in outcome.out if status else outcome.out == ""


@pytest.mark.parametrize(
    "line",
    [
        "solve --restarts -1",
        "solve --time-limit nan",
        "solve --device tpu",
        "augment --ve 2",
        "augment --ve nan",
        "augment --copies 2",
        "augment -o f --map f",
        "generate rand -n 2 -m 1",
        "generate rand -n 9 -m 9 --count 2",
        "frobnicate",
    ],
)
def test_usage_errors_are_one_line(satlpa, line):
    code, out, err = satlpa(line, stdin=CLEAN)
    assert (code, out, err.count("\n")) == (2, "", 1)


def test_resume_notices_other_formulas_under_the_same_names(satlpa):
    for seed, directory in enumerate(("first", "second")):
        satlpa(f"generate rand -n 10 -m 40 --count 4 --seed {seed} -o {directory}")
    assert satlpa("train first -o m --updates 1 --seed 5").code == 0
    assert "other files" in satlpa("train second -o m --updates 2 --resume").err
    assert satlpa("train first -o m --updates 2 --resume").code == 0
