"""Training the descent's network, and the table with which `train` ends."""

import itertools
import json

import numpy as np
import pytest
import torch

from satlpa import Formula, generate, train, write
from satlpa.api import comparison
from satlpa.api.comparison import SolverMetrics
from satlpa.formats.solution import Status
from satlpa.neural import descent_model
from satlpa.search.result import Result
from satlpa.solvers.descent import evolution
from satlpa.solvers.descent.network import get_weight_shapes
from satlpa.solvers.timings import get_timing
from satlpa.training.checkpoint import Checkpoint
from satlpa.training.registry import MODELS
from satlpa.training.weights import load_network
from tests.descent.cases import write_checkpoint

SOLVERS = ["new weights", "starting weights", "optimize"]


@pytest.fixture(autouse=True)
def shorten_runs(monkeypatch):
    monkeypatch.setattr(descent_model, "_VALIDATION_VISITS", 2e6)
    monkeypatch.setattr(descent_model, "_MIN_FORMULA_VISITS", 5e5)
    monkeypatch.setattr(evolution, "_VISIT_RANGE", (3e5, 6e5))
    monkeypatch.setattr(comparison, "_MAX_ROUNDS", 2)


def write_formulas(directory, formulas):
    for i, formula in enumerate(formulas):
        write(formula, directory / f"{i}.{'wcnf' if formula.weighted else 'cnf'}")
    return directory


def generate_three_sat(seed):
    return [generate("rand", n=150, m=540, only="sat", seed=seed)]


def generate_weighted(seed):
    graph = {"nodes": 200, "p": 0.03, "max_weight": 9, "seed": seed}
    return [generate("max-cut", **graph), generate("independent-set", **graph)]


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    formulas = [generate("rand", n=50, m=190, seed=seed) for seed in range(10)]
    return write_formulas(tmp_path_factory.mktemp("data"), formulas)


@pytest.mark.parametrize(("family", "gain"), [(generate_three_sat, 5), (generate_weighted, 1.1)])
def test_training_improves_bad_weights(tmp_path_factory, tmp_path, family, gain):
    """Unseen formulas then take fewer steps to a model, or cost less after as many steps."""

    def measure_steps(weights):
        network = load_network(Checkpoint.load(weights), descent_model.DescentNetwork)
        return 10 ** network.validate([*family(4), *family(5)], seed=0)

    data = write_formulas(
        tmp_path_factory.mktemp("family"), [f for i in range(4) for f in family(i)]
    )
    bad = write_checkpoint(tmp_path / "bad", noise=4)
    report = train(data, tmp_path / "m", init=bad, updates=80, batch_size=1, learning_rate=4)
    assert report.improved
    assert gain * measure_steps(report.file) < measure_steps(bad)


@pytest.mark.parametrize(("init", "is_bundled"), [(None, True), ("none", False)])
def test_training_starts_from_the_bundled_weights_by_default(data, tmp_path, init, is_bundled):
    report = train(data, tmp_path / "m", init=init, updates=1, learning_rate=1e-9)
    saved, bundled = Checkpoint.load(report.file), Checkpoint.load(MODELS["descent"].bundled)
    assert saved.model == "descent"
    distance = np.linalg.norm(saved.tensors["terms_bias"] - bundled.tensors["terms_bias"])
    assert (distance < 1e-4) == is_bundled


def test_a_resumed_run_ends_where_an_unbroken_one_does(data, tmp_path):
    def load_final_tensors(name):
        return Checkpoint.load(tmp_path / f"{name}.resume").tensors

    options = {"init": "none", "updates": 12, "batch_size": 2}
    train(data, tmp_path / "whole", preset="rand", **options)
    calls = itertools.count(1)
    first = train(data, tmp_path / "cut", preset="rand", stop=lambda: next(calls) > 6, **options)
    assert 0 < first.updates < 12
    assert not first.comparison
    assert train(data, tmp_path / "cut", resume=True).updates == 12
    torch.testing.assert_close(
        load_final_tensors("whole"), load_final_tensors("cut"), rtol=0, atol=0
    )

    train(data, tmp_path / "unaugmented", **options)
    augmented, plain = (
        load_final_tensors(name)["weights/terms_bias"] for name in ("whole", "unaugmented")
    )
    assert not np.array_equal(augmented, plain)


def test_odd_formulas_leave_the_weights_finite(tmp_path_factory, tmp_path):
    formulas = [
        Formula.from_clauses([[1], [-1, 2]], 9),  # Simplifying leaves nothing of it.
        Formula.from_clauses([[], [1, 2]]),
        Formula.from_clauses([[1], [-1]], weights=[0, 0]),
        Formula.from_clauses([[1], [-1]], weights=[None, None]),
        Formula.from_clauses([[1], [-1], [2, 3]], weights=[2**63 - 1, 2**62, 1]),
    ]
    data = write_formulas(tmp_path_factory.mktemp("odd"), formulas)
    report = train(data, tmp_path / "m", updates=2, batch_size=5, validation=0)
    assert np.isfinite(report.best_score)
    state = Checkpoint.load(tmp_path / "m.resume").tensors
    assert all(np.isfinite(array).all() for array in state.values())


def test_the_command_ends_with_a_table(satlpa, data):
    code, out, err = satlpa("train -o m --updates 2 --json", data)
    standings = json.loads(out)["comparison"]
    assert (code, [each["solver"] for each in standings]) == (0, SOLVERS)
    assert len({(each["runs"], each["time_limit"]) for each in standings}) == 1
    title, header, *rows = err[err.index("runs on ") :].splitlines()[:5]
    assert "held-out" in title and "PAR-2" in header
    for row, each in zip(rows, standings, strict=True):
        assert each["solver"] in row and f" {each['satisfied']:.0%} " in row
        assert row.endswith(f"{each['par2']:.4f}")


def test_the_table_sets_the_saved_weights_against_the_starting_ones(data, tmp_path, monkeypatch):
    compared = []
    monkeypatch.setattr(
        "satlpa.api.train.compare_solvers", lambda *arguments: compared.extend(arguments)
    )
    bad = write_checkpoint(tmp_path / "bad", noise=2)
    scores = itertools.count(0, -1)
    monkeypatch.setattr(descent_model.DescentNetwork, "validate", lambda *_: next(scores))
    report = train(data, tmp_path / "m", init=bad, updates=2)
    np.testing.assert_equal(compared[0].tensors, Checkpoint.load(report.file).tensors)
    for name in get_weight_shapes(2):
        np.testing.assert_equal(compared[1].tensors[name], Checkpoint.load(bad).tensors[name])
    assert len(compared[3]) == report.held_out


def test_the_figures_of_a_standing():
    def create_metrics(*costs):
        results = [Result(Status.UNKNOWN, cost, None, seconds=0.25) for cost in costs]
        return comparison._compute_metrics("s", results, time_limit=1.0)

    assert create_metrics(0, 3) == SolverMetrics(
        "s", 2, 1.0, satisfied=0.5, answered=1, cost=1.5, par2=1.125
    )
    assert create_metrics(None, 3) == SolverMetrics(
        "s", 2, 1.0, satisfied=0, answered=0.5, cost=None, par2=2
    )


def test_a_run_on_a_large_formula_has_time_for_its_steps():
    [formula] = generate_three_sat(0)
    needed = comparison._MIN_STEPS * get_timing("descent").estimate_seconds(formula)
    assert comparison._compute_time_limit([formula], 2 * needed) == pytest.approx(needed, rel=0.05)
