"""Simulated annealing, as a baseline. A step is a sweep over the variables.

Each flip is taken by Metropolis's rule. What it would cost is kept up to date for every variable,
so a rejection takes one comparison. The temperature falls linearly, and then drops.
"""

import numpy as np

from satlpa.formula.formula import Formula
from satlpa.objective.scaling import compute_search_weights
from satlpa.runtime.jit.allocation import zeros
from satlpa.runtime.jit.arrays import Bools, Float32s, Float64s, Int32s, Int64s, UInt64s
from satlpa.runtime.jit.decorators import kernel
from satlpa.runtime.jit.random import create_rng, draw_bits
from satlpa.solvers.interface import Candidate, Run, SingleRunSolver, Slices
from satlpa.solvers.local_search.flips import (
    draw_initial_assignment,
    record_flip,
    sync_best_assignment,
)

PROGRESS_KNOTS, TEMPERATURES = (0.0, 0.97, 1.0), (0.33, 0.14, 0.03)
"""Tuned on random 3-SAT at ratios 4.2 and 6, and scaled by the size of a flip's typical cost."""
_DRAW_BITS = 12
_EXPONENTIAL = -np.log((np.arange(1 << _DRAW_BITS) + 0.5) / (1 << _DRAW_BITS))
_HARD_FACTOR = 3


class Annealing(SingleRunSolver):
    """Reports the best assignment that a run has passed through."""

    def get_default_steps(self, formula: Formula) -> int:
        return max(1000, formula.variables**2 // 100)

    def execute_run(self, run: Run) -> Slices:
        formula, values, rng = run.formula, draw_initial_assignment(run), create_rng(run.seed)
        factors = np.where(formula.hard, _HARD_FACTOR, 1).astype(np.float32)
        balanced = compute_search_weights(formula) * factors
        weights = compute_search_weights(formula, dominant=True) * factors
        field = np.sum(balanced**2 * formula.lengths / 2.0 ** np.minimum(formula.lengths, 30))
        scale = (field / formula.variables / 1.6) ** 0.5
        rows, deltas, statistics = _initialize_counts(
            formula.literals, formula.offsets, weights, values
        )
        best, trail = values.copy(), np.empty(formula.variables // 8 + 1, np.int32)
        arrays = formula.literals, formula.offsets, *formula.occurrences, weights
        reported_cost = None
        for _, steps, before, after in self.split_run(run, first=16):
            temperatures = scale * np.interp(
                np.linspace(before, after, steps), PROGRESS_KNOTS, TEMPERATURES
            )
            _run_sweeps(
                *arrays,
                values,
                rows,
                deltas,
                statistics,
                best,
                trail,
                temperatures,
                _EXPONENTIAL,
                rng,
            )
            yield [] if statistics[1] == reported_cost else [Candidate(run, best)]
            reported_cost = statistics[1]


@kernel
def _initialize_counts(
    literals: Int32s, offsets: Int64s, weights: Float32s, values: Bools
) -> tuple[Int32s, Float64s, Float64s]:
    """Return each clause's count and XOR of true variables, each flip's cost, and statistics."""
    rows, deltas, cost = zeros((len(weights), 2), np.int32), zeros(len(values), np.float64), 0.0
    for c in range(len(rows)):
        clause = literals[offsets[c] : offsets[c + 1]]
        for literal in clause:
            if values[abs(literal) - 1] == (literal > 0):
                rows[c, 0], rows[c, 1] = rows[c, 0] + 1, rows[c, 1] ^ (abs(literal) - 1)
        if rows[c, 0] == 1:
            deltas[rows[c, 1]] += weights[c]
        elif rows[c, 0] == 0 and len(clause):
            cost += weights[c]
            for literal in clause:
                deltas[abs(literal) - 1] -= weights[c]
    return rows, deltas, np.array([cost, cost, 0.0])


@kernel
def _run_sweeps(
    literals: Int32s,
    offsets: Int64s,
    starts: Int32s,
    clauses: Int32s,
    weights: Float32s,
    values: Bools,
    rows: Int32s,
    deltas: Float64s,
    statistics: Float64s,
    best: Bools,
    trail: Int32s,
    temperatures: Float64s,
    exponential: Float64s,
    rng: UInt64s,
) -> None:
    u = np.uint32
    cost, min_cost, length = statistics[0], statistics[1], int(statistics[2])
    for temperature in temperatures:
        for v in range(len(values) if min_cost > 1e-9 else 0):
            delta, draw = deltas[v], draw_bits(rng) >> np.uint64(64 - _DRAW_BITS)
            if delta >= temperature * exponential[draw] or (delta == 0 and draw & np.uint64(1)):
                continue
            now_false, now_true = u(2 * v + 1 - values[v]), u(2 * v + values[v])
            values[v] = not values[v]
            for literal, change in ((now_false, -1), (now_true, 1)):
                for i in range(starts[literal], starts[literal + 1]):
                    c = u(clauses[u(i)])
                    before, after = rows[c, 1], rows[c, 1] ^ v
                    others = rows[c, 0] + min(0, change)
                    rows[c, 0], rows[c, 1] = rows[c, 0] + change, after
                    critical_variable = (after if change < 0 else before) * (others == 1)
                    deltas[u(critical_variable)] -= change * weights[c] * (others == 1)
                    if others == 0:
                        for j in range(offsets[c], offsets[c + 1]):
                            deltas[u(abs(literals[np.uint64(j)]) - 1)] += change * weights[c]
            deltas[v], cost, length = -delta, cost + delta, record_flip(trail, length, v)
            if cost < min_cost - 1e-9:
                sync_best_assignment(best, values, trail, length)
                min_cost, length = cost, 0
    statistics[0], statistics[1], statistics[2] = cost, min_cost, length
