"""The recurrent network's strategies at equal time: `python -m scripts.strategies [DIRECTORY...]`.

Each runs with and without simplifying, which shows what that adds by itself. Directories of real
formulas are added to three generated sets. Excess is over the least cost that any strategy,
`optimize` or CaDiCaL reaches in the same time.
"""

import itertools
import sys
import tempfile
from pathlib import Path

import numpy as np

import satlpa
from satlpa.benchmarking.intervals import compute_interval
from satlpa.search.strategies.registry import SOLVE_STRATEGIES
from scripts.circuits import generate_circuit
from scripts.measure import print_table

SECONDS, STEPS, COUNT, SEED = 0.25, 256, 20, 31
MODES = {"no-simplify": "no", "simplify": "yes"}
FAMILIES = {
    "circuits of 1,200 gates": lambda i: generate_circuit(SEED * 1000 + i, 100, 1200, 100),
    "kcolor3(200, 0.0225)": lambda i: satlpa.generate(
        "kcolor", nodes=200, p=0.0225, only="sat", seed=SEED, index=i
    ),
    "rand3(400, 1700)": lambda i: satlpa.generate("rand", n=400, m=1700, seed=SEED, index=i),
}


def main(temporary_directory: Path, directories: list[str]) -> None:
    data = {name: temporary_directory / str(i) for i, name in enumerate(FAMILIES)}
    for name, draw in FAMILIES.items():
        for index in range(COUNT):
            satlpa.write(draw(index), data[name] / f"{index}.cnf")
    if directories:
        data[", ".join(Path(directory).name for directory in directories)] = directories
    solvers = {
        f"{name} {mode}": f"solve:{name}[steps={STEPS},{mode}]@recurrent"
        for name in SOLVE_STRATEGIES
        for mode in MODES
    }
    references = {"optimize": "optimize", "cadical": "cadical"}
    report = satlpa.bench(data, solvers | references, time_limit=SECONDS, optimum_time_limit=0)
    if any(record.starved for record in report.records.values()):
        sys.exit("some runs were starved of CPU: try again on a quiet machine")
    rows = []
    for (name, entries), mode in itertools.product(report.data.items(), MODES):
        best = np.array([report.optimum(entry).cost for entry in entries])
        excess = {s: report.costs(name, f"{s} {mode}") - best for s in SOLVE_STRATEGIES}
        rival = min((s for s in excess if s != "aug"), key=lambda strategy: excess[strategy].mean())
        mean, low, high = compute_interval(excess["aug"] - excess[rival])
        gap = f"{mean:+.2f} ({low:+.2f} to {high:+.2f})"
        means = (f"{values.mean():.2f}" for values in excess.values())
        rows.append([name, len(entries), MODES[mode], *means, gap])
    header = ["formulas", "count", "simplified", *SOLVE_STRATEGIES, "aug less the best other"]
    print_table(f"Mean excess after {SECONDS} s, in runs of {STEPS} steps", header, rows)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory:
        main(Path(directory), sys.argv[1:])
