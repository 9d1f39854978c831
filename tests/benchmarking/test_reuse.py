"""Which stored runs a bench may use again."""

from pathlib import Path

import pytest

import satlpa as library
from satlpa.benchmarking import runner


@pytest.fixture(autouse=True)
def data(satlpa):
    Path("data").mkdir()
    Path("data/a.cnf").write_text("p cnf 1 1\n1 0\n")
    Path("data/b.cnf").write_text("p cnf 1 2\n1 0\n1 0\n")


def run_bench(*rows, **options):
    report = library.bench("data", rows, records="r", restarts=0, optimum_time_limit=0, **options)
    return report.costs("data", rows[0]), report.reused


def test_new_weights_behind_a_module_are_noticed():
    Path("net.py").write_text("LITERAL = int(open('weights').read())\nf = lambda _: [LITERAL]\n")
    Path("weights").write_text("-1")
    assert run_bench("py:net.py:f", "walksat") == ([1, 2], 0)
    Path("weights").write_text("1")
    assert run_bench("py:net.py:f", "walksat") == ([0, 0], 2)


def test_reuse_on_request_still_notices_a_changed_file(satlpa):
    line = "bench data --optimum-time-limit 0 --solver"
    Path("answer").write_text("s UNKNOWN\nv -1 0\n")
    assert "reused 0 of 2 runs" in satlpa(line, "cmd:cat answer").err
    assert "reused 0 of 2 runs" in satlpa(line, "cmd:cat answer").err
    assert "reused 2 of 2 runs" in satlpa(line, "cmd:cat answer", "--reuse-all").err
    Path("answer").write_text("v 1 0\n")
    assert "reused 0 of 2 runs" in satlpa(line, "cmd:cat answer", "--reuse-all").err


def test_only_the_interrupted_bench_resumes_and_only_once(monkeypatch):
    def run_or_interrupt(task, run_task=runner.run_task):
        if task.runs[0].path.endswith("b.cnf"):
            raise KeyboardInterrupt
        return run_task(task)

    def run_interrupted_bench():
        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(runner, "run_task", run_or_interrupt)
            run_bench(row)

    row = "cmd:echo v 1 0"
    run_interrupted_bench()
    assert [run_bench(row), run_bench(row)] == [([0, 0], 1), ([0, 0], 0)]
    run_interrupted_bench()
    assert run_bench(row, "walksat") == ([0, 0], 0)


@pytest.mark.parametrize(
    "name",
    ["solvers/descent/run.py", "solvers/descent/adaptive.json", "neural/recurrent.safetensors"],
)
def test_our_own_runs_depend_on_our_source_and_weights(monkeypatch, tmp_path, name):
    reused = []
    for copy, text in enumerate(["old", "old", "new"]):
        file = tmp_path / str(copy) / name
        file.parent.mkdir(parents=True)
        file.write_text(text)
        monkeypatch.setattr(runner, "_PACKAGE_DIRECTORY", tmp_path / str(copy))
        reused.append(run_bench("walksat")[1])
    assert reused == [0, 2, 0]
