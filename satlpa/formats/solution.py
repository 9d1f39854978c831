"""Solutions in the formats of the SAT, MaxSAT and Pseudo-Boolean competitions."""

import enum
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import batched, groupby, pairwise

import numpy as np
from numpy.typing import ArrayLike

from satlpa.common.errors import SatlpaError, require
from satlpa.formats.bit_strings import are_bits, guess_values
from satlpa.formats.scanner import Scanner, Stop
from satlpa.formats.writer import format_clause_lines
from satlpa.formula.constraint_model import ConstraintModel, Problem
from satlpa.runtime.files.streams import Location, open_input
from satlpa.runtime.jit.arrays import Bools, Int8s, Int32s

_LITERALS_PER_LINE = 20
_NOT_BLANK = re.compile(r"\S")
_ANSI_ESCAPE = re.compile(r"\x1b(\[[0-?]*[ -/]*[@-~]|\(B)")
_PYTHON_LIST = re.compile(
    r"^[ \t]*(?:v[ \t]+)?[\[(]((?:[-\d\s,]|True|False)*+)[\])](?=[ \t\r]*$)", re.MULTILINE
)
_NUMBERED_NAMES = re.compile(r"([-~]?x[1-9][0-9]*+( |$))++")


class Status(enum.StrEnum):
    """The word on an `s` line."""

    SATISFIABLE = "SATISFIABLE"
    UNSATISFIABLE = "UNSATISFIABLE"
    OPTIMUM = "OPTIMUM FOUND"
    UNKNOWN = "UNKNOWN"


_SPELLINGS = {status.value: status for status in Status} | {
    "SAT": Status.SATISFIABLE,
    "UNSAT": Status.UNSATISFIABLE,
    "OPTIMUM": Status.OPTIMUM,
    "INDET": Status.UNKNOWN,
    "INDETERMINATE": Status.UNKNOWN,
    "UNSUPPORTED": Status.UNKNOWN,
}
_FOUND_STATUSES = (Status.SATISFIABLE, Status.OPTIMUM)
_Item = Status | int | bytes
"""The status of an `s` line, the cost of an `o` line, or the values of a `v` line."""


@dataclass(frozen=True, eq=False)
class Solution:
    """A status, a cost, and a truth value for each variable from index 0. Any may be missing."""

    status: Status | None
    cost: int | None
    assignment: Bools | None

    @property
    def model(self) -> list[int] | None:
        """The assignment as signed integers."""
        return None if self.assignment is None else as_literals(self.assignment).tolist()

    def text(self, weighted: bool = False, with_cost: bool = True) -> bytes:
        """The `s` and `v` lines, and `with_cost` the `o` line. If `weighted`, `v` is 0s and 1s."""
        status = f"s {self.status or Status.UNKNOWN}\n".encode()
        if self.assignment is None or self.status == Status.UNSATISFIABLE:
            return status
        head = b"o %d\n" % self.cost + status if with_cost and self.cost is not None else status
        if weighted:
            return head + b"v " + (self.assignment + np.uint8(ord("0"))).tobytes() + b"\n"
        size = len(self.assignment)
        ends = np.append(np.arange(0, max(size, 1), _LITERALS_PER_LINE), size)
        body = b"".join(format_clause_lines(as_literals(self.assignment), ends))
        return head + b"v " + body[:-1].replace(b" 0\n", b"\nv ") + b"\n"


@dataclass(frozen=True, eq=False)
class BitSolution(Solution):
    """A solution whose `v` lines hold only 0s and 1s, so that `assignment` is their likely meaning.

    `verify` settles the meaning of `rows` by the formula's number of variables.
    """

    rows: tuple[str, ...] = field(repr=False)


@dataclass(frozen=True, eq=False)
class LiteralSolution(Solution):
    """A solution that lists literals. `signs` is 0 for a variable that it omits, else 1 or -1."""

    signs: Int8s = field(repr=False)


@dataclass(frozen=True, eq=False)
class NamedSolution(Solution):
    """A solution whose `v` lines hold names. `resolve_names` gives it an `assignment`."""

    rows: tuple[str, ...] = field(repr=False)


def format_solution(solution: Solution, problem: Problem, with_cost: bool = True) -> bytes:
    """The `s` and `v` lines of `solution`, by the conventions of the format of `problem`.

    `with_cost` adds the `o` line, except for OPB without an objective.
    """
    if not isinstance(problem, ConstraintModel) or problem.file_format != "opb":
        return solution.text(problem.weighted, with_cost)
    head, _, values = solution.text(True, with_cost and problem.weighted).partition(b"v ")
    if not values or solution.assignment is None:
        return head
    truths = enumerate(solution.assignment[: problem.variables].tolist(), 1)
    literals = ["-" * (not is_true) + problem.get_name(variable) for variable, is_true in truths]
    rows = [" ".join(row) for row in batched(literals, _LITERALS_PER_LINE, strict=False)]
    return head + ("v " + "\nv ".join(rows) + "\n").encode(errors="surrogateescape")


