"""Every solver and subsolver that needs no checkpoint. Each is a row of `bench` under its name."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from satlpa.common.registry import Entry, Registry

if TYPE_CHECKING:
    from satlpa.solvers.interface import Solver


@dataclass(frozen=True)
class SolverEntry(Entry):
    """`target` is a subclass of `Solver`."""

    method: bool = False
    """Whether `optimize --method` offers it."""
    finisher: bool = False
    """Whether `--finish` offers it, to go on from the best assignment."""
    threaded: bool = False
    """Whether it can have runs go side by side."""


SOLVERS = Registry(
    "solver",
    {
        "adaptive": SolverEntry(
            "satlpa.solvers.descent.adaptive:Adaptive", method=True, threaded=True
        ),
        "adam": SolverEntry("satlpa.solvers.adam:Adam", method=True),
        "survey": SolverEntry("satlpa.solvers.survey.solver:Survey", method=True),
        "walksat": SolverEntry("satlpa.solvers.local_search.walksat:WalkSat", finisher=True),
        "annealing": SolverEntry("satlpa.solvers.local_search.annealing:Annealing"),
        "cadical": SolverEntry("satlpa.solvers.cdcl.complete:Cadical"),
        "kissat": SolverEntry("satlpa.solvers.cdcl.complete:Kissat"),
        "lingeling": SolverEntry("satlpa.solvers.cdcl.complete:Lingeling"),
        "rc2": SolverEntry("satlpa.solvers.cdcl.complete:Rc2"),
        "cdcl": SolverEntry("satlpa.solvers.cdcl.complete:Cdcl"),
    },
)
METHODS = SOLVERS.filter_entries("method", lambda entry: entry.method)
FINISHERS = SOLVERS.filter_entries("finish", lambda entry: entry.finisher)
FINISHES = ("auto", "none", "cdcl", *FINISHERS)
DEFAULT_METHOD = "adaptive"


@dataclass(frozen=True)
class SubsolverEntry(Entry):
    """`target` is a generator function of a state and a seed, unless `is_forked`."""

    found_by: str
    is_forked: bool = False
    """Whether `target` is a function of a `SubsolverContext` and a generator, for a fork."""
    needs_incumbent: bool = False


_LOCAL, _MAXSAT = "satlpa.solvers.local_search.anytime", "satlpa.solvers.maxsat"
SUBSOLVERS = Registry(
    "subsolver",
    {
        "weighting": SubsolverEntry(f"{_LOCAL}:restart_weighting_search", "weighting"),
        "feasibility": SubsolverEntry(f"{_LOCAL}:run_feasibility_search", "walksat"),
        "repair": SubsolverEntry(f"{_LOCAL}:repair_incumbent", "repair"),
        "decision": SubsolverEntry("satlpa.solvers.cdcl.decision:decide_constraints", "cdcl", True),
        "improving": SubsolverEntry(f"{_MAXSAT}.model_improving:improve_models", "cadical", True),
        "cores": SubsolverEntry(f"{_MAXSAT}.core_guided:search_cores", "cores", True),
        "neighbourhoods": SubsolverEntry(
            f"{_MAXSAT}.large_neighborhood_search:search_neighborhoods",
            "neighbourhoods",
            is_forked=True,
            needs_incumbent=True,
        ),
    },
)


def create_solver(name: str) -> "Solver":
    """Return the solver that is registered as `name`."""
    solver: Solver = SOLVERS[name].load()()
    solver.name = name
    return solver
