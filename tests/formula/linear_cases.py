"""Random linear problems as a user writes them, and their costs by brute force."""

import itertools
import operator
from typing import NamedTuple

import numpy as np
from hypothesis import strategies as st
from pysat.solvers import Minisat22

from satlpa.formula.model_builder import Expression, ModelBuilder
from satlpa.formula.normalization import MAX_COEFFICIENT_SUM
from satlpa.objective.cost import compute_score

RELATIONS = {"<=": operator.le, "=": operator.eq, ">=": operator.ge}


class Case(NamedTuple):
    variables: int
    rows: list  # (terms, relation, bound, weight), with terms as (coefficient, literal)
    objective: list | None


def evaluate_terms(terms, values):
    return sum(a for a, literal in terms if values[abs(literal) - 1] == (literal > 0))


@st.composite
def draw_cases(draw, with_soft=True):
    variables = draw(st.integers(1, 6))
    rng = draw(st.randoms(use_true_random=True))

    def draw_terms():
        length = rng.randint(0, 7)
        limit = rng.choice([1, 1, 9, 1000, MAX_COEFFICIENT_SUM // max(length, 1)])
        sizes = [rng.choice([limit, limit - 1 or 1, rng.randint(0, limit)]) for _ in range(length)]
        numbers = rng.sample([*range(1, variables + 1), rng.randint(1, variables)] * 4, length)
        if rng.random() < 0.7:
            numbers = rng.sample(range(1, variables + 1), variables)
        pairs = zip(sizes, numbers, strict=False)
        return [(a * rng.choice([1, -1]), x * rng.choice([1, -1])) for a, x in pairs]

    constraints = []
    for _ in range(draw(st.integers(0, 3))):
        terms = draw_terms()
        bound = evaluate_terms(terms, rng.choices([False, True], k=variables))
        bound += rng.choice([0, 0, 0, 1, -1]) * (abs(bound) < MAX_COEFFICIENT_SUM)
        weight = rng.choice([None, None, 0, 3, 2**60]) if with_soft else None
        constraints.append((terms, rng.choice(list(RELATIONS)), bound, weight))
    return Case(variables, constraints, draw_terms() if draw(st.booleans()) else None)


def build_model(case):
    builder = ModelBuilder()
    variables = [builder.add_variable() for _ in range(case.variables)]

    def build_sum(terms):
        products = (a * (variables[x - 1] if x > 0 else ~variables[-x - 1]) for a, x in terms)
        return sum(products, Expression())

    for terms, relation, bound, weight in case.rows:
        builder.add_constraint(RELATIONS[relation](build_sum(terms), bound), weight)
    if case.objective is not None:
        builder.minimize(build_sum(case.objective))
    return builder.build()


def list_assignments(variables):
    return [np.array(row, bool) for row in itertools.product([False, True], repeat=variables)]


def compute_expected_costs(case):
    """The objective as written for each assignment, or None where it is infeasible."""
    costs = []
    for values in list_assignments(case.variables):
        weights = [
            weight
            for terms, relation, bound, weight in case.rows
            if not RELATIONS[relation](evaluate_terms(terms, values), bound)
        ]
        objective = evaluate_terms(case.objective or [], values)
        costs.append(None if None in weights else sum(weights) + objective)
    return costs


def compute_model_costs(model):
    scores = [compute_score(model, values) for values in list_assignments(model.variables)]
    return [
        None if hard_count or (cost and not model.weighted) else cost + model.cost_offset
        for hard_count, cost in scores
    ]


def compute_encoded_costs(formula, variables, cost_offset):
    """The least cost of each assignment to the first `variables`, over the auxiliary variables.

    Soft clauses must be independent of each other once those variables are fixed.
    """
    costs = []
    soft = []
    if formula.weighted:
        weights = formula.weights[~formula.hard].tolist()
        soft = list(zip(formula.select(~formula.hard), weights, strict=True))
    with Minisat22() as solver:
        solver.append_formula([*formula.select_required_clauses(), [variables, -variables]])
        for values in list_assignments(variables):
            fixed = [i if value else -i for i, value in enumerate(values, 1)]
            cost = sum(
                weight
                for clause, weight in soft
                if not any(solver.solve([*fixed, literal]) for literal in clause)
            )
            costs.append(cost + cost_offset if solver.solve(fixed) else None)
    return costs
