"""Reading `v` lines that hold only 0s and 1s, whose meaning depends on the formula.

The MaxSAT Evaluation lets a solver space its string of values and spread it over several lines.
So `v 11` and `v 11` are one answer for four variables, or two answers for two. And `v 10` is two
values, or the literal 10. Each function here takes the lines without their `v`, as `rows`.
"""

import re
from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from satlpa.common.errors import SatlpaError
from satlpa.common.limits import MAX_VARIABLES
from satlpa.runtime.jit.arrays import Bools

_LITERALS = re.compile(r"(1[01]{0,8} )*(1[01]{0,8}|0)")


def are_bits(rows: Sequence[str]) -> bool:
    """Whether the lines hold only 0s and 1s."""
    return all(re.fullmatch(r"[01 ]+", row) for row in rows)


def guess_values(rows: Sequence[str]) -> Bools:
    """The last answer when there is no formula to tell how many values it should have.

    >>> guess_values(["110", "1", "0 1 1", "1"]).tolist()
    [False, True, True, True]
    """
    literals = _parse_as_literals(rows, MAX_VARIABLES)
    if literals is not None and rows[-1].split()[-1] == "0":
        return literals
    return _take_last_values(rows, _find_repeating_sizes(_count_row_values(rows))[0])


def resolve_values(rows: Sequence[str], used: int, declared: int, augmented: bool) -> Bools:
    """The last answer to a formula with `declared` variables and clauses up to variable `used`.

    A solver may stop at `used`. If the formula was `augmented`, it may have more than `declared`.
    Only the lengths decide, so a wrong answer is never reinterpreted.
    """
    lengths = _count_row_values(rows)
    ends = set(accumulate(lengths))
    total = sum(lengths)
    if declared and total % declared == 0 and ends >= set(range(declared, total, declared)):
        return _take_last_values(rows, declared)
    literals = _parse_as_literals(rows, declared)
    if literals is not None and len(literals) > 1 and rows[-1].split()[-1] == "0":
        return literals
    sizes = _find_repeating_sizes(lengths)
    for size in sizes:
        # One line may go on with the solver's own variables. More lines could be a second answer.
        if size >= used and (size <= declared or augmented or size == lengths[-1]):
            return _take_last_values(rows, size)
    if literals is not None:
        return literals
    if sizes == [total] and total < used:
        return _take_last_values(rows, total)
    raise SatlpaError(
        f"{len(rows)} v lines hold {total} 0s and 1s, "
        f"which do not make whole answers for {declared} variables"
    )


def _count_row_values(rows: Sequence[str]) -> list[int]:
    return [len(row) - row.count(" ") for row in rows]


def _find_repeating_sizes(lengths: list[int]) -> list[int]:
    """How many values an answer can have if all are laid out alike, from the fewest."""
    count = len(lengths)
    return [
        sum(lengths[:lines])
        for lines in range(1, count + 1)
        if count % lines == 0 and lengths[lines:] == lengths[:-lines]
    ]


def _take_last_values(rows: Sequence[str], size: int) -> Bools:
    digits = "".join(rows).replace(" ", "")[-size:]
    return np.frombuffer(digits.encode(), np.uint8) == ord("1")


def _parse_as_literals(rows: Sequence[str], variables: int) -> Bools | None:
    """The last answer if the rows can be lists of distinct literals, such as `1 10 11 0`."""
    if not all(map(_LITERALS.fullmatch, rows)):
        return None
    numbers = " ".join(["0", *rows]).removesuffix(" 0").rpartition(" 0 ")[2].split()
    true = [int(number) for number in numbers if number != "0"]
    if len(set(true)) < len(true) or max(true, default=0) > variables:
        return None
    values = np.zeros(max(true, default=0), np.bool_)
    values[np.array(true, np.int64) - 1] = True
    return values
