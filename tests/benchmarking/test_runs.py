"""What a run is credited with, and what it may leave behind."""

import dataclasses
import json
import math
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

import satlpa as library
from satlpa.benchmarking import meter, runs
from satlpa.benchmarking.records import Record
from satlpa.benchmarking.time_accounting import truncate_record
from satlpa.runtime.processes.child_process import ChildProcess
from satlpa.search.result import Result, TraceEntry
from satlpa.solvers import programs
from satlpa.solvers.external import _parse_truncated_answer

requires_linux = pytest.mark.skipif(
    sys.platform != "linux", reason="needs setsid and adopted orphans"
)


@pytest.fixture(autouse=True)
def formula(satlpa):
    Path("f.cnf").write_text("p cnf 2 3\n1 0\n-1 0\n2 0\n")


def run_solver(solver, **options):
    report = library.bench("f.cnf", {"it": solver}, optimum_time_limit=0, **options)
    assert not report.faults()
    return report.records["it", "f.cnf"]


def find_surviving_pids():
    return [pid for pid in map(int, Path("pids").read_text().split()) if psutil.pid_exists(pid)]


@requires_linux
def test_a_command_that_finishes_leaves_nothing_running():
    record = run_solver(
        "cmd:sh -c 'setsid sleep 999 & echo $! > pids; echo s UNKNOWN; echo v 1 2 0'"
    )
    assert (record.cost, find_surviving_pids()) == (1, [])


@requires_linux
def test_a_callable_is_charged_for_its_processes_and_leaves_none():
    def solver(formula):
        subprocess.run("setsid sleep 999 & echo $! > pids", shell=True)
        burn = "import time\nwhile time.process_time() < 0.2: pass"
        subprocess.run([sys.executable, "-c", burn])

    assert (run_solver(solver).cpu_seconds >= 0.2, find_surviving_pids()) == (True, [])


@requires_linux
def test_a_killed_child_takes_its_orphans_along_and_counts_their_cpu():
    def solver():
        subprocess.run("setsid sleep 999 & echo $! > pids", shell=True)
        burn = "import time\nwhile time.process_time() < 0.3: pass\nopen('done', 'w')\ninput()"
        subprocess.Popen([sys.executable, "-c", burn], stdin=subprocess.PIPE).wait()

    child = ChildProcess()
    waiting = child.iterate_call(solver)
    while not Path("done").exists():
        next(waiting)
    waiting.close()
    assert (child.cpu_seconds >= 0.3, find_surviving_pids()) == (True, [])


@pytest.mark.parametrize("to_file", [False, True])
def test_only_what_a_program_wrote_before_the_deadline_counts(monkeypatch, tmp_path, to_file):
    result = tmp_path / ("answer" if to_file else "stdout")
    polls = []

    def read_clock():  # The deadline passes just after the program has written a second line.
        if result.exists() and result.read_text():
            polls.append(None)
        if len(polls) == 4:
            result.write_text("early\nlate\n")
        return 2 if len(polls) >= 4 else 1

    monkeypatch.setattr(programs, "time", SimpleNamespace(perf_counter=read_clock))
    monkeypatch.setattr(programs, "kill_descendants", lambda: None)
    line = ["sh", "-c", f"echo early {'> answer' * to_file}; exec sleep 999"]
    outcome = programs.run_program(line, Path("f.cnf"), tmp_path, result if to_file else None, 1)
    assert outcome[:2] == (None, b"" if to_file else b"early\n")


def test_an_anytime_command_is_credited_at_the_limit(monkeypatch):
    def run_until_killed(*arguments):
        time.sleep(0.02)
        return None, b"o 1\nv 1 2 0\no 0\nv -1", b""

    monkeypatch.setattr("satlpa.solvers.external.run_program", run_until_killed)
    record = run_solver("cmd:true", time_limit=0.01)
    assert (record.cost, record.seconds, record.improvements) == (1, 0.01, [(0.01, 1)])


@pytest.mark.parametrize("text", [b"", b"c busy\n", b"s SATISFIABLE\n", b"v 1\n", b"v 1 2"])
def test_half_an_answer_is_none(text):
    claim = _parse_truncated_answer(text, library.read("f.cnf"))
    assert (claim.status, claim.assignment) == ("UNKNOWN", None)


@pytest.mark.parametrize(
    ("text", "model"),
    [
        ("v 1 -2 3 4", [1, -2, 3, 4]),
        ("v 1011", [1, -2, 3, 4]),
        ("s SATISFIABLE/v -1 2 0", [-1, 2]),
        ("v 1 0", [1]),
        ("v 0 0", None),
        ("v -1 2 3 4 0/v 1 -2/v 3 4 0/v -1 -2", [1, -2, 3, 4]),
        ("v -1 2/v 3 4/v 1 -2/v 3 4/v -1 -2", [1, -2, 3, 4]),
        ("o 5/v 1 1/v 1 1/o 3/v 1 0/v 1 1/o 2/v 0 0", [1, -2, 3, 4]),
        ("v 111/v 111/v 101/v 100/v 000", [1, -2, 3, 4, -5, -6]),
        ('{"status": "SATISFIABLE", "model": [1, 4]}', [1, -2, -3, 4]),
    ],
)
def test_the_last_whole_answer_of_a_cut_command_counts(text, model):
    formula = library.Formula.from_clauses([[1, 2], [1, 2, 3, 4]], variables=6)
    assert (
        _parse_truncated_answer(text.replace("/", "\n").encode() + b"\nv 1", formula).model == model
    )


