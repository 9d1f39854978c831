"""`optimize` with its defaults on huge random formulas, beside probSAT."""

from argparse import Namespace
from pathlib import Path

import satlpa
from scripts.measure import print_table
from scripts.studies.race import create_peer_runners

SEED = 700_004
"""No constant was chosen on these formulas."""
SETS = (
    (3, 100_000, 4.15),
    (3, 100_000, 4.2),
    (3, 100_000, 4.23),
    (4, 20_000, 9.5),
    (5, 20_000, 19.0),
    (3, 1_000_000, 4.2),
)
"""The clause length, the variables, and the clauses per variable."""
SECONDS, COUNT = 30.0, 3
"""probSAT's limit. It gets the first formula of each set, and `optimize` its default budget."""


def run(options: Namespace, temporary_directory: Path) -> None:
    limit, rows = options.seconds or SECONDS, []
    probsat = create_peer_runners(options, temporary_directory, "probsat").get("probSAT")
    for k, n, ratio in SETS:
        cells = []
        for index in range(options.count or COUNT):
            formula = satlpa.generate("rand", k=k, n=n, m=round(n * ratio), seed=SEED, index=index)
            result = satlpa.optimize(formula)
            left = f" ({result.cost:,} violated)" if result.cost else ""
            cells.append(f"{result.seconds:.1f}{left}")
            if index == 0:
                theirs = probsat and probsat(formula, limit, 1)
        verdict = theirs and (theirs.seconds if theirs.cost == 0 else f"none in {limit:g}")
        rows.append([k, n, ratio, "; ".join(cells), verdict or "-"])
    print_table("Seconds to a model", ["k", "variables", "ratio", "optimize", "probSAT"], rows)
