"""What a search reports."""

from dataclasses import dataclass
from typing import NamedTuple

from satlpa.formats.solution import Solution


class TraceEntry(NamedTuple):
    """The best figures once a number of restarts (the paper's tau) were done."""

    restarts: int
    cost: int | None
    loss: float | None
    seconds: float


@dataclass(frozen=True, eq=False)
class Result(Solution):
    """The best assignment found, recounted on the original formula."""

    seconds: float = 0.0
    """The time of the search. Formulas in one batch share its time by their size."""
    found_by: str | None = None
    loss: float | None = None
    """The least multilinear loss before rounding, for the solvers that descend on it."""
    optimal: bool = False
    """Whether it is proved that nothing costs less."""
    trace: tuple[TraceEntry, ...] = ()
    improvements: tuple[tuple[float, int], ...] = ()
    """The seconds at which the cost fell, and to what."""
    lower_bound: int | None = None
    """For an optimisation problem, it is proved that no assignment costs less."""
    assumptions: tuple[int, ...] = ()
    """The assumed literals. `status`, `optimal` and `lower_bound` hold only under these."""
    failed_assumptions: tuple[int, ...] | None = None
    """After a refutation under `assumptions`, a subset of them that is enough for it."""
