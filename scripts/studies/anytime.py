"""`optimize` with its defaults on weighted formulas, beside SPB-MaxSAT-c.

Without `--wcnf`, the formulas are generated ones that RC2 cannot solve.
"""

import statistics
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path
from random import Random

import satlpa
from satlpa import Formula
from satlpa.benchmarking.optimum import compute_evaluation_score
from scripts.measure import print_table
from scripts.studies.maxsat import get_formula_name, read_best_costs
from scripts.studies.race import create_peer_runners, run_interleaved, sample_files
from scripts.studies.runners import Outcome, create_satlpa_runner
from scripts.weights.kinds import applications
from scripts.weights.kinds.drawing import draw_from_family

SECONDS, COUNT = 5.0, 2
_KINDS = {
    "clique, 800 nodes": lambda rng: applications.draw_clique(rng, nodes=800),
    "warehouses, 100 sites": lambda rng: applications.draw_warehouses(rng, sites=100),
    "cover, 5,000 sets": lambda rng: draw_from_family(
        rng, "set-cover", sets=5000, elements=1000, p=0.01, max_weight=rng.choice([1, 100])
    ),
    "goals, 500 inputs": lambda rng: applications.draw_circuit_goals(rng, inputs=500),
}


def _compute_mean_score(runs: Sequence[Outcome], best: int) -> float:
    return statistics.fmean(compute_evaluation_score(run.cost, best) for run in runs)


def _load_formulas(options: Namespace) -> tuple[list[str], list[Formula]]:
    if options.wcnf:
        files = sample_files(options.wcnf, options.count)
        return [get_formula_name(f.path) for f in files], [
            satlpa.read(f.path, "maxsat") for f in files
        ]
    drawn = [(kind, index) for kind in _KINDS for index in range(options.count or COUNT)]
    formulas = [_KINDS[kind](Random(f"{kind} test {index}")) for kind, index in drawn]
    return [f"{kind} ({index + 1})" for kind, index in drawn], formulas


def run(options: Namespace, temporary_directory: Path) -> None:
    limit, (names, formulas) = options.seconds or SECONDS, _load_formulas(options)
    has_costs = options.wcnf and options.costs
    known = read_best_costs(options.costs, names) if has_costs else [f.soft_total for f in formulas]
    runners = {
        "optimize": create_satlpa_runner(satlpa.optimize, finish="auto"),
        **create_peer_runners(options, temporary_directory, "spb"),
    }
    results, rows = run_interleaved(runners, formulas, limit, options.seeds), []
    for name, cost, result in zip(names, known, results, strict=True):
        best = min(cost, *(r.cost for runs in result.values() for r in runs if r.cost is not None))
        rows.append([name, best, *(_compute_mean_score(runs, best) for runs in result.values())])
    rows.append(["mean", "", *map(statistics.fmean, list(zip(*rows, strict=True))[2:])])
    shown = [[name, best, *(f"{score:.4f}" for score in scores)] for name, best, *scores in rows]
    print_table(
        f"MaxSAT at {limit:g} s: (best + 1) / (cost + 1)", ["formula", "best", *runners], shown
    )
