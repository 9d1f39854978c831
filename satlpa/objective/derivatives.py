"""The Hessian of the multilinear loss, in time linear in the formula.

It needs a clause's product without one factor. Products from the left and from the right give it
without a division, so probabilities of exactly 0 or 1 are no special case.
"""

import numpy as np

from satlpa.formula.indexing import get_sign
from satlpa.objective.loss import get_false_probability
from satlpa.runtime.jit.allocation import empty, zeros
from satlpa.runtime.jit.arrays import Float64s, Int32s, Int64s
from satlpa.runtime.jit.decorators import kernel


@kernel
def multiply_by_hessian(
    literals: Int32s, offsets: Int64s, penalties: Float64s, p: Float64s, vector: Float64s
) -> Float64s:
    """The Hessian at p times a vector: each clause's gradient, differentiated along the vector."""
    result, left, u = zeros(len(p), np.float64), empty((len(p), 4), np.float64), np.uint64
    for clause in range(len(penalties)):
        begin, length = u(offsets[clause]), u(offsets[clause + 1] - offsets[clause])
        product, slope = penalties[clause], 0.0
        for j in range(length):
            literal = literals[begin + j]
            factor = get_false_probability(p, literal)
            change = -get_sign(literal) * vector[u(abs(literal) - 1)]
            left[j, 0], left[j, 1], left[j, 2], left[j, 3] = product, slope, factor, change
            product, slope = product * factor, slope * factor + product * change
        product, slope = 1.0, 0.0
        for reverse_index in range(length):
            k = length - u(1) - reverse_index
            literal, term = literals[begin + k], left[k, 0] * slope + left[k, 1] * product
            result[u(abs(literal) - 1)] -= get_sign(literal) * term
            product, slope = product * left[k, 2], slope * left[k, 2] + product * left[k, 3]
    return result
