"""The figures of `make studies`, from runs whose outcomes are known."""

import pytest

import satlpa
from satlpa.runtime.files.inputs import Input
from scripts.studies import ablation, maxsat, random, structured, trained
from scripts.studies.__main__ import main
from scripts.studies.race import format_par2
from scripts.studies.runners import Outcome


def test_a_late_model_counts_as_none():
    runs = [Outcome(0, 0.5), Outcome(0, 1.1), Outcome(3, 0.2), Outcome(None, 1.0)]
    assert format_par2(runs, 1.0) == "1.62 (1)"


def test_shortfall_is_from_the_best_of_any_run_on_each_formula():
    costs = [
        {"trained": [10, 12], "peer": [14, 14], "lost": [None, 11]},
        {"trained": [7, 7], "peer": [5, 9], "lost": [5, 5]},
    ]
    results = [{name: [Outcome(c, 1) for c in each[name]] for name in each} for each in costs]
    assert trained.format_cost_gaps(results) == ["1.5", "3.0", "1 of 4 infeasible"]


@pytest.mark.parametrize(
    ("name", "family"), [("a/ii8.cnf", "a"), ("ii8a1.cnf.xz", "ii"), ("3blocks.cnf", "3blocks")]
)
def test_family_of_a_file(name, family):
    assert structured.get_family_name(Input(name, name)) == family


def test_screening_asks_each_solver_once(tmp_path):
    formula, cache, calls = satlpa.Formula.from_clauses([[1]]), tmp_path / "cache.json", []

    def create_runner(cost):
        return lambda *_: calls.append(cost) or Outcome(cost, 0)

    weak, strong = {"weak": create_runner(1)}, {"strong": create_runner(0)}
    verdicts = [random.has_model(formula, r, 1, cache) for r in (weak, weak | strong, strong)]
    assert (verdicts, calls) == ([False, True, True], [1, 0])


def test_the_ablation_of_online_adaptation_changes_only_its_own_search():
    formula = satlpa.generate("rand", n=1000, m=4500, seed=0)

    def solve(formula, time_limit, seed):
        options = {"restarts": 3, "steps": 512, "finish": "none"}
        return [satlpa.solve(formula, seed=seed + i, **options).model for i in range(2)]

    before = solve(formula, None, 0)
    assert ablation.disable_adaptation(solve)(formula, None, 0) != before == solve(formula, None, 0)


def test_maxsat_against_known_costs(tmp_path, capsys):
    (tmp_path / "f.wcnf").write_text("h 1 2 0\n5 -1 0\n7 -2 0\n")
    (costs := tmp_path / "costs.csv").write_text("file,cost\nsome/f.wcnf.xz,3\n")
    main(
        [
            "maxsat",
            "--wcnf",
            str(tmp_path),
            "--costs",
            str(costs),
            "--seconds",
            "0.2",
            "--seeds",
            "1",
        ]
    )
    assert capsys.readouterr().out.replace(" ", "").endswith("|total||2.0|2.0|\n")
    with pytest.raises(satlpa.SatlpaError, match="g needs one row"):
        maxsat.read_best_costs(costs, ["g"])
