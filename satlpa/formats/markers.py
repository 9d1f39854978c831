"""The comments that enclose satlpa's output where the format itself cannot reveal truncation.

WCNF of 2022 has no header, and a line of CNF+ has no terminator. So the first line promises an end
marker, and the last line is that marker. Other solvers skip both, and clauses can be added or
deleted anywhere. The start marker also declares the format and the variable count.
"""

import re
from typing import NamedTuple

from satlpa.common.errors import SatlpaError
from satlpa.common.limits import check_size
from satlpa.formats.header import Header

END_MARKER = "satlpa end"

_PROMISE = f" up to 'c {END_MARKER}'"
# Earlier releases wrote no promise. It precedes the count, so that no prefix passes for theirs.
_START_MARKER = re.compile(rf"satlpa (wcnf\+?|cnf\+)({_PROMISE})?, variables: ([0-9]{{1,20}})")


class Markers(NamedTuple):
    """What the markers among a file's comments say. Concatenated files have several."""

    header: Header | None
    start_count: int
    """The number of start markers that promise an end marker."""
    end_count: int
    other_comments: list[str]

    def check_complete(self) -> None:
        """Raise if an end marker is missing."""
        if self.end_count < self.start_count:
            raise SatlpaError(
                f"the input is truncated: satlpa wrote it, and its line 'c {END_MARKER}' is "
                "missing (if you removed that line yourself, append it again)"
            )


def format_start_marker(file_format: str, variables: int) -> str:
    """The text of the first comment of a file in `file_format` with `variables` variables."""
    return f"satlpa {file_format}{_PROMISE}, variables: {variables}"


def is_truncated_start_marker(comment: str) -> bool:
    """Whether `comment` is the beginning of WCNF's start marker."""
    return format_start_marker("wcnf", 0).startswith(comment)


def extract_markers(comments: list[str]) -> Markers:
    """Separate the markers from the other `comments`."""
    starts, other_comments = [], []
    for text in comments:
        if match := _START_MARKER.fullmatch(text):
            starts.append(match)
        elif text != END_MARKER:
            other_comments.append(text)
    variables = max((int(match[3]) for match in starts), default=0)
    check_size(variables)
    header = Header(starts[0][1], variables) if starts else None
    start_count = sum(match[2] is not None for match in starts)
    return Markers(header, start_count, comments.count(END_MARKER), other_comments)
