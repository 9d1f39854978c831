"""What look-alikes are good for: ranking solvers, and training ours."""

from pathlib import Path

import numpy as np
from scipy.stats import spearmanr

import satlpa
from satlpa.benchmarking.display.tables import format_table
from satlpa.benchmarking.intervals import compute_interval
from satlpa.runtime.files.inputs import find_inputs
from scripts.g2sat.look_alikes import METHODS

_SOLVERS = ("cadical", "kissat", "lingeling", "walksat", "solve")
_RANKING_SECONDS, _TRAINING_SECONDS, _TEST_SECONDS = 2.0, 20.0, 0.5
_SEEDS = (0, 1)


def rank_solvers(directory: Path) -> str:
    """Compare PAR-2 on the held-out formulas of `directory` and each method's first look-alikes."""
    data = {"real": [directory / "real" / "held-out"]}
    data |= {
        r: [file.path for file in find_inputs(directory / r / "held-out")[::2]] for r in METHODS
    }
    options = {"time_limit": _RANKING_SECONDS, "optimum_time_limit": 0}
    report = satlpa.bench(data, _SOLVERS, records=directory / "records.jsonl", **options)
    par2 = {name: [report.line(name, solver).par2 for solver in _SOLVERS] for name in data}
    ranks = {name: np.argsort(np.argsort(metrics)) + 1 for name, metrics in par2.items()}
    rows = [
        [solver, *(f"{par2[name][i]:.2f} ({ranks[name][i]})" for name in data)]
        for i, solver in enumerate(_SOLVERS)
    ]
    agreement = (f"{spearmanr(par2['real'], par2[method]).statistic:.2f}" for method in METHODS)
    rows.append(["Spearman's correlation", "", *agreement])
    return (
        f"PAR-2 in seconds, with the rank in brackets, at {_RANKING_SECONDS:g} s on the "
        f"{len(report.data['real'])} held-out formulas and on one look-alike of each.\n\n"
        + format_table(["solver", *data], rows, "markdown")
    )


def measure_training_gain(directory: Path) -> str:
    real = directory / "real" / "training"
    mixes = {"real": [real]} | {
        f"real and {r}": [real, directory / r / "training"] for r in METHODS
    }
    checkpoints = {"nothing (bundled weights)": ["bundled"] * len(_SEEDS)}
    for name, paths in mixes.items():
        checkpoints[name] = [str(directory / "solvers" / f"{name}-{s}.safetensors") for s in _SEEDS]
        for seed, file in zip(_SEEDS, checkpoints[name], strict=True):
            satlpa.train(paths, file, time_limit=_TRAINING_SECONDS, seed=seed, force=True)
    held_out = [satlpa.read(file.path) for file in find_inputs(directory / "real" / "held-out")]

    def measure_costs(checkpoint: str, seed: int) -> list[int]:
        options = {"checkpoint": checkpoint, "seed": seed, "time_limit": _TEST_SECONDS}
        return [satlpa.solve(formula, **options).cost for formula in held_out]

    means = {
        n: np.mean(list(map(measure_costs, files, _SEEDS)), axis=0)
        for n, files in checkpoints.items()
    }
    table = []
    for name, values in means.items():
        gap = "{:+.2f} ({:+.2f} to {:+.2f})".format(*compute_interval(values - means["real"]))
        table.append([name, f"{values.mean():.2f}", "" if name == "real" else gap])
    return (
        f"The descent, trained for {_TRAINING_SECONDS:g} s with {len(_SEEDS)} seeds, and run for "
        f"{_TEST_SECONDS:g} s on each held-out real formula. Intervals are paired, at 95%, over "
        "formulas. They leave out the luck of training.\n\n"
        + format_table(["trained on", "violated clauses", "against real"], table, "markdown")
    )
