"""The cheapest assignment that is better than chance: one pass over the literals."""

import numpy as np

from satlpa.formula.formula import Formula
from satlpa.formula.indexing import get_sign
from satlpa.runtime.jit.allocation import zeros
from satlpa.runtime.jit.arrays import Bools, Int32s
from satlpa.runtime.jit.decorators import kernel


def compute_majority_assignment(formula: Formula) -> Bools:
    """Each variable takes the sign that it has in most of its clauses.

    >>> compute_majority_assignment(Formula.from_clauses([[1, -2], [1, -2], [-1, 2]])).tolist()
    [True, False]
    """
    return _count_votes(formula.literals, formula.variables) > 0


@kernel
def _count_votes(literals: Int32s, variables: int) -> Int32s:
    votes = zeros(variables, np.int32)
    for literal in literals:
        votes[np.uint64(abs(literal) - 1)] += get_sign(literal)
    return votes
