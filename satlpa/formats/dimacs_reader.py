"""Reading the clauses of DIMACS CNF and of both WCNF formats."""

import codecs
import re
from collections.abc import Iterator

import numpy as np

from satlpa.common.errors import SatlpaError
from satlpa.common.limits import MAX_VARIABLES, check_size
from satlpa.formats.header import (
    INCREMENTAL_MESSAGE,
    Header,
    describe_invalid_weight,
    quote_input,
)
from satlpa.formats.linear_reader import read_extended_dimacs
from satlpa.formats.markers import extract_markers
from satlpa.formats.scanner import WEIGHT_LIMIT_MESSAGE, Scanner, Stop, split_hard_weights
from satlpa.formats.text_input import TextInput, decode_comment
from satlpa.formula.constraint_model import Problem
from satlpa.formula.formula import Formula

_CARDINALITY_LINE = re.compile(rb"(?:^|[\r\n])[-+*.\dhw \t]+[<>]=")


def could_be_wcnf(text: bytes) -> bool:
    """Whether `text` is valid WCNF without a header."""
    return Scanner(1, weighted=True, strict=True).feed(text)[0] == Stop.END


def read_dimacs(
    source: TextInput,
    header: Header,
    comments: list[str],
    line_number: int,
    chunks: Iterator[bytes],
) -> Problem:
    """Read the clauses that follow the header.

    Args:
        source: The input.
        header: What the input declares, or what was inferred.
        comments: The comments before the clauses.
        line_number: The number of the first line of `chunks`.
        chunks: The rest of the input.
    """
    strict = not header.is_p_line
    scanner = Scanner(line_number, header.weighted, header.clause_count, header.top, strict)
    has_trailer = False
    for chunk in chunks:
        if strict and header.weighted and b"=" in chunk and _CARDINALITY_LINE.search(chunk):
            # PySAT writes WCNF+ without a header, and its cardinality constraints last.
            comments = [*comments, *map(decode_comment, scanner.comment_lines)]
            text, header = b"".join([chunk, *chunks]), header._replace(file_format="wcnf+")
            _close_last_clause(scanner, header, source, must_be_closed=True)
            return read_extended_dimacs(source, header, comments, scanner.line, text, scanner)
        has_trailer |= _feed_chunk(scanner, chunk, header, source)
        check_size(clauses=scanner.clause_count, literals=scanner.literal_count)
    comments = [*comments, *map(decode_comment, scanner.comment_lines)]
    markers = extract_markers(comments)
    markers.check_complete()
    is_own_output = any(comment.startswith("satlpa ") for comment in comments)
    must_be_closed = is_own_output or (strict and source.chunks.ends_mid_line)
    _close_last_clause(scanner, header, source, must_be_closed)
    _check_zeros(scanner, header, source, has_trailer)
    source.check_counts(
        header, scanner.clause_count, scanner.largest_variable, markers.start_count > 0
    )
    literals, offsets, weights = scanner.get_arrays()
    variables = max(scanner.largest_variable, header.variables)
    if strict and markers.header:
        variables = max(variables, markers.header.variables)
    weight_arrays = split_hard_weights(weights, header.top) if header.weighted else ()
    formula = Formula.from_raw_arrays(variables, literals, offsets, *weight_arrays)
    return formula.with_comments(markers.other_comments).with_wcnf_header(header.is_p_line)


def _feed_chunk(scanner: Scanner, chunk: bytes, header: Header, source: TextInput) -> bool:
    """Scan `chunk`, and return whether it held the `%` that SATLIB puts before a last 0."""
    has_trailer, position = False, 0
    while True:
        stop, position = scanner.feed(chunk, position)
        if stop == Stop.END:
            return has_trailer
        if stop == Stop.MISSING_ZERO:
            raise SatlpaError(
                f"line {scanner.last_number_line}: the clause does not end in 0, "
                "and only under a 'p' header may it go on in the next line"
            )
        if scanner.inner_zero_line == scanner.line and stop != Stop.INVALID_TOKEN:
            raise _create_inner_zero_error(scanner)
        token = chunk[position : position + 100].split()[0]
        if token == b"-" and source.chunks.ends_mid_line and position + 2 == len(chunk):
            raise SatlpaError(f"line {scanner.line}: the input is truncated within a literal")
        if token != b"%" or scanner.is_clause_open:
            raise SatlpaError(
                f"line {scanner.line}: {_describe_stop(scanner, stop, token, header)}"
            )
        has_trailer, position = True, position + 1
        scanner.expected_count = scanner.clause_count


