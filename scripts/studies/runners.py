"""One timed run of satlpa or of a peer, on one core.

No time includes reading the formula, but for SPB-MaxSAT-c's, which cannot be told to stop there.
"""

import re
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import satlpa
from satlpa import Formula, Status
from satlpa.runtime.processes.deadline import wait_for_abandoned_work

_SEARCH, _LOADING = "search", "loading"
_ARGUMENTS = {
    "yalsat": {_SEARCH: "-n {file} {seed}", _LOADING: "-n {file} {seed} 1"},
    "tassat": {_SEARCH: "-n {file} {seed}", _LOADING: "-n {file} {seed} 1"},
    "probsat": {_SEARCH: "{file} {seed}", _LOADING: "--runs=1 --maxflips=1 {file} {seed}"},
    "kissat": {
        _SEARCH: "-n -q --seed={seed} {file}",
        _LOADING: "-n -q --plain --lucky=false --preprocess=false --decisions=0 {file}",
    },
    "spb": {_SEARCH: "{file}"},
}
"""A peer's loading is timed by a run that stops at once, and is taken off its time."""
PEERS = {
    "yalsat": "YalSAT",
    "tassat": "TaSSAT",
    "probsat": "probSAT",
    "kissat": "Kissat",
    "spb": "SPB-MaxSAT-c",
}


class Outcome(NamedTuple):
    """The least cost, if there was any answer, and the seconds. A refutation counts as cost 0."""

    cost: int | None
    seconds: float


Runner = Callable[[Formula, float, int], Outcome]
"""From a formula, a time limit and a seed."""


def create_satlpa_runner(search: Callable[..., Any] = satlpa.solve, **options: Any) -> Runner:
    """Nothing joins the solver unless the options ask for it."""

    def run(formula: Formula, limit: float, seed: int) -> Outcome:
        fresh = formula.with_comments([])  # A copy has no cached index.
        result = search(fresh, time_limit=limit, seed=seed, **({"finish": None} | options))
        wait_for_abandoned_work()
        is_refuted = result.status == Status.UNSATISFIABLE and not formula.weighted
        return Outcome(0 if is_refuted else result.cost, result.seconds)

    return run


def create_peer_runner(name: str, program: str, temporary_directory: Path) -> Runner:
    def launch(job: str, file: Path, limit: float, seed: int) -> tuple[float, str]:
        arguments = [word.format(file=file, seed=seed) for word in _ARGUMENTS[name][job].split()]
        start = time.perf_counter()
        line = ["timeout", str(limit), program, *arguments]
        output = subprocess.run(line, capture_output=True, text=True).stdout
        return time.perf_counter() - start, output

    def run(formula: Formula, limit: float, seed: int) -> Outcome:
        file = temporary_directory / ("peer.wcnf" if formula.weighted else "peer.cnf")
        satlpa.write(formula.with_comments([]).with_wcnf_header(False), file)
        if formula.weighted:
            seconds, output = launch(_SEARCH, file, limit, seed)
            return Outcome(
                min(map(int, re.findall(r"^o (\d+)", output, re.M)), default=None), seconds
            )
        loading = min(launch(_LOADING, file, limit, seed)[0] for _ in range(2))
        seconds, output = launch(_SEARCH, file, limit + loading, seed)
        return Outcome(0 if "SATISFIABLE" in output else None, max(0.0, seconds - loading))

    return run
