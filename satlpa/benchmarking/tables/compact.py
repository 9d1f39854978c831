"""The compact table: a row for each solver, and a group of columns for each data set."""

from collections.abc import Sequence

from satlpa.benchmarking.display.grouped import Cell, Group, format_grouped_table
from satlpa.benchmarking.measures import MEASURES
from satlpa.benchmarking.report import Report
from satlpa.benchmarking.summary import Line
from satlpa.benchmarking.tables.cells import MISSING, format_interval, format_value


def format_compact_table(
    report: Report, style: str, intervals: bool, measures: Sequence[str]
) -> str:
    """Format `measures` of `report` in `style`, with each column's best value in bold.

    Values are taken after the most restarts that are reported. `intervals` adds their intervals.
    """
    groups = []
    for data in report.data:
        lines = [report.line(data, solver) for solver in report.solvers]
        names = report.choose_measures(data, measures)
        columns = {MEASURES[name].title: _create_column(lines, name, intervals) for name in names}
        groups.append(Group(data, columns))
    return format_grouped_table("solver", report.solvers, groups, style)


def has_missing_values(report: Report, measures: Sequence[str]) -> bool:
    """Whether the compact table of `report` has a dash for a value of `measures`."""
    return any(
        report.line(data, solver).get_estimate(name).mean is None
        for data in report.data
        for name in report.choose_measures(data, measures)
        for solver in report.solvers
    )


def _create_column(lines: Sequence[Line], measure: str, intervals: bool) -> list[Cell]:
    """Format `measure` of `lines`. Cells equal to the best are bold, unless all are equal."""
    estimates = [line.get_estimate(measure) for line in lines]
    known = [estimate.mean for estimate in estimates if estimate.mean is not None]
    best = (max if MEASURES[measure].higher_is_better else min)(known, default=None)
    texts = [format_value(estimate.mean, measure) for estimate in estimates]
    winner = format_value(best, measure) if len(set(texts) - {MISSING}) > 1 else None
    return [
        Cell(text, text == winner, format_interval(estimate, measure) if intervals else "")
        for text, estimate in zip(texts, estimates, strict=True)
    ]
