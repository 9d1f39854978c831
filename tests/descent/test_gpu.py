"""Solving and training with the descent on a GPU. `make test-gpu` runs these."""

import signal
import subprocess
import sys

import pytest

import satlpa
from satlpa.objective.cost import compute_score
from satlpa.runtime.cuda.devices import has_usable_device, open_device
from satlpa.solvers.descent.cuda.state import CudaDescentState
from satlpa.training.checkpoint import Checkpoint
from tests.descent.cases import write_checkpoint
from tests.descent.test_solving import EDGE_CASES, UNSATISFIABLE

pytestmark = pytest.mark.skipif(not has_usable_device(), reason="needs a GPU")
COMMANDS = pytest.mark.parametrize("command", [satlpa.solve, satlpa.optimize])


@pytest.fixture
def launches(monkeypatch):
    calls, advance = [], CudaDescentState.advance
    monkeypatch.setattr(CudaDescentState, "advance", lambda *a: calls.append(a) or advance(*a))
    return calls


@pytest.mark.parametrize("name", EDGE_CASES)
def test_edge_cases_get_their_least_cost(name):
    formula, min_cost = EDGE_CASES[name]
    options = {"restarts": 3, "steps": 200, "simplify": False, "finish": "none"}
    assert satlpa.solve(formula, device="cuda", **options).cost == min_cost


@COMMANDS
@pytest.mark.parametrize("n", [200, 4000, 30_000])
def test_a_seed_fixes_the_model(command, n, launches):
    formula = satlpa.generate("rand", n=n, ratio=3.8, seed=0)
    first, again, other = (
        command(formula, device="cuda", steps=3000, seed=seed) for seed in (1, 1, 2)
    )
    assert launches
    assert compute_score(formula, first.assignment).cost == 0
    assert first.model == again.model != other.model


@COMMANDS
def test_linear_model_reaches_the_proved_optimum(command, launches):
    model = satlpa.generate("assignment", agents=3, jobs_per_agent=4, seed=0)
    expected = satlpa.optimize(model, finish="cdcl", device="cpu")
    assert expected.optimal
    assert command(model, device="cuda", finish="none", restarts=1).cost == expected.cost
    assert launches


def test_formula_that_does_not_fit_runs_on_the_cpu(monkeypatch, caplog, launches):
    satlpa.solve(UNSATISFIABLE, device="cuda", restarts=0, steps=10)
    device = open_device(0)
    allocate = device.allocate
    monkeypatch.setattr(device, "allocate", lambda owner, _: allocate(owner, 1 << 42))
    launches.clear()
    result = satlpa.solve(UNSATISFIABLE, device="cuda", restarts=3, steps=10, strategy="aug")
    assert result.cost == compute_score(UNSATISFIABLE, result.assignment).cost
    assert not launches
    assert ["using the CPU" in record.message for record in caplog.records] == [True]


def test_interrupt_prints_the_best_answer(tmp_path):
    satlpa.write(UNSATISFIABLE.as_maxsat(), tmp_path / "f.wcnf")
    options = "solve f.wcnf --device cuda --finish none --time-limit 600"
    command = [sys.executable, "-m", "satlpa", *options.split()]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as process:
        assert any(line.startswith("o ") for line in process.stdout)
        process.send_signal(signal.SIGINT)
        assert "\nv " in process.stdout.read()


def test_training_is_seeded_and_improves_bad_weights(tmp_path, launches):
    formulas = [satlpa.generate("rand", n=150, m=570, only="sat", seed=seed) for seed in range(5)]
    bad = write_checkpoint(tmp_path / "bad", noise=2)
    for name in "ab":
        report = satlpa.train(
            formulas, tmp_path / name, init=bad, updates=20, learning_rate=4, device="cuda"
        )
    first, second = (Checkpoint.load(tmp_path / name).tensors for name in "ab")
    assert launches
    assert report.improved
    assert all((first[name] == second[name]).all() for name in first)
