"""What each component of `solve` adds at equal time, on held-out formulas of the training mix."""

import itertools
from argparse import Namespace
from pathlib import Path
from unittest.mock import patch

import satlpa
from satlpa import Formula
from satlpa.benchmarking.intervals import compute_interval
from satlpa.solvers.descent.solver import Descent
from scripts.measure import print_table
from scripts.studies.race import (
    collect_runs,
    compute_par2,
    count_solved,
    create_learned_runner,
    run_interleaved,
)
from scripts.studies.runners import Outcome, Runner, create_satlpa_runner
from scripts.weights import mix
from scripts.weights.kinds import overconstrained

SEED = 700_002
"""No training set is drawn with it."""
SECONDS, COUNT = 0.5, 100


def draw_held_out(count: int) -> list[Formula]:
    """Formulas of the CNF kinds that are nearly always satisfiable."""
    drawn = (mix.draw(SEED, index) for index in itertools.count())
    kept = (
        formula
        for kind, formula in drawn
        if not formula.weighted and mix.KINDS[kind].__module__ != overconstrained.__name__
    )
    return list(itertools.islice(kept, count))


def disable_adaptation(runner: Runner) -> Runner:
    def run(formula: Formula, limit: float, seed: int) -> Outcome:
        with patch.object(Descent, "adapts", False):
            return runner(formula, limit, seed)

    return run


def run(options: Namespace, temporary_directory: Path) -> None:
    limit, checkpoint = options.seconds or SECONDS, options.checkpoint
    runners = {
        "solve": create_learned_runner(checkpoint),
        "without the network (optimize)": create_satlpa_runner(satlpa.optimize),
        "without adapting": disable_adaptation(create_learned_runner(checkpoint)),
        "without simplifying": create_learned_runner(checkpoint, simplify=False),
        "with --strategy aug": create_learned_runner(checkpoint, strategy="aug"),
    }
    results, rows = (
        run_interleaved(runners, draw_held_out(options.count or COUNT), limit, options.seeds),
        [],
    )
    for name in runners:
        runs = collect_runs(name, results)
        gaps = [
            compute_par2(result[name], limit) - compute_par2(result["solve"], limit)
            for result in results
        ]
        gap = (
            ""
            if name == "solve"
            else "{:+.3f} ({:+.3f} to {:+.3f})".format(*compute_interval(gaps))
        )
        rows.append(
            [name, f"{count_solved(runs, limit)} of {len(runs)}", compute_par2(runs, limit), gap]
        )
    header = ["solver", "runs solved", "PAR-2, s", "less that of solve (95% interval)"]
    print_table(f"Ablation on {len(results)} formulas at {limit:g} s", header, rows)
