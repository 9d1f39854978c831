"""The table of paired comparisons: every other solver against a chosen one."""

from collections.abc import Sequence
from typing import Any

from satlpa.benchmarking.display import tables
from satlpa.benchmarking.display.numbers import format_significant
from satlpa.benchmarking.measures import MEASURES
from satlpa.benchmarking.paired_comparison import Difference
from satlpa.benchmarking.report import Report
from satlpa.benchmarking.summary import Estimate, Line
from satlpa.benchmarking.tables.cells import MISSING, format_interval, format_value

_LABEL_COLUMNS = ("data", "solver", "against", "measure")
_VALUE_COLUMNS = ("difference", "95% interval", "better", "same", "worse", "p")
_MIN_P_VALUE = 0.001


def format_paired_table(report: Report, style: str, against: str, measures: Sequence[str]) -> str:
    """Format each row's difference from `against` in `measures` of `report`, in `style`."""
    rows = []
    for data in report.data:
        for solver in (name for name in report.solvers if name != against):
            for measure in report.choose_measures(data, measures):
                figures = _format_cells(report.compare(data, solver, against, measure), measure)
                rows.append([data, solver, against, MEASURES[measure].title, *figures])
    return tables.format_table(
        [*_LABEL_COLUMNS, *_VALUE_COLUMNS], rows, style, labels=len(_LABEL_COLUMNS)
    )


def get_paired_fields(
    report: Report, line: Line, against: str, measures: Sequence[str]
) -> dict[str, Any]:
    """Return the CSV or JSON fields, such as `par2_paired_low`, for a `line` of `report`.

    They compare its solver with `against` in `measures`, by default in all measures.
    """
    fields: dict[str, Any] = {"against": against}
    for measure in measures or MEASURES:
        found = None
        if line.solver != against:
            found = report.compare(line.data, line.solver, against, measure, line.restarts)
        for name in Difference._fields:
            fields[f"{measure}_paired_{name}"] = getattr(found, name, None)
    return fields


def _format_cells(found: Difference | None, measure: str) -> list[str]:
    if found is None:
        return [MISSING] * len(_VALUE_COLUMNS)
    return [
        "+" * (found.difference > 0) + format_value(found.difference, measure),
        format_interval(Estimate(found.difference, found.low, found.high), measure) or MISSING,
        *map(str, (found.better, found.same, found.worse)),
        f"< {_MIN_P_VALUE}" if found.p < _MIN_P_VALUE else format_significant(found.p, 2),
    ]
