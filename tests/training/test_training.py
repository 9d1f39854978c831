import copy
import csv
import inspect
import itertools
import json

import numpy as np
import pytest
import torch

import satlpa
from satlpa import Augmentation, SatlpaError, train
from satlpa.augmentations.settings import DEFAULT_PRESET
from satlpa.generators.g2sat.model import G2Sat
from satlpa.neural.descent_model import DescentNetwork
from satlpa.training.checkpoint import Checkpoint
from satlpa.training.data import FormulaLoader, SampleStream
from satlpa.training.registry import MODELS
from satlpa.training.settings import TrainingConfig


def read_bias(checkpoint):
    return Checkpoint.load(checkpoint).tensors["terms_bias"]


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    directory = tmp_path_factory.mktemp("data")
    for i in range(40):
        satlpa.write(satlpa.generate("rand", n=60, m=250, seed=i), directory / f"{i}.cnf")
    return directory


def test_the_recurrent_network_learns_and_training_keeps_the_best(data, tmp_path):
    report = train(data, tmp_path / "m.safetensors", model="recurrent", updates=100, batch_size=4)
    scores = [
        float(row["validation"])
        for row in csv.DictReader((tmp_path / "m.safetensors.log.csv").open())
    ]
    assert report.best_score == min(scores) < scores[0] / 2
    assert Checkpoint.load(report.file).recipe["score"] == report.best_score


@pytest.mark.parametrize("model", ["descent", "recurrent"])
def test_a_resumed_run_ends_where_an_uninterrupted_one_does(data, tmp_path, model):
    episode = MODELS[model].load().updates_per_episode
    options = {"model": model, "updates": 2 * episode, "batch_size": 2, "preset": DEFAULT_PRESET}
    train(data, tmp_path / "whole", **options)
    calls = itertools.count(1)
    first = train(data, tmp_path / "cut", stop=lambda: next(calls) > episode + 1, **options)
    assert first.updates == episode
    assert train(data, tmp_path / "cut", resume=True).updates == 2 * episode
    whole, cut = (Checkpoint.load(tmp_path / f"{n}.resume").tensors for n in ("whole", "cut"))
    torch.testing.assert_close(whole, cut, rtol=0, atol=0)
    with pytest.raises(SatlpaError, match="other files"):
        train(data / "1.cnf", tmp_path / "cut", resume=True, **options)


@pytest.mark.parametrize(
    ("options", "model", "is_bundled"),
    [
        ({}, "descent", True),
        ({"init": "bundled"}, "descent", True),
        ({"init": "none"}, "descent", False),
        ({"init": "recurrent"}, "recurrent", True),
        ({"model": "recurrent", "init": "bundled"}, "recurrent", True),
        ({"model": "recurrent"}, "recurrent", False),
    ],
)
def test_which_weights_a_run_starts_from(data, tmp_path, options, model, is_bundled):
    train(data / "0.cnf", tmp_path / "m", stop=lambda: True, **options)
    saved, bundled = Checkpoint.load(tmp_path / "m"), Checkpoint.load(MODELS[model].bundled)
    equal = [np.array_equal(saved.tensors[name], each) for name, each in bundled.tensors.items()]
    assert (saved.model, all(equal)) == (model, is_bundled)


def test_results_are_not_replaced(data, tmp_path):
    train(data / "0.cnf", tmp_path / "m", updates=1)
    with pytest.raises(SatlpaError, match="exists"):
        train(data / "0.cnf", tmp_path / "m", updates=1)


def test_a_nan_stops_training_and_preserves_the_checkpoint(data, tmp_path, monkeypatch):
    monkeypatch.setattr(DescentNetwork, "validate", lambda *_: 1.0)
    monkeypatch.setattr(
        DescentNetwork, "forward", lambda self, _: self.terms_bias.sum() * torch.nan
    )
    with pytest.raises(SatlpaError, match="not finite"):
        train(data, tmp_path / "m", updates=50)
    assert np.isfinite(read_bias(tmp_path / "m")).all()


@pytest.mark.parametrize(("bad", "updates"), [(range(3, 99), 29), (range(22, 58), 70)])
def test_many_nans_are_an_error_wherever_they_fall(data, tmp_path, monkeypatch, bad, updates):
    calls = itertools.count(1)
    monkeypatch.setattr(DescentNetwork, "validate", lambda *_: 1.0)
    monkeypatch.setattr(
        DescentNetwork,
        "forward",
        lambda self, _: self.terms_bias.sum() * (torch.nan if next(calls) in bad else 1),
    )
    with pytest.raises(SatlpaError, match="not finite"):
        train(data, tmp_path / "m", updates=updates, batch_size=1)


def test_an_epoch_visits_every_file_and_augments_a_fraction(data):
    paths = [str(path) for path in data.iterdir()]
    assert len({SampleStream(paths, TrainingConfig(), FormulaLoader())[i] for i in range(40)}) == 40
    samples = SampleStream(
        paths, TrainingConfig(augmentation=Augmentation(cr=1), augmented=0.25), FormulaLoader()
    )
    assert 70 < sum(len(samples[i]) > 250 for i in range(400)) < 130


