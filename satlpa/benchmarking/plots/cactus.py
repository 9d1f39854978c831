"""The cactus plot: how many formulas each solver solves within a time for each formula."""

from typing import Any

import numpy as np

from satlpa.benchmarking.display.axes import MIN_SECONDS, set_count_axis, set_time_axis
from satlpa.benchmarking.display.panels import (
    Panels,
    annotate_empty_panel,
    annotate_solvers,
    get_line_style,
    wrap_label,
)
from satlpa.benchmarking.report import Report
from satlpa.runtime.jit.arrays import Float64s

_MAX_POINT_COUNT, _MAX_MARKER_COUNT = 1000, 12


def draw_cactus_plot(report: Report) -> Any:
    """Return the figure for `report`, with a panel for each data set."""
    legend = [(solver, get_line_style(index)) for index, solver in enumerate(report.solvers)]
    panels = Panels(len(report.data), 2 if len(report.data) == 4 else 3, legend)
    for axis, (data, entries) in zip(panels.axes, report.data.items(), strict=True):
        starved, unsuccessful, times = [], [], []
        for index, solver in enumerate(report.solvers):
            runs = report.get_measurements(data, solver)
            seconds = np.maximum(runs.get_solve_seconds(report.restarts[-1]), MIN_SECONDS)
            if runs.starved_count:
                starved.append(solver)
            if np.isinf(seconds).all():
                unsuccessful.append(solver)
            else:
                times += _draw_solver(axis, seconds, get_line_style(index))
        set_time_axis(axis, "y", times or [report.time_limit / 100, report.time_limit])
        set_count_axis(axis, len(entries))
        axis.set(title=wrap_label(data), ylabel="seconds per formula")
        axis.set_xlabel(f"formulas solved, of {len(entries):,}")
        if len(entries) == 1 and len(report.seeds) > 1:
            axis.set(xlabel="share of the seeds that solve it", xticks=[0, 0.5, 1])
        if not times:
            annotate_empty_panel(axis, "nothing was solved")
        annotate_solvers(axis, "Solved nothing", unsuccessful if times else [])
        annotate_solvers(axis, "Some runs starved of CPU", starved)
    return panels.figure


def _draw_solver(axis: Any, seconds: Float64s, style: dict[str, Any]) -> list[float]:
    """Draw the mean count over the seeds, and shade from the worst seed to the best.

    `seconds` has a row for each formula and a column for each seed. Return the span of the times.
    """
    solved = np.sort(seconds[np.isfinite(seconds)])
    times = solved[_sample_indices(len(solved), _MAX_POINT_COUNT)]
    counts = np.array([np.searchsorted(np.sort(seed), times, "right") for seed in seconds.T])
    marked = _sample_indices(len(times), _MAX_MARKER_COUNT)
    axis.plot(counts.mean(axis=0), times, markevery=marked, **style)
    if len(counts) > 1 and len(seconds) > 1:
        lower, upper = counts.min(axis=0), counts.max(axis=0)
        axis.fill_betweenx(times, lower, upper, color=style["color"], alpha=0.15, linewidth=0)
    return [times[0], times[-1]]


def _sample_indices(count: int, max_count: int) -> list[int]:
    """Return up to `max_count` evenly spaced indices below `count`, including both ends."""
    return [round(index) for index in np.linspace(0, count - 1, min(count, max_count))]
