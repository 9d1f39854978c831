"""A constraint model in clauses, as a user of python-sat writes it."""

import itertools
import random

import numpy as np
from pysat.card import CardEnc, EncType

from satlpa import ConstraintModel, Formula


def encode_model(model: ConstraintModel, encoding: str, seed: int, weighted: bool) -> Formula:
    """Encode the hard cardinality constraints of `model`, and shuffle the clauses with `seed`.

    `encoding` is a name in python-sat's `EncType`. The objective is kept only if `weighted`.
    """
    clauses = list(model.formula.select_required_clauses())
    variable_count, linear = model.variables, model.linear
    spans = itertools.pairwise(linear.offsets.tolist())
    for (begin, end), bound in zip(spans, linear.bounds.tolist(), strict=True):
        literals = linear.literals[begin:end].tolist()
        encoded = CardEnc.atmost(literals, bound, variable_count, None, getattr(EncType, encoding))
        clauses += encoded.clauses
        variable_count = max(variable_count, encoded.nv)
    rows: list[tuple[list[int], int | None]] = [(clause, None) for clause in clauses]
    if weighted:
        soft = model.formula.select(~model.formula.hard)
        rows += zip(soft, soft.weights.tolist(), strict=True)
    random.Random(seed).shuffle(rows)
    weights = [weight for _, weight in rows] if weighted else None
    return Formula.from_clauses((clause for clause, _ in rows), variable_count, weights)


def permute_variables(formula: Formula, seed: int) -> Formula:
    """Renumber the variables of `formula` at random with `seed`, and keep their signs."""
    numbers = np.append(0, np.random.default_rng(seed).permutation(formula.variables) + 1)
    literals = (numbers[np.abs(formula.literals)] * np.sign(formula.literals)).astype(np.int32)
    return Formula.from_trusted_arrays(
        formula.variables, literals, formula.offsets, formula.weights, formula.hard
    )