def resolve_names(solution: Solution, problem: Problem) -> Solution:
    """`solution` with an assignment in place of the variable names of `problem`, if it has any."""
    if not isinstance(solution, NamedSolution):
        return solution
    numbers = {}
    if isinstance(problem, ConstraintModel):
        numbers = {problem.get_name(i): i for i in range(1, problem.variables + 1)}

    def number_literal(token: str) -> str:
        name = token[1:] if token[0] in "-~" else token
        if name not in numbers:
            raise SatlpaError(f"{token[:30]!r} is not a literal of the formula")
        return str(numbers[name] if name == token else -numbers[name])

    rows = [" ".join(map(number_literal, row.split())) for row in solution.rows]
    return Solution(solution.status, solution.cost, parse_last_list(rows))


def as_assignment(model: ArrayLike, variables: int) -> Bools:
    """The truth values of `variables` variables from the literals in `model`. Others are false."""
    literals = np.asarray(model, np.int64)
    values = np.zeros(variables, np.bool_)
    values[literals[(literals > 0) & (literals <= variables)] - 1] = True
    return values


def to_truth_values(assignment: ArrayLike) -> Bools:
    """Truth values from an `assignment` of Booleans, of 0s and 1s, or of signed literals.

    >>> to_truth_values([-1, 3]).tolist()
    [False, False, True]
    """
    values = np.asarray(assignment)
    if values.ndim == 1 and (values.dtype == np.bool_ or np.isin(values, (0, 1)).all()):
        return values.astype(np.bool_, copy=False)
    literals = values.ndim == 1 and values.dtype.kind in "iu"
    require(
        literals,
        f"assignment must be a list of Booleans or signed literals, not an array of {values.dtype} "
        f"with shape {values.shape}",
    )
    return parse_signs(" ".join(map(str, values.tolist()))) > 0


def read_solution(path: Location) -> Solution:
    """Read a solver's output at `path`: the competitions' lines, MiniSat's file, or JSON.

    Of several answers, the last counts.
    """
    with open_input(path) as stream:
        return parse_solution(stream.read())


def parse_solution(data: bytes) -> Solution:
    """As `read_solution`, from the bytes `data`."""
    text = _decode_output(data)
    if not text.strip():
        raise SatlpaError("the input is empty (an earlier stage of a pipeline may have failed)")
    return _parse_json(text) if text.lstrip().startswith("{") else _parse_lines(text)


def find_value_runs(data: bytes) -> list[tuple[str, ...]]:
    """What each run of consecutive `v` lines holds, line by line."""
    runs = groupby(_parse_items(_decode_output(data)), lambda item: isinstance(item, bytes))
    return [_extract_rows(list(run)) for is_values, run in runs if is_values]


def _decode_output(data: bytes) -> str:
    return _ANSI_ESCAPE.sub("", data.decode("utf-8-sig", errors="surrogateescape"))


def _rewrite_python_list(match: re.Match[str]) -> str:
    """A printed list of literals or truth values as a `v` line."""
    entries = match[1].replace("True", "1").replace("False", "0").replace(",", " ").split()
    return " ".join(["v", *entries, *([] if set(entries) <= {"0", "1"} else ["0"])])


def _extract_rows(items: list[_Item]) -> tuple[str, ...]:
    return tuple(
        row.decode(errors="surrogateescape") for row in items if isinstance(row, bytes) and row
    )


def _parse_lines(text: str) -> Solution:
    """The last run of `v` lines is the answer, and the lines around it say what is claimed."""
    items = _parse_items(text)
    indices = [index for index, item in enumerate(items) if isinstance(item, bytes)]
    start = end = indices[-1] + 1 if indices else len(items)
    while start and isinstance(items[start - 1], bytes):
        start -= 1
    status, cost = _find_claim(items[:start], items[end:])
    if not indices:
        return Solution(status, cost, None)
    rows = _extract_rows(items[start:end])
    if not rows:
        return Solution(status, cost, np.zeros(0, np.bool_))
    if are_bits(rows):
        return BitSolution(status, cost, guess_values(rows), rows)
    if not all(re.match(r"[-+]?[0-9]", row) for row in rows):
        return NamedSolution(status, cost, None, rows)
    signs = parse_signs(_join_last_list(rows))
    return LiteralSolution(status, cost, signs > 0, signs)


def _parse_items(text: str) -> list[_Item]:
    """What the `s`, `o` and `v` lines hold, in their order."""
    items: list[_Item] = []
    if not re.search(r"^v [-+~]?\w", text, re.MULTILINE):
        text = _PYTHON_LIST.sub(_rewrite_python_list, text)
    rows = [" ".join(line.split()) for line in re.split(r"\r\n?|\n", text)]
    # Solvers print statistics around their `s` and `v` lines. Bare literals must stand alone.
    marked = any(re.match(r"S [A-Z]|V [-+~]?\w", row, re.IGNORECASE) for row in rows)
    for number, row in enumerate(rows, 1):
        line = row.upper()
        kind, _, rest = line.partition(" ")
        if line in _SPELLINGS or (kind == "S" and rest in _SPELLINGS):
            items.append(_SPELLINGS[rest if kind == "S" else line])
        elif re.fullmatch(r"S SOLUTIONS [0-9]+", line):
            items.append(Status.UNSATISFIABLE if rest == "SOLUTIONS 0" else Status.SATISFIABLE)
        elif kind == "O" and re.fullmatch(r"-?[0-9]{1,30}", rest):
            items.append(int(rest))
        elif kind in ("O", "S"):
            raise SatlpaError(f"line {number}: {line[:40].lower()!r} is no cost and no status")
        elif kind == "V" or (not marked and re.fullmatch(r"[-+]?[0-9]+", kind)):
            values = row[2:] if kind == "V" else row
            if _NUMBERED_NAMES.fullmatch(values):  # The sign keeps x1 x10 from passing for bits.
                values = values.replace("~", "-").replace("-x", "-").replace("x", "+")
            items.append(values.encode(errors="surrogateescape"))
        elif line and not marked and not line.startswith("C"):
            raise SatlpaError(f"line {number}: not a solution: expected a c, o, s or v line")
    return items


