"""Uniform random k-SAT, at or just under the ratio up to which local search finds models."""

from random import Random

import numpy as np

from satlpa import Formula
from satlpa.search.portfolio import Portfolio
from satlpa.search.settings import Budget
from satlpa.solvers.registry import create_solver
from scripts.weights.kinds.drawing import draw_k_sat, draw_size

_RATIOS = {
    3: {100: 4.26, 300: 4.25, 700: 4.21},
    4: {70: 9.85, 120: 9.8, 200: 9.7},
    5: {55: 20.9, 90: 20.6, 160: 19.8},
    6: {45: 43.0, 65: 42.0, 110: 39.0},
    7: {40: 87.0, 52: 85.0, 80: 76.0},
}
"""For each clause length, the clauses per variable at some numbers of variables.

Large formulas with long clauses stay well under the threshold, where no solver would find a model.
"""
_ATTEMPT_COUNT = 10
_EASY_FLIP_LIMIT, _HARD_FLIP_LIMIT = 20_000, 1_000_000


def draw_three_sat(rng: Random) -> Formula:
    return _draw_near_threshold(rng, 3, rng.randint(100, 700))


def draw_large_three_sat(rng: Random) -> Formula:
    return draw_k_sat(rng, 3, draw_size(rng, 2000, 20_000), rng.uniform(4.1, 4.2))


def draw_long_clauses(rng: Random, k: int) -> Formula:
    return _draw_near_threshold(rng, k, draw_size(rng, min(_RATIOS[k]), max(_RATIOS[k])))


def _draw_near_threshold(rng: Random, k: int, n: int) -> Formula:
    """At the threshold of 3- and 4-SAT, most formulas are unsatisfiable or easy.

    So WalkSAT looks among a few for one that is neither. It is too weak to judge longer clauses.
    """
    ratio = np.interp(n, list(_RATIOS[k]), list(_RATIOS[k].values()))
    formulas = (
        draw_k_sat(rng, k, n, ratio * rng.uniform(0.99, 1.005)) for _ in range(_ATTEMPT_COUNT)
    )
    if k > 4:
        return next(formulas)
    for formula in formulas:
        if not _is_solved(formula, _EASY_FLIP_LIMIT) and _is_solved(formula, _HARD_FLIP_LIMIT):
            return formula
    return draw_k_sat(rng, k, n, 0.97 * ratio)


def _is_solved(formula: Formula, flips: int) -> bool:
    [result] = Portfolio(create_solver("walksat"), "noop", Budget(0, flips)).search([formula])
    return result.cost == 0
