"""The exact cost of an assignment, which every reported figure is recounted with."""

from typing import NamedTuple

import numpy as np

from satlpa.common.errors import UsageError
from satlpa.formula.constraint_model import ConstraintModel, Problem
from satlpa.formula.formula import Formula
from satlpa.formula.linear import LinearConstraints
from satlpa.runtime.jit.allocation import empty
from satlpa.runtime.jit.arrays import Bools, Int32s, Int64s
from satlpa.runtime.jit.decorators import kernel


class Score(NamedTuple):
    """The number of violated hard constraints, then the cost of the soft ones. Less is better.

    In plain CNF, and in a `ConstraintModel` without weights, every constraint counts as soft with
    weight 1. `cost` never includes a model's `cost_offset`.
    """

    violated_hard_count: int
    cost: int


def find_violated_clauses(formula: Formula, assignment: Bools) -> Bools:
    """For each clause of `formula`, whether `assignment` (variable 1 at index 0) falsifies it."""
    if len(assignment) < formula.variables:
        raise UsageError(
            f"assignment has length {len(assignment)}, "
            f"expected at least formula.variables={formula.variables}"
        )
    return _find_violated_clauses(
        formula.literals, formula.offsets, np.asarray(assignment, np.bool_)
    )


def find_violated_linear(linear: LinearConstraints, assignment: Bools) -> Bools:
    """For each constraint of `linear`, whether its sum under `assignment` exceeds its bound."""
    largest = max(int(linear.literals.max(initial=0)), -int(linear.literals.min(initial=0)))
    if len(assignment) < largest:
        raise UsageError(f"assignment has length {len(assignment)}, expected at least {largest}")
    return _find_violated_linear(*linear[:4], np.asarray(assignment, np.bool_))


def sum_violations(formula: Formula, clauses: Bools) -> Score:
    """The score of violating the clauses of `formula` in the mask `clauses`."""
    if formula.weights is None:
        return Score(0, int(np.count_nonzero(clauses)))
    violated_hard_count = int(np.count_nonzero(clauses & formula.hard))
    return Score(violated_hard_count, int(formula.weights[clauses].sum(dtype=np.uint64)))


def compute_score(
    problem: Problem, assignment: Bools, linear: LinearConstraints | None = None
) -> Score:
    """Count what an assignment violates.

    Args:
        problem: A formula or a constraint model.
        assignment: A truth value for each variable from index 0. Further values are ignored.
        linear: Linear constraints to count beside the clauses, if `problem` is a formula.

    >>> compute_score(Formula.from_clauses([[1, 2], [-1], [-2]]), np.array([True, False])).cost
    1
    """
    if isinstance(problem, ConstraintModel):
        return compute_score(problem.formula, assignment, problem.linear)
    score = sum_violations(problem, find_violated_clauses(problem, assignment))
    if linear is None:
        return score
    violated = find_violated_linear(linear, assignment)
    if not problem.weighted:
        return Score(0, score.cost + int(np.count_nonzero(violated)))
    return Score(
        score.violated_hard_count + int(np.count_nonzero(violated & linear.hard)),
        score.cost + int(linear.weights[violated].sum(dtype=np.uint64)),
    )


@kernel
def _find_violated_clauses(literals: Int32s, offsets: Int64s, assignment: Bools) -> Bools:
    result = empty(len(offsets) - 1, np.bool_)
    for clause in range(len(result)):
        satisfied = False
        for i in range(offsets[clause], offsets[clause + 1]):
            literal = literals[np.uint64(i)]
            satisfied |= assignment[np.uint64(abs(literal) - 1)] == (literal > 0)
        result[clause] = not satisfied
    return result


@kernel
def _find_violated_linear(
    literals: Int32s, coefficients: Int64s, offsets: Int64s, bounds: Int64s, assignment: Bools
) -> Bools:
    result = empty(len(bounds), np.bool_)
    for constraint in range(len(result)):
        total = 0
        for i in range(offsets[constraint], offsets[constraint + 1]):
            literal = literals[np.uint64(i)]
            is_true = assignment[np.uint64(abs(literal) - 1)] == (literal > 0)
            total += coefficients[np.uint64(i)] * is_true
        result[constraint] = total > bounds[constraint]
    return result
