"""The complete solvers of python-sat, each in a child process."""

from collections.abc import Sequence

from satlpa.formats.solution import Solution, Status, as_assignment
from satlpa.formula.formula import Formula
from satlpa.objective.cost import compute_score
from satlpa.solvers.cdcl import pysat_adapter, sat_queries
from satlpa.solvers.clause_arrays import ClauseArrays
from satlpa.solvers.interface import Run
from satlpa.solvers.isolated import IsolatedSolver, PendingSolution, get_child_process

_CADICAL_SEED_MODULUS = 2 * 10**9


class Complete(IsolatedSolver):
    """A solver that runs to a proof, so that it is never restarted."""

    def takes_seed(self, weighted: bool) -> bool:
        """Return whether a formula that is `weighted`, or CNF, gets a seed (CaDiCaL only)."""
        return False

    def prepare_search(self, formulas: Sequence[Formula]) -> None:
        get_child_process().call(pysat_adapter.load_pysat)


class _SatSolver(Complete):
    """Looks for a model of the clauses, or of the hard ones if there are weights."""

    engine: str
    """python-sat's name for it."""

    def request_solution(self, run: Run) -> PendingSolution:
        constraints = ClauseArrays.from_formula(run.formula.select_required_clauses())
        seed = run.seed % _CADICAL_SEED_MODULUS if self.takes_seed(run.formula.weighted) else None
        model = yield from get_child_process().iterate_call(
            sat_queries.find_model, constraints, None, self.engine, seed
        )
        if model is None:
            return Solution(Status.UNSATISFIABLE, None, None)
        return Solution(Status.SATISFIABLE, None, as_assignment(model, run.formula.variables))


class Cadical(_SatSolver):
    engine = pysat_adapter.CADICAL

    def takes_seed(self, weighted: bool) -> bool:
        return True


class Kissat(_SatSolver):
    engine = pysat_adapter.KISSAT


class Lingeling(_SatSolver):
    engine = pysat_adapter.LINGELING


class Rc2(Complete):
    """Finds the least cost, by cores."""

    def request_solution(self, run: Run) -> PendingSolution:
        model = yield from get_child_process().iterate_call(
            pysat_adapter.find_optimum, ClauseArrays.from_formula(run.formula)
        )
        if model is None:
            return Solution(Status.UNSATISFIABLE, None, None)
        values = as_assignment(model, run.formula.variables)
        return Solution(Status.OPTIMUM, compute_score(run.formula, values).cost, values)


class Cdcl(Complete):
    """CaDiCaL for CNF, and RC2 for weighted formulas."""

    def takes_seed(self, weighted: bool) -> bool:
        return not weighted

    def request_solution(self, run: Run) -> PendingSolution:
        return (Rc2() if run.formula.weighted else Cadical()).request_solution(run)
