"""The compiled half of the readers of OPB, KNF, CNF+ and WCNF+.

A kernel scans a whole text, which must end in a line feed, into a `ScanBuffers`. It stops at the
first error, and `linear_reader` words the message.
"""

import enum
from typing import NamedTuple

import numpy as np

from satlpa.common.limits import MAX_VARIABLES, MAX_WEIGHT
from satlpa.formats.scanner import HARD, is_space, parse_digits, skip_zero_fraction
from satlpa.formula.normalization import AT_LEAST, AT_MOST, EQUAL
from satlpa.runtime.jit.arrays import Bytes, Int8s, Int32s, Int64s, UInt64s
from satlpa.runtime.jit.decorators import inline, leaf_kernel

OBJECTIVE = 2
"""The relation of the `min:` statement, whose bound is its negated constant."""
CLAUSE = 3
"""The relation of a clause of a DIMACS-like format."""

_NO_RELATION = 4
_ZERO, _NINE, _MINUS, _PLUS, _POINT, _STAR, _TILDE, _SEMICOLON, _COLON, _AT = b"09-+.*~;:@"
_LESS, _EQUALS, _GREATER, _UNDERSCORE, _BANG, _LF, _CR = b"<=>_!\n\r"
_A, _C, _H, _I, _K, _M, _N, _W, _X, _Z = b"achikmnwxz"


class ScanError(enum.IntEnum):
    """Why scanning stopped, and for the last four what was expected."""

    NONE = 0
    LARGE_NUMBER = 1
    LARGE_VARIABLE = 2
    FRACTION = 3
    NONLINEAR = 4
    KEYWORD = 5
    INNER_ZERO = 6
    TERM = 7
    BOUND = 8
    TERMINATOR = 9
    WEIGHT = 10


class ScanBuffers(NamedTuple):
    """The fields of `WrittenConstraints`, in which a named variable is 1 with its sign."""

    literals: Int32s
    coefficients: Int64s
    offsets: Int64s
    relations: Int8s
    bounds: Int64s
    weights: UInt64s
    names: Int64s
    """For each term whose variable is not `xi`: its index, and where the name starts and ends."""
    comment_starts: Int64s

    @classmethod
    def allocate(cls, text: bytes, is_opb: bool) -> "ScanBuffers":
        """Buffers that any `text` fits into. Pages that are not written take no memory."""
        term_count = len(text) // 2 + 1
        row_count = text.count(b";") + 1 if is_opb else term_count
        comment_count = text.count(b"*") if is_opb else text.count(b"c") + text.count(b"C")
        offsets = np.empty(row_count + 1, np.int64)
        offsets[0] = 0
        return cls(
            np.empty(term_count, np.int32),
            np.empty(term_count, np.int64),
            offsets,
            np.empty(row_count, np.int8),
            np.empty(row_count, np.int64),
            np.empty(row_count, np.uint64),
            np.empty((term_count if is_opb else 0, 3), np.int64),
            np.empty(comment_count, np.int64),
        )


@inline
def _is_digit(byte: int) -> bool:
    return _ZERO <= byte <= _NINE


@inline
def _is_line_break(byte: int) -> bool:
    return byte in (_LF, _CR)


@inline
def _starts_name(byte: int) -> bool:
    return _A <= byte | 32 <= _Z or byte == _UNDERSCORE or byte > 127


@inline
def _ends_name(byte: int) -> bool:
    is_operator = byte in (_PLUS, _STAR, _TILDE, _BANG) or _COLON <= byte <= _GREATER
    return is_operator or is_space(byte)


@inline
def _skip_blanks(text: Bytes, position: int) -> int:
    """The first position from `position` that holds a token or a line break."""
    while is_space(text[position]) and not _is_line_break(text[position]):
        position += 1
    return position


@inline
def _skip_spaces(text: Bytes, position: int) -> int:
    """The next token's position, or else that of the last line feed."""
    while position < len(text) - 1 and is_space(text[position]):
        position += 1
    return position


@inline
def _skip_line(text: Bytes, position: int) -> int:
    while not _is_line_break(text[position]):
        position += 1
    return position


