"""Tables whose columns come in named groups, and whose best cells are bold."""

from collections.abc import Sequence
from typing import NamedTuple

from satlpa.benchmarking.display.tables import (
    escape_text,
    format_latex_table,
    format_markdown_table,
)

_GAP, _GAP_BETWEEN_GROUPS = " " * 2, " " * 4
_BOLD = {"markdown": "**%s**", "latex": r"\textbf{%s}"}
_REMARK = {"markdown": " %s", "latex": r" {\scriptsize %s}"}


class Cell(NamedTuple):
    """A value, and a remark that follows it, such as its interval."""

    text: str
    bold: bool = False
    remark: str = ""


class Group(NamedTuple):
    """Columns, by their headings, that stand under one title."""

    title: str
    columns: dict[str, list[Cell]]


def format_grouped_table(
    corner: str, names: Sequence[str], groups: Sequence[Group], style: str
) -> str:
    """Format `groups` in `style`. `names` label the rows, under the heading `corner`."""
    first = [escape_text(name, style) for name in (corner, *names)]
    return {"text": _format_text, "markdown": _format_markdown, "latex": _format_latex}[style](
        first, groups
    )


def _format_text(first: list[str], groups: Sequence[Group]) -> str:
    """Plain text has no bold, so a star stands for it."""
    width = max(map(len, first))
    blocks = [[line.ljust(width) for line in ("", first[0], "-" * width, *first[1:])]]
    for group in groups:
        columns = [_format_text_column(heading, cells) for heading, cells in group.columns.items()]
        headings, *rows = map(_GAP.join, zip(*columns, strict=True))
        title = escape_text(group.title, "text")
        width = max(len(title), len(headings))
        lines = (title.center(width), headings, "-" * width, *rows)
        blocks.append([line.rjust(width) for line in lines])
    lines_of_table = map(_GAP_BETWEEN_GROUPS.join, zip(*blocks, strict=True))
    return "".join(line.rstrip() + "\n" for line in lines_of_table)


def _format_text_column(heading: str, cells: Sequence[Cell]) -> list[str]:
    values = [f"{heading} ", *(cell.text + ("*" if cell.bold else " ") for cell in cells)]
    remarks = ["", *(cell.remark and f" {cell.remark}" for cell in cells)]
    left, right = max(map(len, values)), max(map(len, remarks))
    pairs = zip(values, remarks, strict=True)
    return [value.rjust(left) + remark.ljust(right) for value, remark in pairs]


def _format_markdown(first: list[str], groups: Sequence[Group]) -> str:
    """No cell can span columns, so a title stands over the first column of its group."""
    columns = [["", f"*{first[0]}*", *first[1:]]]
    for group in groups:
        for index, (heading, cells) in enumerate(group.columns.items()):
            title = "" if index else escape_text(group.title, "markdown")
            values = [_format_cell(cell, "markdown") for cell in cells]
            columns.append([title, f"*{escape_text(heading, 'markdown')}*", *values])
    header, *rows = zip(*columns, strict=True)
    return format_markdown_table(header, rows, labels=1)


def _format_latex(first: list[str], groups: Sequence[Group]) -> str:
    columns, titles, rules = [first], [""], []
    for group in groups:
        start, count = len(columns) + 1, len(group.columns)
        titles.append(rf"\multicolumn{{{count}}}{{c}}{{{escape_text(group.title, 'latex')}}}")
        rules.append(rf"\cmidrule(lr){{{start}-{start + count - 1}}}")
        for heading, cells in group.columns.items():
            values = [_format_cell(cell, "latex") for cell in cells]
            columns.append([escape_text(heading, "latex"), *values])
    header, *rows = zip(*columns, strict=True)
    return format_latex_table(
        header, rows, labels=1, above=[" & ".join(titles) + r" \\", " ".join(rules)]
    )


def _format_cell(cell: Cell, style: str) -> str:
    text = escape_text(cell.text, style)
    rest = _REMARK[style] % escape_text(cell.remark, style) if cell.remark else ""
    return (_BOLD[style] % text if cell.bold else text) + rest
