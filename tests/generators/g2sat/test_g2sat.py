import json
from pathlib import Path

import numpy as np
import pytest

import satlpa as library
from satlpa import Formula
from satlpa.analysis.sources import format_copy_note
from satlpa.formula.combine import build_disjoint_union
from satlpa.formula.overlap import compute_copied_fraction
from satlpa.generators.g2sat import hard_subformula
from satlpa.generators.g2sat.signs import increase_hardness
from satlpa.generators.g2sat.slides import split_clauses
from satlpa.solvers.cdcl.cadical import measure_effort
from satlpa.training.checkpoint import Checkpoint
from scripts.circuits import generate_circuit
from scripts.g2sat.likeness import shuffle_literals

TEMPLATE = library.generate("ca", n=160, m=600, communities=8, modularity=0.7, seed=0)


@pytest.fixture(scope="module")
def checkpoint(tmp_path_factory):
    directory = tmp_path_factory.mktemp("g2sat")
    library.write(TEMPLATE, directory / "a.cnf")
    library.write(generate_circuit(0, 20, 150, 5), directory / "b.cnf")
    return library.train(directory, directory / "m", model="g2sat", updates=80, validation=0).file


def get_variable_sets(formula):
    return [frozenset(map(abs, clause)) for clause in formula]


def count_literals(formula):
    return np.bincount(formula.codes, minlength=2 * formula.variables)


def test_training_lowers_the_loss(checkpoint):
    first = float(Path(checkpoint + ".log.csv").read_text().splitlines()[1].split(",")[-1])
    assert Checkpoint.load(checkpoint).recipe["score"] < first - 0.3


@pytest.mark.parametrize("scorer", ["pairs", "slides"])
def test_it_generates_and_does_not_copy(checkpoint, scorer):
    template = Formula.from_clauses([[x + np.sign(x) * 5 for x in c] for c in TEMPLATE], 170)
    generator = library.Generator(checkpoint, scorer)
    output, again, other = (
        generator.generate(template, keep="structure", seed=seed) for seed in (1, 1, 2)
    )
    assert output == again != other
    assert output.variables == 170
    assert np.abs(count_literals(output) - count_literals(template)).sum() <= 0.02 * len(
        template.literals
    )
    assert list(map(len, get_variable_sets(output))) == output.lengths.tolist()
    assert len({frozenset(clause) for clause in output}) == len(output)
    known = set(get_variable_sets(template))
    assert np.mean([clause in known for clause in get_variable_sets(output)]) < 0.2


def test_the_output_keeps_the_communities_that_a_shuffle_loses(checkpoint):
    output = library.Generator(checkpoint).generate(TEMPLATE, keep="structure", seed=0)
    real, generated, baseline = (
        library.stats(f).vig_modularity for f in (TEMPLATE, output, shuffle_literals(TEMPLATE))
    )
    assert abs(generated - real) < abs(baseline - real) / 3


@pytest.mark.parametrize("scale", [0.5, 2.5])
def test_scale_multiplies_the_size(checkpoint, scale):
    output = library.Generator(checkpoint).generate(TEMPLATE, keep="structure", scale=scale, seed=0)
    assert output.variables == 160 * scale
    assert len(output) == pytest.approx(600 * scale, rel=0.15)


def test_exchanging_signs_removes_a_trivial_core_and_keeps_the_counts():
    base = library.generate("rand", n=120, m=480, seed=0)
    trivial = Formula.from_clauses([*base, [1, 2], [-1, 2], [-2, 3], [-2, -3]])
    hardened = increase_hardness(trivial, 100, 0)
    assert measure_effort(trivial, 1000).conflicts <= 10 < measure_effort(hardened, 1000).conflicts
    assert get_variable_sets(hardened) == get_variable_sets(trivial)
    assert count_literals(hardened).tolist() == count_literals(trivial).tolist()


def test_a_positive_pair_was_one_clause_and_a_negative_one_was_not():
    example = split_clauses(TEMPLATE, np.random.default_rng(0))
    origin = dict(zip(example.nodes, np.repeat(np.arange(600), 3), strict=True))
    assert len(example.u) > 0
    for u, positive, negative in zip(*example[2:], strict=True):
        assert origin[u] == origin[positive] != origin[negative]
        assert u != positive


