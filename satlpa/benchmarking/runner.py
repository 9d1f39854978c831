"""Running rows on files, except where the store has a reusable record."""

import dataclasses
import functools
import hashlib
import uuid
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from satlpa.api.file_groups import group_paths
from satlpa.benchmarking.records import Record, Store
from satlpa.benchmarking.rows import Row
from satlpa.benchmarking.runs import PendingRun, Task, run_task
from satlpa.runtime.processes.workers import Failure, Jobs, map_inputs

_PACKAGE_DIRECTORY = Path(__file__).parents[1]

Runs = dict[tuple[str, str], list[Record]]
"""By a row's name and a file: a record for each seed, or just one if the row takes no seed."""


class Entry(NamedTuple):
    """A formula of a data set."""

    path: str
    digest: str
    """Covers the WCNF format too, which a command is given."""
    weighted: bool
    fingerprints: Sequence[int] = ()
    """Compared with the fingerprints of a checkpoint's training formulas."""
    min_cost: int = 0
    """The cost if nothing is violated, which is not 0 for some objectives in OPB."""


class RunnerResult(NamedTuple):
    """The `runs`, and how many of them were `reused` from the store."""

    runs: Runs
    reused: int


@dataclass(frozen=True)
class Runner:
    """The settings that all rows of one bench share."""

    store: Store
    format: str | None
    jobs: Jobs
    reuse_all: bool
    """Whether the records of a user's solver are reused even after their bench has ended."""
    invocation_id: str = field(default_factory=lambda: uuid.uuid4().hex)
    _bench_digests: set[str] = field(default_factory=set)

    def run(
        self,
        rows: Sequence[Row],
        entries: Sequence[Entry],
        targets: Mapping[str, int] | None = None,
        seeds: int = 1,
        compensates_load: bool = True,
    ) -> RunnerResult:
        """Run `rows` on `entries`, except for the runs that the store has.

        A search ends at its file's cost in `targets`. Each row is run with `seeds` seeds, counting
        up from its own. With `compensates_load`, a busy machine extends the runs, so that the time
        limit counts CPU time.
        """
        pending_runs = list(_list_pending_runs(rows, entries, targets or {}, seeds))
        keys = [run.key for _, runs in pending_runs for run in runs.values()]
        bench = _compute_digest(" ".join(sorted(keys)))
        self._bench_digests.add(bench)
        records_by_key: dict[str, Record] = {}
        tasks = []
        for row, by_path in pending_runs:
            for group in group_paths(list(by_path), row.get_group_size()):
                runs = [by_path[path] for path in group]
                for run in runs:
                    if record := self._find_reusable_record(run.key, row, bench):
                        records_by_key[run.key] = record
                if runs := [run for run in runs if run.key not in records_by_key]:
                    tasks.append(Task(row, self.format, runs, self.invocation_id, compensates_load))
        reused = sum(key in records_by_key for key in keys)
        records_by_key |= self._run_tasks(tasks, bench)
        records: Runs = {}
        for row, by_path in pending_runs:
            for path, run in by_path.items():
                records.setdefault((row.name, path), []).append(records_by_key[run.key])
        return RunnerResult(records, reused)

    def mark_finished(self) -> None:
        """Record in the store that this bench has nothing left to resume."""
        for bench in self._bench_digests:
            self.store.mark_finished(bench)

    def _find_reusable_record(self, key: str, row: Row, bench: str) -> Record | None:
        """Return the stored record of `key`, if it may be reused.

        A key cannot cover all that a user's solver depends on, so such records only resume `bench`.
        """
        if (
            row.request.solver.is_external
            and not self.reuse_all
            and not self.store.can_resume(key, bench)
        ):
            return None
        return self.store.get(key)

    def _run_tasks(self, tasks: list[Task], bench: str) -> dict[str, Record]:
        """Run `tasks`. Failed and starved runs are not stored, so the next bench repeats them."""
        records = {}
        for task, outcome in zip(tasks, map_inputs(run_task, tasks, self.jobs, "run"), strict=True):
            if isinstance(outcome, Failure):
                fault = outcome.message
                outcome = [Record(r.key, r.path, task.row.spec, fault=fault) for r in task.runs]
            for record in outcome:
                if task.row.request.solver.is_external:
                    record = dataclasses.replace(record, bench=bench)
                if record.fault is None and not record.starved:
                    self.store.add(record)
                records[record.key] = record
        return records


def _list_pending_runs(
    rows: Sequence[Row], entries: Sequence[Entry], targets: Mapping[str, int], seeds: int
) -> Iterator[tuple[Row, dict[str, PendingRun]]]:
    """Yield each row with each of its seeds, and its runs by path. No key depends on `seeds`."""
    for row in rows:
        is_seeded = {weighted: seeds > 1 and row.uses_seed(weighted) for weighted in (False, True)}
        repeated = [entry for entry in entries if is_seeded[entry.weighted]]
        for offset in range(seeds if repeated else 1):
            seeded = row.with_seed(row.request.seed + offset)
            solver, runs = (
                f"{_compute_package_digest(_PACKAGE_DIRECTORY)} {seeded.compute_fingerprint()}",
                {},
            )
            for entry in repeated if offset else entries:
                path, digest, target = entry.path, entry.digest, targets.get(entry.path)
                runs[path] = PendingRun(
                    _compute_digest(f"{solver} {digest} {target}"), path, target
                )
            yield seeded, runs


def _compute_digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]


@functools.cache
def _compute_package_digest(directory: Path) -> str:
    """Hash the source and the bundled weights, which change more often than the version."""
    files = sorted(
        f for kind in ("py", "json", "safetensors") for f in directory.rglob(f"[!.]*.{kind}")
    )
    contents = {
        str(f.relative_to(directory)): hashlib.sha256(f.read_bytes()).digest() for f in files
    }
    return _compute_digest(ascii(contents))
