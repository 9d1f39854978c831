"""The one place that constructs python-sat's solvers. Nothing here imports numba."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from satlpa.solvers.clause_arrays import ClauseArrays

CADICAL, KISSAT, LINGELING = "Cadical195", "Kissat404", "Lingeling"
GLUCOSE, MINISAT = "Glucose3", "Minisat22"
"""Each engine is the name of a class in `pysat.solvers`."""


def create_sat_solver(engine: str, **options: int) -> Any:
    """Return an empty solver of the class `engine`. Only CaDiCaL takes `options`."""
    from pysat import solvers

    solver = getattr(solvers, engine)()
    if options:
        solver.configure(options)
    return solver


@contextmanager
def open_solver(engine: str, clauses: Iterable[Sequence[int]], **options: int) -> Iterator[Any]:
    """Yield `create_sat_solver(engine, **options)`, loaded with `clauses`.

    Ctrl-C takes effect when a call returns, so long calls belong in a child process.
    """
    with _keep_signal_handler(), create_sat_solver(engine, **options) as solver:
        for clause in clauses:
            solver.add_clause(clause)
        yield solver


@contextmanager
def _keep_signal_handler() -> Iterator[None]:
    """Stop python-sat from installing its SIGINT handler, which it does only on the main thread.

    That handler jumps out of C++ code, possibly out of `malloc`, and leaves SIGINT blocked.
    """
    from pysat import solvers

    original = solvers.MainThread
    if is_main_thread := original.check():
        solvers.MainThread = type("OtherThread", (), {"check": staticmethod(bool)})
    try:
        yield
    finally:
        if is_main_thread:
            solvers.MainThread = original


def load_pysat() -> None:
    """Import python-sat, so that a child process has it before a clock starts."""
    import pysat.examples.rc2  # noqa: F401


def count_conflicts(problem: ClauseArrays, limit: int) -> tuple[bool | None, list[int] | None, int]:
    """Run CaDiCaL on `problem` for about `limit` conflicts. Return status, model and conflicts."""
    with open_solver(CADICAL, problem.iterate_clauses()) as solver:
        solver.conf_budget(max(1, limit))  # 0 would mean no limit.
        return solver.solve_limited(), solver.get_model(), solver.accum_stats()["conflicts"]


def find_optimum(problem: ClauseArrays) -> list[int] | None:
    """Return an assignment of least cost for `problem`, or None if its hard clauses conflict.

    This is python-sat's RC2 unchanged, so it is a reference for satlpa's own MaxSAT search.
    """
    from pysat.examples.rc2 import RC2, RC2Stratified
    from pysat.formula import WCNF

    formula, weights = WCNF(), problem.weights.tolist()
    rows = zip(problem.iterate_clauses(), weights, problem.hard.tolist(), strict=True)
    for clause, weight, is_hard in rows:
        if is_hard:
            formula.append(clause)
        elif clause and weight:  # The others cost the same under every assignment.
            formula.append(clause, weight=weight)
    solver_class = RC2Stratified if len(set(formula.wght)) > 1 else RC2
    with solver_class(formula, adapt=True, exhaust=True, minz=True) as solver:
        return solver.compute()
