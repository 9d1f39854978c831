"""The steps in docs/architecture.md are all that it takes to add a solver or an augmentation."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent
STEPS = re.compile(
    r"Write `(\S+)`:\n\n```python\n(.*?)```\n\nAdd an entry to `(\S+)`:\n\n```text\n(.*?)```",
    re.DOTALL,
)
USE = """
import satlpa
from satlpa.cli.main import run

open("f.cnf", "w").write("p cnf 3 2\\n1 2 0\\n-2 3 0\\n")
run("augment f.cnf --preset none --dc 1 --dc-share 1 -o twice.cnf --json".split())
run("optimize twice.cnf --method guessing --no-simplify --json".split())
run("bench f.cnf --solver guessing --solver optimize:guessing:aug[dc=1] --json".split())
assert len(satlpa.augment(satlpa.read("f.cnf"), preset="none", dc=1).formula) == 3
assert satlpa.optimize(satlpa.read("f.cnf"), method="guessing", dc=1).found_by == "guessing"
"""


def test_a_solver_and_an_augmentation_are_one_file_and_one_entry(tmp_path):
    shutil.copytree(ROOT / "satlpa", tmp_path / "satlpa")
    steps = STEPS.findall((ROOT / "docs" / "architecture.md").read_text())
    assert len(steps) == 2
    for file, code, registry, entry in steps:
        (tmp_path / file).write_text(code)
        text = (tmp_path / registry).read_text()
        (tmp_path / registry).write_text(text.replace("    },\n)", entry + "    },\n)", 1))
    done = subprocess.run([sys.executable, "-c", USE], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-2000:]
    augmented, solved, benched = map(json.loads, done.stdout.splitlines())
    assert (augmented["clauses"], augmented["summary"]) == (4, "DC repeated 2 clauses")
    assert (solved["cost"], solved["found_by"]) == (0, "guessing")
    assert [run["cost"] for run in benched["solvers"].values()] == [0, 0]
