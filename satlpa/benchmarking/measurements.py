"""One solver's runs on one data set, as arrays with a row per formula and a column per seed."""

import operator
from collections.abc import Iterable, Sequence

import numpy as np

from satlpa.benchmarking.optimum import Optimum, compute_evaluation_score, is_refuted
from satlpa.benchmarking.records import Record
from satlpa.benchmarking.runner import Entry
from satlpa.formats.solution import Status
from satlpa.runtime.jit.arrays import Float64s
from satlpa.search.result import TraceEntry


class Measurements:
    """A run that no seed can change stands in every column of its row. NaN is a missing value."""

    def __init__(
        self,
        entries: Sequence[Entry],
        optima: Sequence[Optimum],
        runs: Sequence[Sequence[Record]],
        time_limit: float,
    ) -> None:
        self.formula_count, self.seed_count = len(entries), max(map(len, runs))
        self.starved_count = sum(record.starved for records in runs for record in records)
        self.records = [
            r for records in runs for r in [*records] * (self.seed_count // len(records))
        ]
        """The arrays' runs, row after row."""
        weighted = np.array([entry.weighted for entry in entries])
        self.has_cost = ~weighted | np.array([best.cost is not None for best in optima])
        """False for a weighted formula for which nothing has found a feasible assignment."""
        self._weighted, self._time_limit = bool(weighted.any()), time_limit
        self._best_costs = [best.cost for best in optima for _ in range(self.seed_count)]
        self._min_costs = [entry.min_cost for entry in entries for _ in range(self.seed_count)]
        self._ends_solved = self._to_matrix(
            (record.proved or record.status == Status.UNSATISFIABLE)
            and not is_refuted(record, best, entries[index // self.seed_count].weighted)
            for index, (record, best) in enumerate(zip(self.records, self._best_costs, strict=True))
        )
        # All the traces lie end to end. Each begins with a point at which nothing is known.
        self._trace_entries: list[TraceEntry] = []
        for record in self.records:
            self._trace_entries += (TraceEntry(-1, None, None, record.seconds), *record.trace)
        self._restarts = np.array([point.restarts for point in self._trace_entries])
        self._starts = np.flatnonzero(self._restarts == -1)
        self._ends = np.append(self._starts[1:], len(self._trace_entries)) - 1
        self._values_by_restarts: dict[int | None, dict[str, Float64s]] = {}

    def get_values(self, restarts: int | None) -> dict[str, Float64s]:
        """Return every measure, the excess and the loss after `restarts`, or at the end if None."""
        if restarts not in self._values_by_restarts:
            self._values_by_restarts[restarts] = self._compute_values(restarts)
        return self._values_by_restarts[restarts]

    def get_samples(self, name: str, restarts: int | None) -> Float64s | None:
        """Return the independent values of the measure `name` after `restarts`, or None.

        None means that a value is missing. Runs on one formula are correlated, so each formula
        gives one value: its mean over the seeds. Only if there is a single formula does each seed
        give one.
        """
        values = self.get_values(restarts)[name]
        if name in ("cost", "score"):
            values = values[self.has_cost]
        if not values.size or np.isnan(values).any():
            return None
        return values[0] if self.formula_count == 1 else values.mean(axis=1)

    def get_solve_seconds(self, restarts: int | None) -> Float64s:
        """Return each run's time after `restarts`, or infinity if it had not solved its formula."""
        values = self.get_values(restarts)
        return np.where(values["solved"] == 1, values["seconds"], np.inf)

    def _compute_values(self, restarts: int | None) -> dict[str, Float64s]:
        reached = self._ends
        if restarts is not None:
            reached = self._starts + np.add.reduceat(self._restarts <= restarts, self._starts) - 1
        points = [self._trace_entries[index] for index in reached.tolist()]
        costs = [point.cost for point in points]
        cost, seconds = self._to_matrix(costs), self._to_matrix(point.seconds for point in points)
        solved = self._ends_solved * (reached == self._ends).reshape(cost.shape)
        score = np.full_like(cost, np.nan)
        if self._weighted:
            score = self._to_matrix(
                None
                if best is None
                else compute_evaluation_score(None if own is None else own - low, best - low)
                for own, best, low in zip(costs, self._best_costs, self._min_costs, strict=True)
            )
        return {
            "cost": cost,
            # Integers are subtracted, since a float cannot tell two huge costs apart.
            "excess": self._to_matrix(
                None if own is None or best is None else own - best
                for own, best in zip(costs, self._best_costs, strict=True)
            ),
            "loss": self._to_matrix(point.loss for point in points),
            "score": score,
            "satisfied": self._to_matrix(map(operator.eq, costs, self._min_costs)),
            "solved": solved,
            "seconds": seconds,
            "par2": np.where(solved == 1, seconds, 2 * self._time_limit),
        }

    def _to_matrix(self, values: Iterable[float | None]) -> Float64s:
        numbers = [np.nan if value is None else value for value in values]
        return np.array(numbers, float).reshape(self.formula_count, self.seed_count)
