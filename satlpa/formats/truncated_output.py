"""Finding the answers in the output of a solver that was stopped, perhaps in the middle of one."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import accumulate, pairwise
from typing import NamedTuple

from satlpa.common.errors import SatlpaError
from satlpa.formats.bit_strings import are_bits, resolve_values
from satlpa.formats.solution import find_list_starts, find_value_runs, is_closed, parse_last_list
from satlpa.runtime.jit.arrays import Bools


class Answer(NamedTuple):
    """An assignment, and whether the solver has surely printed all of it that matters."""

    values: Bools
    is_whole: bool


def iterate_latest_answers(lines: bytes, used: int, declared: int) -> Iterator[Answer]:
    """The answers to a formula with clauses up to variable `used`, from the last backwards."""
    for rows in filter(None, reversed(find_value_runs(lines))):
        yield from (
            _iterate_bit_strings(rows, used, declared)
            if are_bits(rows)
            else _iterate_literal_lists(rows, used)
        )


def _iterate_literal_lists(rows: Sequence[str], used: int) -> Iterator[Answer]:
    for start, end in reversed(list(pairwise([*find_list_starts(rows), len(rows)]))):
        values = parse_last_list(rows[start:end])
        yield Answer(values, is_closed(rows[end - 1]) or len(values) >= used)


def _iterate_bit_strings(rows: Sequence[str], used: int, declared: int) -> Iterator[Answer]:
    """What all the lines mean, and then the lines up to where a string of values last ended."""
    totals = list(accumulate(len(row) - row.count(" ") for row in rows))
    ends = [len(rows)]
    for size in filter(None, (declared, used)):
        ends += [end for end, total in enumerate(totals, 1) if total % size == 0][-1:]
    for end in ends:
        with suppress(SatlpaError):
            values = resolve_values(rows[:end], used, declared, augmented=False)
            yield Answer(values, len(values) >= used)
