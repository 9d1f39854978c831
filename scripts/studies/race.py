"""Interleaved runs of solvers on the same formulas, and their statistics."""

import statistics
from argparse import Namespace
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import satlpa
from satlpa import Formula
from satlpa.runtime.files.inputs import Input, find_inputs
from scripts import measure
from scripts.studies.runners import PEERS, Outcome, Runner, create_peer_runner, create_satlpa_runner

_WARM_UP_SECONDS = 0.01

Results = dict[str, list[Outcome]]
"""Each solver's runs on one formula, by seed."""


def create_default_runners(options: Namespace) -> dict[str, Runner]:
    """`solve` and `optimize`, as a user gets them."""
    return {
        "solve": create_learned_runner(options.checkpoint),
        "optimize": create_satlpa_runner(satlpa.optimize),
    }


def create_learned_runner(checkpoint: str | Path | None, **options: object) -> Runner:
    return create_satlpa_runner(checkpoint=checkpoint, device="cpu", **options)


def create_peer_runners(
    options: Namespace, temporary_directory: Path, *names: str
) -> dict[str, Runner]:
    """Those of the named peers whose programs were given."""
    programs = {name: getattr(options, name) for name in names}
    return {
        PEERS[name]: create_peer_runner(name, str(Path(program).absolute()), temporary_directory)
        for name, program in programs.items()
        if measure.check_peer(PEERS[name], program)
    }


def sample_files(paths: str | Sequence[str], count: int | None) -> list[Input]:
    """All the files, or `count` of them at even distances."""
    files = find_inputs(paths)
    count = min(count or len(files), len(files))
    return [files[i * len(files) // count] for i in range(count)]


def run_interleaved(
    runners: Mapping[str, Runner], formulas: Sequence[Formula], limit: float, seeds: int
) -> list[Results]:
    """Interleave the `runners` run by run, so that a drift in CPU speed affects them equally."""
    for run in runners.values():
        run(formulas[0], _WARM_UP_SECONDS, 0)
    results: list[Results] = [{name: [] for name in runners} for _ in formulas]
    for formula, result in zip(formulas, results, strict=True):
        for seed in range(1, seeds + 1):
            for name, run in runners.items():
                result[name].append(run(formula, limit, seed))
    return results


def collect_runs(name: str, results: Iterable[Results]) -> list[Outcome]:
    return [outcome for result in results for outcome in result[name]]


def count_solved(outcomes: Sequence[Outcome], limit: float) -> int:
    return sum(cost == 0 and seconds <= limit for cost, seconds in outcomes)


def compute_par2(outcomes: Sequence[Outcome], limit: float) -> float:
    """The mean seconds, with twice the limit for a run without a model."""
    return statistics.fmean(o.seconds if count_solved([o], limit) else 2 * limit for o in outcomes)


def format_par2(outcomes: Sequence[Outcome], limit: float) -> str:
    """PAR-2, and in brackets the runs that found a model."""
    return f"{compute_par2(outcomes, limit):.3g} ({count_solved(outcomes, limit)})"


def format_cost_gap(outcomes: Sequence[Outcome], best: Sequence[int], scale: float = 1) -> str:
    """The mean cost above each run's `best`, times `scale`. An infeasible run leaves no mean."""
    if infeasible := sum(outcome.cost is None for outcome in outcomes):
        return f"{infeasible} of {len(outcomes)} infeasible"
    gaps = (outcome.cost - min_cost for outcome, min_cost in zip(outcomes, best, strict=True))
    return f"{scale * statistics.fmean(gaps):,.1f}"
