"""The examples in the manual run, in the order in which they stand."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SMALLER = {
    "--time-limit 60": "--time-limit 1",
    "--nodes 400": "--nodes 60",
    "--nodes 150": "--nodes 30",
    "--count 100 ": "--count 10 ",
}


def find_code_blocks(page, language):
    """Shell blocks that start with another program, such as make, are not run."""
    found = re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)
    return [block for block in found if language != "sh" or block.startswith("satlpa")]


@pytest.mark.parametrize(
    "page", [p for p in PAGES if find_code_blocks(p, "python")], ids=lambda p: p.name
)
def test_python_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec("\n".join(find_code_blocks(page, "python")), {})


@pytest.mark.parametrize(
    "page", [p for p in PAGES if find_code_blocks(p, "sh")], ids=lambda p: p.name
)
def test_shell_examples(page, tmp_path):
    script = "".join(find_code_blocks(page, "sh"))
    for as_written, smaller in SMALLER.items():
        script = script.replace(as_written, smaller)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    line, environment = ["bash", "-exc", script], os.environ | {"PATH": path}
    done = subprocess.run(line, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-2000:]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
