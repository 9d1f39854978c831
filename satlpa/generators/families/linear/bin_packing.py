"""Bin packing: put every item into a bin, and use as few bins as possible."""

import math

import numpy as np

from satlpa.common.limits import check_size
from satlpa.formula.constraint_model import ConstraintModel
from satlpa.formula.normalization import AT_MOST, EQUAL
from satlpa.generators.families.graphs import create_variable_block
from satlpa.generators.families.linear.blocks import (
    build_model,
    constrain_rows,
    create_objective,
)

_ITEMS_PER_BIN, _SPARE_BIN_FRACTION = 3, 0.25


def generate_bin_packing(seed: int, items: int, capacity: int, fill: float) -> ConstraintModel:
    """Variable i * bins + b + 1 says that item i is in bin b, and the last ones which are used.

    The items are cut from bins in threes, as in Falkenauer's triplets (1996). So a third as many
    bins as items suffice, and the model offers a quarter more than that.

    Args:
        seed: The seed of all random choices.
        items: The number of items.
        capacity: The capacity of each bin.
        fill: The fraction of `capacity` that the three items of a hidden bin take together.
    """
    hidden_count = -(-items // _ITEMS_PER_BIN)
    bin_count = hidden_count + math.ceil(_SPARE_BIN_FRACTION * hidden_count)
    check_size((items + 1) * bin_count, literals=2 * (items + 1) * bin_count)
    rng, packed = np.random.default_rng(seed), create_variable_block(items, bin_count)
    is_used = create_variable_block(1, bin_count, packed.size)[0]
    load = max(_ITEMS_PER_BIN, round(fill * capacity))
    fractions = rng.dirichlet([6.0] * _ITEMS_PER_BIN, hidden_count)
    triplets = 1 + (fractions * (load - _ITEMS_PER_BIN)).astype(np.int64)
    triplets[:, 0] += load - triplets.sum(axis=1)
    sizes = rng.permutation(triplets.ravel()[:items])
    load_literals = np.column_stack([packed.T, is_used])
    blocks = [
        constrain_rows(packed, EQUAL, 1),
        constrain_rows(load_literals, AT_MOST, 0, np.append(sizes, -capacity)),
    ]
    return build_model(blocks, create_objective((is_used, 1)))
