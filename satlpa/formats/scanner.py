"""The compiled half of the DIMACS reader: numbers and comments, a chunk of lines at a time.

The kernel stops at anything else, and `dimacs_reader` decides what that is.
"""

import enum
import re

import numpy as np

from satlpa.common.errors import SatlpaError
from satlpa.common.limits import MAX_VARIABLES, MAX_WEIGHT
from satlpa.runtime.jit.arrays import Bools, Bytes, Int32s, Int64s, UInt64s
from satlpa.runtime.jit.decorators import inline, leaf_kernel

HARD = np.uint64(2**64 - 1)
"""The weight that stands for an `h`."""
WEIGHT_LIMIT_MESSAGE = "a weight is above the limit of 2^63 - 1"

_REST_OF_LINE = re.compile(rb"[^\r\n]*")
_LINE, _CLAUSES, _LITERALS, _OPEN, _LARGEST, _STRAY, _FIRST_LINE, _LAST_LINE, _INNER_ZERO = range(9)


class Stop(enum.IntEnum):
    """Why scanning stopped."""

    END = 0
    INVALID_TOKEN = 1
    LARGE_VARIABLE = 2
    LARGE_WEIGHT = 3
    NEGATIVE_WEIGHT = 4
    LONE_ZERO = 5
    MISSING_ZERO = 6


def split_hard_weights(weights: UInt64s, top: int | None) -> tuple[UInt64s, Bools]:
    """Set to 0 the `weights` that are `HARD` or at least `top`. Return them, and that mask."""
    hard = weights >= (HARD if top is None else np.uint64(min(top, int(HARD))))
    weights[hard] = 0
    if (weights > MAX_WEIGHT).any():
        raise SatlpaError(f"clause {np.argmax(weights) + 1}: {WEIGHT_LIMIT_MESSAGE}")
    return weights, hard


class Scanner:
    """Collects clauses and comments from the chunks that it is fed.

    Args:
        line: The number of the first line.
        weighted: Whether each clause starts with a weight.
        expected_count: After this many clauses, a lone 0 is a stray and not an empty clause.
        top: The header's top weight. Without it, a weight above `MAX_WEIGHT` stops the scan.
        strict: For input with no count that would reveal a 0 too many or too few. Scanning then
            stops at a lone 0, and at a clause that continues on the next line.
    """

    def __init__(
        self,
        line: int,
        weighted: bool,
        expected_count: int | None = None,
        top: int | None = None,
        strict: bool = False,
    ) -> None:
        self.weighted = weighted
        self.expected_count = expected_count
        self._strict = strict
        self._max_weight = np.uint64(MAX_WEIGHT) if top is None else HARD
        self._state = np.zeros(_INNER_ZERO + 1, np.int64)
        self._state[_LINE] = line
        # A bytearray grows in place, so the formula is never held twice.
        self._literals, self._offsets, self._weights = bytearray(), bytearray(8), bytearray()
        self.comment_lines: list[bytes] = []

    line = property(lambda self: int(self._state[_LINE]))
    last_number_line = property(lambda self: int(self._state[_LAST_LINE]))
    inner_zero_line = property(lambda self: int(self._state[_INNER_ZERO]))
    """The first line on which a number follows the 0 of a clause, or 0 if there is none."""
    clause_count = property(lambda self: int(self._state[_CLAUSES]))
    literal_count = property(lambda self: int(self._state[_LITERALS]))
    largest_variable = property(lambda self: int(self._state[_LARGEST]))
    stray_zero_count = property(lambda self: int(self._state[_STRAY]))
    is_clause_open = property(lambda self: bool(self._state[_OPEN]))
    open_line_count = property(lambda self: self.last_number_line - self._state[_FIRST_LINE] + 1)

    def feed(self, chunk: bytes, position: int = 0) -> tuple[Stop, int]:
        """Scan `chunk` from `position`. Return why it stopped, and where that token starts."""
        capacity = (len(chunk) - position) // 2 + 1
        literals, ends = np.empty(capacity, np.int32), np.empty(capacity, np.int64)
        weights = np.empty(capacity if self.weighted else 0, np.uint64)
        comments = np.empty(capacity, np.int64)
        stop, position, *counts = _scan_clauses(
            np.frombuffer(chunk, np.uint8),
            position,
            self._state,
            self.weighted,
            self._strict,
            2**62 if self.expected_count is None else self.expected_count,
            self._max_weight,
            literals,
            ends,
            weights,
            comments,
        )
        self._literals += literals[: counts[0]].data
        self._offsets += ends[: counts[1]].data
        self._weights += weights[: counts[2]].data
        self.comment_lines += extract_lines(chunk, comments[: counts[3]])
        return Stop(stop), position

    def get_arrays(self) -> tuple[Int32s, Int64s, UInt64s]:
        """The literals, the offsets and the weights."""
        return (
            np.frombuffer(self._literals, np.int32),
            np.frombuffer(self._offsets, np.int64),
            np.frombuffer(self._weights, np.uint64),
        )


