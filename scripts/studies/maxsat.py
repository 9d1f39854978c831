"""Weighted formulas of the user's, against their best known costs and beside SPB-MaxSAT-c."""

import csv
from argparse import Namespace
from pathlib import Path

import satlpa
from satlpa import SatlpaError
from satlpa.runtime.files.inputs import split_name
from scripts.measure import check_peer, print_table
from scripts.studies.race import (
    collect_runs,
    create_default_runners,
    create_peer_runners,
    format_cost_gap,
    run_interleaved,
    sample_files,
)

SECONDS = 5.0


def get_formula_name(path: str) -> str:
    return split_name(Path(path).name)[0]


def read_best_costs(path: str, names: list[str]) -> list[int]:
    """The costs of the named formulas. A row is matched by its file's name without the suffix."""
    with open(path, newline="") as stream:
        rows = [row for row in csv.DictReader(stream) if row.get("file") and row.get("cost")]
    costs = []
    for name in names:
        found = [row["cost"] for row in rows if get_formula_name(row["file"]) == name]
        if len(found) != 1:
            raise SatlpaError(f"{path}: {name} needs one row with file and cost, not {len(found)}")
        costs.append(int(found[0]))
    return costs


def run(options: Namespace, temporary_directory: Path) -> None:
    if not check_peer("weighted formulas", options.wcnf and options.wcnf[0]):
        return
    if not check_peer("their best known costs", options.costs):
        return
    limit, seeds = options.seconds or SECONDS, options.seeds
    files = sample_files(options.wcnf, options.count)
    names = [get_formula_name(file.path) for file in files]
    costs = read_best_costs(options.costs, names)
    runners = create_default_runners(options) | create_peer_runners(
        options, temporary_directory, "spb"
    )
    results = run_interleaved(
        runners, [satlpa.read(file.path, "maxsat") for file in files], limit, seeds
    )
    rows = [
        [name, best, *(format_cost_gap(runs, [best] * seeds) for runs in result.values())]
        for name, best, result in zip(names, costs, results, strict=True)
    ]
    best_by_run = [best for best in costs for _ in range(seeds)]
    totals = (
        format_cost_gap(collect_runs(name, results), best_by_run, len(files)) for name in runners
    )
    title = f"MaxSAT at {limit:g} s: mean cost above the best known, over {seeds} seeds"
    print_table(title, ["file", "best known", *runners], [*rows, ["total", "", *totals]])
