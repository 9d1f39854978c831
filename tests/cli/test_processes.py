"""What only shows in real processes: imports, pipes and signals."""

import json
import os
import re
import signal
import subprocess
import sys
import time

import psutil
import pytest

from satlpa import read
from satlpa.cli.commands import SUMMARIES
from satlpa.cli.main import run
from satlpa.search.portfolio import Portfolio
from satlpa.training.checkpoint import Checkpoint

SATLPA = f"'{sys.executable}' -m satlpa"
SAVING_OFTEN = """
from satlpa.cli.main import main
from satlpa.training import loop

loop._SAVE_SECONDS = 0
main()
"""


def run_shell(line, directory):
    line = line.replace("satlpa", SATLPA)
    done = subprocess.run(["bash", "-c", line], cwd=directory, capture_output=True, text=True)
    done.stderr = re.sub(r".*compiling kernels.*\n", "", done.stderr)
    return done


def list_imported_modules(*lines):
    script = (
        "import sys; from satlpa.cli.main import run\n"
        f"for line in {lines!r}: assert run(line.split()) == 0\n"
        "print('\\n', *sys.modules)"
    )
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    return set(done.stdout.splitlines()[-1].split())


def test_heavy_imports_wait_until_they_are_needed():
    assert not {"torch", "numba", "numpy"} & list_imported_modules(
        "-h", *(f"{c} -h" for c in SUMMARIES)
    )
    assert not {"torch", "pysat"} & list_imported_modules("generate rand -n 9 -m 9")


def test_solving_needs_no_torch(satlpa):
    satlpa("generate rand -n 20 -m 120 --count 2 --seed 0 -o data")
    lines = (
        "solve data/rand-0000.cnf --json",
        "solve data --strategy aug --device cpu --jobs 1",
        "optimize data --jobs 1",
    )
    assert "torch" not in list_imported_modules(*(f"{line} --restarts 1" for line in lines))


def test_the_whole_pipeline(tmp_path):
    done = run_shell(
        "satlpa generate rand -n 60 -m 220 --only sat --seed 1 | gzip > f.cnf.gz &&"
        "satlpa augment --ve 1 --map f.map < f.cnf.gz | satlpa solve --strategy aug |"
        "satlpa verify f.cnf.gz --map f.map",
        tmp_path,
    )
    assert (done.returncode, done.stdout[:18]) == (0, "o 0\ns SATISFIABLE\n")


def test_a_closed_pipe_is_silent(tmp_path):
    done = run_shell("satlpa generate rand -n 9999 -m 99999 | head -c 1", tmp_path)
    assert (done.stdout, done.stderr) == ("c", "")


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_a_full_disk_is_one_line(tmp_path):
    done = run_shell("satlpa generate rand -n 9 -m 9 > /dev/full", tmp_path)
    assert (done.returncode, done.stderr) == (1, "satlpa: error: No space left on device\n")


def wait_until(condition, process):
    while not condition() and process.poll() is None:
        time.sleep(0.02)


def test_training_resumes_after_a_kill(satlpa, tmp_path):
    def read_saved_update_count():
        return Checkpoint.load("m.resume").recipe["progress"]["updates"]

    satlpa("generate rand -n 20 -m 60 --count 8 --only sat --seed 0 -o data")
    line = [sys.executable, "-c", SAVING_OFTEN, "train", "data", "-o", "m", "--updates", "100000"]
    with subprocess.Popen(line, stderr=subprocess.DEVNULL) as process:
        wait_until(lambda: (tmp_path / "m.resume").exists() and read_saved_update_count(), process)
        updates = read_saved_update_count()
        process.kill()
    _, out, err = satlpa("train data -o m --resume --json --time-limit 0.1 --updates 100000")
    assert "resuming at update" in err
    assert json.loads(out)["updates"] >= updates > 0


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM])
def test_generate_leaves_only_whole_files_when_it_is_ended(tmp_path, number):
    line = [sys.executable, "-m", "satlpa", "generate", "rand", "-n", "20000", "-m", "80000"]
    line += ["--count", "9999", "--jobs", "2", "-o", tmp_path]
    with subprocess.Popen(line, stderr=subprocess.PIPE) as process:
        wait_until(lambda: len(list(tmp_path.iterdir())) > 4, process)
        process.send_signal(number)
        assert b"Traceback" not in process.stderr.read()  # It ends once the workers have.
    assert {len(read(path)) for path in tmp_path.glob("rand-*")} == {80_000}


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.skipif(sys.platform != "linux", reason="needs setsid")
@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM])
def test_no_solver_outlives_a_bench_that_is_ended(tmp_path, number):
    (tmp_path / "f.cnf").write_text("p cnf 1 1\n1 0\n")
    solver = "cmd:timeout 99 sh -c '(setsid sleep 99 & echo $$ $! > new); mv new pids; sleep 99'"
    line = [sys.executable, "-m", "satlpa", "bench", "f.cnf", "--solver", solver]
    with subprocess.Popen(line, cwd=tmp_path, stderr=subprocess.PIPE) as process:
        wait_until((tmp_path / "pids").exists, process)
        pids = list(map(int, (tmp_path / "pids").read_text().split()))
        assert list(map(is_running, pids)) == [True, True]
        process.send_signal(number)
        assert b"Traceback" not in process.stderr.read()  # It ends once the keeper has.
    assert not any(map(is_running, pids))


def test_a_killed_bench_resumes(satlpa, tmp_path):
    satlpa("generate rand -n 50 -m 400 --count 12 -o data")
    line = "bench data --solver walksat --steps 50000 --at 0 --optimum-time-limit 0 --records r"
    with subprocess.Popen([sys.executable, "-m", "satlpa", *line.split()]) as process:
        wait_until(lambda: (tmp_path / "r").exists() and (tmp_path / "r").stat().st_size, process)
        process.kill()
    before = (tmp_path / "r").read_text()
    assert satlpa(line).code == 0
    after = (tmp_path / "r").read_text()
    assert (after.startswith(before), after.count("\n")) == (True, 12)


@pytest.mark.parametrize("is_late", [False, True])
def test_a_solver_loads_its_kernels_while_its_pipe_is_empty(monkeypatch, is_late):
    reader, writer = os.pipe()
    warm_up, warmed = Portfolio.warm_up, []

    def send():
        with open(writer, "w") as pipe:
            pipe.write("p cnf 2 2\n1 2 0\n-1 0\n")

    def warm_up_and_send(portfolio, formulas):
        warmed.append(warm_up(portfolio, formulas))
        send()

    monkeypatch.setattr(Portfolio, "warm_up", warm_up_and_send)
    if not is_late:
        send()
    with open(reader) as pipe:
        monkeypatch.setattr(sys, "stdin", pipe)
        assert (run(["solve"]), len(warmed)) == (10, is_late)
