"""`solve --finish cdcl` on the user's CNF files, beside CaDiCaL and Kissat alone."""

import statistics
from argparse import Namespace
from collections import defaultdict
from functools import partial
from pathlib import Path

import satlpa
from satlpa import Formula
from satlpa.api.choices import BaselineSolverSpec
from satlpa.api.request import Request
from satlpa.search.result import Result
from satlpa.search.settings import Budget
from scripts.measure import check_peer, print_table
from scripts.studies.race import (
    collect_runs,
    compute_par2,
    create_learned_runner,
    create_peer_runners,
    format_par2,
    run_interleaved,
    sample_files,
)
from scripts.studies.runners import Outcome, create_satlpa_runner
from scripts.studies.structured import get_family_name

SECONDS = 5.0
_SLACK = 0.05
"""No file should take more than twice the time of python-sat's Kissat, and this much."""


def _run_baseline(name: str, formula: Formula, time_limit: float, **_: object) -> Result:
    request = Request(BaselineSolverSpec(name), Budget(0, None, time_limit))
    return request.create_portfolio().search([formula])[0]


def compute_time_ratio(result: dict[str, list[Outcome]], limit: float) -> float:
    """Our median time on a formula, over the most that it should be."""
    own, alone = (
        statistics.median(compute_par2([run], limit) for run in result[name])
        for name in ("--finish cdcl", "Kissat in python-sat")
    )
    return own / (2 * alone + _SLACK)


def run(options: Namespace, temporary_directory: Path) -> None:
    if not check_peer("CNF formulas", options.formulas and options.formulas[0]):
        return
    limit, files = options.seconds or SECONDS, sample_files(options.formulas, options.count)
    runners = {
        "--finish cdcl": create_learned_runner(options.checkpoint, finish="cdcl"),
        "CaDiCaL": create_satlpa_runner(partial(_run_baseline, "cadical")),
        "Kissat in python-sat": create_satlpa_runner(partial(_run_baseline, "kissat")),
        **create_peer_runners(options, temporary_directory, "kissat"),
    }
    results = run_interleaved(
        runners, [satlpa.read(file.path) for file in files], limit, options.seeds
    )
    families = defaultdict(list)
    for file, result in zip(files, results, strict=True):
        families[get_family_name(file)].append(result)
    rows = [
        [
            family,
            len(some),
            *(format_par2(collect_runs(name, some), limit) for name in runners),
            max(compute_time_ratio(result, limit) for result in some),
        ]
        for family, some in (*families.items(), ("all", results))
    ]
    title = f"Deciding at {limit:g} s: PAR-2 in seconds (runs decided)"
    print_table(title, ["family", "files", *runners, "worst time / (2 Kissat + 50 ms)"], rows)
