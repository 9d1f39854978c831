"""Writing DIMACS that the strictest readers take: comments first, then one clause a line."""

import re
from collections.abc import Iterable, Iterator

import numpy as np

from satlpa.common.errors import escape_control_characters
from satlpa.formats.markers import END_MARKER, format_start_marker
from satlpa.formats.scanner import HARD
from satlpa.formula.formula import Formula, as_formula
from satlpa.runtime.files.streams import Location, open_output
from satlpa.runtime.jit.arrays import Bytes, Int32s, Int64s, UInt64s, get_read_only_view
from satlpa.runtime.jit.decorators import inline, leaf_kernel

_LINES_PER_CHUNK = 1 << 15
_ZERO, _SPACE, _MINUS, _H, _NEWLINE = b"0 -h\n"
_NO_WEIGHTS = np.empty(0, np.uint64)
_UNWRITABLE = re.compile(r"[\x00-\x08\n-\x1f\x7f-\x9f\u2028\u2029\ud800-\udc7f\udd00-\udfff]")
"""Control characters, line breaks, and the surrogates that do not stand for a byte of the input."""
_SOLVER_OPTION = re.compile(
    r"(?<!\S)--(no-)?[a-z][a-z\d]*|--(no-)?[a-z][a-z\d]*=(true|false|-?\d+(e\d*)?)"
)
"""CaDiCaL obeys a leading comment that, from its first `-` to its end, is `--name[=value]`.

Without a value, dashes within a word are taken for a part of a variable's name, as in `x--y`.
"""


def write(formula: Formula, path: Location) -> None:
    """Write `formula` to `path`, compressed if the name says so, or to "-" for standard output."""
    chunks = format_dimacs(as_formula(formula))
    with open_output(path) as stream:
        stream.writelines(chunks)


def dimacs(formula: Formula) -> str:
    r"""`formula` as DIMACS text. A comment's bytes that are not UTF-8 are shown as escapes.

    >>> dimacs(Formula.from_clauses([[1, -2], [2]]))
    'p cnf 2 2\n1 -2 0\n2 0\n'
    """
    return b"".join(format_dimacs(as_formula(formula))).decode(errors="backslashreplace")


def format_clause_lines(
    literals: Int32s, offsets: Int64s, weights: UInt64s | None = None, h_lines: bool = False
) -> Iterator[bytes]:
    """Chunks of text with one line per clause: its weight if any, its literals, and 0.

    With `h_lines`, the weight `HARD` is written as `h`. Otherwise it is a number like any other.
    """
    for first in range(0, len(offsets) - 1, _LINES_PER_CHUNK):
        ends = offsets[first : first + _LINES_PER_CHUNK + 1]
        part = _NO_WEIGHTS if weights is None else weights[first : first + _LINES_PER_CHUNK]
        text = np.empty(12 * (ends[-1] - ends[0]) + 24 * len(ends), np.uint8)
        size = _format_clauses(
            get_read_only_view(literals),
            get_read_only_view(ends),
            get_read_only_view(part),
            h_lines,
            text,
        )
        yield text[:size].tobytes()


def format_dimacs(formula: Formula) -> Iterator[bytes]:
    """The text of `formula`, in chunks. WCNF has a `p` line if `formula.wcnf_header` is set."""
    # A `p wcnf` line reveals truncation, unless the text is cut within comments before it.
    has_markers = formula.weighted and bool(not formula.wcnf_header or formula.comments)
    if has_markers:
        yield format_comments([format_start_marker("wcnf", formula.variables)])
    yield format_comments(formula.comments)
    if formula.weights is None:
        yield b"p cnf %d %d\n" % (formula.variables, len(formula))
        yield from format_clause_lines(formula.literals, formula.offsets)
        return
    top = np.uint64(formula.soft_total + 1) if formula.wcnf_header else HARD
    if formula.wcnf_header:
        yield b"p wcnf %d %d %d\n" % (formula.variables, len(formula), top)
    weights = np.where(formula.hard, top, formula.weights)
    yield from format_clause_lines(
        formula.literals, formula.offsets, weights, not formula.wcnf_header
    )
    if has_markers:
        yield format_comments([END_MARKER])


def format_comments(comments: Iterable[str], prefix: str = "c") -> bytes:
    """One line for each of `comments`, starting with `prefix`."""
    return "".join(_format_comment(text, prefix) for text in comments).encode(
        errors="surrogateescape"
    )


def _format_comment(text: str, prefix: str) -> str:
    if not text.isprintable():
        text = _UNWRITABLE.sub(lambda match: escape_control_characters(match[0]), text)
    line = f"{prefix} {text}".rstrip(" \t")
    if "--" in line and _SOLVER_OPTION.fullmatch(line, line.index("-")):
        line = line.replace("--", "- -", 1)
    return line + "\n"


@inline
def _write_number(text: Bytes, position: int, value: np.uint64) -> int:
    """Write a number and a space, and return the position after them."""
    end, rest = position + 1, value
    while rest >= np.uint64(10):
        rest //= np.uint64(10)
        end += 1
    for i in range(end - 1, position - 1, -1):
        text[np.uint64(i)] = np.uint64(_ZERO) + value % np.uint64(10)
        value //= np.uint64(10)
    text[np.uint64(end)] = _SPACE
    return end + 1


@leaf_kernel
def _format_clauses(
    literals: Int32s, offsets: Int64s, weights: UInt64s, h_lines: bool, text: Bytes
) -> int:
    position = 0
    for clause in range(len(offsets) - 1):
        if h_lines and weights[clause] == HARD:
            text[position], text[position + 1] = _H, _SPACE
            position += 2
        elif len(weights):
            position = _write_number(text, position, weights[clause])
        for i in range(offsets[clause], offsets[clause + 1]):
            text[np.uint64(position)] = _MINUS
            position = _write_number(
                text, position + (literals[i] < 0), np.uint64(abs(literals[i]))
            )
        text[position], text[position + 1] = _ZERO, _NEWLINE
        position += 2
    return position
