"""Shuffling: rename the variables, negate some, and reorder the clauses and their literals.

Renaming and negating pair off the assignments, and paired assignments violate the same clauses. So
the status, every cost and the number of models stay. Only a solver's search order changes.
"""

import numpy as np

from satlpa.augmentations.operation import Change
from satlpa.common.limits import check_size
from satlpa.formats.extension import Extension
from satlpa.formula import indexing
from satlpa.formula.formula import Formula
from satlpa.runtime.jit.arrays import Int32s, Int64s, UInt64s, compute_offsets
from satlpa.runtime.jit.decorators import kernel
from satlpa.runtime.jit.random import create_rng, draw_integer, draw_permutation


def shuffle_formula(formula: Formula, seed: int) -> Change:
    """The variables that occur form a random cycle, and each takes the number of the next."""
    rng, used = create_rng(seed), np.flatnonzero(formula.mask_used_variables()).astype(np.int32) + 1
    ring, numbers = (
        used[draw_permutation(rng, len(used))],
        np.zeros(formula.variables + 1, np.int32),
    )
    signs = np.random.default_rng(seed).choice(np.array([-1, 1], np.int32), len(ring))
    numbers[ring] = signs * np.roll(ring, -1)
    order = draw_permutation(rng, len(formula))
    offsets = compute_offsets(formula.lengths[order])
    literals = _reorder_literals(
        indexing.renumber_literals(formula.literals, numbers), formula.offsets, order, rng
    )
    weights = None if formula.weights is None else formula.weights[order]
    arrays = literals, offsets, weights, formula.hard[order]
    result = Formula.from_trusted_arrays(
        formula.variables, *arrays, wcnf_header=formula.wcnf_header
    )
    check_size(variables=(temporary_variable := formula.variables + 1))
    lifting, repair = (
        _create_rotation_stack(ring, signs, temporary_variable),
        _create_rotation_stack(ring[::-1], np.roll(signs, 1)[::-1], temporary_variable),
    )
    return Change(result, len(ring), lifting, repair)


def _create_rotation_stack(ring: Int32s, signs: Int32s, temporary_variable: int) -> Extension:
    """The stack that gives each variable the value of the next, negated where its sign says so.

    The temporary variable holds the first one's value until the last one needs it.
    """
    source = np.append(ring, temporary_variable) * np.append(1, signs)
    target, zero = np.append(temporary_variable, ring), np.zeros_like(source)
    entries = [-source, target, zero, target, zero, source, -target, zero, -target, zero]
    return (
        Extension(np.stack(entries, axis=1).astype(np.int32).ravel()) if len(ring) else Extension()
    )


@kernel
def _reorder_literals(literals: Int32s, offsets: Int64s, order: Int32s, rng: UInt64s) -> Int32s:
    result, start = np.empty_like(literals), 0
    for clause in order:
        for i in range(offsets[clause + 1] - offsets[clause]):
            other = start + draw_integer(rng, i + 1)
            result[start + i] = result[other]
            result[other] = literals[offsets[clause] + i]
        start += offsets[clause + 1] - offsets[clause]
    return result
