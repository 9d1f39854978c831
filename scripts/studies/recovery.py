"""The descent alone on rosters in python-sat's encodings, beside Kissat, in CPU time."""

import signal
import time
from argparse import Namespace
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from pathlib import Path

import satlpa
from satlpa import Formula
from satlpa.solvers.cdcl.pysat_adapter import KISSAT, open_solver
from scripts.cardinality_encodings import encode_model, permute_variables
from scripts.measure import print_table
from scripts.studies.race import collect_runs, create_learned_runner, format_par2, run_interleaved
from scripts.studies.runners import Outcome, Runner

SEED = 700_005
"""No constant was chosen on these rosters."""
ENCODINGS, NURSE_COUNTS = ("seqcounter", "totalizer", "kmtotalizer"), (30, 60, 100)
SECONDS, COUNT = 10.0, 2


def measure_cpu_time(runner: Runner) -> Runner:
    """Wrap `runner` so that its outcome has the CPU seconds of the whole call."""

    def run(formula: Formula, limit: float, seed: int) -> Outcome:
        started = time.process_time()
        return Outcome(runner(formula, limit, seed).cost, time.process_time() - started)

    return run


def run_kissat(formula: Formula, limit: float, _seed: int) -> Outcome:
    """Run Kissat for up to `limit` CPU seconds. Loading `formula` does not count."""
    with ProcessPoolExecutor(1) as pool:
        try:
            return pool.submit(_solve_until_signal, formula, limit).result()
        except BrokenProcessPool:
            return Outcome(None, limit)


def _solve_until_signal(formula: Formula, limit: float) -> Outcome:
    """python-sat's Kissat has no budget, so SIGPROF ends this process after `limit` CPU seconds."""
    with open_solver(KISSAT, formula) as solver:
        signal.setitimer(signal.ITIMER_PROF, limit)
        started = time.process_time()
        solver.solve()
        signal.setitimer(signal.ITIMER_PROF, 0)
        return Outcome(0, time.process_time() - started)


def run(options: Namespace, _temporary_directory: Path) -> None:
    limit, rows, all_results = options.seconds or SECONDS, [], []
    descent = measure_cpu_time(create_learned_runner(options.checkpoint))
    runners = {"Kissat": run_kissat, "descent": descent}
    for encoding in ENCODINGS:
        for nurse_count in NURSE_COUNTS:
            results = []
            for index in range(options.count or COUNT):
                roster = satlpa.generate("rostering", nurses=nurse_count, seed=SEED, index=index)
                formula = encode_model(roster, encoding, index, weighted=False)
                descent(formula, limit, 0)  # A shorter time limit would not load every kernel.
                [result] = run_interleaved(runners, [formula], limit, 1)
                result["descent, permuted"] = [descent(permute_variables(formula, index), limit, 1)]
                results.append(result)
            all_results += results
            rows.append([encoding, nurse_count, *_format_cells(results, limit)])
    rows.append(["all", "", *_format_cells(all_results, limit)])
    title = f"Encoded rosters at {limit:g} s: PAR-2 in CPU seconds (rosters solved)"
    print_table(title, ["encoding", "nurses", *all_results[0]], rows)


def _format_cells(results: list[dict[str, list[Outcome]]], limit: float) -> list[str]:
    return [format_par2(collect_runs(name, results), limit) for name in results[0]]
