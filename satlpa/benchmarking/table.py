"""A bench's summary as a table."""

from collections.abc import Iterable, Sequence

from satlpa.benchmarking.display import tables
from satlpa.benchmarking.measures import validate_measures
from satlpa.benchmarking.report import REFERENCE, Report, check_row
from satlpa.benchmarking.tables.cells import describe_intervals
from satlpa.benchmarking.tables.compact import format_compact_table, has_missing_values
from satlpa.benchmarking.tables.full import format_full_table
from satlpa.benchmarking.tables.paired import format_paired_table, get_paired_fields
from satlpa.common.errors import require

_MACHINE_READABLE_STYLES = ("csv", "json")
_DASH_NOTE = "A dash means that a run gave no assignment, or that the measure does not apply."


def table(
    report: Report,
    style: str = "text",
    *,
    compact: bool = False,
    against: str | None = None,
    measures: str | Iterable[str] = (),
    intervals: bool | None = None,
) -> str:
    """Format `report` in the `style` "text", "markdown", "latex", "csv" or "json".

    `compact` gives a row to each solver and a group of columns to each data set. `against` names a
    row with which the others are compared in pairs. `measures` selects what those two show.
    `intervals` shows or hides the 95% intervals, which by default appear with several seeds.
    """
    check_table(report.solvers, style, compact, against)
    measures = validate_measures(measures)
    if style in _MACHINE_READABLE_STYLES:
        rows = [
            line._asdict() | (get_paired_fields(report, line, against, measures) if against else {})
            for line in report.lines()
        ]
        return tables.format_records(rows, style)
    if intervals is None:
        intervals = len(report.seeds) > 1
    if compact:
        parts = [format_compact_table(report, style, intervals, measures)]
    else:
        parts = [format_full_table(report, style, intervals)]
    if against:
        space = "\\bigskip\n" * (style == "latex")
        parts.append(space + format_paired_table(report, style, against, measures))
    notes = ["A star marks the best of a column."] if compact and style == "text" else []
    if compact and has_missing_values(report, measures):
        notes.append(_DASH_NOTE)
    if intervals or against:
        notes.append(describe_intervals([len(entries) for entries in report.data.values()]))
    notes += _describe_machine_load(report)
    if notes:
        parts.append("".join("% " * (style == "latex") + note + "\n" for note in notes))
    return "\n".join(parts)


def _describe_machine_load(report: Report) -> list[str]:
    """Return the notes for runs that waited for a core or were starved."""
    records = [run for (name, _), runs in report.runs.items() if name != REFERENCE for run in runs]
    notes = []
    if any(run.waited_seconds for run in records):
        notes.append("The machine was busy, so seconds and time limits count CPU time.")
    if starved_count := sum(run.starved for run in records):
        notes.append(
            f"The results are approximate: {starved_count} of {len(records)} runs had a CPU time "
            "far from the time limit."
        )
    return notes


def check_table(rows: Sequence[str], style: str, compact: bool, against: str | None) -> None:
    """Validate the arguments of `table` for a bench with the names `rows`, before any run."""
    styles = tables.STYLES.values()
    require(style in styles, f"the style must be one of {', '.join(styles)}, not {style!r}")
    is_possible = not compact or style not in _MACHINE_READABLE_STYLES
    require(is_possible, f"a compact table is text, Markdown or LaTeX, not {style.upper()}")
    if against is not None:
        check_row(against, rows)
        require(len(rows) > 1, "a paired comparison needs at least two solvers")
