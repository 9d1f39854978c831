"""The record of one solver on one formula, and the file that keeps records between benches."""

import dataclasses
import itertools
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from satlpa.formats.solution import Status
from satlpa.runtime.files.journal import Journal
from satlpa.runtime.files.streams import Location
from satlpa.search.result import Result, TraceEntry

FORMAT_VERSION = 2


@dataclass(frozen=True)
class Record:
    """`key` covers the formula, every option, and all that can be seen of the solver."""

    key: str
    file: str
    solver: str
    status: str = Status.UNKNOWN
    cost: int | None = None
    seconds: float = 0.0
    trace: list[TraceEntry] = field(default_factory=list)
    improvements: list[tuple[float, int]] = field(default_factory=list)
    proved: bool = False
    """Whether the solver claims that nothing costs less."""
    fault: str | None = None
    cpu_seconds: float | None = None
    """Of all the solver's threads and processes. Records of format 1 lack it."""
    waited_seconds: float = 0.0
    """The time spent waiting for a core. The other times exclude it."""
    starved: bool = False
    """Whether the run timed out with a CPU time that was far from the time limit."""
    bench: str | None = None
    """For a user's solver, a digest of the bench that this record can resume."""

    @classmethod
    def from_result(cls, key: str, file: str, solver: str, result: Result) -> "Record":
        """Create the record of `result`, a run of the row `solver` on `file`, stored at `key`."""
        trace = list(result.trace) or [TraceEntry(0, result.cost, result.loss, result.seconds)]
        # A finishing stage counts its restarts anew, but its gains come after all the first's.
        restart_counts = itertools.accumulate((point.restarts for point in trace), max)
        trace = [
            point._replace(restarts=restart_count)
            for point, restart_count in zip(trace, restart_counts, strict=True)
        ]
        summary = str(result.status), result.cost, result.seconds
        return cls(key, file, solver, *summary, trace, list(result.improvements), result.optimal)

    def map_times(self, change: Callable[[float], float]) -> "Record":
        """Return a copy with `change` applied to each of its times."""
        return dataclasses.replace(
            self,
            seconds=change(self.seconds),
            trace=[point._replace(seconds=change(point.seconds)) for point in self.trace],
            improvements=[(change(seconds), cost) for seconds, cost in self.improvements],
        )

    def get_trace_entry(self, restarts: int | None) -> TraceEntry:
        """Return the last trace entry within `restarts` restarts, or the final one if None."""
        done = [point for point in self.trace if restarts is None or point.restarts <= restarts]
        return done[-1] if done else TraceEntry(0, None, None, self.seconds)


class Store:
    """The records in the JSON Lines file `path`, or only in memory if `path` is None.

    A record is appended as each run ends. A bench that has run a user's solver appends a last line,
    which says that it has ended.
    """

    def __init__(self, path: Location | None) -> None:
        self._journal = (
            None
            if path is None
            else Journal(path, "bench records", "format_version", FORMAT_VERSION)
        )
        self._records: dict[str, Record] = {}
        self._unfinished: dict[str, set[str]] = defaultdict(set)
        """The keys of the records of each bench that has not ended."""
        for fields in self._journal.read() if self._journal else ():
            self._load_line(fields)

    def get(self, key: str) -> Record | None:
        """Return the stored record with `key`, or None."""
        return self._records.get(key)

    def can_resume(self, key: str, bench: str) -> bool:
        """Whether the record with `key` is from an interrupted run of the bench `bench`."""
        return key in self._unfinished.get(bench, ()) and self._records[key].bench == bench

    def add(self, record: Record) -> None:
        """Store `record`."""
        self._index_record(record)
        self._append_line(dataclasses.asdict(record))

    def mark_finished(self, bench: str) -> None:
        """Record that `bench` has ended, so that its records no longer resume it."""
        if self._unfinished.pop(bench, None):
            self._append_line({"ended": bench})

    def _index_record(self, record: Record) -> None:
        self._records[record.key] = record
        if record.bench:
            self._unfinished[record.bench].add(record.key)

    def _append_line(self, fields: dict[str, Any]) -> None:
        if self._journal:
            self._journal.append(fields)

    def _load_line(self, fields: dict[str, Any]) -> None:
        if "ended" in fields:
            self._unfinished.pop(fields["ended"], None)
            return
        fields["trace"] = [TraceEntry(*point) for point in fields["trace"]]
        fields["improvements"] = [tuple(point) for point in fields["improvements"]]
        self._index_record(Record(**fields))
