"""The statistics of formulas, or of sets of formulas side by side, as tables and a plot."""

import statistics
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from satlpa.benchmarking.display import tables
from satlpa.runtime.files.figures import create_figure, escape_label, save_figure
from satlpa.runtime.files.streams import Location

Statistics = Mapping[str, Any]
"""The fields of `Stats`, `file`, and in a comparison `copied`."""

SIZE_STATISTICS = ("variables", "clauses", "literals", "mean_length")
SIMILARITY_STATISTICS = (
    "vig_clustering",
    "vig_modularity",
    "lig_modularity",
    "vcg_modularity",
    "lcg_modularity",
)
STATISTIC_NAMES = (*SIZE_STATISTICS, *SIMILARITY_STATISTICS, "alpha_v", "alpha_c")
_STATUS_BY_STATISTIC = {
    "satisfiable": "SATISFIABLE",
    "unsatisfiable": "UNSATISFIABLE",
    "undecided": "UNKNOWN",
}


def format_formula_table(formulas: Sequence[Statistics], style: str) -> str:
    """Format `formulas` in `style`, one per row. A single one is a column, with clause lengths."""
    names = (*STATISTIC_NAMES, "status", "conflicts") if formulas[0]["status"] else STATISTIC_NAMES
    if style in ("csv", "json"):
        return tables.format_records(
            [{name: f[name] for name in ("file", *names)} for f in formulas], style
        )
    if len(formulas) > 1:
        rows = [[f["file"], *(_format_number(f[name]) for name in names)] for f in formulas]
        return tables.format_table(["file", *names], rows, style)
    [only] = formulas
    rows = [[name, _format_number(only[name])] for name in names]
    rows += [[f"clauses of length {k}", str(n)] for k, n in only["clause_lengths"].items()]
    return tables.format_table(["", only["file"]], rows, style)


def format_comparison_table(sets: Mapping[str, Sequence[Statistics]], style: str) -> str:
    """Format each of `sets` in `style`: mean, deviation, and difference from the first set."""
    records, counts = [], []
    optional_names = [
        name
        for name in ("conflicts", *_STATUS_BY_STATISTIC, "copied")
        if any(_get_values(formulas, name) for formulas in sets.values())
    ]
    for name in (*STATISTIC_NAMES, *optional_names):
        reference = _get_values(next(iter(sets.values())), name)
        for title, formulas in sets.items():
            values = _get_values(formulas, name)
            mean = statistics.fmean(values) if values else None
            gap = None
            if mean is not None and any(reference):
                gap = mean / statistics.fmean(reference) - 1
            deviation = statistics.pstdev(values) if values else None
            figures = {"mean": mean, "deviation": deviation, "difference": gap}
            records.append({"statistic": name, "set": title} | figures)
            counts.append(len(values))
    if style in ("csv", "json"):
        return tables.format_records(records, style)
    rows: dict[str, list[str]] = {}
    for record, count in zip(records, counts, strict=True):
        row = rows.setdefault(str(record["statistic"]), [])
        if record["mean"] is None or record["statistic"] in (*_STATUS_BY_STATISTIC, "copied"):
            row.append("-" if record["mean"] is None else f"{record['mean']:.1%}")
            continue
        cell = _format_number(record["mean"])
        if count > 1:
            decimals = len(cell.partition(".")[2])
            cell += f" ± {record['deviation']:.{decimals}f}"
        row.append(
            cell + f" ({record['difference']:+.1%})" if row and record["difference"] else cell
        )
    return tables.format_table(["", *sets], [[name, *cells] for name, cells in rows.items()], style)


def plot_comparison(sets: Mapping[str, Sequence[Statistics]], path: Location) -> None:
    """Draw `sets` to `path`: a panel per statistic, a dot per formula, a bar at each mean."""
    names: tuple[str, ...] = ("clauses", *SIMILARITY_STATISTICS, "alpha_v", "alpha_c")
    if any(_get_values(formulas, "conflicts") for formulas in sets.values()):
        names = (*names, "conflicts", "copied")
    figure = create_figure(1.4 * len(names), 5.5)
    for name, axis in zip(names, figure.subplots(2, len(names) // 2).flat, strict=True):
        for index, (title, formulas) in enumerate(sets.items()):
            values, color = _get_values(formulas, name), f"C{index % 10}"
            spread = index + np.random.default_rng(0).uniform(-0.25, 0.25, len(values))
            shown = escape_label(title) if name == names[0] else None
            axis.scatter(spread, values, 14, color, alpha=0.6, label=shown)
            if values:
                axis.hlines(np.mean(values), index - 0.38, index + 0.38, color)
        axis.set(title=name, xticks=[], xlim=(-0.6, len(sets) - 0.4))
        if name == "conflicts":
            axis.set_yscale("symlog", linthresh=1)
            axis.set_ylim(
                -0.2, 2 + 2 * max(max(_get_values(each, name), default=0) for each in sets.values())
            )
        axis.grid(axis="y", alpha=0.25)
    figure.legend(loc="outside lower center", ncols=min(len(sets), 6), frameon=False)
    save_figure(figure, path)


def _get_values(formulas: Sequence[Statistics], name: str) -> list[float]:
    if name in _STATUS_BY_STATISTIC:
        return [float(f["status"] == _STATUS_BY_STATISTIC[name]) for f in formulas if f["status"]]
    return [formula[name] for formula in formulas if formula.get(name) is not None]


def _format_number(value: Any) -> str:
    if value is None:
        return "-"
    if isinstance(value, str):
        return value
    return f"{value:.0f}" if isinstance(value, int) or value >= 100 else f"{value:.3f}"
