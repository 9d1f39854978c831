"""Mistakes and failures: one line each, and nothing that was there is lost."""

import errno
import math
import os
from pathlib import Path

import pytest

from satlpa import SatlpaError, train
from satlpa.cli.output import check_no_leftovers
from satlpa.formats import writer
from satlpa.neural.descent_model import DescentNetwork

BENCH = "--solver walksat --restarts 0 --steps 9 --optimum-time-limit 0"


@pytest.fixture(autouse=True)
def formula(satlpa):
    satlpa("generate rand -n 30 -m 100 --seed 1 -o f.cnf")


def read_files():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("stats f.txt -o f.txt", "is an input"),
        ("stats f.png --plot f.png", "is an input"),
        (f"bench f.txt {BENCH} -o f.txt", "is an input"),
        (f"bench f.cnf {BENCH} --records r.json -o r.json", "named twice"),
        (f"bench f.cnf {BENCH} -o f.cnf/table.csv", "is a file, not a directory"),
        ("train m.log.csv -o m", "is an input"),
        ("train missing -o m", "missing: No such file"),
        ("augment f.cnf -o /dev/stdout --map /dev/stdout", "named twice"),
        ("augment f.cnf --map=", "empty"),
        ("augment f.cnf --copies 1000000000000 -o many", "range"),
        ("generate kclique --nodes 40000 -p 0.5", "limit of 1,000,000,000 clauses"),
        ("generate rand -n 9 -m 9 --only sat --time-limit nan", "not a number"),
        ("generate g2sat f.cnf --checkpoint m --scale 1e308", "limit"),
        (f"bench f.cnf --solver walksat --steps {10**19}", "limit"),
        ("train f.cnf -o m --epochs 1e308", "limit"),
    ],
)
def test_a_mistake_is_refused_before_any_work(satlpa, line, cause):
    for name in ("f.txt", "f.png", "m.log.csv"):
        Path(name).write_bytes(Path("f.cnf").read_bytes())
    before = read_files()
    code, out, err = satlpa(line)
    assert (code in (1, 2), out, err.count("\n")) == (True, "", 1)
    assert cause in err
    assert read_files() == before


def test_train_raises_the_error_of_its_only_input():
    with pytest.raises(SatlpaError, match="missing: No such file"):
        train("missing", "m")


def test_a_full_disk_spares_a_formula_and_its_map(satlpa, monkeypatch):
    def raise_disk_full(_):
        yield b"p cnf"
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    satlpa("augment f.cnf --ve 1 --seed 1 -o a.cnf --map a.map")
    before = read_files()
    monkeypatch.setattr(writer, "format_dimacs", raise_disk_full)
    _, _, err = satlpa("augment f.cnf --ve 1 --seed 2 -o a.cnf --map a.map")
    assert err == "satlpa: error: a.cnf: No space left on device\n"
    assert read_files() == before


def test_a_forced_run_that_cannot_train_spares_the_earlier_one(satlpa, monkeypatch):
    satlpa("train f.cnf -o m --updates 2")
    before = read_files()
    with monkeypatch.context() as patch:
        patch.setattr(DescentNetwork, "forward", lambda self, _: self.to_hidden.sum() * math.nan)
        code, _, err = satlpa("train f.cnf -o m --updates 40 --force")
    assert (code, read_files()) == (1, before)
    assert "not finite" in err
    assert not train("f.cnf", "m", force=True, stop=lambda: True).saved
    assert read_files() == before
    assert satlpa("train f.cnf -o m --updates 3 --force").code == 0
    assert all(
        content != before[path] for path, content in read_files().items() if path.stem != "f"
    )
    assert "resume file" in satlpa("solve f.cnf --checkpoint m.resume").err


@pytest.mark.parametrize(
    "line",
    [
        "augment f.cnf --au-share 0.5",
        "generate rand -n 5 -m 5 --attempts 3",
        "optimize f.cnf --unguided",
        "optimize f.cnf --strategy noop --ve 1",
        "optimize f.cnf --method adam --restarts 0 --threads 2",
        f"bench f.cnf {BENCH} --no-records --ve 1",
    ],
)
def test_an_option_without_effect_is_named(satlpa, line):
    assert "no effect" in satlpa(line).err


@pytest.mark.parametrize(
    ("count", "left"),
    [(2, "rand-0002.cnf would"), (1, "rand-0001.cnf and 1 more"), (10001, "rand-0000.cnf and 2")],
)
def test_a_forced_run_is_not_mixed_with_an_earlier_one(satlpa, count, left):
    satlpa("generate rand -n 5 -m 70 --count 3 -o d")
    before = read_files()
    code, _, err = satlpa("generate rand -n 5 -m 5 --only sat -o d --force --count", count)
    assert (code, err.count("\n"), read_files()) == (1, 1, before)
    assert left in err


def test_a_forced_run_replaces_a_shorter_one_and_spares_other_families(satlpa):
    satlpa("generate sr -n 5 --count 4 -o d")
    assert satlpa("generate rand -n 5 -m 5 --count 2 -o d").code == 0
    assert satlpa("generate rand -n 5 -m 5 --count 3 -o d --force").code == 0
    assert len(os.listdir("d")) == 7


def test_copies_from_an_earlier_run_count_as_left_over(satlpa):
    satlpa("augment f.cnf --preset none --au 1 --copies 2 -o d")
    check_no_leftovers(["d/f.aug1.cnf", "d/f.aug1.map", "d/f.aug2.cnf", "d/f.aug2.map"])
    check_no_leftovers(["d/f.aug1.aug1.cnf", "d/g.aug1.cnf"])
    with pytest.raises(SatlpaError, match=r"f\.aug2\.cnf and 1 more"):
        check_no_leftovers(["d/f.aug1.cnf", "d/f.aug1.map"])


def test_a_forced_augment_that_fails_says_that_older_files_remain(satlpa):
    satlpa("generate rand -n 5 -m 9 --count 1 -o in")
    satlpa("augment in -o out")
    Path("in/rand-0000.cnf").write_text("broken")
    assert "files of an earlier run remain in out" in satlpa("augment in -o out --force").err
    assert "earlier run" not in satlpa("augment in -o new --force").err
