"""Blocks of similar linear constraints, and their assembly into a model."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from satlpa.formula.constraint_model import ConstraintModel
from satlpa.formula.normalization import Objective, WrittenConstraints
from satlpa.runtime.jit.arrays import Int64s, compute_offsets


def constrain_rows(
    table: ArrayLike, relation: int, bounds: ArrayLike, coefficients: ArrayLike = 1
) -> WrittenConstraints:
    """One hard constraint on the sum along the last axis of `table`, for each other index.

    Args:
        table: Literals.
        relation: `AT_MOST`, `EQUAL` or `AT_LEAST`.
        bounds: The right-hand sides, which broadcast to the other axes of `table`.
        coefficients: The literals' coefficients, which broadcast to `table`.
    """
    literals = np.asarray(table)
    row_bounds = np.broadcast_to(bounds, literals.shape[:-1]).ravel()
    lengths = np.full(len(row_bounds), literals.shape[-1])
    terms = np.broadcast_to(coefficients, literals.shape).ravel()
    return constrain_segments(literals.ravel(), lengths, relation, row_bounds, terms)


def constrain_segments(
    literals: ArrayLike,
    lengths: Int64s,
    relation: int,
    bounds: ArrayLike,
    coefficients: ArrayLike = 1,
) -> WrittenConstraints:
    """Like `constrain_rows`, for consecutive segments of the flat `literals` with `lengths`."""
    count, literals = len(lengths), np.asarray(literals, np.int32)
    return WrittenConstraints(
        literals,
        np.broadcast_to(coefficients, len(literals)).astype(np.int64),
        compute_offsets(lengths),
        np.full(count, relation, np.int8),
        np.broadcast_to(bounds, count).astype(np.int64),
        weights=np.zeros(count, np.uint64),
        hard=np.ones(count, np.bool_),
    )


def create_objective(*terms: tuple[ArrayLike, ArrayLike]) -> Objective:
    """The sum of `terms`, each a table of literals and their costs, which broadcast to it."""
    tables = [np.broadcast_arrays(*term) for term in terms]
    literals, costs = (np.concatenate(part, axis=None) for part in zip(*tables, strict=True))
    return Objective(literals.astype(np.int32), costs.astype(np.int64))


def build_model(
    blocks: Sequence[WrittenConstraints], objective: Objective | None, variable_count: int = 0
) -> ConstraintModel:
    """The model of all `blocks` that minimises `objective`, on at least `variable_count`."""
    joined = WrittenConstraints(*map(np.concatenate, zip(*blocks, strict=True)))
    offsets = compute_offsets(np.concatenate([np.diff(block.offsets) for block in blocks]))
    return ConstraintModel.from_written(joined._replace(offsets=offsets), objective, variable_count)


def draw_subsets(rng: np.random.Generator, count: int, size: int, population: int) -> Int64s:
    """`count` sorted rows, each a uniform subset of `size` numbers below `population`."""
    if 4 * size > population:
        return np.sort(rng.random((count, population)).argsort(axis=1)[:, :size], axis=1)
    subsets = np.sort(rng.integers(population, size=(count, size)), axis=1)
    while (is_repeat := subsets[:, 1:] == subsets[:, :-1]).any():
        subsets[:, 1:][is_repeat] = rng.integers(population, size=is_repeat.sum())
        subsets.sort(axis=1)
    return subsets
