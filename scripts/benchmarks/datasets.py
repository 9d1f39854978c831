"""From nothing to labelled, balanced batches of literal-clause graphs, beside G4SATBench.

Each side is timed as the processes that its user would start, one after another.
"""

import sys
from argparse import Namespace
from pathlib import Path

from scripts.measure import SATLPA, check_peer, measure_process, print_table

FORMULA_COUNT, BATCH_SIZE = 10_000, 128
_FAMILIES = {"sr": ["sr"], "3-sat": ["rand", "--ratio", 4.55]}
"""G4SATBench's ratio depends on the size. At 25 variables it is 4.53."""

_LOAD = f"""
import sys, satlpa
from torch_geometric.loader import DataLoader
data = satlpa.FormulaDataset(sys.argv[1], kind="literal-clause", labels=sys.argv[2])
loader = DataLoader(data, {BATCH_SIZE}, shuffle=True)
assert 2 * sum(graphs.y.sum() for graphs in loader) == len(data)
"""
_PEER_GENERATE = """
import runpy, sys, cnfgen, pysat.solvers
sys.path.insert(0, sys.argv.pop(1))
# Its generators were written for older versions of these two.
pysat.solvers.Cadical = pysat.solvers.Cadical103
cnfgen.CNF._compress_clause = lambda self, clause: clause
runpy.run_path(sys.argv.pop(1), run_name="__main__")
"""
_PEER_LOAD = f"""
import argparse, os, sys
os.environ["TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD"] = "1"
sys.path.insert(0, sys.argv[1])
from g4satbench.data.dataloader import get_dataloader
options = argparse.Namespace(
    label="satisfiability", graph="lcg", data_fetching="parallel", batch_size={BATCH_SIZE}
)
loader = get_dataloader(sys.argv[2], ["sat", "unsat"], None, options, "train")
assert sum(graphs.y.sum() for graphs in loader) == len(loader.dataset)
"""


def _time_satlpa(family: str, count: int, directory: Path) -> list[float]:
    data, labels = directory / "formulas", directory / "labels.jsonl"
    options = ["-n", "10:40", "--only", "balanced", "--count", count, "--seed", 1, "-o", data]
    return [
        measure_process(
            *SATLPA, "generate", *_FAMILIES[family], *options, "--labels", labels
        ).seconds,
        measure_process(sys.executable, "-c", _LOAD, data, labels).seconds,
    ]


def _time_peer(checkout: Path, family: str, directory: Path) -> list[float]:
    generator = checkout / "g4satbench" / "generators" / f"{family}.py"
    options = [directory, "--train_instances", FORMULA_COUNT // 2, "--min_n", 10, "--max_n", 40]
    return [
        measure_process(
            sys.executable, "-c", _PEER_GENERATE, checkout, generator, *options
        ).seconds,
        measure_process(sys.executable, "-c", _PEER_LOAD, checkout, directory / "train").seconds,
    ]


def run_suite(options: Namespace, temporary_directory: Path) -> None:
    has_peer, rows = check_peer("G4SATBench", options.g4satbench), []
    for family in _FAMILIES:
        _time_satlpa(family, 2, temporary_directory / f"{family} warm-up")
        satlpa_result = _time_satlpa(family, FORMULA_COUNT, temporary_directory / family)
        rows.append([family, *satlpa_result, sum(satlpa_result), "-", "-", "-"])
        if has_peer:
            peer_result = _time_peer(
                Path(options.g4satbench), family, temporary_directory / f"{family} peer"
            )
            rows[-1][-3:] = [*peer_result, sum(peer_result) / sum(satlpa_result)]
    header = ["generate", "load", "in all", "G4SATBench: generate", "load", "ratio"]
    print_table(
        f"Seconds for {FORMULA_COUNT:,} formulas of 10 to 40 variables", ["family", *header], rows
    )