def test_nothing_after_the_limit_is_credited():
    trace = [TraceEntry(0, 5, 6.0, 0.4), TraceEntry(4, 0, 0.5, 1.2)]
    late = Record("k", "f", "s", "SATISFIABLE", 0, 1.2, trace, [(0.4, 5), (0.9, 2), (1.2, 0)], True)
    trace = [trace[0], TraceEntry(4, 2, 6.0, 1)]
    expected = Record("k", "f", "s", "UNKNOWN", 2, 1, trace, [(0.4, 5), (0.9, 2)])
    assert (truncate_record(late, 1, False), truncate_record(late, 2, False)) == (expected, late)
    assert truncate_record(late, 1, True).status == "SATISFIABLE"
    assert truncate_record(late, 0.1, True).get_trace_entry(None) == TraceEntry(0, None, None, 0.1)
    refuted = Record("k", "f", "s", "UNSATISFIABLE", None, 2, [TraceEntry(0, None, None, 2)])
    assert truncate_record(refuted, 1, False).status == "UNKNOWN"


@pytest.mark.parametrize(
    ("seconds", "threads", "lost"),
    [
        pytest.param(1, [(0.5, 0.5)], 0.5, id="sharing a core"),
        pytest.param(1, [(0.01, 0.01)], 0, id="sleeping"),
        pytest.param(1, [(0.25, 0.75)] * 8, 0, id="more threads than cores"),
        pytest.param(0.01, [(0.001, 0.009)], 0, id="tiny"),
    ],
)
@pytest.mark.parametrize("kernel_counts", [True, False])
def test_what_counts_as_starved(monkeypatch, seconds, threads, lost, kernel_counts):
    now, times = [0], {}
    clocks = {"process_time": time.process_time, "perf_counter": lambda: now[0]}
    monkeypatch.setattr(meter, "time", SimpleNamespace(**clocks))
    monkeypatch.setattr(meter, "_read_thread_times", lambda pid: dict(times))
    monkeypatch.setattr(meter, "_KERNEL_COUNTS_WAITS", kernel_counts)
    monkeypatch.setattr(meter.os, "getloadavg", lambda: [2 * meter.os.cpu_count()])
    monkeypatch.setattr(meter.Meter, "_sample_until_done", lambda self: None)
    with meter.Meter(True, None) as measured:
        now[0] = seconds
        for number, (ran, waited) in enumerate(threads, 1):
            times[-number] = meter._ThreadTimes(ran, waited * kernel_counts)
    assert measured.get_usage().waiting_fraction == lost


def simulate_load(monkeypatch, waiting_fractions, required_cpu_seconds=math.inf):
    """Replace the search by one whose cost is 9 less its CPU seconds. Return its wall limits."""
    fractions, wall_limits = iter(waiting_fractions), []

    def measure_search(task, pending, formulas, wall_limit):
        wall_limits.append(wall_limit)
        slowdown = 1 / (1 - (fraction := next(fractions)))
        seconds = min(wall_limit, required_cpu_seconds * slowdown)
        steps = range(1, int(seconds / slowdown) + 1)
        improvements = [(step * slowdown, 9 - step) for step in steps]
        result = Result("UNKNOWN", improvements[-1][1], None, seconds=seconds)
        result = dataclasses.replace(result, improvements=improvements)
        return [result], meter.Usage(seconds / slowdown, fraction)

    monkeypatch.setattr(runs, "_measure_search", measure_search)
    return wall_limits


@pytest.mark.parametrize(
    ("waiting_fractions", "expected_limits"),
    [
        pytest.param([0, 0], [4, 4], id="idle"),
        pytest.param([0.75] * 3, [4, 16, 16], id="steady load"),
        pytest.param([0.5, 0, 0, 0], [4, 8, 4, 4], id="load that ends"),
    ],
)
def test_the_time_limit_counts_cpu_time(monkeypatch, waiting_fractions, expected_limits):
    wall_limits = simulate_load(monkeypatch, waiting_fractions)
    report = library.bench("f.cnf", ["walksat"], time_limit=4, seeds=2, optimum_time_limit=0)
    records = report.runs["walksat", "f.cnf"]
    assert (wall_limits, [record.cost for record in records]) == (expected_limits, [5, 5])
    assert [(record.seconds, record.starved) for record in records] == [(4, False)] * 2
    assert ("count CPU time" in library.table(report)) == (waiting_fractions[-1] > 0)


def test_a_slowed_run_that_ended_by_itself_is_not_repeated(monkeypatch):
    wall_limits = simulate_load(monkeypatch, [0.75], required_cpu_seconds=2)
    record = run_solver("walksat", time_limit=60)
    assert (wall_limits, record.cost, record.seconds, record.waited_seconds) == ([60], 7, 2, 6)


def test_a_run_that_stays_starved_is_reported_but_not_stored(satlpa, monkeypatch):
    simulate_load(monkeypatch, [0.5, 0.75, 0.875])
    _, _, err = satlpa(
        "bench f.cnf --solver walksat --time-limit 4 --optimum-time-limit 0 -o t.json"
    )
    [line] = json.loads(Path("t.json").read_text())
    assert (line["starved"], line["cost"], "1 of 1 runs were starved" in err) == (1, 7, True)
    assert not Path("satlpa-records.jsonl").exists()
