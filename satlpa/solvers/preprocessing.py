"""Simplifying a formula once, for all the runs that follow."""

import functools
import math
import time

import numpy as np

from satlpa.augmentations.augmented import Augmented
from satlpa.augmentations.simplify import (
    PreprocessingEstimate,
    estimate_preprocessing,
    run_simplifying_rounds,
)
from satlpa.augmentations.variants import Bases, Original, Variant
from satlpa.formula.formula import Formula
from satlpa.solvers.timings import get_timing


def create_simplified_bases(formula: Formula, seed: int, time_limit: float = math.inf) -> Bases:
    """Return the variants of `formula` for restarts, simplifying for up to `time_limit` seconds."""
    original = Original(formula)

    def create_variants() -> list[Variant]:
        return _order_variants(
            original, _simplify_formula(formula, seed, time.perf_counter() + time_limit)
        )

    if (estimate := estimate_preprocessing(formula)) == PreprocessingEstimate.UNITS:
        return Bases(create_variants())
    return Bases([original], None if estimate == PreprocessingEstimate.NOTHING else create_variants)


def warm_up_preprocessing(formula: Formula) -> None:
    """Load the kernels that simplify, if `formula` will need them."""
    if (
        not _load_kernels.cache_info().currsize
        and estimate_preprocessing(formula) != PreprocessingEstimate.NOTHING
    ):
        _load_kernels()


def _simplify_formula(formula: Formula, seed: int, deadline: float) -> Augmented:
    result, rounds = Augmented.from_unchanged(formula), run_simplifying_rounds(formula, seed)
    while (
        time.perf_counter() + get_timing("simplifying").estimate_seconds(result.formula) < deadline
    ):
        if (further := next(rounds, None)) is None:
            break
        result = further
    return result


def _order_variants(original: Variant, simplified: Augmented) -> list[Variant]:
    """The original stays: simplifying can raise the least cost, or hide models from the search."""
    if not simplified.applied or (simplified.formula.lengths == 0).any():
        return [original]
    variant = Variant(simplified)
    before, after = original.formula, variant.formula
    if 2 * after.variables < before.variables or 3 * len(after.literals) < 2 * len(before.literals):
        return [variant, variant, original, variant]
    return [original, variant]


@functools.cache
def _load_kernels() -> None:
    trial = Formula.from_clauses([[1], [-1, 2, 3], [-2, 3, 4], [-3, 2, -4], [5, 2], [-2, -3]])
    variant = Variant(_simplify_formula(trial, 0, math.inf))
    variant.map_back(np.ones(variant.formula.variables, np.bool_), None)
