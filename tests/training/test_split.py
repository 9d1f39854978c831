import dataclasses
import json
import shutil
from pathlib import Path

import pytest

from satlpa import generate, read, write
from satlpa.analysis.sources import Groups, Sources
from satlpa.runtime.files.inputs import find_inputs
from satlpa.training import split as splitting
from satlpa.training.checkpoint import Checkpoint
from satlpa.training.data import FormulaLoader, SampleStream
from satlpa.training.settings import TrainingConfig
from satlpa.training.split import split_by_name, split_by_source


def write_uncommented(seed, path):
    """Write a formula with no comment on where it came from."""
    write(generate("rand", n=30, m=100, seed=seed).with_comments([]), path)


def group_by_source(*paths):
    paths = [entry.path for entry in find_inputs(paths)]
    finder, groups = Sources(paths, read), Groups()
    for index, path in enumerate(paths):
        groups.add(index, finder.compute_keys(path, read(path)))
    return sorted(sorted(paths[i] for i in group.files) for group in groups.list_groups())


def test_content_decides_and_not_the_name(satlpa):
    for seed, path in [(0, "a/formula.cnf"), (1, "b/formula.cnf"), (0, "c/other.cnf.gz")]:
        write_uncommented(seed, path)
    assert group_by_source("a", "b", "c", "b/formula.cnf") == [
        ["a/formula.cnf", "c/other.cnf.gz"],
        ["b/formula.cnf", "b/formula.cnf"],
    ]


@pytest.mark.parametrize("copies", ["", "--copies 2"])
def test_copies_join_their_own_original(satlpa, copies):
    for seed, directory in enumerate("ab"):
        write_uncommented(seed, f"{directory}/f.cnf")
        satlpa(f"augment {directory} -o {directory}-out/ --cr 1 --au 1 --seed 1 {copies}")
    found = group_by_source("a", "b", "a-out", "b-out")
    assert [{path[0] for path in group} for group in found] == [{"a"}, {"b"}]


def test_copies_stay_together_without_their_original(satlpa):
    for seed, name in enumerate("fg"):
        write_uncommented(seed, f"in/{name}.cnf")
    satlpa("augment in -o x --cr 1 --seed 1")
    satlpa("augment in -o y --cr 1 --seed 2 --copies 1")
    assert group_by_source("x", "y") == [["x/f.cnf", "y/f.aug1.cnf"], ["x/g.cnf", "y/g.aug1.cnf"]]


def test_a_directory_for_each_formula(satlpa):
    for seed in range(40):
        write_uncommented(seed, f"in/{seed}/f.cnf")
    satlpa("augment in -o out --cr 1 --seed 1 --jobs 1")
    assert group_by_source("in", "out") == sorted(
        [f"in/{i}/f.cnf", f"out/{i}/f.cnf"] for i in range(40)
    )


def test_twins_are_one_source(satlpa):
    satlpa("generate sr -n 10 --count 4 --seed 1 -o sr --jobs 1")
    satlpa("augment sr -o copies --cr 1 --seed 1 --jobs 1")
    for path in Path("sr").iterdir():
        write(read(path).with_comments([]), f"bare/{path.name}")
    for only in ("sat", "unsat"):
        satlpa(f"generate sr -n 10 --count 2 --seed 1 -o {only} --only {only} --jobs 1")
        satlpa(f"augment {only} -o {only}-copies --cr 1 --seed 2 --jobs 1")
    for directory in ("sr", "bare", "copies"):
        paths = sorted(map(str, Path(directory).glob("*.cnf")))
        assert group_by_source(directory) == [paths[:2], paths[2:]]
    assert [len(group) for group in group_by_source("sr", "sat-copies", "unsat-copies")] == [4, 4]


@pytest.mark.parametrize("budget", [10**9, 2 * 10**6])
def test_training_never_sees_a_held_out_source(monkeypatch, budget):
    monkeypatch.setattr(splitting, "_READ_LIMIT_LITERALS", budget)
    formulas = [generate("rand", n=9, m=40, seed=seed) for seed in range(50)]
    paths, opened, files = [str(i) for i in range(1000)], set(), FormulaLoader()
    files.load = lambda path: opened.add(path) or formulas[int(path) % 50]
    split = split_by_source(paths, files.load, 0.2, 0)
    assert len(opened) <= min(1000, budget // 10_000)
    held_out = {formulas[i % 50] for i in split.validation}
    assert 10 <= len(held_out) <= 14
    samples = SampleStream(
        [paths[i] for i in split.training], TrainingConfig(), files, split.is_held_out
    )
    assert {samples[i] for i in range(1000)} == set(formulas) - held_out


@pytest.mark.parametrize(("seed", "options", "held_out"), [(1, "", 1), (0, "", 0), (1, "0", 0)])
def test_validating_on_training_formulas_is_reported(satlpa, seed, options, held_out):
    write_uncommented(0, "a/formula.cnf")
    write_uncommented(seed, "b/formula.cnf")
    _, out, err = satlpa(f"train a b -o m --updates 1 --json --validation {options or 0.1}")
    assert json.loads(out)["held_out"] == held_out
    assert ("validation uses training formulas" in err) == (held_out == 0)


def test_the_split_by_name_is_that_of_version_0_2():
    names = [f"{i}{copy}.cnf" for i in range(30) for copy in ("", ".aug1")]
    assert split_by_name(names, 0.1, 3).validation == [6, 7, 28, 29, 42, 43]


def test_a_run_of_version_0_2_keeps_its_split(satlpa):
    for seed in range(10):
        write_uncommented(seed, f"data/{seed}.cnf")
    shutil.copy(Path(__file__).parents[1] / "released" / "recurrent.safetensors.resume", "m.resume")
    # This is the digest that 0.2.0 saved for these files.
    saved = Checkpoint.load("m.resume")
    recipe = saved.recipe | {"data": "175776bf514e9c4d", "seed": 0, "validation": 0.3}
    dataclasses.replace(saved, recipe=recipe).save("m.resume")
    for updates in (3, 4):
        code, _, err = satlpa(f"train data -o m --resume --updates {updates}")
        assert (code, f"resuming at update {updates - 1}" in err) == (0, True)


def test_one_g2sat_comment_can_stand_for_several_templates(satlpa):
    comment = "satlpa generate g2sat: scale 1, scorer pairs, seed 1, index 0"
    for seed in range(2):
        write(generate("rand", n=9, m=9, seed=seed).with_comments([comment]), f"g/{seed}.cnf")
    assert len(group_by_source("g")) == 2
