"""What a SAT solver can find out about a formula: a model, a core, and the backbone.

All clauses count as hard, and a query raises `ConflictLimitError` at its `conflict_limit`.
Nothing here imports numba, so a child process starts fast.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from satlpa.solvers.cdcl.pysat_adapter import CADICAL, MINISAT, open_solver
from satlpa.solvers.clause_arrays import ClauseArrays

_QUICK_LITERALS, _QUICK_CONFLICTS = 20_000, 2000


class ConflictLimitError(Exception):
    """A query has reached its `conflict_limit`."""


def run_bounded_query[Answer](
    query: Callable[..., Answer], problem: ClauseArrays, *arguments: object
) -> Answer:
    """Run `query` on `problem` for some hundredths of a second, or raise `ConflictLimitError`."""
    if len(problem.literals) + problem.variables > _QUICK_LITERALS:
        raise ConflictLimitError
    return query(problem, *arguments, _QUICK_CONFLICTS)


class _Oracle:
    def __init__(self, solver: Any, conflict_limit: int | None) -> None:
        self.solver, self._remaining_conflicts = solver, conflict_limit

    def solve(self, assumptions: Sequence[int] = ()) -> bool:
        if self._remaining_conflicts is None:
            return self.solver.solve(assumptions)
        self._remaining_conflicts -= 1  # Very many easy calls are not quick either.
        self.solver.conf_budget(max(1, self._remaining_conflicts - self._count_conflicts()))
        answer = self.solver.solve_limited(assumptions) if self._remaining_conflicts > 0 else None
        if answer is None:
            raise ConflictLimitError
        return answer

    def _count_conflicts(self) -> int:
        return self.solver.accum_stats()["conflicts"]


@contextmanager
def _open_oracle(
    clauses: Iterable[list[int]], conflict_limit: int | None, engine: str = CADICAL, **options: int
) -> Iterator[_Oracle]:
    """A brief query gets MiniSat, which starts sooner than `engine`."""
    is_brief = conflict_limit is not None and conflict_limit <= _QUICK_CONFLICTS
    with open_solver(MINISAT if is_brief else engine, clauses, **options) as solver:
        yield _Oracle(solver, conflict_limit)


def find_model(
    problem: ClauseArrays,
    conflict_limit: int | None = None,
    engine: str = CADICAL,
    seed: int | None = None,
) -> list[int] | None:
    """Return a model of `problem`, which may omit the last variables, or None if there is none.

    Only the `engine` CaDiCaL takes a `seed`.
    """
    options = {} if seed is None else {"seed": seed}
    with _open_oracle(problem.iterate_clauses(), conflict_limit, engine, **options) as oracle:
        return (oracle.solver.get_model() or []) if oracle.solve() else None


def find_core(problem: ClauseArrays, conflict_limit: int | None = None) -> list[int]:
    """Return the indices of an unsatisfiable core of `problem`, which must have no model."""
    selector_variables = _create_selectors(problem)
    with _open_oracle(_iterate_with_selectors(problem), conflict_limit) as oracle:
        is_satisfiable = oracle.solve(selector_variables)
        assert not is_satisfiable
        return sorted(selector - selector_variables[0] for selector in oracle.solver.get_core())


def minimize_core(problem: ClauseArrays, conflict_limit: int | None = None) -> list[int]:
    """Return the indices of a minimal unsatisfiable core of `problem`.

    Each clause is tried in turn. If the rest has no model, the solver's core replaces it. If it has
    one, the clause is needed, and rotating that model shows others to be needed too.
    """
    selector_variables, rotation = _create_selectors(problem), _Rotation(problem)
    untried, needed = set(range(len(selector_variables))), set[int]()
    with _open_oracle(_iterate_with_selectors(problem), conflict_limit) as oracle:
        while untried:
            clause = untried.pop()
            if oracle.solve([selector_variables[c] for c in sorted(untried)]):
                true = set(oracle.solver.get_model()[: problem.variables])
                decided = rotation.find_necessary(clause, true, untried, needed)
                needed |= decided
                units = [selector_variables[c] for c in decided]
            else:
                core = {
                    selector - selector_variables[0] for selector in oracle.solver.get_core() or ()
                }
                decided = untried - core | {clause}
                units = [-selector_variables[c] for c in decided]
            untried -= decided
            for unit in units:
                oracle.solver.add_clause([unit])
    return sorted(needed)


def find_backbone(
    problem: ClauseArrays, model: list[int], variable_count: int, conflict_limit: int | None = None
) -> list[int]:
    """Return the literals of the first `variable_count` variables that are true in every model.

    `model` is one model, with a literal for each variable.
    """
    literals = np.array(model, np.int64)
    values = literals > 0
    untried, backbone = _find_critical_variables(problem, values), list[int]()
    untried[variable_count:] = False
    with _open_oracle(problem.iterate_clauses(), conflict_limit) as oracle:
        for variable in np.flatnonzero(untried):
            if not untried[variable]:
                continue
            literal = int(literals[variable])
            if oracle.solve([-literal]):
                found = np.array(oracle.solver.get_model()) > 0
                other = np.pad(found, (0, len(values) - len(found)))
                untried &= (other == values) & _find_critical_variables(problem, other)
                # The more of the rest the next model changes, the more it rules out.
                oracle.solver.set_phases((-literals[untried]).tolist())
            else:
                backbone.append(literal)
                oracle.solver.add_clause([literal])
    return backbone


def _find_critical_variables(problem: ClauseArrays, values: np.ndarray) -> np.ndarray:
    """Return for each variable whether, under `values`, it alone satisfies some clause."""
    variables = np.abs(problem.literals) - 1
    is_true = values[variables] == (problem.literals > 0)
    is_alone = is_true & np.repeat(problem.count_literals(is_true) == 1, problem.lengths)
    return np.bincount(variables[is_alone], minlength=len(values)) > 0


def _create_selectors(problem: ClauseArrays) -> list[int]:
    """Return a new variable for each clause, which enables it."""
    return list(range(problem.variables + 1, problem.variables + 1 + len(problem.hard)))


def _iterate_with_selectors(problem: ClauseArrays) -> Iterator[list[int]]:
    for clause, selector in zip(problem.iterate_clauses(), _create_selectors(problem), strict=True):
        yield [*clause, -selector]


class _Rotation:
    """Model rotation (Belov and Marques-Silva, 2011).

    An assignment that violates only one clause of a core proves that the core needs that clause.
    Flipping one of the clause's variables often gives such an assignment for another.
    """

    def __init__(self, problem: ClauseArrays) -> None:
        self._clauses = list(problem.iterate_clauses())
        self._containing = defaultdict(list)
        for index, clause in enumerate(self._clauses):
            for literal in clause:
                self._containing[literal].append(index)

    def find_necessary(
        self, first: int, true: set[int], untried: set[int], known: set[int]
    ) -> set[int]:
        """Return clauses that are necessary, from the `true` literals that violate only `first`.

        The core consists of `first`, `untried` and `known`.
        """
        found, path = {first}, [(iter(self._clauses[first]), 0)]
        while path:
            literals, entered_by = path[-1]
            if (literal := next(literals, None)) is None:
                true ^= {entered_by, -entered_by}
                path.pop()
                continue
            true ^= {literal, -literal}
            violated = [
                c
                for c in self._containing[-literal]
                if (c in untried or c in known or c == first) and true.isdisjoint(self._clauses[c])
            ]
            if len(violated) == 1 and violated[0] in untried and violated[0] not in found:
                found.add(violated[0])
                path.append((iter(self._clauses[violated[0]]), literal))
            else:
                true ^= {literal, -literal}
        return found