def _describe_stop(scanner: Scanner, stop: Stop, token: bytes, header: Header) -> str:
    if stop == Stop.LARGE_VARIABLE:
        return f"{quote_input(token)} is above the limit of {MAX_VARIABLES:,} variables"
    if stop == Stop.LARGE_WEIGHT:
        return WEIGHT_LIMIT_MESSAGE
    if stop == Stop.NEGATIVE_WEIGHT:
        return "a weight must not be negative"
    if stop == Stop.LONE_ZERO and scanner.weighted:
        return "a lone 0 is not a WCNF clause, which starts with its weight: remove it"
    if stop == Stop.LONE_ZERO:
        return (
            "a lone 0, and no header says whether it is an empty clause: "
            "remove it, or add 'p cnf VARIABLES CLAUSES'"
        )
    token = token.removeprefix(codecs.BOM_UTF8) or token
    if token.lower() == b"p":
        return (
            "a second header: one formula per file"
            if header.is_p_line
            else "a header after clauses"
        )
    if re.fullmatch(rb"x-?\d*", token):
        return "XOR constraints are not CNF"
    if token == b"a" and scanner.clause_count:
        return INCREMENTAL_MESSAGE
    if token in (b"a", b"e"):
        return "this is QDIMACS: quantifiers are not supported"
    if token in (b"k", b"<=", b">="):
        file_format = "knf" if token == b"k" else f"{header.file_format}+"
        return f"{quote_input(token)} is part of a cardinality constraint: write 'p {file_format}'"
    if scanner.weighted and not scanner.is_clause_open:
        return describe_invalid_weight(token)
    if token.lower() == b"h" and not scanner.weighted:
        return "'h' starts a hard clause of WCNF, but the header or --format says CNF"
    return f"{quote_input(token)} is not a literal"


def _close_last_clause(
    scanner: Scanner, header: Header, source: TextInput, must_be_closed: bool
) -> None:
    """Supply the last clause's 0 if it is missing, or raise if `must_be_closed`."""
    if not scanner.is_clause_open:
        return
    line_count, line = scanner.open_line_count, scanner.last_number_line
    if line_count > 1 and header.clause_count != scanner.clause_count + 1:
        raise SatlpaError(f"{line_count} lines but 1 clause: each clause must end in 0")
    if scanner.get_arrays()[1][-1] == scanner.literal_count:
        raise SatlpaError(f"line {line}: the input ends after a weight, so it is truncated")
    if must_be_closed:
        raise SatlpaError(f"line {line}: the input is truncated, or this clause lacks its final 0")
    source.warnings.append("the last clause does not end in 0")
    scanner.feed(b"0\n")


def _check_zeros(scanner: Scanner, header: Header, source: TextInput, has_trailer: bool) -> None:
    """Raise where a 0 may be a variable or a stray, and the header's count does not settle it."""
    has_stray_zeros = scanner.stray_zero_count > has_trailer
    if header.clause_count is None:
        is_confirmed = not header.weighted
    else:
        is_confirmed = scanner.clause_count == header.clause_count and not has_stray_zeros
        is_short = scanner.clause_count < header.clause_count
        if is_short and not source.ignores_count:
            return
        if is_short and not header.weighted and not np.diff(scanner.get_arrays()[1]).all():
            raise SatlpaError("a lone 0, and no clause count says whether it is an empty clause")
    if scanner.inner_zero_line and not is_confirmed:
        raise _create_inner_zero_error(scanner)
    if has_stray_zeros:
        source.warnings.append("a 0 after the last clause is ignored")


def _create_inner_zero_error(scanner: Scanner) -> SatlpaError:
    return SatlpaError(
        f"line {scanner.inner_zero_line}: a 0 inside the clause: variables start at 1, "
        "and each clause needs a line of its own unless the header counts the clauses exactly"
    )
