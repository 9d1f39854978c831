"""Running a search request on the inputs of a command, and printing the answers."""

import os
import sys
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from satlpa.api.request import Request
from satlpa.cli.anytime import search_until_signal
from satlpa.cli.output import print_json, print_line, report_outcomes
from satlpa.cli.status_line import StatusLine
from satlpa.common.errors import FatalError, SatlpaError, escape_control_characters, require
from satlpa.common.progress import log
from satlpa.runtime.processes.signals import capture_stop_signals
from satlpa.runtime.processes.workers import Jobs

if TYPE_CHECKING:
    from satlpa.api.replanning import Replanning
    from satlpa.formula.constraint_model import Problem
    from satlpa.search.result import Result

_EXIT_CODES = {"SATISFIABLE": 10, "UNSATISFIABLE": 20, "OPTIMUM FOUND": 30, "UNKNOWN": 0}
_HINT = b"c undecided: --finish cdcl, given time, finds a model or proves that there is none\n"


class Job(NamedTuple):
    """Where a command's formulas come from, and how its answers are shown."""

    paths: tuple[str, ...]
    format: str | None
    jobs: Jobs
    as_json: bool
    exit_zero: bool
    initial_path: str | None = None
    assumptions: tuple[str, ...] = ()
    """The text of each `--assume`."""
    target_cost: int | None = None

    def load_replanning(self) -> "Replanning":
        """Read the initial answer, and split the assumptions into literals."""
        from satlpa.api.replanning import Replanning
        from satlpa.formats.partial_assignment import read_initial_answer, split_literals

        initial = None if self.initial_path is None else read_initial_answer(self.initial_path)
        literals = [token for text in self.assumptions for token in split_literals(text)]
        return Replanning(initial, literals, self.target_cost)


def search_inputs(request: Request, job: Job) -> int:
    """Run `request` on the inputs of `job`, print the answers, and return the exit code."""
    from satlpa.api.file_groups import search_files
    from satlpa.runtime.files.inputs import find_inputs

    files = [entry.path for entry in find_inputs(job.paths)]
    require(
        job.initial_path != "-" or "-" not in files,
        "--initial and the formula cannot both be standard input",
    )
    if len(files) == 1 and not any(map(os.path.isdir, job.paths)):
        return _search_file(request, files[0], job)
    # Under a time limit, one file's restarts fill the batches.
    group_size = 1 if request.budget.time_limit else request.solver.get_files_per_group()
    replanning = job.load_replanning()
    with capture_stop_signals() if job.jobs == 1 else nullcontext(bool) as stop:
        searcher = partial(_search_group, request, replanning, stop)
        code = 0
        for path, result in search_files(searcher, files, group_size, job.format, job.jobs, stop):
            code |= report_outcomes([result], partial(_print_result_line, path, job.as_json))
    if stop():
        log.error("interrupted: the files without a line were not searched")
    return 130 if stop() else code


def _print_result_line(path: str, as_json: bool, result: "Result") -> None:
    if as_json:
        print_json(_create_record(path, result))
    else:
        cost = "-" if result.cost is None else result.cost
        print_line(
            f"{escape_control_characters(path)}\t{result.status}\t{cost}\t{result.seconds:.3f}"
        )


def _search_group(
    request: Request,
    replanning: "Replanning",
    stop: Callable[[], bool],
    formulas: Sequence["Problem"],
) -> list["Result"]:
    try:
        portfolio = request.create_portfolio()
    except SatlpaError as error:  # A bad checkpoint is one error, not one for each file.
        raise (error if isinstance(error, FatalError) else FatalError(str(error))) from None
    return replanning.search_problems(portfolio, formulas, request.seed, stop=stop)


def _search_file(request: Request, path: str, job: Job) -> int:
    from satlpa.formats.reader import read_problem
    from satlpa.formats.solution import format_solution
    from satlpa.formula.formula import Formula
    from satlpa.runtime.files.streams import would_stdin_block

    problem: Problem = Formula.from_clauses([[1, 2, 3]])  # Until the input has been read.
    status_line = StatusLine()

    def search(on_improvement: Callable[["Result"], None], stop: Callable[[], bool]) -> "Result":
        from satlpa.api.replanning import explain_refutation

        nonlocal problem
        # A bad file is refused before anything loads. But while a pipe's writer is at work, there
        # is time to load the solvers and their kernels.
        portfolio = request.create_portfolio() if path == "-" else None
        if portfolio and would_stdin_block():
            portfolio.warm_up([problem])
        problem, replanning = read_problem(path, job.format), job.load_replanning()
        portfolio = portfolio or request.create_portfolio()
        status_line.state = state = replanning.create_state(portfolio, problem, on_improvement)
        [result] = portfolio.search_states([state], request.seed, stop)
        return explain_refutation(result, problem, portfolio.time_limit, stop)

    def print_cost(result: "Result") -> None:
        if not job.as_json and (problem.weighted or isinstance(problem, Formula)):
            status_line.erase_line()
            sys.stdout.buffer.write(b"o %d\n" % (result.cost or 0))
            sys.stdout.buffer.flush()

    def print_result(result: "Result") -> int:
        if job.as_json:
            record = _create_record(path, result)
            if problem.weighted:  # A signal may have come before any search.
                record.setdefault("lower_bound", getattr(problem, "cost_offset", 0))
            print_json(record)
        else:
            is_plain_cnf = isinstance(problem, Formula) and not problem.weighted
            had_cdcl = request.finish == "cdcl" or (request.finish == "auto" and not is_plain_cnf)
            hint = _HINT if result.status == "UNKNOWN" and not had_cdcl else b""
            comments = hint + _format_assumptions(result, problem)
            sys.stdout.buffer.write(comments + format_solution(result, problem, with_cost=False))
            sys.stdout.flush()
        return 0 if job.as_json or job.exit_zero else _EXIT_CODES[str(result.status)]

    return search_until_signal(search, print_cost, print_result, status_line)


def _format_assumptions(result: "Result", problem: "Problem") -> bytes:
    """Return the comment lines that qualify the status of `result`, if it has assumptions."""
    from satlpa.formats.partial_assignment import format_literals

    if not result.assumptions:
        return b""
    text = f"c under assumptions: {format_literals(result.assumptions, problem)}\n"
    if result.failed_assumptions:
        text += f"c failed assumptions: {format_literals(result.failed_assumptions, problem)}\n"
    elif result.failed_assumptions is not None:
        text += "c no failed assumptions: the formula is unsatisfiable without them\n"
    return text.encode(errors="surrogateescape")


def _create_record(path: str, result: "Result") -> dict[str, Any]:
    record = {
        "file": path,
        "status": result.status,
        "cost": result.cost,
        "model": result.model,
        "seconds": round(result.seconds, 6),
        "found_by": result.found_by,
    }
    optional = {
        "loss": result.loss,
        "lower_bound": result.lower_bound,
        "assumptions": result.assumptions or None,
        "failed_assumptions": result.failed_assumptions,
    }
    return record | {key: value for key, value in optional.items() if value is not None}
