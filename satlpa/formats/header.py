"""The `p` line of DIMACS and its extensions, and pieces of input for error messages."""

import re
from typing import NamedTuple

from satlpa.common.errors import SatlpaError, add_error_context
from satlpa.common.limits import check_size

_P_LINE = re.compile(
    rb"p\s+(cnf\+?|knf|wcnf\+?)\s+(\d+)\s+(\d+)(?:\s+(\d+)(?:\.0*)?)?(?:\s+c\b.*)?"
)
_TOP_FIELD = re.compile(rb"p\s+wcnf\+?\s+\d+\s+\d+\s+(\S+)")
_DECIMAL = re.compile(rb"[-+]?(\d*[.,]\d+|\d+\.?(?=[eE])|\d+\.)([eE][-+]?\d+)?")
INCREMENTAL_MESSAGE = (
    "this is iCNF, whose 'a' lines are assumptions: remove them, or give one with --assume"
)


class Header(NamedTuple):
    """What a file declares. Without a `p` line, `clause_count` is None."""

    file_format: str
    variables: int = 0
    clause_count: int | None = None
    top: int | None = None

    @property
    def weighted(self) -> bool:
        """Whether each clause starts with a weight."""
        return self.file_format.startswith("w")

    @property
    def is_p_line(self) -> bool:
        """Whether the file has a `p` line, whose counts its clauses can be checked against."""
        return self.clause_count is not None


def parse_p_line(line: bytes, line_number: int) -> Header | None:
    """The header on `line`, or None if it does not start with a `p`."""
    line = line.lower()
    if not re.match(rb"p\s", line):
        return None
    with add_error_context(f"line {line_number}"):
        if re.match(rb"p\s+(edges?|col)\b", line):
            raise SatlpaError("this is a DIMACS graph, not a formula")
        if re.match(rb"p\s+(inccnf|icnf)\b", line):
            raise SatlpaError(f"{INCREMENTAL_MESSAGE}, and write 'p cnf VARIABLES CLAUSES'")
        match = _P_LINE.fullmatch(line) if len(line) < 1000 else None
        if not match or (match[4] and not match[1].startswith(b"w")):
            if (field := _TOP_FIELD.fullmatch(line)) and _DECIMAL.fullmatch(field[1][:100]):
                raise SatlpaError(describe_invalid_weight(field[1][:100]))
            raise SatlpaError(
                "the header must be 'p cnf VARIABLES CLAUSES' or 'p wcnf VARIABLES CLAUSES [TOP]', "
                f"or the same with knf, cnf+ or wcnf+, not {quote_input(line)}"
            )
        top = int(match[4]) if match[4] else None
        header = Header(match[1].decode(), int(match[2]), int(match[3]), top)
        check_size(header.variables, int(match[3]))
    return header


def describe_invalid_weight(token: bytes) -> str:
    """Why `token`, which is the first of its clause, is not a weight."""
    if _DECIMAL.fullmatch(token):
        return (
            f"{quote_input(token)} is a decimal weight: "
            "weights must be whole numbers, in plain digits"
        )
    return f"{quote_input(token)} is not a weight"


def quote_input(text: bytes) -> str:
    """`text` in quotes, shortened to 30 characters for an error message."""
    decoded = text.decode(errors="replace")
    return repr(decoded if len(decoded) <= 30 else decoded[:27] + "...")
