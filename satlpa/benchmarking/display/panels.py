"""A figure of several panels with one legend, which grows to make room for long names."""

import math
import re
import textwrap
from collections.abc import Sequence
from typing import Any

from satlpa.common.errors import escape_control_characters
from satlpa.runtime.files.figures import create_figure, escape_label

_WIDTH, _HEIGHT, _SQUARE_SIZE = 4.4, 3.5, 4.2
_CHARACTER_WIDTH, _LINE_HEIGHT, _LEGEND_HANDLE = 0.085, 0.25, 0.8
"""All these sizes are in inches."""
_LINE_LENGTH, _MAX_WORD_LENGTH, _MAX_LINE_COUNT, _NOTE_LENGTH = 30, 36, 3, 52
_BREAK = re.compile(r"(?<=[ /,:=@_-])")
"""Where a name may be broken: after a space, a slash, or the punctuation of a row."""
_MARKERS = "os^DvP<X>*h"
_LINE_STYLES = ("-", "-.", ":")


class Panels:
    """A figure of `count` panels in `columns` columns. `axes` lists the panels row by row.

    `legend` pairs each name with its line style. `square` gives the panels equal sides.
    """

    def __init__(
        self,
        count: int,
        columns: int,
        legend: Sequence[tuple[str, dict[str, Any]]] = (),
        square: bool = False,
    ) -> None:
        from matplotlib.lines import Line2D

        columns = min(columns, count)
        rows = math.ceil(count / columns)
        width, height = (_SQUARE_SIZE,) * 2 if square else (_WIDTH, _HEIGHT)
        names = [wrap_label(name) for name, _ in legend]
        lines = [line for name in names for line in name.split("\n")]
        legend_width = _LEGEND_HANDLE + _CHARACTER_WIDTH * max(map(len, lines)) if lines else 0
        figure_height = max(rows * height, _LINE_HEIGHT * (len(lines) + 3))
        self.figure = create_figure(columns * width + legend_width, figure_height)
        self.axes = [self.figure.add_subplot(rows, columns, index + 1) for index in range(count)]
        for axis in self.axes:
            axis.grid(alpha=0.25)
            axis.set_box_aspect(1 if square else None)
        if legend:
            handles = [Line2D([], [], **style) for _, style in legend]
            self.figure.legend(handles, names, loc="outside right center", frameon=False)


def get_line_style(index: int) -> dict[str, Any]:
    """Return the line style of the solver at `index`. Markers differ, for monochrome prints."""
    return {
        "color": f"C{index % 10}",
        "linestyle": _LINE_STYLES[index // 10 % len(_LINE_STYLES)],
        "marker": _MARKERS[index % len(_MARKERS)],
        "markersize": 4,
        "linewidth": 1.3,
    }


def wrap_label(name: str) -> str:
    """Wrap `name` at word boundaries. The middle of an overlong name is elided."""
    lines, half = [""], _LINE_LENGTH // 2
    for word in _BREAK.split(escape_control_characters(name)):
        if lines[-1] and len(lines[-1] + word.rstrip()) > _LINE_LENGTH:
            lines.append("")
        lines[-1] += word if len(word) <= _MAX_WORD_LENGTH else f"{word[:half]}…{word[-half:]}"
    lines = [line.strip() for line in lines if line.strip()]
    if len(lines) > _MAX_LINE_COUNT:
        lines = [lines[0] + "…", *lines[1 - _MAX_LINE_COUNT :]]
    return "\n".join(map(escape_label, lines))


def annotate_empty_panel(axis: Any, reason: str) -> None:
    """Write `reason` in the middle of the empty panel `axis`."""
    axis.text(0.5, 0.6, reason, transform=axis.transAxes, ha="center", va="center", color="0.35")


def annotate_solvers(axis: Any, reason: str, names: Sequence[str]) -> None:
    """Write `reason` and the solver `names` under the panel `axis`, unless `names` is empty."""
    if names:
        text = escape_control_characters(f"{reason}: {', '.join(names)}")
        lines = textwrap.wrap(text, _NOTE_LENGTH, max_lines=_MAX_LINE_COUNT, placeholder=" …")
        earlier = [note for note in axis.texts if note.get_gid() == "note"]
        axis.annotate(
            "\n".join(map(escape_label, lines)),
            (0.5, 0),
            (0, -4),
            xycoords=earlier[-1] if earlier else axis.xaxis.label,
            textcoords="offset points",
            ha="center",
            va="top",
            fontsize="small",
            color="0.35",
            gid=None if earlier else "note",
        )
