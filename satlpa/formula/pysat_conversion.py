"""To and from PySAT's `CNF`, `WCNF`, `CNFPlus` and `WCNFPlus`."""

import gc
import itertools
from typing import Any

import numpy as np

from satlpa.common.errors import require
from satlpa.formula.constraint_model import ConstraintModel, Problem, as_problem
from satlpa.formula.formula import Formula, to_integer
from satlpa.formula.normalization import (
    AT_LEAST,
    AT_MOST,
    Objective,
    WrittenConstraints,
    to_coefficient_array,
)
from satlpa.runtime.jit.arrays import compute_offsets


def to_pysat(formula: Problem) -> Any:
    """`formula` as a `CNF` or, if weighted, a `WCNF`. A model gives a `CNFPlus` or `WCNFPlus`.

    PySAT takes weight 0 as hard, so such clauses are left out. It has no `cost_offset`.
    """
    from pysat.formula import CNF, WCNF, CNFPlus, WCNFPlus

    problem = as_problem(formula)
    is_model = isinstance(problem, ConstraintModel)
    clauses = problem.formula if isinstance(problem, ConstraintModel) else problem
    if clauses.weights is None:
        result = CNFPlus() if is_model else CNF()
        result.clauses = _list_clauses(clauses)
    else:
        result, soft = WCNFPlus() if is_model else WCNF(), clauses.weights > 0
        result.hard, result.soft = (_list_clauses(clauses.select(m)) for m in (clauses.hard, soft))
        result.wght, result.topw = clauses.weights[soft].tolist(), clauses.soft_total + 1
    result.nv = clauses.variables
    if isinstance(problem, ConstraintModel):
        linear, at_mosts = problem.linear, result.atms if problem.weighted else result.atmosts
        require(
            linear.hard.all(),
            "PySAT has no soft linear constraints: use to_cnf, or 'satlpa convert --to wcnf+'",
        )
        spans = itertools.pairwise(linear.offsets.tolist())
        for (start, end), bound in zip(spans, linear.bounds.tolist(), strict=True):
            coefficients = linear.coefficients[start:end]
            optional = [coefficients.tolist()] if (coefficients > 1).any() else []
            at_mosts.append([linear.literals[start:end].tolist(), bound, *optional])
    return result


def _list_clauses(formula: Formula) -> list[list[int]]:
    """The garbage collector would scan the growing heap for cycles, and these lists have none."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        return list(formula)
    finally:
        if was_enabled:
            gc.enable()


def from_pysat(source: Any) -> Problem:
    """`source` as a `Formula`, or as a `ConstraintModel` if it has cardinality constraints.

    Weights and coefficients must be whole numbers.
    """
    require(
        hasattr(source, "nv"),
        f"{type(source).__name__} is not one of PySAT's clausal formulas: for a formula of And, Or "
        "and the like, pass CNF(from_clauses=list(formula))",
    )
    if hasattr(source, "soft"):
        weights = [*[None] * len(source.hard), *source.wght]
        formula = Formula.from_clauses([*source.hard, *source.soft], source.nv, weights)
    else:
        formula = Formula.from_clauses(source.clauses, source.nv)
    at_mosts = getattr(source, "atmosts", None) or getattr(source, "atms", None)
    return _add_at_mosts(formula, at_mosts) if at_mosts else formula


def _add_at_mosts(formula: Formula, at_mosts: list[Any]) -> ConstraintModel:
    """Each of `at_mosts` is a list of literals, a bound and optionally a list of coefficients."""
    literals, lengths = [], []
    coefficients: list[Any] = []
    for members, _, *optional in at_mosts:
        factors = optional[0] if optional else [1] * len(members)
        require(len(factors) == len(members), f"{members} needs one coefficient for each literal")
        literals += [to_integer(literal, "literals") for literal in members]
        coefficients += factors
        lengths.append(len(members))
    units = Formula(literals, np.arange(len(literals) + 1))  # This checks their range.
    is_weighted, count = formula.weighted, len(at_mosts)
    weights = np.zeros(len(formula), np.uint64) if formula.weights is None else formula.weights
    constraints = WrittenConstraints(
        np.append(formula.literals, units.literals),
        np.pad(to_coefficient_array(coefficients), (len(formula.literals), 0), constant_values=1),
        compute_offsets([*formula.lengths, *lengths]),
        np.repeat(np.array([AT_LEAST, AT_MOST], np.int8), [len(formula), count]),
        to_coefficient_array([*[1] * len(formula), *(at_most[1] for at_most in at_mosts)]),
        np.pad(weights, (0, count)),
        np.pad(formula.hard | (not is_weighted), (0, count), constant_values=True),
    )
    objective, file_format = (Objective.create_empty(), "wcnf+") if is_weighted else (None, "cnf+")
    return ConstraintModel.from_written(
        constraints, objective, formula.variables, None, file_format
    )
