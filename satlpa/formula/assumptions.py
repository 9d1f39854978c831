"""Fixing literals in a problem."""

import dataclasses
from collections.abc import Sequence

import numpy as np

from satlpa.formula.combine import conjoin_formulas
from satlpa.formula.constraint_model import ConstraintModel, Problem
from satlpa.formula.formula import Formula


def add_assumptions(problem: Problem, literals: Sequence[int]) -> Problem:
    """Return `problem` with a unit clause for each of `literals`, hard if `problem` has weights.

    Substituting the values would make a smaller problem, but break the encodings that are
    recovered as linear constraints.
    """
    if not literals:
        return problem
    if isinstance(problem, ConstraintModel):
        formula = add_assumptions(problem.formula, literals)
        assert isinstance(formula, Formula)
        return dataclasses.replace(problem, formula=formula, source_indices=None)
    weights = [None] * len(literals) if problem.weighted else None
    units = Formula(literals, np.arange(len(literals) + 1), problem.variables, weights)
    return conjoin_formulas([problem, units])
