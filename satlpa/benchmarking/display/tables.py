"""Tables for people and for programs, in which a user's text stays text."""

import csv
import io
import json
import os
import re
from collections.abc import Mapping, Sequence
from typing import Any

from satlpa.common.errors import UsageError, escape_control_characters
from satlpa.runtime.files.streams import Location, open_output

STYLES = {".txt": "text", ".md": "markdown", ".tex": "latex", ".csv": "csv", ".json": "json"}
_LATEX = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\^{}", "|": r"\textbar{}"}
    | {"<": r"\ensuremath{<}", ">": r"\ensuremath{>}", '"': r"\texttt{\char34}"}
)
Rows = Sequence[Sequence[str]]


def get_table_style(path: Location) -> str:
    """Return the table style that the suffix of `path` selects."""
    suffix = os.path.splitext(path)[1].lower()
    if suffix not in STYLES:
        raise UsageError(f"{os.fspath(path)}: a table's name must end in {', '.join(STYLES)}")
    return STYLES[suffix]


def format_table(header: Sequence[str], cells: Rows, style: str, labels: int = 1) -> str:
    """Format `header` and `cells` in `style`. The first `labels` columns are left-aligned."""
    header, *rows = ([escape_text(cell, style) for cell in row] for row in (header, *cells))
    if style == "text":
        return _align_columns(header, rows, labels, "simple")
    return {"markdown": format_markdown_table, "latex": format_latex_table}[style](
        header, rows, labels
    )


def escape_text(text: str, style: str) -> str:
    """Escape `text` so that a table in `style` shows it literally."""
    text = escape_control_characters(text)
    if style == "markdown":
        return re.sub(r"([\\`*_<>\[\]|$&~])", r"\\\1", text)
    if style == "latex":
        text = re.sub(r"-(?=-)", "-{}", text.translate(_LATEX))  # Two hyphens would make a dash.
        # At the start of a row, [ or * would be an argument of the \\ before it.
        return re.sub(r"^\s*([\[*])", r"{\1}", text)
    return text


def format_markdown_table(header: Sequence[str], rows: Rows, labels: int) -> str:
    """Join a `header` and `rows` of Markdown cells, with `labels` left-aligned columns."""
    return _align_columns(header, rows, labels, "pipe")


def format_latex_table(
    header: Sequence[str], rows: Rows, labels: int, above: Sequence[str] = ()
) -> str:
    """Join a `header` and `rows` of LaTeX cells, with `labels` left-aligned columns.

    The lines `above` precede the header.
    """
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    sides = "l" * labels + "r" * (len(header) - labels)

    def format_line(row: Sequence[str]) -> str:
        cells = zip(row, widths, sides, strict=True)
        padded = (cell.ljust(w) if side == "l" else cell.rjust(w) for cell, w, side in cells)
        return " " + " & ".join(padded) + r" \\"

    head = [rf"\begin{{tabular}}{{{sides}}}", r"\toprule", *above, format_line(header), r"\midrule"]
    return "\n".join([*head, *map(format_line, rows), r"\bottomrule", r"\end{tabular}"]) + "\n"


def _align_columns(header: Sequence[str], rows: Rows, labels: int, form: str) -> str:
    from tabulate import tabulate

    sides = ["left"] * labels + ["right"] * (len(header) - labels) if rows else None
    return tabulate(rows, header, form, disable_numparse=True, colalign=sides) + "\n"


def format_records(records: Sequence[Mapping[str, Any]], style: str) -> str:
    """Format `records`, unrounded, in the `style` "csv" or "json"."""
    if style == "json":
        return json.dumps(records, indent=1) + "\n"

    def escape_formula(value: Any) -> Any:  # A spreadsheet would run such a cell as a formula.
        return f"'{value}" if isinstance(value, str) and re.match(r"\s*[=+\-@]", value) else value

    buffer = io.StringIO()
    csv.writer(buffer).writerows(
        [records[0], *(map(escape_formula, row.values()) for row in records)]
    )
    return buffer.getvalue()


def save_table(text: str, path: Location) -> None:
    """Write `text` to `path` atomically."""
    with open_output(path) as stream:
        stream.write(text.encode(errors="backslashreplace"))
