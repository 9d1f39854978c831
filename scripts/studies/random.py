"""Satisfiable random k-SAT at the threshold, beside probSAT.

These sizes are too hard for a complete solver. A formula is kept if `solve` or probSAT finds a
model in a longer run, with a seed that is not measured. Those verdicts are cached.
"""

import itertools
import json
from argparse import Namespace
from collections.abc import Mapping
from pathlib import Path

import satlpa
from satlpa import Formula, SatlpaError
from scripts.measure import print_table
from scripts.studies.race import (
    collect_runs,
    compute_par2,
    create_default_runners,
    create_peer_runners,
    format_par2,
    run_interleaved,
)
from scripts.studies.runners import Runner

SETS = ((3, 500, 4.267), (5, 110, 21.117), (7, 65, 87.79))
"""The clause length, the variables, and the threshold in clauses per variable."""
SEED = 700_001
"""No training set is drawn with it."""
SECONDS, COUNT = 2.0, 10
_SCREENING_TIME_FACTOR, _MAX_DRAWS_PER_FORMULA = 2, 20


def has_model(formula: Formula, runners: Mapping[str, Runner], limit: float, cache: Path) -> bool:
    """Whether any of the solvers finds one."""
    verdicts = json.loads(cache.read_text()) if cache.exists() else {}
    for name, run in runners.items():
        if (key := f"{formula.digest} {name} {limit:g}") not in verdicts:
            verdicts[key] = run(formula, limit, 0).cost == 0
            cache.parent.mkdir(parents=True, exist_ok=True)
            cache.write_text(json.dumps(verdicts, indent=0))
        if verdicts[key]:
            return True
    return False


def run(options: Namespace, temporary_directory: Path) -> None:
    limit, count, rows = options.seconds or SECONDS, options.count or COUNT, []
    runners = create_default_runners(options) | create_peer_runners(
        options, temporary_directory, "probsat"
    )
    screeners = {name: run for name, run in runners.items() if name != "optimize"}
    cache = options.cache / "random.json"
    for k, n, ratio in SETS:
        title, m = f"{k}-SAT, {n} variables", round(n * ratio)
        drawn = (
            satlpa.generate("rand", k=k, n=n, m=m, seed=SEED, index=index)
            for index in range(_MAX_DRAWS_PER_FORMULA * count)
        )
        kept = (f for f in drawn if has_model(f, screeners, _SCREENING_TIME_FACTOR * limit, cache))
        if not (formulas := list(itertools.islice(kept, count))):
            raise SatlpaError(f"{title}: no model was found for any formula: raise --seconds")
        results = run_interleaved(runners, formulas, limit, options.seeds)
        runs = {name: collect_runs(name, results) for name in runners}
        share = "-"
        if "probSAT" in runs and (theirs := compute_par2(runs["probSAT"], limit)):
            share = compute_par2(runs["solve"], limit) / theirs
        cells = (format_par2(outcomes, limit) for outcomes in runs.values())
        rows.append([title, len(formulas), len(runs["solve"]), *cells, share])
    header = ["formulas", "count", "runs", *runners, "solve / probSAT"]
    print_table(f"Threshold k-SAT at {limit:g} s: PAR-2 in seconds (runs solved)", header, rows)
