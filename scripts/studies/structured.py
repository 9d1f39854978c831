"""Satisfiable formulas of the user's, family by family, beside three local searches."""

import re
from argparse import Namespace
from collections import defaultdict
from pathlib import Path

import satlpa
from satlpa.runtime.files.inputs import Input
from scripts.measure import check_peer, print_table
from scripts.studies.race import (
    collect_runs,
    create_default_runners,
    create_peer_runners,
    format_par2,
    run_interleaved,
    sample_files,
)

SECONDS = 2.0


def get_family_name(file: Input) -> str:
    """Its subdirectory or, without one, its name up to the first digit that follows a letter."""
    first, *below = Path(file.relative).parts
    return first if below else re.split(r"(?<=[a-zA-Z])[-_]?\d|\.", first)[0]


def run(options: Namespace, temporary_directory: Path) -> None:
    if not check_peer("structured formulas", options.formulas and options.formulas[0]):
        return
    limit, files = options.seconds or SECONDS, sample_files(options.formulas, options.count)
    runners = create_default_runners(options) | create_peer_runners(
        options, temporary_directory, "yalsat", "tassat", "probsat"
    )
    results = run_interleaved(
        runners, [satlpa.read(file.path) for file in files], limit, options.seeds
    )
    families = defaultdict(list)
    for file, result in zip(files, results, strict=True):
        families[get_family_name(file)].append(result)
    rows = [
        [family, len(some), len(some) * options.seeds]
        + [format_par2(collect_runs(name, some), limit) for name in runners]
        for family, some in (*families.items(), ("all", results))
    ]
    title = f"Structured formulas at {limit:g} s: PAR-2 in seconds (runs solved)"
    print_table(title, ["family", "files", "runs", *runners], rows)
