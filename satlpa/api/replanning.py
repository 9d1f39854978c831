"""Searching from an initial answer, under assumptions, or up to a target cost."""

import math
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from functools import partial
from numbers import Real

from satlpa.common.errors import require
from satlpa.common.progress import log
from satlpa.formats.partial_assignment import (
    InitialAnswer,
    resolve_assumptions,
    resolve_initial_signs,
)
from satlpa.formats.solution import Status
from satlpa.formula.constraint_model import ConstraintModel, Problem
from satlpa.runtime.processes.child_process import POLL_SECONDS, ChildCrashError, Fork
from satlpa.search.portfolio import Portfolio
from satlpa.search.result import Result
from satlpa.search.state import SearchState
from satlpa.solvers.cdcl.failed_assumptions import send_failed_assumptions
from satlpa.solvers.clause_arrays import ClauseArrays
from satlpa.solvers.isolated import get_child_process


@dataclass(frozen=True)
class Replanning:
    """The keywords of `solve` that refer to a problem's variables or costs."""

    initial: InitialAnswer | None = None
    assumptions: Iterable[int | str] | None = None
    target_cost: int | None = None

    def __post_init__(self) -> None:
        if isinstance(self.assumptions, Iterator):  # Each problem reads them again.
            vars(self)["assumptions"] = tuple(self.assumptions)
        if (cost := self.target_cost) is not None:
            is_number = isinstance(cost, Real) and math.isfinite(cost)
            require(is_number, f"target_cost must be a finite number, not {cost!r}")
            vars(self)["target_cost"] = int(cost // 1)

    def create_state(
        self,
        portfolio: Portfolio,
        problem: Problem,
        on_improvement: Callable[[Result], object] | None = None,
    ) -> SearchState:
        """Return the state in which `portfolio` searches `problem`, and calls `on_improvement`."""
        signs = None if self.initial is None else resolve_initial_signs(self.initial, problem)
        literals = (
            () if self.assumptions is None else resolve_assumptions(self.assumptions, problem)
        )
        return portfolio.create_state(problem, on_improvement, self.target_cost, signs, literals)

    def search_problems(
        self,
        portfolio: Portfolio,
        problems: Sequence[Problem],
        seed: int,
        on_improvement: Callable[[Result], object] | None = None,
        stop: Callable[[], bool] = bool,
    ) -> list[Result]:
        """Search `problems` with `portfolio`. The other arguments are as for `Portfolio.search`."""
        states = [self.create_state(portfolio, problem, on_improvement) for problem in problems]
        results = portfolio.search_states(states, seed, stop)
        return [
            explain_refutation(result, problem, portfolio.time_limit, stop)
            for result, problem in zip(results, problems, strict=True)
        ]


def explain_refutation(
    result: Result, problem: Problem, time_limit: float = math.inf, stop: Callable[[], bool] = bool
) -> Result:
    """Return `result`, with fewer `failed_assumptions` if it refutes `problem` under assumptions.

    This takes a second refutation. It ends early, with a larger subset, when `result.seconds`
    reaches `time_limit` or `stop` returns True.
    """
    if result.status != Status.UNSATISFIABLE or not result.assumptions:
        return result
    started, failed = time.perf_counter() - result.seconds, set(result.assumptions)

    def abort_if_over() -> None:
        if stop() or time.perf_counter() - started >= time_limit:
            raise TimeoutError

    with suppress(TimeoutError):
        abort_if_over()
        formula = problem.to_cnf(abort_if_over) if isinstance(problem, ConstraintModel) else problem
        clauses = ClauseArrays.from_formula(formula.select_required_clauses())
        function = partial(send_failed_assumptions, clauses, result.assumptions)
        try:
            with closing(Fork(get_child_process(), function)) as fork:
                while True:
                    if not fork.poll(POLL_SECONDS):
                        abort_if_over()
                    elif (core := fork.receive()) is None:
                        break
                    else:
                        failed = set(core)
        except ChildCrashError as error:
            log.warning("failed_assumptions may not be minimal: %s", error)
    in_order = tuple(literal for literal in result.assumptions if literal in failed)
    return replace(result, failed_assumptions=in_order, seconds=time.perf_counter() - started)
