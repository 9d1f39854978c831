"""Single-source capacitated facility location, after Cornuejols, Sridharan and Thizy (1991)."""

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


def generate_facility_location(
    seed: int, facilities: int, customers: int, capacity: float
) -> ConstraintModel:
    """Variable c * facilities + f + 1 says that facility f serves customer c.

    The variables after those say which facilities are open. The cost is that of the open
    facilities, plus each customer's demand times the distance to its facility. The capacities
    suffice for a hidden assignment, so the model is feasible.

    Args:
        seed: The seed of all random choices.
        facilities: The number of possible facilities.
        customers: The number of customers.
        capacity: The facilities' total capacity, as a multiple of the total demand.
    """
    check_size((customers + 1) * facilities, literals=4 * (customers + 1) * facilities)
    rng, serves = np.random.default_rng(seed), create_variable_block(customers, facilities)
    is_open = create_variable_block(1, facilities, serves.size)[0]
    demands, sizes = rng.integers(5, 36, customers), rng.integers(10, 161, facilities)
    # The hidden assignment divides the customers, in order, in proportion to the sizes.
    fractions = sizes.cumsum() / sizes.sum()
    hidden = np.searchsorted(fractions, (demands.cumsum() - demands / 2) / demands.sum())
    capacities = np.ceil(sizes * capacity * demands.sum() / sizes.sum())
    capacities = np.maximum(capacities, np.bincount(hidden, demands, facilities))
    load_literals = np.column_stack([serves.T, is_open])
    load_coefficients = np.column_stack([np.tile(demands, (facilities, 1)), -capacities])
    blocks = [
        constrain_rows(serves, EQUAL, 1),
        constrain_rows(load_literals, AT_MOST, 0, load_coefficients),
        constrain_rows(np.stack(np.broadcast_arrays(serves, is_open), -1), AT_MOST, 0, [1, -1]),
    ]
    differences = rng.random((customers, 1, 2)) - rng.random((facilities, 2))
    service_costs = np.rint(10 * np.linalg.norm(differences, axis=-1) * demands[:, None])
    opening_costs = rng.uniform(0, 90, facilities) + rng.uniform(30, 40, facilities) * sizes**0.5
    return build_model(blocks, create_objective((serves, service_costs), (is_open, opening_costs)))
