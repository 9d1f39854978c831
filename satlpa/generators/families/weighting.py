"""Turning plain clauses into the hard and soft clauses of a weighted formula."""

import numpy as np

from satlpa.common.seeds import derive_seed
from satlpa.formula.formula import Formula
from satlpa.runtime.jit.arrays import Int64s


def draw_weights(seed: int, count: int, max_weight: int) -> Int64s:
    """Uniform weights from 1 to `max_weight`, independent of what else the seed draws."""
    return np.random.default_rng(derive_seed(seed, "weights")).integers(1, max_weight + 1, count)


def make_soft(formula: Formula, weights: Int64s) -> Formula:
    """The clauses of `formula` as soft clauses with `weights`."""
    arrays = formula.literals, formula.offsets, weights.astype(np.uint64)
    return Formula.from_trusted_arrays(formula.variables, *arrays)


def make_hard(formula: Formula) -> Formula:
    """The clauses of `formula` as hard clauses."""
    weights, every = np.zeros(len(formula), np.uint64), np.ones(len(formula), np.bool_)
    return Formula.from_trusted_arrays(
        formula.variables, formula.literals, formula.offsets, weights, every
    )
