"""Random cardinality constraints around a hidden model, which the literals' signs do not reveal."""

import numpy as np

from satlpa.common.errors import require
from satlpa.common.limits import check_size
from satlpa.formula.constraint_model import ConstraintModel
from satlpa.formula.normalization import AT_LEAST
from satlpa.generators.families.linear.blocks import (
    build_model,
    constrain_rows,
    draw_subsets,
)
from satlpa.runtime.jit.arrays import Float64s, Int64s


def generate_planted_cardinality(
    seed: int, n: int, m: int, k: int, at_least: int
) -> ConstraintModel:
    """Constraints that each need `at_least` of k random literals to be true.

    Under the hidden model, half of a constraint's literals are true on average, as in the
    deceptive formulas of Jia, Moore and Strain (2005). So a majority vote learns nothing.

    Args:
        seed: The seed of all random choices.
        n: The number of variables.
        m: The number of constraints.
        k: The number of literals in each constraint.
        at_least: The number of those that must be true, at most k / 2.
    """
    require(k <= n, f"k={k} must be at most n={n}")
    require(2 * at_least <= k, f"at_least={at_least} must be at most half of k={k}")
    check_size(n, m, m * k)
    rng = np.random.default_rng(seed)
    hidden_literals = rng.choice([-1, 1], n) * np.arange(1, n + 1)
    counts = np.arange(at_least, k + 1)
    true_counts = rng.choice(counts, (m, 1), p=_compute_balanced_distribution(counts, k))
    signs = rng.permuted(np.where(np.arange(k) < true_counts, 1, -1), axis=1)
    literals = signs * hidden_literals[draw_subsets(rng, m, k, n)]
    return build_model([constrain_rows(literals, AT_LEAST, at_least)], None, n)


def _compute_balanced_distribution(counts: Int64s, k: int) -> Float64s:
    """Probabilities of `counts` in proportion to binomial(k, count) * q^count, with mean k / 2."""
    log_binomials = np.append(0, np.log((k - counts[:-1]) / counts[1:]).cumsum())
    low, high = -50.0, 0.0
    for _ in range(50):  # Bisection on log q.
        middle = (low + high) / 2
        logits = log_binomials + middle * counts
        probabilities = np.exp(logits - np.logaddexp.reduce(logits))
        low, high = (middle, high) if probabilities @ counts < k / 2 else (low, middle)
    return probabilities / probabilities.sum()
