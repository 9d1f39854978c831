"""`solve` and `optimize` beside Walksat v56, probSAT and annealing, on one core."""

import re
import statistics
import subprocess
import time
from argparse import Namespace
from pathlib import Path

import numpy as np

import satlpa
from satlpa.runtime.files.inputs import find_inputs
from scripts.measure import check_peer, print_table

SEEDS, MANY_SEEDS = range(1, 6), range(1, 26)
"""One hard file can decide the time for a whole directory, so that takes many seeds."""
_TIMEOUT_SECONDS = 20.0
_SATLPA_SOLVERS = ("solve", "optimize")


def _time_command(command: list[object], text: str) -> tuple[float, str]:
    start = time.perf_counter()
    completed = subprocess.run(list(map(str, command)), input=text, capture_output=True, text=True)
    return time.perf_counter() - start, completed.stdout


def _time_walksat(
    program: str, formula: satlpa.Formula, seed: int, file: Path
) -> tuple[float, bool]:
    """It has a fixed seed and stops after a million flips, so it gets the clauses shuffled anew."""
    rng, clauses, total = np.random.default_rng(seed), list(formula), 0.0
    while total < _TIMEOUT_SECONDS:
        text = satlpa.dimacs(satlpa.Formula.from_clauses(rng.permutation(clauses).tolist()))
        seconds, output = _time_command([program], text)
        total += seconds - min(_time_command([program], "p cnf 1 1\n1 0\n")[0] for _ in range(2))
        if "ASSIGNMENT FOUND" in output:
            return total, True
    return total, False


def _time_probsat(
    program: str, formula: satlpa.Formula, seed: int, file: Path
) -> tuple[float, bool]:
    satlpa.write(formula, file)
    seconds, output = _time_command(["timeout", _TIMEOUT_SECONDS, program, file, seed], "")
    loading = min(
        _time_command([program, "--runs=1", "--maxflips=1", file, seed], "")[0] for _ in range(2)
    )
    return seconds - loading, "s SATISFIABLE" in output


def _time_satlpa(
    function: str, formula: satlpa.Formula, seed: int, file: Path
) -> tuple[float, bool]:
    start = time.perf_counter()
    cost = getattr(satlpa, function)(
        formula.with_comments([]), time_limit=_TIMEOUT_SECONDS, seed=seed
    ).cost
    return time.perf_counter() - start, cost == 0


def run_satisfiable_suite(options: Namespace, temporary_directory: Path) -> None:
    """The time to satisfy files of random 3-SAT, less each peer's start-up."""
    solvers = {name: (_time_satlpa, name) for name in _SATLPA_SOLVERS}
    for name, run, program in (
        ("Walksat", _time_walksat, options.walksat),
        ("probSAT", _time_probsat, options.probsat),
    ):
        solvers |= {name: (run, program)} if check_peer(name, program) else {}
    if not check_peer("satisfiable formulas", options.formulas and options.formulas[0]):
        return
    rows = []
    for path in options.formulas:
        formulas = [satlpa.read(entry.path).with_comments([]) for entry in find_inputs(path)]
        for name in _SATLPA_SOLVERS:
            getattr(satlpa, name)(formulas[0], restarts=1, steps=8)
        rows.append([Path(path).name.partition(".")[0]])
        for run, program in solvers.values():
            runs = [
                [run(program, f, seed, temporary_directory / "f.cnf") for f in formulas]
                for seed in MANY_SEEDS
            ]
            totals = [sum(seconds for seconds, _ in row) for row in runs]
            missed = sum(not solved for row in runs for _, solved in row)
            spread = f"{statistics.fmean(totals):.3f} ({min(totals):.3f} to {max(totals):.3f})"
            rows[-1].append(spread + f", {missed} unsolved" * (missed > 0))
    print_table("Seconds to satisfy all: mean (range) over seeds", ["formulas", *solvers], rows)


def run_large_suite(options: Namespace, temporary_directory: Path) -> None:
    """The cost that we reach in half the time that the peers get."""
    seconds, rows, file = options.seconds, [], temporary_directory / "f.cnf"
    has_probsat = check_peer("probSAT", options.probsat)
    for n, ratio in ((100_000, 4.2), (10_000, 6.0)):
        costs: dict[str, list[int]] = {}
        for seed in SEEDS:
            formula = satlpa.generate("rand", n=n, m=round(n * ratio), seed=seed)
            satlpa.write(formula.with_comments([]), file)
            for row, limit in (
                dict.fromkeys(_SATLPA_SOLVERS, seconds / 2) | {"annealing": seconds}
            ).items():
                report = satlpa.bench(
                    {"f": file}, [row], time_limit=limit, optimum_time_limit=0, seed=seed
                )
                if report.line("f", row).starved:
                    raise SystemExit("A run was starved of CPU. Run this suite on a quiet machine.")
                costs.setdefault(f"{row}, {limit:g} s", []).extend(report.costs("f", row))
            if has_probsat:
                line = ["timeout", "--signal=INT", seconds, options.probsat, file, seed]
                best = re.findall(r"best\(\s*(\d+)\)", _time_command(line, "")[1])
                costs.setdefault(f"probSAT, {seconds:g} s", []).append(min(map(int, best)))
        spreads = (f"{statistics.fmean(c):,.0f} ({min(c):,} to {max(c):,})" for c in costs.values())
        rows.append([f"rand3({n:,}, ratio {ratio:g})", *spreads])
    print_table("Violated clauses: mean (range) over five formulas", ["formula", *costs], rows)
