"""Each clause's weight in the gradient, and its violation cost."""

import numpy as np

from satlpa.formula.formula import Formula
from satlpa.formula.indexing import encode_literal
from satlpa.objective.tiers import compress_costs, compute_gradient_weights
from satlpa.runtime.jit.allocation import empty, zeros
from satlpa.runtime.jit.arrays import Bools, Float32s, Float64s, Int32s, Int64s
from satlpa.runtime.jit.decorators import kernel

_MAX_SPREAD = 12.0
"""If the mean weight is over this many lower quartiles, noise dominates the light clauses."""


def compute_weights_and_costs(formula: Formula) -> Float32s:
    """An array of shape [clauses, 2], with each clause's gradient weight and violation cost.

    The soft costs have mean 1, and so have the soft weights unless `formula` has tiers.
    """
    if formula.weights is None or formula.soft_total == 0:
        counts = np.ones(len(formula), np.bool_) if formula.weights is None else formula.hard
        return np.repeat(counts.astype(np.float32), 2).reshape(-1, 2)
    count = np.count_nonzero(formula.weights)
    soft, dominant = compute_gradient_weights(formula.weights)
    tier_factors = np.divide(dominant, soft, out=np.ones(len(soft)), where=soft > 0)
    quartile = np.partition(soft[soft > 0], count // 4)[count // 4]
    if quartile < 1 / _MAX_SPREAD:  # A root reduces the spread.
        soft = soft ** (np.log(_MAX_SPREAD) / -np.log(quartile))
        soft *= count / soft.sum()
    arrays = formula.literals, formula.offsets, formula.variables, formula.hard
    weights = _add_hard_weights(*arrays, soft) * tier_factors
    costs = compress_costs(formula.weights)
    costs = np.where(formula.hard, count + 1, costs * (count / costs.sum()))
    return np.stack([weights, costs], 1, dtype=np.float32)


@kernel
def _add_hard_weights(
    literals: Int32s, offsets: Int64s, variable_count: int, hard: Bools, soft: Float64s
) -> Float32s:
    """A hard clause weighs what it costs to make the cheapest of its literals true.

    That cost is the soft weight on the literal's complement. Where there is none, the cost lies
    somewhere beyond other hard clauses, and is taken to be the heaviest soft weight. Where a hard
    clause has the complement too, that flip may be blocked, so the cost is at least the mean.
    """
    flip_costs = zeros(2 * variable_count, np.float64)
    may_be_blocked = zeros(2 * variable_count, np.bool_)
    max_soft_weight = 0.0
    for clause in range(len(hard)):
        max_soft_weight = max(max_soft_weight, soft[clause])
        for i in range(offsets[clause], offsets[clause + 1]):
            flip_costs[encode_literal(-literals[i])] += soft[clause]
            may_be_blocked[encode_literal(-literals[i])] |= hard[clause]
    weights = empty(len(hard), np.float32)
    for clause in range(len(hard)):
        weight = soft[clause]
        if hard[clause]:
            weight = max_soft_weight
            for i in range(offsets[clause], offsets[clause + 1]):
                cost = flip_costs[encode_literal(literals[i])]
                if cost > 0:
                    min_cost = 1.0 if may_be_blocked[encode_literal(literals[i])] else 0.0
                    weight = min(weight, max(cost, min_cost))
        weights[clause] = weight
    return weights
