"""The operations that only shrink a formula, repeated while they make progress."""

import enum
from collections.abc import Iterator

import numpy as np

from satlpa.augmentations.augmented import Augmented
from satlpa.augmentations.pipeline import augment
from satlpa.augmentations.settings import Augmentation
from satlpa.formula.formula import Formula
from satlpa.formula.indexing import encode_literal
from satlpa.runtime.jit.allocation import zeros
from satlpa.runtime.jit.arrays import Bools, Int32s, Int64s
from satlpa.runtime.jit.decorators import kernel

_SHRINKING = Augmentation(up=1, pl=1, ve=1, sc=1, ve_share=1)
_MAX_ROUNDS = 8
_MIN_REMOVED_FRACTION = 0.01
"""A round that removes a smaller fraction of the variables is the last."""
_MIN_REMOVABLE_COUNT = 20
_MIN_REMOVABLE_FRACTION = 0.08
"""Random 3-SAT at the threshold has about 3% of removable variables, and gains nothing."""


def run_simplifying_rounds(formula: Formula, seed: int) -> Iterator[Augmented]:
    """Yield all that has been done after each round.

    A round is UP, PL, SC, and VE of the variables whose resolvents are no more than their clauses.
    """
    result = Augmented.from_unchanged(formula)
    for _ in range(_MAX_ROUNDS):
        step = augment(result.formula, _SHRINKING, seed, frugal=True, keep_comments=False)
        yield (result := result.then(step))
        removed = sum(step.applied.get(name, 0) for name in ("up", "pl", "ve"))
        if removed <= _MIN_REMOVED_FRACTION * formula.variables:
            return


class PreprocessingEstimate(enum.Enum):
    """The expected gain from simplifying, estimated in one pass."""

    NOTHING = enum.auto()
    ELIMINATIONS = enum.auto()
    """Some variables may be removable, which is worth trying if a first run fails."""
    UNITS = enum.auto()
    """Propagation will fix variables, often most of them."""


def estimate_preprocessing(formula: Formula) -> PreprocessingEstimate:
    """Look for required unit clauses, and for variables that might be removable.

    >>> estimate_preprocessing(Formula.from_clauses([[1], [-1, 2]], weights=[3, 5])).name
    'NOTHING'
    """
    arrays = formula.literals, formula.offsets, formula.hard
    units, removable = _count_units_and_removable(*arrays, formula.weighted, formula.variables)
    if units:
        return PreprocessingEstimate.UNITS
    many = removable > max(_MIN_REMOVABLE_COUNT, _MIN_REMOVABLE_FRACTION * formula.variables)
    return PreprocessingEstimate.ELIMINATIONS if many else PreprocessingEstimate.NOTHING


@kernel
def _count_units_and_removable(
    literals: Int32s, offsets: Int64s, hard: Bools, weighted: bool, variables: int
) -> tuple[int, int]:
    """Count the required unit clauses, and the variables that elimination might remove.

    Those have few resolvents, or are in a binary clause, as the outputs of gates are.
    """
    counts = zeros(2 * variables, np.int64)
    frozen, in_binary = zeros(variables, np.bool_), zeros(variables, np.bool_)
    units = removable = 0
    for clause in range(len(hard)):
        length, soft = offsets[clause + 1] - offsets[clause], weighted and not hard[clause]
        units += length == 1 and not soft
        for i in range(offsets[clause], offsets[clause + 1]):
            literal_code = encode_literal(literals[np.uint64(i)])
            counts[np.uint64(literal_code)] += 1
            if soft:
                frozen[literal_code >> 1] = True
            elif length == 2:
                in_binary[literal_code >> 1] = True
    for v in range(variables):
        positive, negative = int(counts[2 * v]), int(counts[2 * v + 1])
        removable += not frozen[v] and (in_binary[v] or positive * negative <= positive + negative)
    return units, removable