def extract_lines(text: bytes, starts: Int64s) -> list[bytes]:
    """The bytes of `text` from each of `starts` to the end of its line."""
    return [next(_REST_OF_LINE.finditer(text, start))[0] for start in starts.tolist()]


_ZERO, _NINE, _MINUS, _PLUS, _POINT, _C, _H = b"09-+.ch"


@inline
def is_space(byte: int) -> bool:
    """Whether `byte` separates tokens."""
    return byte == 32 or 9 <= byte <= 13 or byte == 26  # DOS ends a text file with byte 26.


@inline
def _is_at_line_end(text: Bytes, position: int) -> bool:
    """Whether the rest of the line holds at most a comment."""
    while text[position] != 10 and text[position] != 13 and is_space(text[position]):
        position += 1
    return bool(text[position] == 10 or text[position] == 13 or text[position] | 32 == _C)


@inline
def parse_digits(text: Bytes, start: int) -> tuple[np.uint64, int, bool]:
    """The number at `start`, the position after it, and whether it overflows 64 bits."""
    value, end = np.uint64(0), start
    while _ZERO <= text[np.uint64(end)] <= _NINE:
        value = value * np.uint64(10) + np.uint64(text[np.uint64(end)] - _ZERO)
        end += 1
    if end - start <= 19:
        return value, end, False
    estimate = 0.0
    for i in range(start, end):
        estimate = min(10 * estimate + (text[i] - _ZERO), 1e30)
    return value, end, estimate > 2.0**64 or (estimate > 2.0**63 and bool(value < np.uint64(2**62)))


@inline
def skip_zero_fraction(text: Bytes, position: int) -> int:
    """The position after a `.0` at `position`, as in `9.0`, or `position` if there is none."""
    if text[position] != _POINT:
        return position
    position += 1
    while text[position] == _ZERO:
        position += 1
    return position


@leaf_kernel
def _scan_clauses(
    text: Bytes,
    position: int,
    state: Int64s,
    weighted: bool,
    strict: bool,
    expected_count: int,
    max_weight: np.uint64,
    literals: Int32s,
    ends: Int64s,
    weights: UInt64s,
    comments: Int64s,
) -> tuple[int, int, int, int, int, int]:
    line, largest, is_open = state[_LINE], state[_LARGEST], state[_OPEN] != 0
    clauses_before, literals_before = state[_CLAUSES], state[_LITERALS]
    first_line, last_line = state[_FIRST_LINE], state[_LAST_LINE]
    size = count = weight_count = comment_count = stop = 0
    while position < len(text):
        byte = text[np.uint64(position)]
        if is_space(byte):
            line += byte == 10 or (byte == 13 and text[position + 1] != 10)
            position += 1
            continue
        if byte | 32 == _C and (last_line != line or not is_open or is_space(text[position + 1])):
            comments[comment_count] = position
            comment_count += 1
            while text[position] != 10 and text[position] != 13:
                position += 1
            continue
        expects_weight = weighted and not is_open
        negative = byte == _MINUS
        digits = position + (negative or byte == _PLUS)
        value, end, overflows = parse_digits(text, digits)
        if overflows:
            stop = 3 if expects_weight else 2
            break
        if expects_weight and end > digits:
            end = skip_zero_fraction(text, end)
        hard = expects_weight and byte | 32 == _H
        end += hard
        continues_clause = strict and is_open and line != last_line
        if continues_clause and (value != 0 or end == digits or not _is_at_line_end(text, end)):
            stop = 6
            break
        if end == digits or not is_space(text[np.uint64(end)]) or (negative and value == 0):
            stop = 1
            break
        if not is_open:
            first_line = line
            if line == last_line and not hard and not state[_INNER_ZERO]:
                state[_INNER_ZERO] = line
        last_line = line
        # In WCNF, a 0 that starts a clause is its weight, unless nothing follows on the line.
        lone_zero = not (is_open or hard or value) and (not weighted or _is_at_line_end(text, end))
        if lone_zero and clauses_before + count >= expected_count:
            state[_STRAY] += 1
        elif lone_zero and (strict or weighted):
            stop = 5
            break
        elif expects_weight:
            if negative:
                stop = 4
                break
            if value > max_weight:
                stop = 3
                break
            weights[weight_count] = HARD if hard else value
            weight_count += 1
            is_open = True
        elif value > np.uint64(MAX_VARIABLES):
            stop = 2
            break
        elif value == 0:
            ends[count] = literals_before + size
            count += 1
            is_open = False
        else:
            variable = np.int64(value)
            largest = max(largest, variable)
            literals[np.uint64(size)] = -variable if negative else variable
            size += 1
            is_open = True
        position = end
    state[_LINE], state[_LARGEST], state[_OPEN] = line, largest, is_open
    state[_CLAUSES], state[_LITERALS] = clauses_before + count, literals_before + size
    state[_FIRST_LINE], state[_LAST_LINE] = first_line, last_line
    return stop, position, size, count, weight_count, comment_count
