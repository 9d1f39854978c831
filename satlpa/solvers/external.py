"""A user's own solver: a command, or a Python callable."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np

from satlpa.common.arguments import get_signature
from satlpa.common.errors import SatlpaError
from satlpa.formats.problems import write
from satlpa.formats.solution import NamedSolution, Solution, Status, as_assignment, parse_solution
from satlpa.formats.truncated_output import iterate_latest_answers
from satlpa.formula.constraint_model import Problem
from satlpa.formula.formula import Formula
from satlpa.objective.verification import verify
from satlpa.runtime.files.temporary_files import create_temporary_directory
from satlpa.runtime.plugins import load_module
from satlpa.runtime.processes.child_process import (
    ChildCrashError,
    UnexpectedChildError,
    describe_exit_code,
)
from satlpa.solvers.interface import Run
from satlpa.solvers.isolated import IsolatedSolver, PendingSolution, get_child_process
from satlpa.solvers.programs import run_program

_SUCCESS_EXIT_CODES = (0, 10, 20, 30)
_SEED_MODULUS = 2**31


class CommandSolver(IsolatedSolver):
    """A program that answers in the competition format. No shell ever sees its arguments.

    `{file}` is a plain copy of the formula, which otherwise comes on standard input. `{out}` is a
    file to read the answer from, in place of standard output. With `{seed}`, restarts differ.
    A program that is still running at the time limit is credited with what it has written by then.
    """

    name = "command"
    keeps_numbering = accepts_linear = True

    def __init__(self, arguments: Sequence[str]) -> None:
        self.arguments = list(arguments)
        self.deterministic = not any("{seed}" in argument for argument in arguments)

    def prepare_search(self, formulas: Sequence[Formula]) -> None:
        get_child_process().call(callable, run_program)  # This makes the child import it.

    def request_solution(self, run: Run) -> PendingSolution:
        # The child keeps the deadline. If this yielded, the driver would end the run unread.
        yield from ()
        with create_temporary_directory() as directory:
            problem = self.get_problem(run)
            suffix = getattr(problem, "file_format", "wcnf" if problem.weighted else "cnf")
            file = directory / f"formula.{suffix}"
            answer_path = directory / "answer"
            write(problem, file)
            command = self.arguments
            for name, value in (
                ("{file}", file),
                ("{out}", answer_path),
                ("{seed}", run.seed % _SEED_MODULUS),
            ):
                command = [argument.replace(name, str(value)) for argument in command]
            joined_arguments = " ".join(self.arguments)
            source = Path(os.devnull) if "{file}" in joined_arguments else file
            result = answer_path if "{out}" in joined_arguments else None
            deadline = run.start_time + run.seconds
            exit_code, text, errors = get_child_process().call(
                run_program, command, source, directory, result, deadline
            )
        if exit_code is None:
            return _parse_truncated_answer(text, problem)
        if exit_code not in _SUCCESS_EXIT_CODES:
            last = errors.decode(errors="replace").strip().rpartition("\n")[2]
            raise ChildCrashError(
                f"it {describe_exit_code(exit_code)}" + (f": {last[:200]}" if last else "")
            )
        try:
            return parse_solution(text)
        except SatlpaError as error:
            raise ChildCrashError(f"its output is unreadable: {error}") from None


def _parse_truncated_answer(text: bytes, formula: Problem) -> Solution:
    """Return the refutation, or the last complete assignment of `formula`, in truncated `text`.

    Other claims are dropped, because they may refer to an assignment that was not printed.
    """
    lines = text[: text.rfind(b"\n") + 1]
    used = formula.variables
    if isinstance(formula, Formula):
        used = int(np.abs(formula.literals).max(initial=0))
    with suppress(SatlpaError):
        for values, is_complete in iterate_latest_answers(lines, used, formula.variables):
            claim = Solution(Status.UNKNOWN, None, values)
            # `v 1 0` may be a closed list or the start of a string. If it is a model, it counts.
            if is_complete or verify(formula, claim).cost == 0:
                return claim
    with suppress(SatlpaError):
        claim = parse_solution(lines)
        if isinstance(claim, NamedSolution):  # It counts if it is feasible, complete or not.
            return Solution(Status.UNKNOWN, None, verify(formula, claim).assignment)
        if claim.assignment is None and claim.status == Status.UNSATISFIABLE:
            return claim
        if lines.lstrip().startswith(b"{"):  # A JSON record that can be read is whole.
            return Solution(Status.UNKNOWN, None, claim.assignment)
    return Solution(Status.UNKNOWN, None, None)


class FunctionSolver(IsolatedSolver):
    """A callable, or its name as `module:callable`, that takes the problem and maybe a `seed`.

    It returns signed integers, one Boolean per variable, a `Solution`, or None for no answer.
    """

    name = "function"
    keeps_numbering = accepts_linear = True

    def __init__(self, function: Callable[..., Any] | str) -> None:
        self.function = function
        self.deterministic = "seed" not in get_signature(resolve_callable(function)).parameters

    def prepare_search(self, formulas: Sequence[Formula]) -> None:
        with _report_as_solver_failure():
            get_child_process().call(_preload_function, self.function)

    def request_solution(self, run: Run) -> PendingSolution:
        seed = {} if self.deterministic else {"seed": run.seed % _SEED_MODULUS}
        with _report_as_solver_failure():
            return (
                yield from get_child_process().iterate_call(
                    _call_function, self.function, self.get_problem(run), seed
                )
            )


@contextmanager
def _report_as_solver_failure() -> Iterator[None]:
    """An exception in the user's function fails that run, and does not abort a bench."""
    try:
        yield
    except UnexpectedChildError as error:
        raise ChildCrashError(str(error)) from error


def resolve_callable(function: Callable[..., Any] | str) -> Callable[..., Any]:
    """Return `function`, or import it if it is `module:callable`. See `load_module`."""
    if callable(function):
        return function
    module, _, name = function.rpartition(":")
    resolved = getattr(load_module(module), name, None)
    if not callable(resolved):
        raise SatlpaError(f"{function} is not a callable")
    return resolved


def _preload_function(function: Callable[..., Any] | str) -> None:
    resolve_callable(function)


def _call_function(
    function: Callable[..., Any] | str, formula: Problem, seed: dict[str, int]
) -> Solution:
    answer = resolve_callable(function)(formula, **seed)
    if isinstance(answer, Solution):
        return answer
    if answer is None:
        return Solution(Status.UNKNOWN, None, None)
    values = np.asarray(answer)
    if values.dtype == np.bool_ and values.shape == (formula.variables,):
        return Solution(Status.UNKNOWN, None, values)
    if values.ndim != 1 or (values.size and values.dtype.kind != "i") or not values.all():
        raise SatlpaError(
            "it must return signed literals, one Boolean per variable, or None, "
            f"not values of type {values.dtype} and shape {values.shape}"
        )
    return Solution(Status.UNKNOWN, None, as_assignment(values, formula.variables))
