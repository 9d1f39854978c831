"""NeuroSAT's SR(n) (Selsam et al., 2019): a pair of formulas that differ in one literal.

Random clauses are added until the formula is unsatisfiable. Negating a literal of the last one
makes it satisfiable again. A clause has 1 + Bernoulli(0.7) + Geometric(0.4) literals.
"""

import bisect
import functools

import numpy as np

from satlpa.common.errors import SatlpaError, require
from satlpa.formula.formula import Formula
from satlpa.generators.families.sr_clauses import draw_sr_clauses
from satlpa.solvers.cdcl import bitmask_dpll
from satlpa.solvers.cdcl.cadical import open_cadical, solve_in_slices

MAX_VARIABLES = 2000
_CONFLICT_LIMIT = 1_000_000
_CLAUSES_PER_VARIABLE = 9
"""This many nearly always have no model. Otherwise twice as many are drawn."""


def generate_sr(seed: int, n: int, satisfiable: bool) -> Formula:
    """The `satisfiable` or the unsatisfiable formula of the pair on `n` variables."""
    require(n <= MAX_VARIABLES, f"sr solves as it goes, so n must be at most {MAX_VARIABLES}")
    formula = _draw_unsatisfiable(seed, n)
    if not satisfiable:
        return formula
    literals = formula.literals.copy()
    literals[formula.offsets[-2]] *= -1
    return Formula.from_trusted_arrays(n, literals, formula.offsets)


@functools.lru_cache(maxsize=1)  # Its twin is usually requested next.
def _draw_unsatisfiable(seed: int, n: int) -> Formula:
    count = _CLAUSES_PER_VARIABLE * n
    while True:
        clauses = draw_sr_clauses(seed, n, count)
        last = _bisect_first_conflict(clauses) or _find_first_conflict(clauses)
        if last < len(clauses):
            offsets = clauses.offsets[: last + 2]
            return Formula.from_trusted_arrays(n, clauses.literals[: offsets[-1]], offsets)
        count *= 2


def _find_first_conflict(clauses: Formula) -> int:
    """The index of the clause that leaves no model, or the number of clauses if none does."""
    model = set[int]()
    with open_cadical(Formula.from_clauses([])) as solver:
        for index, clause in enumerate(clauses):
            solver.add_clause(clause)
            if model.isdisjoint(clause):
                if (answer := solve_in_slices(solver, _CONFLICT_LIMIT)) is None:
                    raise SatlpaError(
                        f"gave up after {_CONFLICT_LIMIT:,} conflicts: try a smaller n"
                    )
                if not answer:
                    return index
                model = set(solver.get_model())
    return len(clauses)


def _bisect_first_conflict(clauses: Formula) -> int | None:
    """Like `_find_first_conflict` but faster, or None if the bitmask DPLL cannot decide."""
    if clauses.variables > bitmask_dpll.MAX_VARIABLES:
        return None
    model, answers = np.empty(clauses.variables, np.bool_), []

    def has_no_model(last: int) -> bool:
        answers.append(
            bitmask_dpll.solve_clauses(clauses.literals, clauses.offsets[: last + 2], model)
        )
        return answers[-1] != bitmask_dpll.SATISFIABLE

    last = bisect.bisect_left(range(len(clauses)), True, key=has_no_model)
    return None if bitmask_dpll.UNDECIDED in answers else last
