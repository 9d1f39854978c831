"""Clause weights on the scale that gradients need. Exact costs never use them."""

import numpy as np

from satlpa.formula.formula import Formula
from satlpa.objective.tiers import compress_costs, compute_gradient_weights
from satlpa.runtime.jit.arrays import Bools, Float32s, Float64s, Int64s, get_read_only_view

HARD_FACTOR = 2.0


def compute_search_weights(formula: Formula, *, dominant: bool = False) -> Float32s:
    """Soft weights with a mean near 1, and hard weights of `HARD_FACTOR` times their maximum.

    Args:
        formula: A weighted formula, or plain CNF, whose weights are all 1.
        dominant: Whether a tier of few clauses is raised to the sum of the lighter weights.
    """
    if formula.weights is None or formula.soft_total == 0:
        return np.ones(len(formula), np.float32)
    weights = compute_gradient_weights(formula.weights)
    soft = weights.dominant if dominant else weights.balanced
    return np.where(formula.hard, HARD_FACTOR * soft.max(), soft).astype(np.float32)


def compress_penalties(formula: Formula) -> Float64s:
    """`formula.penalties`, with the gaps between tiers narrowed as in `compress_costs`."""
    if formula.weights is None:
        return formula.penalties
    return add_hard_penalties(compress_costs(formula.weights), formula.hard)


def add_hard_penalties(costs: Float64s, hard: Bools) -> Float64s:
    """`costs`, with more than their sum in each entry that `hard` marks."""
    return get_read_only_view(np.where(hard, costs.sum() + 1, costs))


def compute_integer_weights(formula: Formula) -> Int64s:
    """The compressed penalties as integers, scaled down if their sum would exceed 2^61."""
    penalties = compress_penalties(formula)
    return np.ceil(penalties * min(1.0, 2.0**61 / max(1.0, penalties.sum()))).astype(np.int64)
