"""Multi-dimensional knapsack, after Chu and Beasley (1998): the most valuable items that fit."""

import numpy as np

from satlpa.common.limits import check_size
from satlpa.formula.constraint_model import ConstraintModel
from satlpa.formula.normalization import AT_MOST
from satlpa.generators.families.graphs import create_variable_block
from satlpa.generators.families.linear.blocks import (
    build_model,
    constrain_rows,
    create_objective,
)


def generate_knapsack(seed: int, items: int, dimensions: int, capacity: float) -> ConstraintModel:
    """Variable i + 1 says that item i is chosen. The objective is minus the total value.

    An item's value is correlated with its sizes. The empty choice is always feasible.

    Args:
        seed: The seed of all random choices.
        items: The number of items.
        dimensions: The number of resources, each with a capacity constraint.
        capacity: The capacity of each resource, as a fraction of what all items need.
    """
    check_size(items, literals=items * (dimensions + 1))
    rng, chosen = np.random.default_rng(seed), create_variable_block(1, items)
    sizes = rng.integers(1, 1001, (dimensions, items))
    values = np.rint(sizes.mean(axis=0) + 500 * rng.random(items))
    table = np.broadcast_to(chosen, sizes.shape)
    limits = constrain_rows(table, AT_MOST, capacity * sizes.sum(axis=1), sizes)
    return build_model([limits], create_objective((chosen, -values)))
