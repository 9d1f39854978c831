"""No process that satlpa starts runs a file that merely lies in the working directory."""

import json
import subprocess
import sys

import pytest

SHADOWED_MODULES = ("random", "pickle", "selectors", "psutil", "numpy")
BENCH = "bench data --solver py:mine:solve --jobs 2 --optimum-time-limit 0 --json"
PROGRAM = """
import os, satlpa.benchmarking.bench, satlpa.runtime.processes.pool
from satlpa.cli.main import main
os.chdir("work")  # The empty entry of sys.path now stands for this directory.
main()
"""


@pytest.mark.parametrize(
    "arguments",
    [
        ["-m", "satlpa", *["bench", "data", "--solver", "cadical", "--json"]],
        ["-c", PROGRAM, *BENCH.split()],
    ],
    ids=["-m", "-c"],
)
def test_only_a_module_that_the_user_names_is_loaded_from_there(tmp_path, arguments):
    directory = tmp_path / "work"
    (directory / "data").mkdir(parents=True)
    for number in (1, 2):
        (directory / "data" / f"{number}.cnf").write_text(f"p cnf 2 2\n{number} 0\n1 2 0\n")
    for name in SHADOWED_MODULES:
        (directory / f"{name}.py").write_text(f"open('executed-{name}', 'w')")
    (directory / "mine.py").write_text(
        "import os\ndef solve(formula):\n    assert not os.environ.get('PYTHONSAFEPATH')\n"
        "    return [1, 2]"
    )
    done = subprocess.run(
        [sys.executable, *arguments],
        cwd=directory if arguments[0] == "-m" else tmp_path,
        capture_output=True,
        text=True,
    )
    assert (done.returncode, list(directory.glob("executed-*"))) == (0, []), done.stderr
    records = [json.loads(line)["solvers"] for line in done.stdout.splitlines()]
    assert [run["cost"] for record in records for run in record.values()] == [0, 0]
