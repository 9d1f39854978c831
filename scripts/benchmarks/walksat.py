"""Flips per second of our WalkSAT and of Walksat v56, on formulas that neither can satisfy."""

import re
import subprocess
import time
from argparse import Namespace
from pathlib import Path

import satlpa
from satlpa.solvers.interface import Run
from satlpa.solvers.local_search.walksat import WalkSat
from scripts.measure import check_peer, print_table


def run_suite(options: Namespace, temporary_directory: Path) -> None:
    has_peer, rows = check_peer("Walksat", options.walksat), []
    for k, n, m in ((3, 250, 1200), (3, 10_000, 45_000), (3, 100_000, 450_000), (5, 1000, 23_000)):
        formula, flips = satlpa.generate("rand", n=n, m=m, k=k, seed=0), 10**6
        list(WalkSat().execute_run(Run(formula, 0, 10)))
        start = time.perf_counter()
        list(WalkSat().execute_run(Run(formula, 0, flips)))
        satlpa_result, peer_cells = flips / (time.perf_counter() - start) / 1e6, ["-", "-"]
        if has_peer:
            text = satlpa.dimacs(formula)
            completed = subprocess.run(
                [options.walksat], input=text, capture_output=True, text=True
            )
            peer_result = (
                float(re.findall(r"flips per second = ([\d.]+)", completed.stdout)[-1]) / 1e6
            )
            peer_cells = [peer_result, satlpa_result / peer_result]
        rows.append([f"rand{k}({n}, {m})", satlpa_result, *peer_cells])
    print_table(
        "WalkSAT, million flips per second", ["formula", "satlpa", "Walksat v56", "ratio"], rows
    )
