"""The multilinear loss: the expected cost when variable i is true with probability p[i].

L(p) = sum over clauses C of weight(C) * product over literals l in C of P(l is false)
"""

import numpy as np
from numpy.typing import ArrayLike

from satlpa.common.errors import require
from satlpa.formula.formula import Formula, as_formula
from satlpa.runtime.jit.arrays import Float64s, Int32s, Int64s
from satlpa.runtime.jit.decorators import inline, kernel


def as_probabilities(formula: Formula, values: ArrayLike) -> Float64s:
    """`values` as floats, after checking that each variable of `formula` has a probability."""
    probabilities = np.ascontiguousarray(values, np.float64)
    shape = (as_formula(formula).variables,)
    require(
        probabilities.shape == shape,
        f"give one probability per variable: probabilities has shape {probabilities.shape}, "
        f"expected {shape}",
    )
    require(((probabilities >= 0) & (probabilities <= 1)).all(), "probabilities must be in [0, 1]")
    return probabilities


def expected_cost(formula: Formula, probabilities: ArrayLike) -> float:
    """The multilinear loss.

    Args:
        formula: The formula. A hard clause weighs more than all the soft ones together.
        probabilities: For each variable from index 0, the probability that it is true.

    >>> expected_cost(Formula.from_clauses([[1, 2], [-1]]), [0.5, 0.5])
    0.75
    """
    formula = as_formula(formula)
    checked = as_probabilities(formula, probabilities)
    return _compute_expected_cost(formula.literals, formula.offsets, formula.penalties, checked)


@inline
def get_false_probability(probabilities: Float64s, literal: int) -> float:
    """The probability that `literal` is false."""
    p = probabilities[np.uint64(abs(literal) - 1)]
    return float(1.0 - p if literal > 0 else p)


@kernel
def _compute_expected_cost(
    literals: Int32s, offsets: Int64s, penalties: Float64s, probabilities: Float64s
) -> float:
    loss = 0.0
    for clause in range(len(penalties)):
        term = penalties[clause]
        for i in range(offsets[clause], offsets[clause + 1]):
            term *= get_false_probability(probabilities, literals[i])
        loss += term
    return loss
