"""Reading initial answers and assumptions, which may leave variables without a value.

A partial assignment is an array of *signs*, from index 0: 1 for true, -1 for false, 0 for unknown.
"""

import os
import re
from collections.abc import Iterable, Mapping
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from satlpa.common.errors import SatlpaError, UsageError, add_error_context, require
from satlpa.formats.bit_strings import resolve_values
from satlpa.formats.solution import (
    BitSolution,
    LiteralSolution,
    NamedSolution,
    Solution,
    parse_signs,
    read_solution,
    to_truth_values,
)
from satlpa.formula.constraint_model import ConstraintModel, Problem
from satlpa.runtime.files.streams import Location, get_display_name
from satlpa.runtime.jit.arrays import Int8s

InitialAnswer = Solution | Location | Mapping[str, bool] | Mapping[int, bool] | ArrayLike
"""A result, a solution file, truth values by name or number, signed literals, or Booleans."""

_LITERAL_TOKEN = re.compile(r"(?:\[[^\]\s]*\]|\([^)\s]*\)|\{[^}\s]*\}|[^\s,])+")
"""White space and commas separate literals, but a name may have commas within brackets."""
_NUMBERED_VARIABLE = re.compile(r"[+x]?([0-9]{1,18})")


def read_initial_answer(path: Location) -> Solution:
    """Read the solution file at `path`, which must have an assignment."""
    solution = read_solution(path)
    with add_error_context(get_display_name(path)):
        _check_assignment(solution)
    return solution


def resolve_initial_signs(initial: InitialAnswer, problem: Problem) -> Int8s:
    """Return the signs that `initial` gives to the variables of `problem`.

    `initial` may be for an earlier version of `problem`, so other variables in it are ignored.
    """
    if isinstance(initial, str | os.PathLike):
        initial = read_initial_answer(initial)
    if isinstance(initial, NamedSolution):
        signs = _resolve_known_literals(" ".join(initial.rows).split(), problem)
    elif isinstance(initial, Mapping):
        tokens = [f"{key}" if is_true else f"-{key}" for key, is_true in initial.items()]
        signs = _resolve_known_literals(tokens, problem)
    elif isinstance(initial, LiteralSolution):
        signs = initial.signs
    elif isinstance(initial, BitSolution):
        count = problem.variables
        signs = _convert_to_signs(resolve_values(initial.rows, count, count, augmented=True))
    elif isinstance(initial, Solution):
        _check_assignment(initial)
        signs = _convert_to_signs(initial.assignment)
    else:
        signs = _convert_to_signs(list(initial) if isinstance(initial, set) else initial)
    return np.pad(signs[: problem.variables], (0, max(0, problem.variables - len(signs))))


def split_literals(text: str) -> list[str]:
    """Split `text` into literals, without the final 0 of a DIMACS list.

    >>> split_literals("-3,7 shift[1,2] 0")
    ['-3', '7', 'shift[1,2]']
    """
    tokens = _LITERAL_TOKEN.findall(text)
    return tokens[:-1] if tokens[-1:] == ["0"] else tokens


def resolve_assumptions(assumptions: Iterable[int | str], problem: Problem) -> tuple[int, ...]:
    """Return the distinct literals of `problem` that `assumptions` gives by number or by name."""
    require(
        isinstance(assumptions, Iterable) and not isinstance(assumptions, str | Mapping),
        f"assumptions must be a list of literals, not {type(assumptions).__name__}",
    )
    numbers, literals = _index_names(problem), []
    for assumption in assumptions:
        is_literal = isinstance(assumption, Integral | str) and not isinstance(assumption, bool)
        require(is_literal, f"an assumption must be a signed integer or a name, not {assumption!r}")
        literals.append(_resolve_literal(str(assumption), numbers, problem.variables))
        if not literals[-1]:
            raise UsageError(
                f"the assumption {str(assumption)[:40]!r} is not a literal of the formula, "
                f"which has {problem.variables} variables"
            )
    return tuple(dict.fromkeys(literals))


def format_literals(literals: Iterable[int], problem: Problem) -> str:
    """Write `literals` as the `v` lines of `problem` do: by name for OPB, and else by number."""
    if not isinstance(problem, ConstraintModel) or problem.file_format != "opb":
        return " ".join(map(str, literals))
    return " ".join("-" * (literal < 0) + problem.get_name(abs(literal)) for literal in literals)


def _check_assignment(solution: Solution) -> None:
    if solution.assignment is None and not isinstance(solution, NamedSolution):
        raise SatlpaError(f"the initial answer has no assignment (status: {solution.status})")


def _index_names(problem: Problem) -> dict[str, int]:
    names = problem.names if isinstance(problem, ConstraintModel) else None
    return {name: number for number, name in enumerate(names or (), 1)}


def _resolve_literal(token: str, numbers: Mapping[str, int], variable_count: int) -> int:
    """Return the literal for `token`, or 0 if it is not in `numbers` or up to `variable_count`."""
    sign, name = (-1, token[1:]) if token[:1] in ("-", "~") else (1, token)
    match = _NUMBERED_VARIABLE.fullmatch(name)
    is_numbered = match and not (numbers and name.startswith("x"))
    variable = numbers.get(name, int(match[1]) if match and is_numbered else 0)
    return sign * variable if variable <= variable_count else 0


def _resolve_known_literals(tokens: list[str], problem: Problem) -> Int8s:
    numbers = _index_names(problem)
    literals = [_resolve_literal(token, numbers, problem.variables) for token in tokens]
    if tokens and not any(literals):
        raise SatlpaError(
            f"the initial answer has no variable of the formula: it begins with {tokens[0][:40]!r}"
        )
    return parse_signs(" ".join(map(str, literals)))


def _convert_to_signs(assignment: Any) -> Int8s:
    """Convert an `assignment` of Booleans, of 0s and 1s, or of signed literals."""
    values = np.asarray(assignment)
    if values.ndim == 1 and values.dtype.kind in "iu" and not np.isin(values, (0, 1)).all():
        return parse_signs(" ".join(map(str, values.tolist())))
    return 2 * to_truth_values(values).astype(np.int8) - 1
