"""Which number of lanes suits this processor: `solve` with each, on generated formulas.

Its table is the basis of `choose_lane_count`. To see it for an older processor, have numba compile
for one, with NUMBA_CPU_NAME=generic or with NUMBA_CPU_NAME=znver3 NUMBA_CPU_FEATURES=+avx2,+fma.
"""

import itertools
from argparse import Namespace
from pathlib import Path
from unittest.mock import patch

import satlpa
from satlpa import Formula
from satlpa.runtime.jit.lanes import get_register_lane_count
from satlpa.solvers.descent import solver
from satlpa.solvers.descent.cpu import state
from scripts.measure import print_table
from scripts.studies.ablation import draw_held_out
from scripts.studies.race import collect_runs, create_learned_runner, format_par2, run_interleaved
from scripts.studies.runners import Outcome, Runner

RANDOM_SETS = ((3, 250, 4.26), (3, 500, 4.2), (5, 90, 21.0), (7, 50, 86.0))
"""The clause length, the variables, and the clauses per variable."""
MIXED_SIZES = (0, 8000, 30_000, 100_000, 300_000)
SEED = 700_003
"""No training set is drawn with it."""
SECONDS, COUNT = 0.3, 30
_MIXED_PER_RANDOM = 10


def fix_lane_count(lanes: int, runner: Runner) -> Runner:
    def run(formula: Formula, limit: float, seed: int) -> Outcome:
        with (
            patch.object(state, "choose_lane_count", lambda _: lanes),
            patch.object(solver, "list_lane_counts", lambda _: [lanes]),
        ):
            return runner(formula, limit, seed)

    return run


def draw_satisfiable(k: int, n: int, ratio: float, count: int, limit: float) -> list[Formula]:
    """Random formulas for which `optimize` finds a model within the limit."""
    drawn = (
        satlpa.generate("rand", k=k, n=n, m=round(n * ratio), seed=SEED, index=index)
        for index in range(10 * count)
    )
    kept = (formula for formula in drawn if satlpa.optimize(formula, time_limit=limit).cost == 0)
    return list(itertools.islice(kept, count))


def run(options: Namespace, temporary_directory: Path) -> None:
    limit, count = options.seconds or SECONDS, options.count or COUNT
    sets = {
        f"{k}-SAT, {n} variables": draw_satisfiable(k, n, ratio, count, limit)
        for k, n, ratio in RANDOM_SETS
    }
    mixed = draw_held_out(_MIXED_PER_RANDOM * count)
    for min_literals, max_literals in itertools.pairwise(MIXED_SIZES):
        if some := [
            formula for formula in mixed if min_literals < len(formula.literals) <= max_literals
        ]:
            sets[f"the training set's kinds, up to {max_literals:,} literals"] = some
    solve = create_learned_runner(options.checkpoint)
    runners = {f"{lanes} lanes": fix_lane_count(lanes, solve) for lanes in state.LANE_COUNTS}
    rows = []
    for title, formulas in sets.items():
        results = run_interleaved(runners, formulas, limit, options.seeds)
        rows.append([title, *(format_par2(collect_runs(name, results), limit) for name in runners)])
    title = (
        f"With {get_register_lane_count()} lanes in a register, at {limit:g} s: PAR-2 (runs solved)"
    )
    print_table(title, ["formulas", *runners], rows)
