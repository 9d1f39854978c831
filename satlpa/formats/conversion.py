"""Rewriting a problem so that a file format can express it.

Variables keep their numbers, and new ones come last. An assignment to the original variables is
feasible exactly if it can be extended, and its cheapest extension has its cost.
"""

import dataclasses
import re

import numpy as np

from satlpa.common.errors import SatlpaError, require
from satlpa.common.limits import MAX_WEIGHT
from satlpa.formula.combine import conjoin_formulas
from satlpa.formula.constraint_model import ConstraintModel, Problem
from satlpa.formula.formula import Formula
from satlpa.formula.linear import LinearConstraints
from satlpa.formula.normalization import COEFFICIENT_LIMIT_MESSAGE, MAX_COEFFICIENT_SUM
from satlpa.runtime.jit.arrays import UInt64s, compute_offsets

FILE_FORMATS = ("cnf", "wcnf", "opb", "knf", "cnf+", "wcnf+")

_OFFSET_COMMENT = re.compile(r"satlpa cost offset: (-?\d{1,40})")


def convert_problem(problem: Problem, file_format: str) -> Problem:
    """`problem` as a `Formula` if `file_format` is "cnf" or "wcnf", and else as a model.

    Names become comments. So does a negative `cost_offset`, unless the format is OPB.
    """
    require(
        file_format in FILE_FORMATS,
        f"the output format must be one of {', '.join(FILE_FORMATS)}, not {file_format!r}",
    )
    if isinstance(problem, Formula) and file_format == ("wcnf" if problem.weighted else "cnf"):
        return problem
    model, comments = _extract_model(problem)
    if file_format in ("cnf", "knf", "cnf+"):
        if model.weighted and (model.soft_total or model.cost_offset):
            raise SatlpaError(
                f"{file_format.upper()} cannot hold the objective or the soft constraints: "
                "convert to wcnf, wcnf+ or opb"
            )
        model = ConstraintModel(
            model.formula.select_required_clauses(), model.linear.select(model.linear.hard)
        )
    elif file_format == "opb":
        model = _relax_soft_clauses(_relax_soft_linear(model))
    else:
        model = _absorb_offset(_add_weights(model))
        comments += [f"satlpa cost offset: {model.cost_offset}"] * bool(model.cost_offset)
    if file_format in ("cnf", "wcnf"):
        return model.to_cnf().with_comments(comments).with_wcnf_header(False)
    if file_format == "wcnf+":
        model = dataclasses.replace(_relax_soft_linear(model), cost_offset=0)
    if file_format == "knf":
        linear = model.linear
        is_cardinality = linear.compute_totals() == np.diff(linear.offsets)
        encoded = ConstraintModel(model.formula, linear.select(~is_cardinality)).to_cnf()
        model = ConstraintModel(encoded, linear.select(is_cardinality))
    return dataclasses.replace(model, file_format=file_format).with_comments(comments)


def get_recorded_offset(problem: Problem) -> int:
    """The negative constant of the objective that an earlier conversion left in a comment, or 0."""
    matches = filter(None, map(_OFFSET_COMMENT.fullmatch, problem.comments))
    return sum(int(match[1]) for match in matches) if problem.weighted else 0


def _extract_model(problem: Problem) -> tuple[ConstraintModel, list[str]]:
    """`problem` as a model without names and with its recorded offset, and its new comments."""
    comments = [text for text in problem.comments if not _OFFSET_COMMENT.fullmatch(text)]
    offset = get_recorded_offset(problem)
    if isinstance(problem, Formula):
        return ConstraintModel(problem, LinearConstraints.create_empty(), offset), comments
    comments += [f"satlpa variable {i}: {name}" for i, name in enumerate(problem.names or (), 1)]
    return ConstraintModel(problem.formula, problem.linear, problem.cost_offset + offset), comments


def _add_weights(model: ConstraintModel) -> ConstraintModel:
    """A decision problem as a weighted one whose constraints are all hard."""
    if model.weighted:
        return model
    formula, count = model.formula, len(model.formula)
    arrays = formula.literals, formula.offsets, np.zeros(count, np.uint64), np.ones(count, np.bool_)
    return ConstraintModel(Formula.from_trusted_arrays(formula.variables, *arrays), model.linear)


def _absorb_offset(model: ConstraintModel) -> ConstraintModel:
    """Turn a positive `cost_offset` into the weight of a new variable that must be true."""
    if not 0 < model.cost_offset <= MAX_WEIGHT:
        return model
    variable = model.variables + 1
    units = Formula.from_clauses([[variable], [-variable]], weights=[None, model.cost_offset])
    return ConstraintModel(conjoin_formulas([model.formula, units]), model.linear)


def _relax_soft_linear(model: ConstraintModel) -> ConstraintModel:
    """Make each soft linear constraint hard, with a costly new variable that switches it off."""
    linear, is_soft = model.linear, ~model.linear.hard
    if not is_soft.any():
        return model
    totals = linear.compute_totals()
    degrees = np.where(is_soft, np.maximum(totals - linear.bounds, 1), 0)
    if (degrees > MAX_COEFFICIENT_SUM - totals).any():
        raise SatlpaError(f"a soft constraint with its relaxation: {COEFFICIENT_LIMIT_MESSAGE}")
    units, ends = (
        _create_relaxation_units(model, linear.weights[is_soft]),
        linear.offsets[1:][is_soft],
    )
    relaxed = LinearConstraints(
        np.insert(linear.literals, ends, units.literals),
        np.insert(linear.coefficients, ends, degrees[is_soft]),
        linear.offsets + compute_offsets(is_soft.astype(np.int64)),
        linear.bounds + degrees,
        np.zeros_like(linear.weights),
        np.ones_like(is_soft),
    )
    return ConstraintModel(conjoin_formulas([model.formula, units]), relaxed, model.cost_offset)


def _relax_soft_clauses(model: ConstraintModel) -> ConstraintModel:
    """Leave only unit clauses soft, by giving each other soft clause a costly new variable."""
    formula = model.formula
    is_relaxed = ~formula.hard & (formula.lengths != 1)
    if formula.weights is None or not is_relaxed.any():
        return model
    units = _create_relaxation_units(model, formula.weights[is_relaxed])
    relaxed = Formula.from_trusted_arrays(
        units.variables,
        np.insert(formula.literals, formula.offsets[1:][is_relaxed], -units.literals),
        formula.offsets + compute_offsets(is_relaxed.astype(np.int64)),
        np.where(is_relaxed, np.uint64(0), formula.weights),
        formula.hard | is_relaxed,
    )
    return ConstraintModel(conjoin_formulas([relaxed, units]), model.linear, model.cost_offset)


def _create_relaxation_units(model: ConstraintModel, weights: UInt64s) -> Formula:
    """For each of `weights`, a soft clause that a new variable after those of `model` is false."""
    offsets = np.arange(len(weights) + 1, dtype=np.int64)
    literals = (-model.variables - offsets[1:]).astype(np.int32)
    return Formula.from_trusted_arrays(model.variables + len(weights), literals, offsets, weights)