def _find_claim(before: list[_Item], after: list[_Item]) -> tuple[Status | None, int | None]:
    """The status and cost of the last assignment, from what was printed before and after it."""
    status = next((item for item in reversed(before) if isinstance(item, Status)), None)
    has_cost = any(isinstance(item, int) for item in before + after)
    if status is None and not has_cost and Status.UNSATISFIABLE in after:
        status = Status.SATISFIABLE  # An enumerator may print its models with no `s` line.
    for item in after:
        # An enumerator ends with UNSATISFIABLE when no model is left, which retracts none.
        if isinstance(item, Status) and (status not in _FOUND_STATUSES or item == Status.OPTIMUM):
            status = item
    first = next((item for item in before if not isinstance(item, Status)), None)
    # An anytime solver may be stopped between a new `o` line and its `v` line. That cost is not
    # this assignment's, unless the solver prints costs last or goes on to claim a result.
    is_cut = isinstance(first, int) and status != Status.OPTIMUM and Status.SATISFIABLE not in after
    costs = [item for item in (before if is_cut else before + after) if isinstance(item, int)]
    return status, costs[-1] if costs else None


def is_closed(row: str) -> bool:
    """Whether a `v` line ends its list of literals with a 0."""
    return row == "0" or row.endswith(" 0")


def find_list_starts(rows: Sequence[str]) -> list[int]:
    """Which of some consecutive `v` lines begin a list of literals."""
    if any(map(is_closed, rows)):
        return [0, *(i for i in range(1, len(rows)) if is_closed(rows[i - 1]) and rows[i] != "0")]
    # MaxSAT solvers end their lists with no 0. Each then names the same variables over again.
    firsts = [row.partition(" ")[0].lstrip("+-") for row in rows]
    return [i for i, first in enumerate(firsts) if first == firsts[0]]


def parse_last_list(rows: Sequence[str]) -> Bools:
    """The last of the lists of literals on consecutive `v` lines."""
    return parse_signs(_join_last_list(rows)) > 0


def _join_last_list(rows: Sequence[str]) -> str:
    starts = find_list_starts(rows)
    if not any(map(is_closed, rows)):
        spans = pairwise([*starts, len(rows)])
        if (
            len(
                {
                    " ".join(rows[start:end]).replace("-", "").replace("+", "")
                    for start, end in spans
                }
            )
            > 1
        ):
            return " ".join(rows)
    return " ".join(rows[starts[-1] :])


def _parse_json(text: str) -> Solution:
    try:
        decoder, end = json.JSONDecoder(), 0
        while start := _NOT_BLANK.search(text, end):
            record, end = decoder.raw_decode(text, start.start())
        status = Status(record["status"])
        cost = None if record.get("cost") is None else int(record["cost"])
        model = None if record["model"] is None else " ".join(map(str, record["model"]))
    except (ValueError, KeyError, TypeError, OverflowError):
        raise SatlpaError("not JSON objects with a status and a model") from None
    if model is None:
        return Solution(status, cost, None)
    signs = parse_signs(model)
    return LiteralSolution(status, cost, signs > 0, signs)


def parse_signs(text: str) -> Int8s:
    """For each variable up to the largest in the literals of `text`: 1, -1, or 0 if omitted."""
    scanner = Scanner(1, weighted=False)
    data = text.upper().encode(errors="replace") + b"\n"
    stop, position = scanner.feed(data)
    if stop != Stop.END or b"C" in data:
        token = data[position if stop != Stop.END else data.index(b"C") :][:30].split()[0]
        raise SatlpaError(f"{token.decode(errors='replace').lower()!r} is not a literal")
    literals = scanner.get_arrays()[0]
    signs = np.zeros(scanner.largest_variable, np.int8)
    signs[literals[literals > 0] - 1] = 1
    negative = -literals[literals < 0]
    if len(clashes := negative[signs[negative - 1] > 0]):
        raise SatlpaError(f"variable {clashes[0]} is both true and false")
    signs[negative - 1] = -1
    return signs


def as_literals(assignment: Bools) -> Int32s:
    """One signed literal for each truth value of `assignment`."""
    numbers = np.arange(1, len(assignment) + 1, dtype=np.int32)
    return np.where(assignment, numbers, -numbers)
