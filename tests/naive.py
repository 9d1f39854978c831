"""Slow and obvious versions of what the kernels do, and formulas to try them on."""

import itertools

from hypothesis import strategies as st
from pysat.solvers import Cadical195

from satlpa import Formula


def draw_clause_lists(variables, max_clauses=24, empty=True):
    """Clauses with units, empty clauses, tautologies and repeats among them."""
    literal = st.integers(-variables, variables).filter(bool)
    clause = st.lists(literal, min_size=1, max_size=4)
    clauses = st.lists(clause, max_size=max_clauses)
    if not empty:
        return clauses
    return st.builds(lambda some, n: some + [[]] * (n == 7), clauses, st.integers(0, 9))


@st.composite
def draw_formulas(draw, max_variables=7, **options):
    variables = draw(st.integers(1, max_variables))
    clauses = draw(draw_clause_lists(variables, **options))
    return Formula.from_clauses(clauses, variables + draw(st.integers(0, 1)))


@st.composite
def draw_weighted_formulas(draw):
    """The soft clauses use only the low variables, so the others are in hard clauses alone."""
    hard = draw(draw_clause_lists(7, 12, empty=False))
    soft = draw(draw_clause_lists(draw(st.integers(1, 7)), 6))
    weights = [None] * len(hard) + [draw(st.integers(0, 9)) for _ in soft]
    return Formula.from_clauses(hard + soft, 7, weights)


def iterate_assignments(variables):
    return itertools.product([False, True], repeat=variables)


def compute_cost(formula, assignment):
    """The weight of the false clauses: infinite if one is hard."""
    weights = [1] * len(formula) if formula.weights is None else formula.weights.tolist()
    return sum(
        float("inf") if hard else weight
        for clause, weight, hard in zip(formula, weights, formula.hard, strict=True)
        if not any(assignment[abs(literal) - 1] == (literal > 0) for literal in clause)
    )


def compute_optimum(formula):
    return min(compute_cost(formula, values) for values in iterate_assignments(formula.variables))


def iterate_models(formula, limit):
    """Up to `limit` total models, from CaDiCaL."""
    numbers = range(1, formula.variables + 1)
    with Cadical195() as solver:
        for clause in formula:
            solver.add_clause(clause)
        for _ in range(limit):
            if not solver.solve():
                return
            true = set(solver.get_model())
            yield [v in true for v in numbers]
            solver.add_clause([-v if v in true else v for v in numbers])


def is_satisfiable(formula):
    return any(True for _ in iterate_models(formula, 1))


def sort_clauses(clauses):
    return sorted(sorted(clause) for clause in clauses)


def read_clauses(text):
    """The clauses of well-formed CNF text."""
    clauses = [[]]
    for line in text.splitlines():
        if line.strip()[:1] not in ("c", "p"):
            for token in line.split():
                if int(token):
                    clauses[-1].append(int(token))
                else:
                    clauses.append([])
    return [list(dict.fromkeys(c)) for c in clauses[:-1] if not any(-x in c for x in c)]
