"""The layout of a formula with linear constraints, in which its clauses are linear constraints too.

Each constraint bounds the sum of the coefficients of its false literals. A clause of k literals has
coefficients of 1 and the bound k - 1. Soft units become the objective, which has no state.
"""

import numpy as np

from satlpa.formula.formula import Formula
from satlpa.formula.linear import LinearConstraints
from satlpa.runtime.jit.arrays import Bools, Float32s, Float64s, Int32s, Int64s, compute_offsets
from satlpa.runtime.jit.sorting import counting_sort
from satlpa.solvers.descent.clause_layout import classify_variables, renumber_codes
from satlpa.solvers.descent.layout import (
    BinaryClauses,
    Clauses,
    Layout,
    LinearTerms,
    Variables,
)
from satlpa.solvers.descent.parameters import GROUP_COUNT, HARD_GROUP_COUNT
from satlpa.solvers.descent.weights import compute_weights_and_costs

SHORT_CLAUSE, LONG_CLAUSE, AT_MOST_ONE, AT_MOST_FEW, AT_LEAST_FEW, GENERAL = range(HARD_GROUP_COUNT)
"""The groups of hard constraints. The soft groups follow in the same order."""


def build_skeleton(formula: Formula, linear: LinearConstraints) -> Formula:
    """`formula`, followed by a clause of the negated literals of each linear constraint."""
    literals = np.concatenate([formula.literals, -linear.literals])
    offsets = np.concatenate([formula.offsets, formula.offsets[-1] + linear.offsets[1:]])
    if not formula.weighted and linear.hard.all():
        return Formula.from_trusted_arrays(formula.variables, literals, offsets)
    weights = np.zeros(len(formula), np.uint64) if formula.weights is None else formula.weights
    hard = np.concatenate([formula.hard | (not formula.weighted), linear.hard])
    weights = np.concatenate([weights, linear.weights])
    return Formula.from_trusted_arrays(formula.variables, literals, offsets, weights, hard)


def build_linear_layout(
    formula: Formula, linear: LinearConstraints, order: Int64s | None = None
) -> Layout:
    """Lay out `formula` and `linear` together, with the variables in `order`.

    Constraints that no assignment violates, that none satisfies, or that cost nothing are omitted.
    """
    skeleton, variable_count = build_skeleton(formula, linear), formula.variables
    order = np.arange(variable_count) if order is None else order
    codes, lengths = renumber_codes(skeleton.literals, order), skeleton.lengths
    owners = np.repeat(np.arange(len(skeleton)), lengths)
    coefficients: Float64s = np.append(np.ones(len(formula.literals)), linear.coefficients)
    bounds: Float64s = np.append(formula.lengths - 1.0, linear.bounds)
    # Saturation: a true literal needs no larger coefficient than the true ones must sum to.
    degrees = np.bincount(owners, coefficients, len(skeleton)) - bounds
    coefficients = np.minimum(coefficients, degrees[owners])
    terms, is_soft = compute_weights_and_costs(skeleton), ~skeleton.hard & skeleton.weighted
    terms[~is_soft, 0] = 1
    is_active = (bounds >= 0) & (degrees > 0) & (terms[:, 1] > 0)
    bounds = np.bincount(owners, coefficients, len(skeleton)) - degrees
    is_objective = is_active & is_soft & (lengths == 1)
    objective = _build_objective(
        codes[skeleton.offsets[:-1][is_objective]], terms[is_objective], variable_count
    )

    is_kept = is_active & ~is_objective
    groups, largest = _assign_groups(owners, coefficients, bounds, lengths, is_kept)
    group_starts, kept = counting_sort(
        np.where(is_kept, groups + HARD_GROUP_COUNT * is_soft, GROUP_COUNT).astype(np.int32),
        GROUP_COUNT + 1,
    )
    kept = kept[: group_starts[GROUP_COUNT]]
    offsets = compute_offsets(lengths[kept])
    new_owners = np.repeat(np.arange(len(kept), dtype=np.int32), lengths[kept])
    entries = np.arange(offsets[-1]) + (skeleton.offsets[kept] - offsets[:-1])[new_owners]
    codes, largest, terms = codes[entries], largest[kept], terms[kept]
    scaled = (coefficients[entries] / largest[new_owners]).astype(np.float32)
    starts, by_literal = counting_sort(codes, 2 * variable_count)
    clauses = Clauses(
        group_starts[:-1], offsets.astype(np.int32), codes, terms, starts, new_owners[by_literal]
    )
    thresholds = np.stack([bounds[kept], bounds[kept] + 0.5], 1) / largest[:, None]
    linear_terms = LinearTerms(scaled, scaled[by_literal], thresholds.astype(np.float32), objective)

    stiffness = np.bincount(codes >> 1, (terms[new_owners, 0] * scaled) ** 2, variable_count)
    counts = np.diff(starts) + (objective[:, :0:-1] > 0).ravel()
    fields = classify_variables(
        counts.astype(np.int64), (stiffness + 0.1).astype(np.float32), np.arange(variable_count)
    )
    no_binary = np.zeros(4 * variable_count + 1, np.int32), codes[:0], terms[:0]
    parts = Variables(*fields), clauses, BinaryClauses(*no_binary)
    return Layout(order, *parts, skeleton.weighted, False, linear_terms)


def _build_objective(codes: Int32s, terms: Float32s, variable_count: int) -> Float32s:
    """`LinearTerms.objective`, from the code, weight and cost of each soft unit."""
    weights, costs = (np.bincount(codes, column, 2 * variable_count) for column in terms.T)
    columns = [weights[0::2] - weights[1::2], costs[1::2], costs[0::2]]
    return np.stack(columns, 1).astype(np.float32)


def _assign_groups(
    owners: Int64s, coefficients: Float64s, bounds: Float64s, lengths: Int64s, is_kept: Bools
) -> tuple[Int64s, Float64s]:
    """Each constraint's group among the hard ones, and its largest coefficient."""
    largest, smallest = np.where(is_kept, 0.0, 1.0), np.full(len(bounds), np.inf)
    np.maximum.at(largest, owners, coefficients)
    np.minimum.at(smallest, owners, coefficients)
    false_limit = bounds // largest
    conditions = {
        GENERAL: smallest < largest,
        SHORT_CLAUSE: lengths <= 2,
        LONG_CLAUSE: false_limit == lengths - 1,
        AT_MOST_ONE: false_limit <= 1,
        AT_MOST_FEW: 2 * false_limit <= lengths,
    }
    return np.select(list(conditions.values()), list(conditions), AT_LEAST_FEW), largest
