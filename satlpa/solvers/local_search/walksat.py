"""WalkSAT (Selman, Kautz and Cohen, 1994), with noise 0.5. A step is a flip.

From a random violated clause, flip a variable that breaks nothing if there is one. Otherwise flip,
with equal probability, a random one or one that breaks least. With weights, breaks are weighed and
a violated hard clause is preferred, and then one above the lightest tier. Each clause keeps the XOR
of its true variables, which names the last one.
"""

from functools import partial

import numpy as np

from satlpa.formula.formula import Formula
from satlpa.objective.scaling import compute_integer_weights
from satlpa.objective.tiers import find_tiers
from satlpa.runtime.jit.allocation import empty, zeros
from satlpa.runtime.jit.arrays import Bools, Int32s, Int64s, UInt64s
from satlpa.runtime.jit.decorators import inline, kernel
from satlpa.runtime.jit.random import create_rng, draw_bits, draw_integer
from satlpa.solvers.interface import Candidate, Run, SingleRunSolver, Slices
from satlpa.solvers.local_search.flips import (
    draw_initial_assignment,
    record_flip,
    sync_best_assignment,
)

_VIOLATED, _COST, _BEST, _TRAIL = range(4)
_MAX_HARD_DRAWS = 32
_VISITS_PER_SLICE = 3_000_000
"""A slice is bounded in literals and clauses visited, since one flip may visit any number."""


class WalkSat(SingleRunSolver):
    """Reports the best assignment that a run has passed through."""

    name = "walksat"

    def get_default_steps(self, formula: Formula) -> int:
        return max(100_000, 10 * formula.variables**2)

    def execute_run(self, run: Run) -> Slices:
        formula, values, rng = run.formula, draw_initial_assignment(run), create_rng(run.seed)
        weights = compute_integer_weights(formula) if formula.weighted else None
        hard = (
            int(weights[formula.hard][0]) if weights is not None and formula.hard.any() else 2**62
        )
        tiers = find_tiers(formula.weights)
        heavy = hard if weights is None or tiers is None else int(weights[tiers > 0].min())
        rows, breaks, violated, counters = _initialize_counts(
            formula.literals, formula.offsets, weights, values
        )
        best, trail = values.copy(), np.empty(formula.variables // 8 + 1, np.int32)
        arrays = formula.literals, formula.offsets, *formula.occurrences
        walk = partial(
            _run_flips,
            *arrays,
            weights,
            hard,
            heavy,
            values,
            rows,
            breaks,
            violated,
            counters,
            best,
            trail,
            rng,
        )
        reported_cost, remaining_flips = None, run.steps
        while remaining_flips and reported_cost != 0:
            remaining_flips -= walk(remaining_flips)
            yield [] if counters[_BEST] == reported_cost else [Candidate(run, best)]
            reported_cost = counters[_BEST]


@inline
def _get_weight(weights: Int64s | None, clause: int | np.uint32) -> int:
    return 1 if weights is None else weights[clause]


@kernel
def _initialize_counts(
    literals: Int32s, offsets: Int64s, weights: Int64s | None, values: Bools
) -> tuple[Int32s, Int64s, Int32s, Int64s]:
    """Return for each clause how many literals are true, their XOR, and its index in `violated`."""
    rows = zeros((len(offsets) - 1, 3), np.int32)
    breaks, violated = zeros(len(values), np.int64), empty(len(rows) + 1, np.int32)
    counters = zeros(4, np.int64)
    for c in range(len(rows)):
        for literal in literals[offsets[c] : offsets[c + 1]]:
            if values[abs(literal) - 1] == (literal > 0):
                rows[c, 0] += 1
                rows[c, 1] ^= abs(literal) - 1
        if rows[c, 0] == 1:
            breaks[rows[c, 1]] += _get_weight(weights, c)
        elif rows[c, 0] == 0 and offsets[c + 1] > offsets[c]:
            violated[counters[_VIOLATED]], rows[c, 2] = c, counters[_VIOLATED]
            counters[_VIOLATED] += 1
            counters[_COST] += _get_weight(weights, c)
    counters[_BEST] = counters[_COST]
    return rows, breaks, violated, counters


@kernel
def _run_flips(
    literals: Int32s,
    offsets: Int64s,
    starts: Int32s,
    clauses: Int32s,
    weights: Int64s | None,
    hard: int,
    heavy: int,
    values: Bools,
    rows: Int32s,
    breaks: Int64s,
    violated: Int32s,
    counters: Int64s,
    best: Bools,
    trail: Int32s,
    rng: UInt64s,
    flips: int,
) -> int:
    """Make up to `flips` flips, and return how many."""
    # The updates avoid branches where they can: which way one would go is unpredictable.
    u = np.uint32
    count, cost, min_cost, length = counters[0], counters[1], counters[2], counters[3]
    done = visits = 0
    while done < flips and cost and visits < _VISITS_PER_SLICE:
        chosen = u(violated[u(draw_integer(rng, count))])
        preferred_weight = hard if cost >= hard else heavy
        for _ in range(_MAX_HARD_DRAWS if cost >= heavy else 0):
            if _get_weight(weights, chosen) < preferred_weight:
                chosen = u(violated[u(draw_integer(rng, count))])
        begin, end = offsets[chosen], offsets[chosen + 1]
        min_breaks, rank, position = 2**63 - 1, np.uint64(0), begin
        for i in range(begin, end):
            break_weight, tie = breaks[u(abs(literals[np.uint64(i)]) - 1)], draw_bits(rng)
            better = (break_weight < min_breaks) | ((break_weight == min_breaks) & (tie > rank))
            min_breaks, rank, position = (
                min(break_weight, min_breaks),
                tie if better else rank,
                i if better else position,
            )
        random_index = draw_integer(rng, 2 * (end - begin))
        position = (
            begin + random_index if (min_breaks > 0) & (random_index < end - begin) else position
        )
        literal = literals[np.uint64(position)]
        v = abs(literal) - 1
        values[u(v)] = literal > 0
        now_true, now_false = u(2 * v + (literal < 0)), u(2 * v + (literal > 0))
        cost += breaks[u(v)]
        done, visits = done + 1, visits + 8 + end - begin + starts[u(2 * v + 2)] - starts[u(2 * v)]
        for i in range(starts[now_false], starts[now_false + 1]):
            c = u(clauses[u(i)])
            true, others = rows[c, 0] - 1, rows[c, 1] ^ v
            rows[c, 0], rows[c, 1], rows[c, 2] = true, others, count
            violated[u(count)] = c
            count += true == 0
            breaks[u(others * (true == 1))] += _get_weight(weights, c) * (true == 1)
        repaired_weight = 0
        for i in range(starts[now_true], starts[now_true + 1]):
            c = u(clauses[u(i)])
            true, others = rows[c, 0], rows[c, 1]
            rows[c, 0], rows[c, 1] = true + 1, others ^ v
            breaks[u(others * (true == 1))] -= _get_weight(weights, c) * (true == 1)
            if true == 0:
                repaired_weight += _get_weight(weights, c)
                count -= 1
                moved = violated[u(count)]
                violated[u(rows[c, 2])], rows[u(moved), 2] = moved, rows[c, 2]
        breaks[u(v)] = repaired_weight
        cost -= repaired_weight
        length = record_flip(trail, length, v)
        if cost < min_cost:
            sync_best_assignment(best, values, trail, length)
            min_cost, length = cost, 0
    counters[0], counters[1], counters[2], counters[3] = count, cost, min_cost, length
    return done
