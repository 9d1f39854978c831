"""What an earlier release stored still opens."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from satlpa.api.checkpoints import load_solver
from satlpa.benchmarking import runner
from satlpa.benchmarking.records import Store
from satlpa.generators.g2sat.model import G2Sat
from satlpa.training.checkpoint import Checkpoint
from satlpa.training.weights import load_network
from tests.released import outputs


@pytest.fixture(autouse=True)
def released(satlpa):
    shutil.copytree(Path(__file__).with_name("released"), ".", dirs_exist_ok=True)


def assert_as_released(name, values, path="outputs.json"):
    """The tolerance is a hundredth of the values' spread, which is far above rounding errors."""
    stored = json.loads(Path(path).read_text())[name]
    np.testing.assert_allclose(values, stored, rtol=0, atol=np.std(stored) / 100)


@pytest.mark.parametrize(
    ("checkpoint", "steps"),
    [("recurrent.safetensors", 4), ("gine.safetensors", 1), ("recurrent", 4)],
)
def test_networks_compute_what_they_did(checkpoint, steps):
    network = load_solver(checkpoint, "cpu").network
    assert_as_released(checkpoint, outputs.soft_outputs(network, steps))


def test_scorers_compute_what_they_did():
    model = load_network(Checkpoint.load("g2sat.safetensors"), G2Sat)
    assert_as_released("pairs", outputs.pair_scores(model.pairs))
    assert_as_released("slides", outputs.slides_scores(model.slides))


def test_descent_network_computes_the_released_settings():
    settings = outputs.compute_descent_settings(load_solver("descent.safetensors", "cpu"))
    assert_as_released("descent.safetensors", settings, "descent-outputs.json")


def test_descent_resume_file_continues_training(satlpa):
    _, out, err = satlpa("train descent.cnf -o descent.safetensors --resume --updates 42 --json")
    assert "resuming at update 40" in err
    assert json.loads(out)["updates"] == 42


def test_labels_file_is_reused_unchanged(satlpa):
    released = Path("labels.jsonl").read_text()
    outcome = satlpa("label labelled --minimal --backbone --optimum -o labels.jsonl")
    assert "reused 3 of 3" in outcome.err
    assert Path("labels.jsonl").read_text() == released


def test_version_2_bench_records_keep_every_field():
    store = Store("records-2.jsonl")
    lines = Path("records-2.jsonl").read_text().splitlines()
    assert len(lines) >= 9
    for stored in map(json.loads, lines):
        assert stored.pop("format_version") == 2
        record = store.get(stored["key"])
        assert json.loads(json.dumps({name: getattr(record, name) for name in stored})) == stored


@pytest.mark.parametrize("model", ["descent", "recurrent", "gine"])
def test_solver_checkpoints(satlpa, model):
    answer = satlpa(f"solve f.cnf --checkpoint {model}.safetensors --restarts 0 --json").out
    assert len(json.loads(answer)["model"]) == 12


def test_a_generator_checkpoint(satlpa):
    assert (
        "p cnf 12 "
        in satlpa("generate g2sat f.cnf --checkpoint g2sat.safetensors --keep structure").out
    )


def test_a_resume_file(satlpa):
    _, out, err = satlpa("train f.cnf -o recurrent.safetensors --resume --updates 3 --json")
    assert "resuming at update 2" in err
    assert json.loads(out)["updates"] == 3
    assert Checkpoint.load("recurrent.safetensors").model == "recurrent"


def test_a_g2sat_resume_file_keeps_each_scorer_that_is_not_beaten(satlpa, monkeypatch):
    before = Checkpoint.load("g2sat.safetensors").tensors
    scores = iter([{"pairs": 2, "slides": 2}, {"pairs": 1, "slides": 9}])
    monkeypatch.setattr(G2Sat, "validate", lambda *_: next(scores))
    Path("g2sat.safetensors").rename("m")
    Path("g2sat.resume").rename("m.resume")
    assert "resuming at update 2" in satlpa("train f.cnf -o m --resume --updates 3").err
    after = Checkpoint.load("m").tensors
    changed = {name.split(".")[0] for name in after if (after[name] != before[name]).any()}
    assert changed == {"pairs"}


def test_a_map(satlpa):
    answer = satlpa("optimize augmented.cnf").out
    assert satlpa("verify f.cnf --map f.map", stdin=answer).out.startswith("o 0\ns SATISFIABLE")


def test_a_seed_gives_the_same_formulas(satlpa):
    assert satlpa("generate rand -n 12 -m 40 --only sat --seed 1").out == Path("f.cnf").read_text()
    again = satlpa("augment f.cnf --ve 1 --ve-share 0.3 --au 1 --seed 1").out
    assert again == Path("augmented.cnf").read_text()


@pytest.mark.parametrize("row", ["solve", "optimize", "walksat"])
def test_records_of_another_release_do_not_stand_for_our_solvers(satlpa, monkeypatch, row):
    line = f"bench f.cnf --solver {row} --optimum-time-limit 0 --records records.jsonl --reuse-all"
    with monkeypatch.context() as patch:
        patch.setattr(runner, "_compute_package_digest", lambda _: "that of another release")
        satlpa(line)
        assert "reused 1 of 1 runs" in satlpa(line).err
    assert "reused 0 of 1 runs" in satlpa(line).err


def test_bench_records(satlpa):
    [line] = Path("records.jsonl").read_text().splitlines()
    assert satlpa("bench f.cnf --solver annealing --records records.jsonl").code == 0
    record = Store("records.jsonl").get(json.loads(line)["key"])
    assert (record.solver, record.get_trace_entry(1).cost) == ("walksat", 0)
    stored = json.loads(line)
    del stored["format_version"]
    assert json.loads(json.dumps({name: getattr(record, name) for name in stored})) == stored
