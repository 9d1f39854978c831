"""The mean cost against restarts and against time, in a row of panels for each data set."""

from typing import Any

import numpy as np

from satlpa.benchmarking.display.axes import MIN_SECONDS, set_log2_axis, set_time_axis
from satlpa.benchmarking.display.panels import (
    Panels,
    annotate_empty_panel,
    annotate_solvers,
    get_line_style,
    wrap_label,
)
from satlpa.benchmarking.measurements import Measurements
from satlpa.benchmarking.report import Report
from satlpa.benchmarking.summary import Line

_OPTIMUM_STYLE: dict[str, Any] = {"color": "0.3", "linestyle": "--", "linewidth": 1}
_TIME_POINT_COUNT = 200


def draw_cost_curves(report: Report) -> Any:
    """Return the figure for `report`. A solver without a cost on some formula is omitted."""
    lines = report.lines()
    restart_counts = [count for count in report.restarts if count is not None]
    columns = 1 + (len(restart_counts) > 1)
    optima = {line.data: _get_optimum_label(line) for line in lines if line.optimum is not None}
    legend = [(solver, get_line_style(index)) for index, solver in enumerate(report.solvers)]
    legend += [(" or ".join(sorted(set(optima.values()))), _OPTIMUM_STYLE)] if optima else []
    panels = Panels(columns * len(report.data), columns, legend)
    for row, data in enumerate(report.data):
        axes = panels.axes[columns * row : columns * (row + 1)]
        data_lines = [line for line in lines if line.data == data]
        omitted_solvers, times = [], []
        for index, solver in enumerate(report.solvers):
            own = [line for line in data_lines if line.solver == solver]
            if own[-1].cost is None:
                omitted_solvers.append(solver)
                continue
            times += _draw_cost_by_time(
                axes[-1], report.get_measurements(data, solver), get_line_style(index)
            )
            if columns == 2:
                _draw_cost_by_restarts(axes[0], own, get_line_style(index), len(report.seeds) > 1)
        set_time_axis(axes[-1], "x", times or [report.time_limit])
        axes[-1].set_xlabel("seconds per formula")
        if columns == 2:
            set_log2_axis(axes[0], restart_counts)
            axes[0].set_xlabel("restarts (τ)")
        for axis in axes:
            if data_lines[0].optimum is not None:
                axis.axhline(data_lines[0].optimum, **_OPTIMUM_STYLE)
            axis.set(title=wrap_label(data), ylabel="mean cost")
            axis.ticklabel_format(axis="y", useOffset=False)
            if axis.dataLim.y1 < 1e-9:  # Costs of 0 alone would lie amid negative ones.
                axis.set_ylim(-0.05, 1)
            if not times:
                annotate_empty_panel(axis, "no solver has a cost\nfor every formula")
        annotate_solvers(axes[0], "No cost for some formulas", omitted_solvers if times else [])
    return panels.figure


def _get_optimum_label(line: Line) -> str:
    return "optimum" if line.optimum_proved else "best known"


def _draw_cost_by_restarts(axis: Any, lines: list[Line], style: dict[str, Any], band: bool) -> None:
    complete_lines = [line for line in lines if line.restarts is not None and line.cost is not None]
    restart_counts = [line.restarts for line in complete_lines]
    axis.plot(restart_counts, [line.cost for line in complete_lines], **style)
    if band and complete_lines and complete_lines[0].cost_low is not None:
        lows, highs = (
            [line.cost_low for line in complete_lines],
            [line.cost_high for line in complete_lines],
        )
        axis.fill_between(
            restart_counts, lows, highs, color=style["color"], alpha=0.12, linewidth=0
        )


def _draw_cost_by_time(axis: Any, runs: Measurements, style: dict[str, Any]) -> list[float]:
    """Draw the mean of the best costs so far, from when every run has one. Return its time span."""
    records = [record for record in runs.records if record.cost is not None]
    histories = [record.improvements or [(record.seconds, record.cost or 0)] for record in records]
    first = max(MIN_SECONDS, *(history[0][0] for history in histories))
    last = max(first, *(record.seconds for record in records))
    # Rounding errors can make the times decrease.
    times = np.maximum.accumulate(np.geomspace(first, last, _TIME_POINT_COUNT))
    # The sum of the costs at a moment is the sum of all the changes up to then.
    seconds, costs = np.array([point for history in histories for point in history], float).T
    changes = np.diff(costs, prepend=0)
    starts = np.cumsum([0, *map(len, histories[:-1])])
    changes[starts] = costs[starts]
    bin_indices = np.minimum(np.searchsorted(times, seconds), _TIME_POINT_COUNT - 1)
    means = np.bincount(bin_indices, changes, _TIME_POINT_COUNT).cumsum() / len(records)
    axis.plot(times, means, drawstyle="steps-post", markevery=[-1], **style)
    return [first, last]
