"""Measure what a step of each solver takes, into satlpa/solvers/timings.json.

Usage: python -m scripts.timings [NAME...], on a quiet machine. By default, every row.
"""

import json
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from scipy.optimize import nnls

import satlpa
from satlpa import Formula
from satlpa.api.checkpoints import load_solver
from satlpa.augmentations.simplify import run_simplifying_rounds
from satlpa.solvers.interface import Run, Solver
from satlpa.solvers.registry import SOLVERS, create_solver
from satlpa.solvers.timings import TABLE, TIMINGS, Timing
from scripts.benchmarks.inputs import train_checkpoint

CACHED = [(3, 100, 6), (3, 1000, 6), (3, 3000, 5), (2, 3000, 3), (5, 300, 30), (4, 1000, 14)]
LARGE = (3, 500_000, 5)
"""Clause length, variables and ratio. None is satisfiable, so no run ends early."""
PARTS = [name for name in Timing._fields if name != "cache_penalty"]
SECONDS = 0.3


def measure_step_seconds(solver: Solver, formula: Formula) -> float:
    """The time of a step, with its share of setting up and rounding, in a run that is not short."""
    steps = max(128 if solver.anneals else 16, int(SECONDS / solver.estimate_step_seconds(formula)))
    if isinstance(solver, SOLVERS["adam"].load()):
        steps = min(steps, 100)  # It stops by itself after that, once it has converged.
    start = time.process_time()
    for _ in solver.search([Run(formula, 0, steps)]):
        pass
    return (time.process_time() - start) / steps


def round_seconds(formula: Formula) -> float:
    start = time.process_time()
    next(run_simplifying_rounds(formula.with_comments([]), 0))
    return time.process_time() - start


def fit_timings(measure: Callable[[Formula], float]) -> dict[str, float]:
    """The parts with the least relative error on cached formulas, and then the cache's penalty."""
    *cached, large = (
        satlpa.generate("rand", k=k, n=n, m=n * ratio, seed=0) for k, n, ratio in (*CACHED, LARGE)
    )
    seconds = np.array([min(measure(formula) for _ in range(2)) for formula in cached])
    terms = np.array([[Timing(**{part: 1}).estimate_seconds(f) for part in PARTS] for f in cached])
    timing = Timing(*nnls(terms / seconds[:, None], np.ones(len(cached)))[0])
    without, with_one = (timing._replace(cache_penalty=p).estimate_seconds(large) for p in (0, 1))
    penalty = max(0, (measure(large) - without) / (with_one - without))
    parts = timing._replace(cache_penalty=penalty)._asdict()
    return {name: float(f"{value:.2g}") for name, value in parts.items() if value}


def create_timer(name: str, temporary_directory: Path) -> Callable[[Formula], float]:
    if name == "simplifying":
        return round_seconds
    solver = (
        create_solver(name)
        if name in SOLVERS
        else load_solver(train_checkpoint(name, temporary_directory), "cpu")
    )
    return partial(measure_step_seconds, solver)


def main(names: list[str]) -> None:
    table = json.loads(TABLE.read_text())
    with tempfile.TemporaryDirectory() as temporary_directory:
        for name in names or TIMINGS:
            table[name] = fit_timings(create_timer(name, Path(temporary_directory)))
            print(name, table[name])
    rows = ",\n".join(f"  {json.dumps(name)}: {json.dumps(row)}" for name, row in table.items())
    TABLE.write_text(f"{{\n{rows}\n}}\n")


if __name__ == "__main__":
    main(sys.argv[1:])