@inline
def _parse_integer(text: Bytes, position: int, error_if_absent: int) -> tuple[int, int, int]:
    """The signed integer at `position`, the position after it, and a `ScanError`."""
    sign = -1 if text[position] == _MINUS else 1
    start = position + (sign < 0 or text[position] == _PLUS)
    value, digits_end, overflows = parse_digits(text, start)
    end = skip_zero_fraction(text, digits_end)
    if _is_digit(text[end]) or (
        text[end] | 32 == ord("e") and end > start and text[end + 1] in (_PLUS, _MINUS)
    ):
        return 0, position, 3
    if digits_end == start:
        return 0, position, error_if_absent
    if overflows or value > np.uint64(MAX_WEIGHT):
        return 0, position, 1
    return sign * int(np.int64(value)), end, 0


@inline
def _parse_relation(text: Bytes, position: int) -> tuple[int, int, int]:
    """The relation at `position`, what a strict one adds to the bound, and the next position."""
    byte = text[position]
    if not _LESS <= byte <= _GREATER:
        return _NO_RELATION, 0, position
    relation = AT_MOST if byte == _LESS else EQUAL if byte == _EQUALS else AT_LEAST
    if text[position + 1] == _EQUALS:
        return relation, 0, position + 2
    return relation, relation, position + 1


@inline
def _can_add(first: int, second: int) -> bool:
    return first <= MAX_WEIGHT - second if second > 0 else first >= -MAX_WEIGHT - second


@leaf_kernel
def scan_opb(text: Bytes, buffers: ScanBuffers) -> tuple[int, int, int, int, int]:
    """Return a `ScanError`, its position, and the counts of statements, names and comments."""
    position = term_count = row_count = name_count = comment_count = error = constant = 0
    is_open = is_objective = follows_name = False
    is_line_start = True
    while True:
        while position < len(text) and is_space(text[position]):
            is_line_start |= _is_line_break(text[position])
            position += 1
        if position == len(text):
            error = 9 if is_open else 0
            break
        byte = text[position]
        if byte == _STAR and (is_line_start or not is_open):
            buffers.comment_starts[comment_count] = position
            comment_count += 1
            position = _skip_line(text, position)
            continue
        is_line_start = False
        if byte == _AT and not is_open:  # A label, as VeriPB has them.
            while not is_space(text[position]):
                position += 1
            continue
        relation, adjustment, end = _parse_relation(text, position)
        if byte == _SEMICOLON or relation != _NO_RELATION:
            bound = 0
            if is_objective != (byte == _SEMICOLON):
                error = 9 if is_objective else 7
                break
            if not is_objective:
                position = _skip_spaces(text, end)
                bound, end, error = _parse_integer(text, position, 8)
                if error:
                    break
                if text[_skip_spaces(text, end)] != _SEMICOLON:
                    position, error = _skip_blanks(text, end), 9
                    break
            if not (_can_add(bound, adjustment) and _can_add(bound + adjustment, -constant)):
                error = 1
                break
            buffers.relations[row_count] = OBJECTIVE if is_objective else relation
            buffers.bounds[row_count] = bound + adjustment - constant
            buffers.weights[row_count] = HARD
            row_count += 1
            buffers.offsets[row_count] = term_count
            position, constant = _skip_spaces(text, end) + 1, 0
            is_open = is_objective = follows_name = False
            continue
        # A term: signs, a coefficient and a literal, of which one of the last two may be absent.
        term_start, coefficient, has_sign = position, 1, False
        while text[position] == _PLUS or text[position] == _MINUS:
            coefficient = -coefficient if text[position] == _MINUS else coefficient
            position, has_sign = _skip_spaces(text, position + 1), True
        has_number = _is_digit(text[position]) or text[position] == _POINT
        if has_number:
            magnitude, position, error = _parse_integer(text, position, 7)
            if error:
                break
            coefficient *= magnitude
            position = _skip_blanks(text, position)
            position = _skip_spaces(text, position + (text[position] == _STAR))
        is_negated = text[position] == _TILDE
        start = _skip_blanks(text, position + 1) if is_negated else position
        if not _starts_name(text[start]):
            byte = text[position]
            is_delimited = byte in (_PLUS, _MINUS) or _SEMICOLON <= byte <= _GREATER
            if not (has_number and is_delimited and (has_sign or not is_open)):
                error = 4 if byte == _STAR and follows_name and not has_number else 7
                break
            if not _can_add(constant, coefficient):
                error = 1
                break
            constant, is_open, follows_name = constant + coefficient, True, False
            continue
        number, end, overflows = parse_digits(text, start + 1)
        is_numbered = text[start] == _X and end > start + 1 and text[start + 1] != _ZERO
        if not (is_numbered and (_ends_name(text[end]) or text[end] == _MINUS)):
            is_numbered = False
            while not _ends_name(text[end]):
                end += 1
        after = _skip_blanks(text, end)
        if text[after] == _COLON:
            is_min = end - start == 3 and text[start] | 32 == _M and text[start + 1] | 32 == _I
            if is_open or term_start != start or not (is_min and text[start + 2] | 32 == _N):
                position, error = start, 9 if is_open else 5
                break
            position, is_open, is_objective = after + 1, True, True
            continue
        if is_open and not (has_sign or has_number or (is_objective and not follows_name)):
            error = 4
            break
        if is_numbered and (overflows or number > np.uint64(MAX_VARIABLES)):
            error = 2
            break
        variable = np.int64(number) if is_numbered else 1
        if not is_numbered:
            buffers.names[name_count, 0] = term_count
            buffers.names[name_count, 1], buffers.names[name_count, 2] = start, end
            name_count += 1
        buffers.literals[term_count] = -variable if is_negated else variable
        buffers.coefficients[term_count] = coefficient
        term_count += 1
        position, is_open, follows_name = end, True, True
    return error, position, row_count, name_count, comment_count


