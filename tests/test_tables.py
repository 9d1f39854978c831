"""`make tables` at a tiny size, from data to checkpoints to Markdown."""

import runpy
import shlex
import subprocess
import sys
from pathlib import Path

import satlpa
from satlpa.api import train
from satlpa.cli.main import run


def run_make(output_directory, *arguments):
    command = ["make", "--no-print-directory", "BIN=bin", "INSTALLED=", "SIZE=tiny"]
    process = subprocess.run(
        [*command, f"OUT={output_directory}", *arguments], capture_output=True, text=True
    )
    assert process.returncode == 0, process.stderr[-2000:]
    return process.stdout


def run_recipes(monkeypatch, output_directory, target):
    """Run make's recipes for `target` in this process, to import torch once. Return them."""
    recipes = run_make(output_directory, "--dry-run", target)
    for command in recipes.replace(" && mv ", "\nmv ").splitlines():
        program, *arguments = shlex.split(command)
        if program == "bin/satlpa":
            assert run(arguments) == 0
        elif program == "bin/python":
            monkeypatch.setattr(sys, "argv", arguments[1:])
            runpy.run_module(arguments[1], run_name="__main__")
        elif program != "make":  # A dry run has listed the recipes of the recursive make too.
            subprocess.run(command, shell=True, check=True)
    return recipes


def test_make_tables(tmp_path, monkeypatch):
    monkeypatch.chdir(Path(__file__).parent.parent)
    monkeypatch.setattr(train, "compare_solvers", lambda *_: [])
    run_recipes(monkeypatch, tmp_path, "tables")
    results = (tmp_path / "results.md").read_text()
    assert all(f"## Table {number}" in results for number in range(1, 8))
    assert all(word in results for word in ("paper (quoted)", "GINE", "recurrent", "Optimum"))
    assert (tmp_path / "figure1.png").stat().st_size > 0
    train_set, test_set = (
        {satlpa.read(path) for path in tmp_path.glob(f"data/*/{split}/*.cnf")}
        for split in ("train", "test")
    )
    assert (len(train_set), len(test_set), train_set & test_set) == (12, 10, set())
    assert "scripts.paper" not in run_make(tmp_path, "table1")

    monkeypatch.setenv("SOLVERS", "'my row=walksat[steps=5]'")
    assert "satlpa train" not in run_recipes(monkeypatch, tmp_path, "table2")
    assert "my row" in (tmp_path / "table2.md").read_text()
