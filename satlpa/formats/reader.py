"""Detecting the format of an input, and handing it to that format's reader."""

import itertools
import os
import re
from typing import IO, NamedTuple

from satlpa.common.errors import SatlpaError
from satlpa.common.progress import log
from satlpa.formats.dimacs_reader import could_be_wcnf, read_dimacs
from satlpa.formats.header import Header, parse_p_line, quote_input
from satlpa.formats.linear_reader import read_extended_dimacs, read_opb
from satlpa.formats.markers import Markers, extract_markers, is_truncated_start_marker
from satlpa.formats.text_input import TextInput, decode_comment
from satlpa.formula.constraint_model import ConstraintModel, Problem
from satlpa.formula.formula import NEEDS_CLAUSES, Formula
from satlpa.runtime.files.inputs import split_name
from satlpa.runtime.files.streams import Location, get_display_name, open_input

_LINE = re.compile(rb"([^\r\n]*)(?:\r\n?|\n)")
_HARD_LINE = re.compile(rb"(?:^|[\r\n])[ \t]*[hH][ \t]")
_OPB_LINE = re.compile(rb"\*|(min|max|soft)[a-z]*\s*:|[^;=]*=[^;]*\d\s*;", re.IGNORECASE)
_LZMA_PROPERTIES = b"\x5d\0\0"


class _Preamble(NamedTuple):
    """The leading comments, and the first other line, which is empty if there is none."""

    comments: list[str]
    line_number: int
    line: bytes
    remainder: bytes
    """What follows `line` in its chunk."""
    consumed_chunks: list[bytes]


def read_formula(path: Location, format: str | None = None, warn: bool = True) -> Formula:
    """As `read_problem`, for code that needs clauses: a constraint model is refused."""
    problem = read_problem(path, format, warn)
    if isinstance(problem, ConstraintModel):
        name = problem.file_format.upper()
        raise SatlpaError(f"{get_display_name(path)}: the input is {name}, but {NEEDS_CLAUSES}")
    return problem


def read_problem(path: Location, format: str | None = None, warn: bool = True) -> Problem:
    """Read a formula or a constraint model. The arguments are those of `satlpa.read`."""
    with open_input(path) as stream:
        name = get_display_name(path) if warn else None
        return read_stream(stream, name, format, get_suffix_format(path))


def get_suffix_format(path: Location) -> str | None:
    """The format that the name of `path` suggests, if any."""
    suffix = split_name(os.fspath(path))[1].lower()
    if not suffix or suffix.startswith(".dimacs"):
        return None
    return suffix.split(".")[1].replace("cnfp", "cnf+")


def read_stream(
    stream: IO[bytes], name: str | None, format: str | None, suffix_format: str | None
) -> Problem:
    """Read `stream`, with the arguments of `TextInput`. Log warnings under `name`, if given."""
    source = TextInput(stream, format, suffix_format)
    problem = _read_detected_format(source)
    if source.as_maxsat and isinstance(problem, Formula):
        problem = problem.as_maxsat()
    elif source.as_maxsat and not problem.weighted:
        raise SatlpaError("--maxsat is for CNF: the constraints of this input are all hard")
    if source.warnings and name:
        log.warning("%s: %s", name, "; ".join(source.warnings))
    return problem


def _read_detected_format(source: TextInput) -> Problem:
    comments, line_number, line, remainder, consumed_chunks = preamble = _read_preamble(source)
    given_format = source.given_format
    if header := parse_p_line(line, line_number):
        line_number += 1
    else:
        markers = extract_markers(comments)
        header, remainder = markers.header, line + b"\n" + remainder
        if not header and (
            _OPB_LINE.match(line) or (given_format or source.suffix_format) == "opb"
        ):
            return read_opb(source, b"".join([*consumed_chunks, *source.chunks]))
        if not line:
            _check_without_clauses(source, preamble, markers)
        elif not re.match(rb"[-+]?\.?\d|[hHkKw]\s", line):
            raise SatlpaError(f"line {line_number}: not DIMACS: it starts with {quote_input(line)}")
    if header is None:
        header, remainder = _infer_header(source, remainder)
    elif given_format not in (None, header.file_format.rstrip("+")) and not (
        source.as_maxsat and header.weighted
    ):
        source.warnings.append(f"--format {given_format} has no effect: the file says otherwise")
    chunks = itertools.chain([remainder], source.chunks)
    if header.file_format in ("cnf", "wcnf"):
        return read_dimacs(source, header, comments, line_number, chunks)
    return read_extended_dimacs(source, header, comments, line_number, b"".join(chunks))


def _read_preamble(source: TextInput) -> _Preamble:
    comments: list[str] = []
    consumed_chunks: list[bytes] = []
    line_number = 0
    for chunk in source.chunks:
        if not consumed_chunks and chunk.startswith(_LZMA_PROPERTIES):
            raise SatlpaError(
                "this is compressed as .lzma, which is recognised only by a file's name: "
                "give the name, or pipe it through 'xz -dc'"
            )
        consumed_chunks.append(chunk)
        for match in _LINE.finditer(chunk):
            line_number += 1
            line = match[1].strip()
            if line_number == 1 and (b"\0" in line or line[:2] in (b"\xff\xfe", b"\xfe\xff")):
                raise SatlpaError("not ASCII or UTF-8 text: save it as UTF-8")
            if line[:1] in (b"c", b"C"):
                comments.append(decode_comment(line))
            elif line:
                return _Preamble(comments, line_number, line, chunk[match.end() :], consumed_chunks)
    return _Preamble(comments, line_number, b"", b"", consumed_chunks)


def _check_without_clauses(source: TextInput, preamble: _Preamble, markers: Markers) -> None:
    """Only WCNF with a comment may lack both header and clauses. A killed writer leaves nothing."""
    comments = preamble.comments
    markers.check_complete()
    if len(comments) == 1 and source.chunks.ends_mid_line and is_truncated_start_marker(*comments):
        raise SatlpaError("the input is truncated within its first line")
    if markers.header or (comments and (source.given_format or source.suffix_format) == "wcnf"):
        return
    if comments:
        raise SatlpaError("the input holds only comments")
    hint = ": WCNF without clauses needs a comment line" * (source.suffix_format == "wcnf")
    raise SatlpaError(f"the input is empty (an earlier stage of a pipeline may have failed){hint}")


def _infer_header(source: TextInput, text: bytes) -> tuple[Header, bytes]:
    """The format of input without a header, and `text` extended by what was read to decide it."""
    given_format, suffix_format = source.given_format, source.suffix_format
    file_format = given_format or suffix_format
    if given_format is None and suffix_format in (None, "cnf"):
        text += b"".join(source.chunks)
        file_format = "wcnf" if _HARD_LINE.search(text) else suffix_format
        if source.as_maxsat and file_format == "cnf" and could_be_wcnf(text):
            file_format = None  # WCNF is often named .cnf, and its weights would pass for literals.
    if file_format is None:
        raise SatlpaError(
            "there is no header to say whether each line starts with a weight: "
            "give --format cnf or --format wcnf"
        )
    if given_format and suffix_format and given_format != suffix_format:
        source.warnings.append(
            f"it is read as --format {given_format} says, although it is named .{suffix_format}"
        )
    return Header(file_format), text
