"""Repairing a roster from its earlier answer, after one of its assignments is forbidden."""

import time
from argparse import Namespace
from pathlib import Path

import numpy as np

import satlpa
from satlpa import Result, Status
from satlpa.formula.constraint_model import Problem
from scripts.measure import print_table

SEED = 700_006
"""No constant was chosen on these rosters."""
NURSE_COUNT, FORBIDDEN_COUNT = 60, 6
SECONDS, COUNT = 3.0, 2


def find_first_answer(problem: Problem, initial: Result, assumptions: list[int]) -> Result:
    """Search `problem` from `initial` until an answer is feasible under `assumptions`."""
    return satlpa.solve(
        problem,
        initial=initial,
        assumptions=assumptions,
        callback=lambda result: result.status != Status.UNKNOWN,
    )


def measure_repair(problem: Problem, old: Result, variable: int) -> tuple[float, int, int]:
    """Return the CPU seconds, the changed variables and the rise in cost, without `variable`."""
    started = time.process_time()
    new = find_first_answer(problem, old, [-variable])
    seconds = time.process_time() - started
    return seconds, int((new.assignment != old.assignment).sum()), new.cost - old.cost


def run(options: Namespace, _temporary_directory: Path) -> None:
    rng, samples, variable_counts = np.random.default_rng(SEED), {}, {}
    for index in range(options.count or COUNT):
        roster = satlpa.generate("rostering", nurses=NURSE_COUNT, seed=SEED, index=index)
        solved = satlpa.solve(roster, time_limit=options.seconds or SECONDS)
        forbidden = rng.choice(np.flatnonzero(solved.assignment) + 1, FORBIDDEN_COUNT).tolist()
        for name, problem in (("OPB", roster), ("Encoded as WCNF", roster.to_cnf())):
            old = find_first_answer(problem, solved, [])
            measure_repair(problem, old, forbidden[0])  # This loads the kernels.
            samples.setdefault(name, []).extend(measure_repair(problem, old, v) for v in forbidden)
            variable_counts[name] = problem.variables
    rows = [
        [name, f"{variable_counts[name]:,}", *(f"{c.min():.3g} to {c.max():.3g}" for c in columns)]
        for name, columns in ((name, np.transpose(each)) for name, each in samples.items())
    ]
    header = ["roster", "variables", "CPU seconds", "variables changed", "rise in cost"]
    print_table(f"The first feasible answer for {NURSE_COUNT} nurses", header, rows)