@leaf_kernel
def scan_extended_dimacs(
    text: Bytes, weighted: bool, is_knf: bool, buffers: ScanBuffers
) -> tuple[int, int, int, int, int]:
    """As `scan_opb`, for KNF if `is_knf`, WCNF+ if `weighted`, and otherwise CNF+."""
    position = term_count = row_count = comment_count = error = 0
    while not error:
        position = _skip_spaces(text, position)
        if position == len(text) - 1:
            break
        if text[position] | 32 == _C:
            buffers.comment_starts[comment_count] = position
            comment_count += 1
            position = _skip_line(text, position)
            continue
        weight = HARD
        if weighted:
            end, overflows = position + 1, False
            if text[position] | 32 != _H:
                weight, end, overflows = parse_digits(text, position)
                end = skip_zero_fraction(text, end) if end > position else end
            if overflows or end == position or not is_space(text[end]):
                error = 1 if overflows else 10
                break
            position = _skip_blanks(text, end)
        relation, bound = CLAUSE, 1
        has_keyword = text[position] | 32 == (_K if is_knf else _W)
        if has_keyword:
            position = _skip_blanks(text, position + 1)
        if has_keyword and is_knf:
            relation = AT_LEAST
            bound, position, error = _parse_integer(text, position, 8)
        while not error:
            # A clause of KNF may span lines, but a line of CNF+ is one constraint.
            position = _skip_spaces(text, position) if is_knf else _skip_blanks(text, position)
            written_relation, adjustment, end = _parse_relation(text, position)
            if written_relation != _NO_RELATION and not is_knf:
                relation = written_relation
                bound, position, error = _parse_integer(text, _skip_blanks(text, end), 8)
                if not error and not _can_add(bound, adjustment):
                    error = 1
                bound += adjustment
                break
            coefficient, end = 1, position
            absent_error = 9 if _is_line_break(text[position]) else 7
            if has_keyword and not is_knf:
                coefficient, end, error = _parse_integer(text, position, absent_error)
                if error or text[end] != _STAR:
                    error = error or 7
                    break
                end += 1
            literal, end, error = _parse_integer(text, end, absent_error)
            if not error and (text[end - 1] == _POINT or not is_space(text[end])):
                error = 0 if _LESS <= text[end] <= _GREATER else 7
            if not error and abs(literal) > MAX_VARIABLES:
                error = 2
            if not error and literal == 0 and has_keyword and not is_knf:
                error = 6
            if error:
                break
            position = end
            if literal == 0:
                break
            buffers.literals[term_count], buffers.coefficients[term_count] = literal, coefficient
            term_count += 1
        if error:
            break
        position = _skip_blanks(text, position)
        if not (_is_line_break(text[position]) or text[position] | 32 == _C):
            error = 6 if relation == CLAUSE or is_knf else 9
            break
        buffers.relations[row_count], buffers.bounds[row_count] = relation, bound
        buffers.weights[row_count] = weight
        row_count += 1
        buffers.offsets[row_count] = term_count
    return error, position, row_count, 0, comment_count
