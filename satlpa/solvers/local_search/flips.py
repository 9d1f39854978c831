"""What the local searches share: a starting assignment, and a cheap copy of the best one."""

import numpy as np

from satlpa.runtime.jit.arrays import Bools, Int32s
from satlpa.runtime.jit.decorators import inline
from satlpa.solvers.interface import Run


def draw_initial_assignment(run: Run) -> Bools:
    """Sample from the starting probabilities of `run`, or uniformly if it has none."""
    probabilities = 0.5 if run.start is None else run.start
    return np.random.default_rng(run.seed).random(run.formula.variables) < probabilities


@inline
def record_flip(trail: Int32s, length: int, variable: int) -> int:
    """Append `variable` to `trail` at `length`, while it has capacity. Return the new length."""
    trail[np.uint64(min(length, len(trail) - 1))] = variable
    return length + 1


@inline
def sync_best_assignment(best: Bools, values: Bools, trail: Int32s, length: int) -> None:
    """Make `best` equal to `values`, in time linear in the `length` of `trail`."""
    if length >= len(trail):
        for v in range(len(values)):
            best[v] = values[v]
    else:
        for i in range(length):
            best[trail[i]] = values[trail[i]]
