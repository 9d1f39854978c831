"""Solvers that cannot be interrupted, run in a child process so that time limits still hold."""

import threading
import weakref
from abc import abstractmethod
from collections.abc import Generator

from satlpa.common.errors import SatlpaError
from satlpa.formats.solution import Solution, Status, resolve_names
from satlpa.formula.constraint_model import Problem
from satlpa.formula.formula import Formula
from satlpa.objective.verification import verify
from satlpa.runtime.processes.child_process import ChildProcess
from satlpa.solvers.interface import Candidate, Run, SingleRunSolver, Slices

PendingSolution = Generator[None, None, Solution]

_thread_local = threading.local()


def get_child_process() -> ChildProcess:
    """Return this thread's one child process."""
    if not hasattr(_thread_local, "owner"):
        _thread_local.owner = _ChildOwner()
    return _thread_local.owner.child


class _ChildOwner:
    """Is collected when its thread ends, which kills the child."""

    def __init__(self) -> None:
        self.child = ChildProcess()
        weakref.finalize(self, self.child.kill)


class InvalidSolutionError(SatlpaError):
    """A solver's claim contradicts the recount."""


class IsolatedSolver(SingleRunSolver):
    """A solver that gives one answer, which is checked."""

    deterministic = True
    runs_in_child_process = True
    prefers_simplified = False

    @abstractmethod
    def request_solution(self, run: Run) -> PendingSolution:
        """Yield while waiting, then return the solver's claim for `run`."""

    def get_problem(self, run: Run) -> Problem:
        """Return what the solver is given for `run`: with `accepts_linear`, the user's model."""
        return run.model if self.accepts_linear and run.model is not None else run.formula

    def get_default_steps(self, formula: Formula) -> int:
        return 1

    def estimate_step_seconds(self, formula: Formula) -> float:
        return 1.0

    def execute_run(self, run: Run) -> Slices:
        pending = self.request_solution(run)
        try:
            while True:
                next(pending)
                yield []
        except StopIteration as end:
            claim: Solution = end.value
        finally:
            pending.close()
        claim = resolve_names(claim, self.get_problem(run))
        if claim.assignment is None:
            if claim.status in (Status.SATISFIABLE, Status.OPTIMUM):
                raise InvalidSolutionError(f"it claims {claim.status} but gives no assignment")
            yield [Candidate(run, None, proved=claim.status == Status.UNSATISFIABLE)]
            return
        verification = verify(self.get_problem(run), claim)
        if verification.fault:
            raise InvalidSolutionError(verification.fault)
        yield [Candidate(run, verification.assignment, proved=claim.status == Status.OPTIMUM)]
