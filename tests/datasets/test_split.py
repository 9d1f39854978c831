import json
import re
import shutil
from collections import Counter
from pathlib import Path

import pytest

import satlpa as library


def parse_sets(outcome):
    return {record["file"]: record["set"] for record in map(json.loads, outcome.out.splitlines())}


def test_twins_duplicates_and_copies_stay_together(satlpa):
    satlpa("generate sr -n 12 --count 40 --seed 0 -o d/sr")
    for path in Path("d/sr").iterdir():  # Without comments, only the clauses tell.
        library.write(library.read(path).with_comments([]), path)
    satlpa("augment d/sr --ve 1 --ve-share 0.9 -o d/changed --seed 0")
    for path in list(Path("d/changed").glob("*.cnf")):
        path.rename(path.with_name(f"other{path.name}"))
    shutil.copytree("d/sr", "d/again")
    found = {}
    for file, subset in parse_sets(satlpa("split d --test 0.3 --validation 0.2 --json")).items():
        found.setdefault(int(re.findall(r"\d+", file)[0]) // 2, []).append(subset)
    assert {(len(files), len(set(files))) for files in found.values()} == {(6, 1)}
    chosen = [files[0] for files in found.values()]
    assert [chosen.count(subset) for subset in ("train", "validation", "test")] == [10, 4, 6]


def test_one_seed_at_two_sizes_is_one_source(satlpa):
    for m in (40, 43):
        satlpa(f"generate rand -n 10 -m {m} --count 10 --seed 1 -o d/{m}")
    found = parse_sets(satlpa("split d --test 0.5 --json"))
    assert all(found[file.replace("d/40", "d/43")] == subset for file, subset in found.items())


@pytest.mark.parametrize("by_labels", [False, True])
def test_each_set_is_balanced(satlpa, by_labels):
    satlpa("generate rand -n 10 --ratio 5 --only balanced --count 100 --seed 0 -o d")
    for path in Path("d").iterdir() if by_labels else ():
        library.write(library.read(path).with_comments([]), path)
    labels = library.label("d", "labels.jsonl")
    sets = library.split("d", labels="labels.jsonl" if by_labels else None)
    assert [sum(labels[f].status == "SATISFIABLE" for f in files) for files in sets] == [40, 5, 5]


def test_copies_are_whole_and_an_earlier_split_is_left_alone(satlpa):
    satlpa("generate rand -n 10 -m 20 --count 3 --seed 0 -o a")
    satlpa("generate rand -n 10 -m 20 --count 3 --seed 1 -o b")
    sets = library.split(["a", "b"], "sets")
    assert [len(files) for files in sets] == [4, 1, 1]
    copies = [Path(file) for files in sets for file in files]
    assert all(copy.read_bytes() == Path(*copy.parts[2:]).read_bytes() for copy in copies)
    outcome = satlpa("split a b -o sets --seed 1")
    assert (outcome.code, "exists" in outcome.err) == (1, True)
    assert sorted(Path("sets").rglob("*.cnf")) == sorted(copies)


@pytest.mark.parametrize(
    ("options", "cause"),
    [("", "too few"), ("--test 0.6 --validation 0.4", "less than 1"), ("--labels x", "no such")],
)
def test_an_impossible_split_writes_nothing(satlpa, options, cause):
    satlpa("generate sr -n 10 --count 4 -o d")
    outcome = satlpa(f"split d -o sets {options}")
    assert cause in outcome.err
    assert not Path("sets").exists()


def test_a_bench_names_the_formulas_that_a_checkpoint_has_seen(satlpa):
    satlpa("generate rand -n 20 -m 80 --count 4 --seed 1 -o small")
    satlpa("generate rand -n 20 -m 86 --count 6 --seed 1 -o larger")
    satlpa("generate rand -n 20 -m 86 --count 3 --seed 2 -o fresh")
    library.train("small", "first.safetensors", updates=1)
    library.train("fresh/rand-0000.cnf", "second.safetensors", updates=1, init="first.safetensors")
    rows = {"first": "solve@first.safetensors", "second": "solve@second.safetensors"}
    rows["bundled"] = "solve"
    report = library.bench(["larger", "fresh"], rows, restarts=0, optimum_time_limit=0)
    counts = {key: len(files) for key, files in report.overlaps.items()}
    assert counts == {("first", "larger"): 4, ("second", "larger"): 4, ("second", "fresh"): 1}
    outcome = satlpa("bench larger --solver solve@first.safetensors --restarts 0")
    assert "trained on 4 of the 6 formulas of larger" in outcome.err


def test_a_copy_is_traced_however_it_was_made(satlpa):
    for index in range(6):
        formula = library.generate("rand", n=20, m=80, seed=index).with_comments([])
        library.write(formula, f"d/{index}.cnf")
        library.write(library.augment(formula, shuffle=True).formula, f"d/python{index}.cnf")
        satlpa(f"augment d/{index}.cnf --maxsat --shuffle -o d/soft{index}.wcnf")
    for files in library.split("d", validation=0.3, test=0.3):
        assert (len(files), len({re.findall(r"\d", file)[0] for file in files})) == (6, 2)


def test_renamed_and_converted_copies_stay_together(satlpa):
    for index in range(6):
        formula = library.generate("rand", n=20, m=80, seed=index).with_comments([])
        library.write(formula, f"d/{index}.cnf")
        renamed = library.augment(formula, seed=1, shuffle=True).formula.with_comments([])
        library.write(renamed, f"d/renamed{index}.cnf")
        Path(f"d/a{index}.opb").write_text(f"+1 a +2 b +3 c +{index + 4} d +9 e <= 12 ;")
        Path(f"d/b{index}.opb").write_text(f"+9 x1 +{index + 4} x2 +3 ~x3 +2 x4 +1 x5 <= 12 ;")
        satlpa(f"convert d/a{index}.opb -o d/c{index}.knf")
    for files in library.split("d", validation=0.3, test=0.3):
        counts = Counter((f.endswith(".cnf"), re.findall(r"\d", f)[0]) for f in files)
        assert files and all(count == (2 if is_cnf else 3) for (is_cnf, _), count in counts.items())


def test_relatives_of_an_absent_generated_template_stay_together(satlpa):
    checkpoint = Path(__file__).parents[1] / "released" / "g2sat.safetensors"
    for index in range(3):
        satlpa(f"generate rand -n 12 -m 40 --seed {index} -o t.cnf --force")
        satlpa(f"augment t.cnf --preset diverse --seed 1 -o d/walk{index}.cnf")
        command = f"generate g2sat t.cnf --keep structure --seed 1 -o d/like{index}.cnf"
        satlpa(command, "--checkpoint", checkpoint)
    numbers = [[re.findall(r"\d", file)[0] for file in files] for files in library.split("d")]
    assert sorted(numbers) == [["0", "0"], ["1", "1"], ["2", "2"]]