def test_the_command_names_outputs_and_reports_bad_templates(satlpa, checkpoint):
    library.write(library.generate("rand", n=30, m=120, seed=0), "real/a#1.cnf.gz")
    Path("real/tiny.cnf").write_text("p cnf 3 3\n1 0\n-1 2 0\n-1 2 0\n")
    Path("real/empty.cnf").write_text("p cnf 0 0\n")
    line = f"generate g2sat --checkpoint {checkpoint} --seed 0"
    code, _, err = satlpa(line, "real", "--count", 2, "--only", "sat", "-o", "out")
    assert (code, err.count("error"), "empty.cnf" in err) == (1, 1, True)
    names = {path.name for path in Path("out").iterdir()}
    assert names == {f"{stem}-000{i}.cnf" for stem in ("a#1", "tiny") for i in (0, 1)}
    piped = satlpa(line, stdin=library.dimacs(TEMPLATE)).out
    assert json.loads(satlpa("stats --json", stdin=piped).out)["variables"] > 130
    assert "not a solver's" in satlpa("solve real/tiny.cnf --checkpoint", checkpoint).err


def make_hard_template(only):
    """Two communities, of which only the first can be in a core."""
    hard = library.generate("rand", n=90, ratio=4.3, only=only, seed=3)
    easy = library.generate("ca", n=160, m=400, communities=8, seed=0)
    return build_disjoint_union([hard, easy]).formula


def measure_median_conflicts(formula):
    """On a satisfiable formula, one run may be lucky."""
    return np.median(
        [hard_subformula.count_shuffled_conflicts(formula, seed, 10**6) for seed in range(5)]
    )


@pytest.mark.parametrize("scale", [1, 2.5])
@pytest.mark.parametrize("only", ["sat", "unsat"])
def test_the_default_keeps_the_status_and_says_so(checkpoint, only, scale):
    template, generator = make_hard_template(only), library.Generator(checkpoint)
    real = measure_effort(template, 10**6)
    for seed in range(2):
        output = generator.generate(template, seed=seed, scale=scale)
        own = measure_effort(output, 10**6)
        assert f"satlpa status {own.status}" in output.comments
        assert own.status == real.status
        assert measure_median_conflicts(output) > measure_median_conflicts(template) / 5
        assert compute_copied_fraction(output, template) <= 0.5
        assert 0.75 * scale < len(output) / len(template) < 1.3 * scale
        assert only == "sat" or "merged 0%" not in " ".join(output.comments)


def test_an_undecided_template_gives_no_label_and_loses_no_clause(checkpoint, monkeypatch):
    monkeypatch.setattr("satlpa.generators.g2sat.hard_subformula._DECISION_CONFLICT_LIMIT", 1)
    template = library.generate("rand", n=60, ratio=4.5, only="unsat", seed=0)
    output = library.Generator(checkpoint).generate(template, seed=0)
    assert not any("status" in comment for comment in output.comments)
    assert measure_effort(output, 10**6).satisfiable is False


@pytest.mark.parametrize("options", ["", "--keep structure", "--keep structure --only sat"])
def test_an_output_names_its_template_as_its_source(satlpa, checkpoint, options):
    library.write(TEMPLATE, "t.cnf")
    satlpa(f"generate g2sat t.cnf --checkpoint {checkpoint} --seed 0 -o like.cnf {options}")
    assert format_copy_note(TEMPLATE) in library.read("like.cnf").comments


def test_a_large_template_gets_fewer_conflicts(monkeypatch):
    template, budgets = library.generate("rand", n=250, ratio=4.3, seed=0), []
    monkeypatch.setattr(hard_subformula, "_FULL_BUDGET_MAX_LITERALS", len(template.literals) // 5)
    monkeypatch.setattr(
        hard_subformula,
        "measure_effort",
        lambda f, conflict_limit: budgets.append(conflict_limit) or measure_effort(f, 1),
    )
    assert (hard_subformula.find_hard_subformula(template).conflicts, budgets) == (4000, [10_000])


def test_another_status_requires_merging_all_clauses(checkpoint):
    template, generator = make_hard_template("unsat"), library.Generator(checkpoint)
    assert measure_effort(generator.generate(template, only="sat", seed=0), 10**6).satisfiable
    with pytest.raises(library.SatlpaError, match="cannot be met"):
        generator.generate(template, keep="hardness", only="sat")
