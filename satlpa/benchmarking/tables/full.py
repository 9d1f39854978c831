"""The full table: a line for each data set, solver and number of restarts."""

from satlpa.benchmarking.display import tables
from satlpa.benchmarking.measures import MEASURES
from satlpa.benchmarking.report import Report
from satlpa.benchmarking.summary import Line
from satlpa.benchmarking.tables.cells import format_interval, format_value

_WITH_INTERVALS = ("cost", "score", "solved", "par2")


def format_full_table(report: Report, style: str, intervals: bool) -> str:
    """Format `report` in `style`, with `intervals` if set. Uninformative columns are omitted."""
    lines = report.lines()
    rows = [_format_cells(line, intervals) for line in lines]
    hidden = [
        *["loss"] * all(line.loss is None for line in lines),
        *["score"] * all(line.score is None for line in lines),
        *["answered"] * all(line.answered == line.formulas for line in lines),
        *["starved"] * all(not line.starved for line in lines),
        *["seeds"] * (len(report.seeds) == 1),
    ]
    header = [name for name in rows[0] if name not in hidden]
    return tables.format_table(
        header, [[row[name] for name in header] for row in rows], style, labels=2
    )


def _format_cells(line: Line, intervals: bool) -> dict[str, str]:
    def format_measures(*names: str) -> dict[str, str]:
        cells = {}
        for name in names:
            estimate = line.get_estimate(name)
            ends = format_interval(estimate, name) if intervals and name in _WITH_INTERVALS else ""
            cells[MEASURES[name].title] = f"{format_value(estimate.mean, name)} {ends}".strip()
        return cells

    known = "" if line.optimum_proved or line.optimum is None else " (best known)"
    return {
        "data": line.data,
        "solver": line.solver,
        "restarts": "any" if line.restarts is None else str(line.restarts),
        "seeds": str(line.seeds),
        "answered": f"{line.answered}/{line.formulas}",
        "starved": str(line.starved),
        **format_measures("cost"),
        "deviation": format_value(line.deviation, "cost"),
        "optimum": format_value(line.optimum, "cost") + known,
        "excess": format_value(line.excess, "cost"),
        "loss": format_value(line.loss, "cost"),
        **format_measures("score", "satisfied", "solved", "seconds"),
        "CPU": format_value(line.cpu_seconds, "seconds"),
        **format_measures("par2"),
    }
