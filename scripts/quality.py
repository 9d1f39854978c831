"""The bundled models against RC2's optimum, on fresh formulas of the paper's five distributions.

Usage: python -m scripts.quality [SEED] [COUNT]
"""

import sys
import time

import numpy as np
from pysat.examples.rc2 import RC2
from pysat.formula import WCNF

import satlpa
from scripts.measure import print_table
from scripts.paper.distributions import DISTRIBUTIONS

SEARCHES = {
    "descent": {},
    "recurrent": {"checkpoint": "recurrent"},
    "recurrent, 1 run": {"checkpoint": "recurrent", "restarts": 0},
}
"""The first two are each model with its default budget and strategy."""


def compute_optimum(formula: satlpa.Formula) -> int:
    """RC2 as it comes, in this process, so that nothing but its own work is timed."""
    soft = WCNF()
    soft.extend(list(formula), weights=[1] * len(formula))
    with RC2(soft) as solver:
        solver.compute()
        return solver.cost


def main(seed: int = 1, count: int = 100) -> None:
    for options in SEARCHES.values():  # Load the kernels.
        satlpa.solve(satlpa.generate("rand", n=20, m=200, seed=0), **options)
    rows = []
    for distribution in DISTRIBUTIONS.values():
        formulas = [distribution.draw(seed, index) for index in range(count)]
        start = time.perf_counter()
        best = np.mean([compute_optimum(formula) for formula in formulas])
        row = [distribution.title, best, time.perf_counter() - start]
        for options in SEARCHES.values():
            start = time.perf_counter()
            cost = np.mean([result.cost for result in satlpa.solve(formulas, **options)])
            row += [f"{cost - best:.2f}", time.perf_counter() - start]
        rows.append(row)
    header = ["distribution", "optimum", "RC2, s"]
    for name in SEARCHES:
        header += [f"{name}: excess", "s"]
    print_table(f"{count} formulas each, seed {seed}", header, rows)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
