"""`--finish cdcl` on CNF, and the forks that it runs in."""

import os
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psutil
import pytest

import satlpa
from satlpa import Status
from satlpa.runtime.processes.child_process import ChildCrashError, Fork
from satlpa.search import presets
from satlpa.solvers.isolated import get_child_process


@pytest.mark.parametrize("threads", [1, 2])
def test_kissat_refutes_while_the_descent_has_endless_runs(threads):
    formula = satlpa.generate("rand", n=100, m=600, seed=0)
    result = satlpa.solve(formula, finish="cdcl", restarts=10**9, threads=threads)
    assert (result.status, result.found_by) == (Status.UNSATISFIABLE, "cdcl")


@pytest.mark.parametrize("threads", [1, 2])
def test_the_descent_wins_where_kissat_would_never_end(threads, monkeypatch):
    monkeypatch.setattr("satlpa.search.forked.ForkedSubsolver.latency_seconds", -0.01)
    formula = satlpa.generate("rand", n=2000, m=8000, seed=0)
    result = satlpa.solve(formula, finish="cdcl", threads=threads)
    assert (result.cost, result.found_by) == (0, "descent")


def test_a_paused_fork_stands_still_until_it_is_asked():
    def echo_message(connection):
        connection.send(os.getpid())
        connection.send(connection.recv())

    with closing(Fork(get_child_process(), echo_message)) as fork:
        assert fork.poll(60)
        process = psutil.Process(fork.receive())
        fork.pause()
        while process.status() != psutil.STATUS_STOPPED:
            time.sleep(0.001)
        fork.send("again")
        assert fork.poll(60)
        assert fork.receive() == "again"


@pytest.mark.parametrize(
    ("work", "message"), [(lambda _: 1 / 0, "ZeroDivisionError"), (lambda _: os._exit(1), "died")]
)
def test_a_failure_in_a_fork_is_an_error_here(work, message):
    with (
        closing(Fork(get_child_process(), work)) as fork,
        pytest.raises(ChildCrashError, match=message),
    ):
        fork.receive()


def test_kissat_does_not_wait_for_the_surveys(monkeypatch):
    def sweep_forever(state, *_):
        while state.literal_count > 1000:  # The small formula of the warm-up must end.
            yield []

    monkeypatch.setattr("satlpa.solvers.survey.solver._sweep_until_converged", sweep_forever)
    random = satlpa.generate("rand", n=5000, ratio=4.2, seed=0)
    formula = satlpa.Formula.from_clauses([*random, [1, 2], [1, -2], [-1, 2], [-1, -2]])
    assert satlpa.optimize(formula, finish="cdcl").status == Status.UNSATISFIABLE


@pytest.mark.parametrize("threads", [1, 2])
def test_the_descent_answers_if_kissat_dies(threads, monkeypatch, caplog):
    monkeypatch.setattr("satlpa.search.forked.ForkedSubsolver.latency_seconds", -0.01)
    monkeypatch.setattr("satlpa.search.forked.run_algorithm", lambda *_: os._exit(1))
    formula = satlpa.generate("rand", n=100, m=600, seed=0)
    result = satlpa.solve(formula, finish="cdcl", restarts=2, steps=20_000, threads=threads)
    assert (result.status, result.found_by) == (Status.UNKNOWN, "descent")
    assert "'cdcl' has stopped" in caplog.text


@pytest.mark.parametrize("threads", [1, 2])
def test_kissat_gives_the_first_feasible_answer_and_its_fork_then_ends(threads, monkeypatch):
    phases = presets.PRESETS["auto/weighted"].phases
    for phase in (phase for phase in phases if "decision" in phase.base_weights):
        for name in phase.base_weights.keys() - {"decision"}:
            monkeypatch.delitem(phase.base_weights, name)
    forks, reports = [], []
    monkeypatch.setattr(
        "satlpa.search.forked.Fork", lambda *arguments: forks.append(Fork(*arguments)) or forks[-1]
    )

    def record_report(result):
        reports.append((result.found_by, forks[0]._connection.closed))
        return len(reports) == 2

    formula = satlpa.generate("independent-set", nodes=200, p=0.05, seed=0)
    satlpa.solve(formula, time_limit=60, threads=threads, callback=record_report)
    assert reports[0] == ("cdcl", False)
    assert reports[1][1]


def test_a_threads_child_ends_with_it():
    with ThreadPoolExecutor(1) as pool:
        pid = pool.submit(lambda: get_child_process().call(os.getpid)).result()
        assert psutil.pid_exists(pid)
    assert not psutil.pid_exists(pid)
