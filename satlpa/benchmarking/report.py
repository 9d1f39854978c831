"""The results of a bench, and queries on them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from satlpa.benchmarking.measurements import Measurements
from satlpa.benchmarking.measures import validate_measures
from satlpa.benchmarking.optimum import Optimum, compute_optimum, is_refuted
from satlpa.benchmarking.overlap import Overlaps
from satlpa.benchmarking.paired_comparison import Difference, compute_paired_difference
from satlpa.benchmarking.records import Record
from satlpa.benchmarking.runner import Entry, Runs
from satlpa.benchmarking.summary import Line, summarize_runs
from satlpa.common.errors import require

REFERENCE = ""
"""The name under which RC2's search for the optimum is filed."""


class Fault(NamedTuple):
    """A crash, a false answer or a contradiction, with the rows that it involves."""

    file: str
    solvers: tuple[str, ...]
    message: str


@dataclass(frozen=True)
class Report:
    """The runs of every solver on every data set."""

    data: dict[str, list[Entry]]
    solvers: list[str]
    restarts: list[int | None]
    time_limit: float
    runs: Runs
    unreadable: int = 0
    reused: int = 0
    """How many of the solvers' runs were taken from the records."""
    seeds: Sequence[int] = (0,)
    overlaps: Overlaps = field(default_factory=dict)

    @cached_property
    def records(self) -> dict[tuple[str, str], Record]:
        """The run with the first seed, by the solver's name and the file."""
        return {index: records[0] for index, records in self.runs.items()}

    def get_optimum(self, entry: Entry) -> Optimum:
        """Return the least cost of `entry` over all solvers and seeds, RC2 included."""
        return self._optima[entry]

    def costs(self, data: str, solver: str, restarts: int | None = None) -> list[int | None]:
        """Return the cost of `solver` on each formula of `data`, with the first seed.

        The cost is taken after `restarts` restarts, by default at the end.
        """
        return [
            self.records[solver, entry.path].get_trace_entry(restarts).cost
            for entry in self.data[data]
        ]

    def faults(self) -> list[Fault]:
        """Return every crash, false answer and contradiction. Equal faults are listed once."""
        return list(
            dict.fromkeys(fault for entry in self._optima for fault in self._find_faults(entry))
        )

    def lines(self) -> list[Line]:
        """Return a summary for each data set, solver and reported number of restarts."""
        return [
            self._summarize_solver(data, solver, restarts)
            for data in self.data
            for solver in self.solvers
            for restarts in self.restarts
        ]

    def line(self, data: str, solver: str) -> Line:
        """Return the summary of `solver` on `data`, after the most restarts that are reported."""
        return self._summarize_solver(data, solver, self.restarts[-1])

    def compare(
        self, data: str, solver: str, against: str, measure: str, restarts: int | None = None
    ) -> Difference | None:
        """Return `solver` minus `against` in `measure`, paired over the formulas of `data`.

        It is taken after `restarts` restarts, by default the most that are reported. The result is
        None if either solver has no value for `measure`.
        """
        validate_measures(measure)
        restarts = self.restarts[-1] if restarts is None else restarts
        own = self.get_measurements(data, solver).get_samples(measure, restarts)
        baseline = self.get_measurements(data, against).get_samples(measure, restarts)
        return (
            None
            if own is None or baseline is None
            else compute_paired_difference(own, baseline, measure)
        )

    def get_measurements(self, data: str, solver: str) -> Measurements:
        """Return the measurements of each run of `solver` on `data`."""
        if (data, solver) not in self._measurements:
            require(data in self.data, f"{data!r} is not a data set of this bench")
            check_row(solver, self.solvers)
            entries = self.data[data]
            runs = [self.runs[solver, entry.path] for entry in entries]
            measured = Measurements(entries, self._optima_by_data_set[data], runs, self.time_limit)
            self._measurements[data, solver] = measured
        return self._measurements[data, solver]

    def choose_measures(self, data: str, selected: str | Iterable[str] = ()) -> list[str]:
        """Return the `selected` measures or, if there are none, the defaults for `data`."""
        if names := validate_measures(selected):
            return names
        if any(entry.weighted for entry in self.data[data]):
            return ["score", "cost", "solved"]
        return [
            "solved",
            "par2",
            *["cost"] * any(best.cost for best in self._optima_by_data_set[data]),
        ]

    @cached_property
    def _measurements(self) -> dict[tuple[str, str], Measurements]:
        return {}

    @cached_property
    def _optima(self) -> dict[Entry, Optimum]:
        return {
            entry: compute_optimum(
                [record for _, record in self._get_runs_on(entry)], entry.weighted, entry.min_cost
            )
            for entries in self.data.values()
            for entry in entries
        }

    @cached_property
    def _optima_by_data_set(self) -> dict[str, list[Optimum]]:
        return {data: list(map(self.get_optimum, entries)) for data, entries in self.data.items()}

    def _summarize_solver(self, data: str, solver: str, restarts: int | None) -> Line:
        runs, is_last = self.get_measurements(data, solver), restarts == self.restarts[-1]
        return summarize_runs(data, solver, restarts, is_last, runs, self._optima_by_data_set[data])

    def _get_runs_on(self, entry: Entry) -> list[tuple[str, Record]]:
        names = (*self.solvers, REFERENCE)
        return [(name, run) for name in names for run in self.runs.get((name, entry.path), ())]

    def _find_faults(self, entry: Entry) -> Iterator[Fault]:
        runs, best = self._get_runs_on(entry), self.get_optimum(entry).cost
        for name, record in runs:
            if record.fault:
                yield Fault(entry.path, (name,), f"{name or 'RC2'} failed: {record.fault}")
            elif is_refuted(record, best, entry.weighted):
                other = min(name for name, run in runs if run.cost == best)
                claim = f"an optimum of {record.cost}" if record.proved else "UNSATISFIABLE"
                message = (
                    f"{name or 'RC2'} claims {claim}, but {other or 'RC2'} reached cost {best}"
                )
                yield Fault(entry.path, (name, other), message)


def check_row(name: str, rows: Sequence[str]) -> None:
    """Raise `UsageError` unless `name` is one of the row names `rows`."""
    known = ", ".join(map(repr, rows))
    require(name in rows, f"{name!r} is not a row of this bench, which has {known}")
