"""The scatter plot: one point for each formula, with one solver on each axis."""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np

from satlpa.benchmarking.display.axes import MIN_SECONDS, add_margin, set_linear_axis, set_time_axis
from satlpa.benchmarking.display.panels import (
    Panels,
    annotate_empty_panel,
    annotate_solvers,
    get_line_style,
    wrap_label,
)
from satlpa.benchmarking.measures import MEASURES
from satlpa.benchmarking.report import Report
from satlpa.runtime.jit.arrays import Float64s

_MAX_VECTOR_POINT_COUNT = 1000
"""More points than this are stored as pixels, so that a PDF or an SVG stays small."""


def draw_scatter_plot(report: Report, against: str, measures: Sequence[str]) -> Any:
    """Return a figure that plots each solver of `report` against the solver `against`.

    Each data set and solver has a panel, which shows the first of `measures`.
    """
    others = [solver for solver in report.solvers if solver != against]
    columns = min(4, len(others) if len(others) > 1 else len(report.data))
    panels = Panels(len(report.data) * len(others), columns, square=True)
    pairs = itertools.product(report.data, others)
    for axis, (data, solver) in zip(panels.axes, pairs, strict=True):
        measure = report.choose_measures(data, measures)[0]
        measure = measure if measure in ("cost", "score") else "seconds"
        x, y = (_compute_medians(report, data, name, measure) for name in (against, solver))
        _draw_points(axis, x, y, measure, get_line_style(report.solvers.index(solver))["color"])
        unit = MEASURES[measure].title
        starved = [
            name for name in (against, solver) if report.get_measurements(data, name).starved_count
        ]
        annotate_solvers(axis, "Some runs starved of CPU", starved)
        if len(report.data) > 1:
            axis.set_title(wrap_label(data))
        axis.set(xlabel=f"{wrap_label(against)} ({unit})", ylabel=f"{wrap_label(solver)} ({unit})")
    if len(report.data) == 1:
        panels.figure.suptitle(wrap_label(*report.data))
    return panels.figure


def _compute_medians(report: Report, data: str, solver: str, measure: str) -> Float64s:
    """Each formula's median over the seeds. A failure is infinite."""
    runs, restarts = report.get_measurements(data, solver), report.restarts[-1]
    if measure == "seconds":
        values = np.maximum(runs.get_solve_seconds(restarts), MIN_SECONDS)
    else:
        values = runs.get_values(restarts)[measure]
        values = np.where(np.isnan(values), np.inf if measure == "cost" else np.nan, values)
    medians: Float64s = np.median(values, axis=1)
    return medians


def _draw_points(axis: Any, x: Float64s, y: Float64s, measure: str, color: str) -> None:
    """Both axes have the same scale, and failures lie on a line beyond all the other points."""
    known = ~np.isnan(x) & ~np.isnan(y)
    points = np.array([x[known], y[known]])
    finite = points[np.isfinite(points)]
    if not finite.size:
        annotate_empty_panel(
            axis, "neither solved a formula" if measure == "seconds" else f"no {measure}"
        )
        axis.set(xticks=[], yticks=[])
        return
    has_failures, edge = finite.size < points.size, np.inf
    for side in "xy":
        (set_time_axis if measure == "seconds" else set_linear_axis)(axis, side, finite)
        if has_failures:
            edge = add_margin(axis, side, "unsolved" if measure == "seconds" else "no answer")
    axis.plot([0, 1], [0, 1], transform=axis.transAxes, color="0.4", linewidth=0.8)
    many = len(x) > _MAX_VECTOR_POINT_COUNT
    style = {"s": 5, "alpha": 0.3} if many else {"s": 20, "alpha": 0.7}
    points = np.minimum(points, edge)
    axis.scatter(*points, color=color, linewidths=0, zorder=3, rasterized=many, **style)
