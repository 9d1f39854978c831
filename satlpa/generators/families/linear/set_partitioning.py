"""Set partitioning, as in crew scheduling: choose sets that hold each element exactly once."""

import numpy as np

from satlpa.common.errors import require
from satlpa.common.limits import check_size
from satlpa.formula.constraint_model import ConstraintModel
from satlpa.formula.normalization import EQUAL
from satlpa.generators.families.graphs import create_variable_block
from satlpa.generators.families.linear.blocks import (
    build_model,
    constrain_segments,
    create_objective,
    draw_subsets,
)

_WINDOW_SIZES = 4
"""A set's elements lie within a window of this many times the largest set's size."""
_SET_COST, _ELEMENT_COSTS, _SINGLETON_COST = 100, (30, 70), 300


def generate_set_partitioning(
    seed: int, sets: int, elements: int, max_size: int
) -> ConstraintModel:
    """Variable s + 1 says that set s is chosen.

    A set holds nearby elements, as a crew's duty holds flights that are close in time. It has a
    fixed cost and one per element. After the random sets comes an expensive singleton for each
    element, so the model is feasible.

    Args:
        seed: The seed of all random choices.
        sets: The number of random sets.
        elements: The number of elements.
        max_size: The most elements in a set. Sizes are uniform from 2 to this.
    """
    require(max_size <= elements, f"max_size={max_size} must be at most elements={elements}")
    check_size(sets + elements, literals=sets * (max_size + 1) + 2 * elements)
    rng, chosen = np.random.default_rng(seed), create_variable_block(1, sets + elements)[0]
    window_size = min(elements, _WINDOW_SIZES * max_size)
    in_window = rng.permuted(draw_subsets(rng, sets, max_size, window_size), axis=1)
    candidates = (rng.integers(elements, size=(sets, 1)) + in_window) % elements
    sizes = rng.integers(2, max_size + 1, sets)
    members = np.append(candidates[np.arange(max_size) < sizes[:, None]], np.arange(elements))
    holders = np.append(np.repeat(chosen[:sets], sizes), chosen[sets:])
    literals = holders[np.argsort(members, kind="stable")]
    partition = constrain_segments(literals, np.bincount(members), EQUAL, 1)
    costs = _SET_COST + np.rint(sizes * rng.uniform(*_ELEMENT_COSTS, sets))
    objective = create_objective((chosen[:sets], costs), (chosen[sets:], _SINGLETON_COST))
    return build_model([partition], objective)
