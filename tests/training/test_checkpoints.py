import dataclasses
import hashlib
import json
from pathlib import Path

import numpy as np
import pytest
import safetensors.torch
import torch

from satlpa import SatlpaError
from satlpa.api.checkpoints import load_solver, resolve_checkpoint_path
from satlpa.solvers.local_search.walksat import WalkSat
from satlpa.training.checkpoint import Checkpoint
from satlpa.training.registry import DEFAULT_MODEL, MODELS, ModelEntry
from satlpa.training.task import Model

RECURRENT = MODELS["recurrent"].bundled
RELEASED = Path(__file__).parents[1] / "released"


def test_a_checkpoint_always_gives_the_same_bytes(tmp_path):
    tensors = {"b": np.ones(3, np.float32), "a": np.zeros(1, np.float32)}
    Checkpoint("m", {"width": 1}, tensors, {"note": "é"}).save(tmp_path / "m")
    # A constant shows that every process writes the same.
    assert hashlib.sha256((tmp_path / "m").read_bytes()).hexdigest()[:16] == "e82ff1d24b711336"
    assert Checkpoint.load(tmp_path / "m").recipe == {"note": "é"}


def test_arrays_of_any_layout_come_back_as_they_were(tmp_path):
    matrix = np.arange(6, dtype=np.float32).reshape(2, 3)
    tensors = {"transposed": matrix.T, "strided": matrix[0, ::2], "scalar": np.array(2.0)}
    Checkpoint("m", {}, tensors).save(tmp_path / "m")
    loaded = Checkpoint.load(tmp_path / "m").tensors
    for name, value in tensors.items():
        np.testing.assert_array_equal(loaded[name], value, strict=True)


def test_bad_checkpoints_are_named(tmp_path):
    (tmp_path / "cut").write_bytes(RECURRENT.read_bytes()[:-9])
    halved = {"x": torch.ones(1, dtype=torch.bfloat16)}
    metadata = {"format_version": "1", "model": "gine", "sizes": "{}", "recipe": "{}"}
    safetensors.torch.save_file(halved, tmp_path / "foreign")
    safetensors.torch.save_file(halved, tmp_path / "halved", metadata)
    Checkpoint("recurrent", {}, {"x": np.ones(1)}).save(tmp_path / "misfit")
    Checkpoint("recurrent", {}, {"x": np.full(1, np.nan)}).save(tmp_path / "nan")
    Checkpoint("descent", {"hidden": 2}, {"x": np.ones(1)}).save(tmp_path / "misfit-descent")
    Checkpoint("other", {}, {}).save(tmp_path / "other")
    causes = {
        tmp_path / "cut": "cut short",
        tmp_path / "foreign": "not a satlpa",
        tmp_path / "halved": "use float32",
        tmp_path / "misfit": "do not fit",
        tmp_path / "misfit-descent": "do not fit",
        tmp_path / "nan": "not finite",
        tmp_path / "other": "no model named 'other'",
        RELEASED / "g2sat.safetensors": "not a solver's",
        RELEASED / "recurrent.safetensors.resume": "a resume file",
    }
    for path, cause in causes.items():
        with pytest.raises(SatlpaError, match=f"{path.name}: .*{cause}"):
            load_solver(path)


def test_a_name_means_bundled_weights_unless_a_file_has_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert resolve_checkpoint_path("recurrent") == str(RECURRENT)
    assert resolve_checkpoint_path(Path("recurrent")) == "recurrent"
    with pytest.raises(SatlpaError, match=r"gine: .* has no bundled weights"):
        resolve_checkpoint_path("gine")
    for name in ("recurrent", "gine", "bundled"):
        Path(name).touch()
    assert [resolve_checkpoint_path(name) for name in ("recurrent", "gine")] == [
        "recurrent",
        "gine",
    ]
    assert (
        resolve_checkpoint_path("bundled")
        == resolve_checkpoint_path(None)
        == str(MODELS[DEFAULT_MODEL].bundled)
    )


@pytest.mark.parametrize("name", MODELS)
def test_an_entry_agrees_with_its_class_and_its_weights(name):
    entry = MODELS[name]
    assert entry.load().name == name
    assert entry.bundled is None or Checkpoint.load(entry.bundled).model == name


class Toy(Model):
    """Learns a single number."""

    name, default_updates, default_batch_size, default_learning_rate = "toy", 5, 1, 0.1

    def __init__(self):
        super().__init__()
        self.sizes, self.number = {}, torch.nn.Parameter(torch.zeros(()))

    def create_episode(self, formulas, seed):
        return None

    def forward(self, episode):
        return (self.number - 1) ** 2

    def validate(self, formulas, seed):
        return self(None).item()


def create_toy_solver(saved, device):
    solver = WalkSat()
    solver.number = float(saved.tensors["number"])
    return solver


def test_a_new_model_is_one_file_and_one_entry(satlpa, monkeypatch):
    from satlpa import train

    entry = ModelEntry(f"{__name__}:Toy", solver=f"{__name__}:create_toy_solver")
    monkeypatch.setitem(MODELS, "toy", entry)
    satlpa("generate rand -n 10 -m 20 --only sat --seed 0 -o f.cnf")
    assert train("f.cnf", "first", model="toy").improved
    monkeypatch.setitem(MODELS, "toy", dataclasses.replace(entry, bundled=Path("first")))
    assert satlpa("train f.cnf -o second --init toy").code == 0
    assert train("f.cnf", "third", model="toy", init="bundled").improved
    numbers = [load_solver(name).number for name in ("toy", "second", "third")]
    assert 0 < numbers[0] < numbers[1] == numbers[2]
    assert json.loads(satlpa("solve f.cnf --checkpoint toy --json").out)["cost"] == 0
