"""Weighted set cover: choose sets that together hold every element. The cost is their weight."""

import numpy as np

from satlpa.common.limits import check_size
from satlpa.formula.combine import conjoin_formulas
from satlpa.formula.formula import Formula
from satlpa.generators.families.graphs import create_clauses, create_variable_block, draw_subset
from satlpa.generators.families.weighting import draw_weights, make_hard, make_soft
from satlpa.runtime.jit.arrays import compute_offsets


def generate_set_cover(seed: int, sets: int, elements: int, p: float, max_weight: int) -> Formula:
    """Variable s + 1 says that set s is chosen.

    A set holds an element with probability p. An element that no set holds then joins a random
    one, so that there is always a cover.
    """
    check_size(variables=sets, clauses=sets + elements)
    check_size(literals=sets + elements * (p * sets + (1 - p) ** sets))
    rng = np.random.default_rng(seed)
    memberships = draw_subset(rng, elements * sets, p)  # Each is element * sets + set.
    left_out = np.flatnonzero(np.bincount(memberships // sets, minlength=elements) == 0)
    added = left_out * sets + rng.integers(sets, size=len(left_out))
    element, holder = np.divmod(np.sort(np.concatenate([memberships, added])), sets)
    covered = Formula.from_trusted_arrays(
        sets, (holder + 1).astype(np.int32), compute_offsets(np.bincount(element))
    )
    unchosen = create_clauses(-create_variable_block(sets, 1))
    return conjoin_formulas(
        [make_hard(covered), make_soft(unchosen, draw_weights(seed, sets, max_weight))]
    )
