"""Several seeds reach the solvers, and the options that compare solvers work end to end."""

import json
from pathlib import Path

import pytest

import satlpa as library
from satlpa.benchmarking.rows import Row

QUICK = {"restarts": 0, "optimum_time_limit": 0}


@pytest.fixture(autouse=True)
def data(satlpa):
    Path("data").mkdir()
    for seed in range(2):
        library.write(library.generate("rand", n=40, m=172, seed=seed), f"data/{seed}.cnf")


def test_more_seeds_reuse_the_first_and_each_is_a_bench_of_its_own():
    def run_bench(**options):
        return library.bench("data", ["walksat"], steps=3, **QUICK, **options)

    assert run_bench(seed=7, seeds=3, records="r").reused == 0
    report = run_bench(seed=7, seeds=5, records="r")
    costs = [run.cost for run in report.runs["walksat", "data/0.cnf"]]
    assert (report.reused, len(set(costs)) > 1) == (6, True)
    assert costs == [run_bench(seed=seed).costs("data", "walksat")[0] for seed in range(7, 12)]


def test_only_the_rows_that_take_a_seed_run_again(satlpa):
    Path("noting.py").write_text("def f(_, seed):\n    print(seed, file=open('seeds', 'a'))\n")
    rows = ["py:noting.py:f", "cmd:sh -c 'echo {seed} >>seeds'", "cmd:true", "cadical", "kissat"]
    line = "bench data/0.cnf --seeds 3 --restarts 0 --optimum-time-limit 0 --json"
    _, out, err = satlpa(line, *(f"--solver={row}" for row in rows))
    seeds = [[run["seed"] for run in row["runs"]] for row in json.loads(out)["solvers"].values()]
    assert seeds == [[0, 1, 2], [0, 1, 2], [0], [0, 1, 2], [0]]
    given = Path("seeds").read_text().split()
    assert (len(given), len(set(given)), err.count("takes no seed")) == (6, 3, 2)


def test_the_seed_changes_the_search_of_cadical():
    formula = library.generate("rand", n=220, m=920, seed=8)
    portfolio = Row.parse("cadical").request.create_portfolio()
    models = [tuple(portfolio.search([formula], seed)[0].assignment) for seed in (0, 0, 1)]
    assert models[0] == models[1] != models[2]


def test_tables_and_plots_from_one_command(satlpa):
    line = "bench data --solver walksat --solver few=walksat[steps=1] --restarts 1 --seeds 2"
    line += " --optimum-time-limit 0 --compact --against few --measure cost"
    code, out, _ = satlpa(line, "--plot", "cactus.svg", "--plot", "scatter.pdf")
    assert (code, "95% interval" in out, "PAR-2" in out) == (0, True, False)
    assert "formulas solved" in Path("cactus.svg").read_text()
    assert Path("scatter.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--seeds 0", "--seeds"),
        ("--seeds 1000000000", "from 1 to"),
        ("--against nobody", "which has 'walksat'"),
        ("--against walksat", "at least two"),
        ("--plot scatter.png", "at least two"),
        ("--plot a.png --plot a.png", "named twice"),
        ("--plot a.png --plot-kind curve --plot-kind cactus", "once for each"),
        ("--compact -o t.csv", "not CSV"),
    ],
)
def test_bad_options_are_refused_before_any_run(satlpa, options, cause):
    code, out, err = satlpa(f"bench data --solver walksat {options}")
    assert (code, out, err.count("\n"), cause in err) == (2, "", 1, True)
    assert not Path("satlpa-records.jsonl").exists()
