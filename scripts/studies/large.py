"""`optimize` with its defaults on large weighted formulas, with a third of SPB-MaxSAT-c's time."""

from argparse import Namespace
from pathlib import Path

import satlpa
from satlpa import Formula
from scripts.measure import print_table
from scripts.studies.race import create_peer_runners

SEED = 700_003
"""No training set is drawn with it."""
SECONDS, SIZES = 10.0, (10_000, 100_000)
_DEGREE, _PEER_FACTOR = 10, 3


def _generate_formula(family: str, size: int) -> Formula:
    if family == "set-cover":
        shape = {"sets": size, "elements": size // 2, "p": _DEGREE / size}
    else:
        shape = {"nodes": size, "p": _DEGREE / size}
    return satlpa.generate(family, seed=SEED, **shape)


def run(options: Namespace, temporary_directory: Path) -> None:
    limit, rows = options.seconds or SECONDS, []
    spb = create_peer_runners(options, temporary_directory, "spb").get("SPB-MaxSAT-c")
    for family in ("max-cut", "independent-set", "set-cover"):
        for size in SIZES[: options.count]:
            formula = _generate_formula(family, size)
            result = satlpa.optimize(formula, time_limit=limit)
            theirs = spb and spb(formula, _PEER_FACTOR * limit, 0).cost
            level = (s for s, cost in result.improvements if theirs is not None and cost <= theirs)
            rows.append([family, size, result.cost, theirs or "-", next(level, "-")])
    header = [f"optimize at {limit:g} s", f"SPB-MaxSAT-c at {_PEER_FACTOR * limit:g} s"]
    print_table("Cost", ["family", "variables", *header, "our seconds to that cost"], rows)