@pytest.mark.parametrize(
    ("scores", "best"), [([2, 3, 3], 0), ([2, 2, 2], 0), ([2, 1, 3], 2), ([2, 1, 1], 4)]
)
def test_the_starting_weights_stay_unless_validation_improves(
    satlpa, data, monkeypatch, scores, best
):
    remaining = iter(scores)
    monkeypatch.setattr(DescentNetwork, "validate", lambda *_: next(remaining))
    monkeypatch.setattr(DescentNetwork, "forward", lambda self, _: self.terms_bias.sum())
    _, out, err = satlpa("train -o m --updates 4 --json", data)
    report = json.loads(out)
    assert (report["best_update"], report["improved"]) == (best, best > 0)
    assert ("m holds the starting weights" in err) == (best == 0)
    assert np.array_equal(read_bias("m"), read_bias(MODELS["descent"].bundled)) == (best == 0)


def test_training_leaves_the_callers_generators_alone(data, tmp_path, monkeypatch):
    seeded, before = [], torch.get_rng_state()
    for name in ("manual_seed", "manual_seed_all"):
        monkeypatch.setattr(torch.cuda, name, seeded.append)
    for updates in (1, 2):
        train(data, tmp_path / "m", updates=updates, batch_size=1, resume=True)
    assert not seeded
    assert torch.get_rng_state().equal(before)


def test_formulas_in_memory_train_as_their_files_do(data, tmp_path):
    paths = sorted(data.iterdir())[:4]
    formulas = [satlpa.read(path) for path in paths]
    options = {"model": "recurrent", "updates": 1, "batch_size": 2, "validation": 0.25}
    train(paths, tmp_path / "files", **options)
    train(iter([paths[0], *formulas[1:]]), tmp_path / "memory", plot=tmp_path / "c.svg", **options)
    expected, actual = (Checkpoint.load(tmp_path / f"{n}.resume") for n in ("files", "memory"))
    torch.testing.assert_close(actual.tensors, expected.tensors, rtol=0, atol=0)
    assert actual.recipe["seen"] == expected.recipe["seen"]
    assert "validation score" in (tmp_path / "c.svg").read_text()
    with pytest.raises(SatlpaError, match="other files"):
        train([paths[0], *formulas[:0:-1]], tmp_path / "memory", resume=True)
    with pytest.raises(SatlpaError, match="paths is empty"):
        train([], tmp_path / "empty")


def test_a_misspelt_keyword_or_model_is_named(data, tmp_path):
    assert {"updates", "seed", "ve_share"} <= set(inspect.signature(train).parameters)
    with pytest.raises(SatlpaError, match="no option update: did you mean updates"):
        train(data, tmp_path / "m", update=1)
    with pytest.raises(SatlpaError, match=r"must be one of .*gine.*, not 'gin'"):
        train(data, tmp_path / "m", model="gin")


def test_a_resumed_command_keeps_what_is_not_given_anew(satlpa, data):
    line = "train -o m --batch-size 1 --resume"
    satlpa(f"{line} --updates 1 --seed 5 --validation 0.2 --augmented 0.9", data)
    assert satlpa(f"{line} --updates 2", data).code == 0
    recipe = Checkpoint.load("m.resume").recipe
    assert [recipe[key] for key in ("seed", "validation", "augmented")] == [5, 0.2, 0.9]
    assert recipe["augmentation"] == Augmentation.preset().to_keywords()


@pytest.mark.parametrize("length", ["--updates 1", "--time-limit 0.001"])
def test_resuming_a_finished_run_says_how_to_continue(satlpa, data, length):
    line = "train -o m --batch-size 1 --resume --json"
    assert "nothing left" not in satlpa(f"{line} {length}", data / "0.cnf").err
    code, out, err = satlpa(line, data / "0.cnf")
    [advice] = [note for note in err.splitlines() if "nothing left to do" in note]
    assert (code, advice.split()[-1], json.loads(out)["comparison"]) == (0, length.split()[0], [])


@pytest.mark.parametrize("stop_after", [1, 2, 3, 4])
def test_each_scorer_of_g2sat_keeps_its_own_best(data, tmp_path, monkeypatch, stop_after):
    """The sum of the losses is least after update 2, at which neither scorer is at its best."""
    losses = {"pairs": [9, 1, 2, 8, 7], "slides": [9, 8, 2, 1, 7]}
    weights = []

    def validate(model, *_):
        if not any(model.slides.output.bias.equal(w["slides.output.bias"]) for w in weights):
            weights.append(copy.deepcopy(model.state_dict()))
        present = model.state_dict()
        return {
            part: next(
                loss
                for loss, then in zip(curve, weights, strict=False)
                if all(then[k].equal(present[k]) for k in present if k.startswith(part))
            )
            for part, curve in losses.items()
        }

    monkeypatch.setattr(G2Sat, "validate", validate)
    options = {"paths": data / "0.cnf", "output": tmp_path / "m", "model": "g2sat"}
    calls = itertools.count(1)
    # The loop asks twice for each update.
    first = train(**options, updates=4, stop=lambda: next(calls) >= 2 * stop_after)
    report = train(**options, resume=True)
    assert (first.updates, report.updates, report.best_score) == (stop_after, 4, 2)
    saved = Checkpoint.load(report.file)
    for part, update in {"pairs": 1, "slides": 3}.items():
        assert saved.recipe["parts"][part] == {"score": 1, "update": update}
        for name, value in saved.select_submodule(part).tensors.items():
            assert (value == weights[update][f"{part}.{name}"].numpy()).all()
