"""A hash that ignores the order of constraints and the numbers and signs of variables.

It is colour refinement (Weisfeiler and Leman) on the graph of literals and constraints. Refinement
alone cannot separate regular problems, such as two colourings of cubic graphs, so there each
literal of the smallest colour class is individualised in turn.
"""

import numpy as np

from satlpa.formula.constraint_model import ConstraintModel, Problem
from satlpa.formula.indexing import encode_literal
from satlpa.runtime.jit.allocation import zeros
from satlpa.runtime.jit.arrays import Int32s, Int64s, UInt64s, compute_offsets
from satlpa.runtime.jit.decorators import kernel
from satlpa.runtime.jit.random import mix_bits

_ROUND_COUNT = 6
_MIN_CLASS_COUNT = 32
"""With fewer colours than this after refinement, a problem counts as regular."""
_MAX_INDIVIDUALIZATION_WORK = 2_000_000
"""The limit on the size of the individualised class times the number of literals."""


def compute_invariant_hash(problem: Problem) -> int | None:
    """The hash of `problem`, or None if it is too regular and large to be told from others."""
    formula = problem.formula if isinstance(problem, ConstraintModel) else problem
    literals, lengths = formula.literals, formula.lengths
    labels = np.ones(len(formula), np.uint64) if formula.weights is None else formula.weights
    coefficients = np.empty(0, np.int64)
    if isinstance(problem, ConstraintModel):
        linear = problem.linear
        coefficients = np.pad(linear.coefficients, (len(literals), 0))
        literals = np.append(literals, linear.literals)
        lengths = np.append(lengths, np.diff(linear.offsets))
        labels = np.append(labels, linear.weights + (linear.bounds.astype(np.uint64) << 32))
    graph = literals.copy(), coefficients, compute_offsets(lengths), labels.copy()
    is_used = np.zeros(formula.variables, np.bool_)
    is_used[np.abs(literals) - 1] = True
    colors = np.zeros(2 * formula.variables, np.uint64)
    total = int(_refine_colors(*graph, colors))
    classes, sizes = np.unique(colors[np.repeat(is_used, 2)], return_counts=True)
    if len(classes) >= min(_MIN_CLASS_COUNT, int(is_used.sum()) + 1) or not len(classes):
        return total
    if sizes.min() * len(literals) > _MAX_INDIVIDUALIZATION_WORK:
        return None
    for member in np.flatnonzero(colors == classes[sizes.argmin()]):
        individualized = colors.copy()
        individualized[member] = 1
        total += int(_refine_colors(*graph, individualized))
    return total % 2**64


@kernel
def _refine_colors(
    literals: Int32s, coefficients: Int64s, offsets: Int64s, labels: UInt64s, colors: UInt64s
) -> np.uint64:
    """Refine `colors`, indexed by literal code. Return a hash of the constraints' colours.

    `labels` has an initial colour for each constraint. `coefficients` is empty for clauses alone.
    """
    total = np.uint64(0)
    for _ in range(_ROUND_COUNT):
        sums, total = zeros(len(colors), np.uint64), np.uint64(0)
        for constraint in range(len(labels)):
            begin, end = offsets[constraint], offsets[constraint + 1]
            color = mix_bits(labels[constraint] + np.uint64(1))
            for i in range(begin, end):
                edge_label = np.uint64(coefficients[i] if len(coefficients) else 0)
                color += mix_bits(
                    colors[encode_literal(literals[i])] + edge_label + np.uint64(2**63)
                )
            color = mix_bits(color)
            total += color
            for i in range(begin, end):
                edge_label = np.uint64(coefficients[i] if len(coefficients) else 0)
                sums[encode_literal(literals[i])] += color * (
                    np.uint64(2) * edge_label + np.uint64(1)
                )
        for index in range(len(colors)):
            colors[index] = mix_bits(mix_bits(colors[index] + sums[index]) + sums[index ^ 1])
    return mix_bits(total)
