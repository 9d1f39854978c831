"""Every family, operation, strategy and function of the Python API, at three sizes."""

import sys
from argparse import Namespace
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch

import satlpa
from satlpa import Formula, SatlpaError
from satlpa.augmentations.registry import OPERATIONS
from satlpa.search.strategies.registry import OPTIMIZE_STRATEGIES, SOLVE_STRATEGIES
from satlpa.solvers.registry import METHODS
from scripts.benchmarks.inputs import (
    SIZES,
    create_formulas,
    generate_random,
    generate_structured,
    generate_weighted,
    select_rows,
    train_checkpoint,
)
from scripts.measure import Usage, measure_usage, print_table

_FAMILIES = {
    "rand": lambda n: {"n": n, "m": 4 * n},
    "ca": lambda n: {"n": n, "m": 4 * n},
    "ps": lambda n: {"n": n, "m": 4 * n},
    "kcolor": lambda n: {"nodes": n // 3, "p": 12 / n},
    "domset": lambda n: {"nodes": round(n**0.5), "p": 0.1},
    "kclique": lambda n: {"nodes": round(n**0.5), "p": 0.1},
    "vertex-cover": lambda n: {"nodes": (nodes := round(n**0.5)), "k": nodes - 3, "p": 0.9},
    "planted-color": lambda n: {"nodes": n // 3, "degree": 4.7},
    "latin-square": lambda n: {"n": round((3 * n) ** (1 / 3))},
    "max-cut": lambda n: {"nodes": n, "p": 6 / n},
    "independent-set": lambda n: {"nodes": n, "p": 6 / n},
    "set-cover": lambda n: {"sets": n, "elements": n // 5, "p": 20 / n},
    "sr": lambda n: {"n": max(4, n // 100)},
}
_BUDGET = {"restarts": 1, "steps": 32}


def _create_calls(temporary_directory: Path) -> dict[str, Callable[[Formula], object]]:
    file = temporary_directory / "f.cnf"

    def write_and_read(formula: Formula) -> None:
        satlpa.write(formula, file)
        satlpa.read(file)

    def run_bench(row: str, formula: Formula) -> None:
        satlpa.write(formula, file)
        satlpa.table(satlpa.bench(file, [row], optimum_time_limit=0, **_BUDGET))

    def run_verify(formula: Formula) -> None:
        satlpa.verify(formula, satlpa.Solution(None, 0, np.ones(formula.variables, bool)))

    def compute_loss(formula: Formula) -> None:
        logits = torch.zeros(formula.variables, requires_grad=True)
        satlpa.MultilinearLoss()(logits, satlpa.to_graph(formula)).backward()

    def load_dataset(formula: Formula) -> None:
        satlpa.write(formula, file)
        satlpa.FormulaDataset(file, kind="literal-clause")[0]

    def split_parts(formula: Formula) -> None:
        for part in range(10):
            tenth = formula.select(np.arange(len(formula)) % 10 == part)
            satlpa.write(tenth, temporary_directory / "parts" / f"{part}.dimacs")
        satlpa.split(temporary_directory / "parts")

    gine, g2sat = (
        train_checkpoint("gine", temporary_directory),
        satlpa.Generator(train_checkpoint("g2sat", temporary_directory)),
    )
    solve, optimize = partial(satlpa.solve, **_BUDGET), partial(satlpa.optimize, **_BUDGET)
    return {
        "write, read": write_and_read,
        "dimacs, parse": lambda f: satlpa.parse(satlpa.dimacs(f)),
        "to_pysat, from_pysat": lambda f: satlpa.from_pysat(satlpa.to_pysat(f)),
        **{f"augment {op}": partial(satlpa.augment, preset="none", **{op: 1}) for op in OPERATIONS},
        "augment diverse": partial(satlpa.augment, preset="diverse"),
        "augment shuffle": partial(satlpa.augment, preset="none", shuffle=True),
        **{f"solve {name}": partial(solve, strategy=name) for name in SOLVE_STRATEGIES},
        "solve cdcl, 0.2 s": partial(satlpa.solve, finish="cdcl", time_limit=0.2),
        "solve, 0.2 s": partial(satlpa.solve, time_limit=0.2),
        "optimize, 0.2 s": partial(satlpa.optimize, time_limit=0.2),
        "solve with recurrent": partial(solve, checkpoint="recurrent"),
        "solve with gine": partial(satlpa.solve, checkpoint=gine, restarts=0),
        **{
            f"optimize {method} {name}": partial(optimize, method=method, strategy=name)
            for method in METHODS
            for name in OPTIMIZE_STRATEGIES
        },
        **{f"bench {row}": partial(run_bench, row) for row in ("walksat", "annealing")},
        "verify": run_verify,
        "expected_cost": lambda f: satlpa.expected_cost(f, np.full(f.variables, 0.5)),
        "round_probabilities": lambda f: satlpa.round_probabilities(f, np.full(f.variables, 0.5)),
        "smoothness": satlpa.smoothness,
        "stats": satlpa.stats,
        "stats hardness": partial(satlpa.stats, hardness=True, conflicts=1000),
        "label, 0.2 s": partial(satlpa.label, time_limit=0.2),
        "split": split_parts,
        "to_graph, MultilinearLoss": compute_loss,
        "FormulaDataset": load_dataset,
        "TwoViews": lambda f: satlpa.TwoViews()(satlpa.to_graph(f)),
        "Generator.generate": partial(g2sat.generate, seed=0),
        "Generator.generate structure": partial(g2sat.generate, keep="structure", seed=0),
    }


def _format_cell(measured: Usage) -> str:
    milliseconds = 1e3 * measured.seconds
    shown = f"{milliseconds:,.0f}" if milliseconds >= 10 else f"{milliseconds:.2g}"
    return shown + f" ({measured.megabytes:.0f} MB)" * (measured.megabytes >= 5)


def _measure_row(name: str, function: Callable[[Any], object], cases: Iterable) -> list[str]:
    """Time a call on each case. The row is also shown at once, since the whole table takes long."""
    row = [name]
    for case in cases:
        try:
            row.append(_format_cell(measure_usage(partial(function, case))))
        except SatlpaError:
            row.append("refused")
    print(*row, sep="\t", file=sys.stderr)
    return row


def run_suite(options: Namespace, temporary_directory: Path) -> None:
    rows = []
    for name, sizes in select_rows(_FAMILIES, options).items():
        satlpa.generate(name, seed=0, **sizes(SIZES[0]))
        rows.append(_measure_row(name, lambda n: satlpa.generate(name, seed=0, **sizes(n)), SIZES))
    print_table("generate, ms (added memory) by size", ["family", *SIZES], rows)
    cases, rows = create_formulas(options), []
    for name, function in select_rows(_create_calls(temporary_directory), options).items():
        for kind in (
            generate_random,
            generate_structured,
            generate_weighted,
        ):  # This loads the kernels.
            with suppress(SatlpaError):
                function(kind(SIZES[0]))
        # A copy has no cached index, so building it is timed too.
        rows.append(_measure_row(name, lambda f: function(f.with_comments([])), cases.values()))
    print_table("Python calls, ms (added memory) by variables", ["call", *cases], rows)
