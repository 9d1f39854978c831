"""The kernels of survey propagation, on clauses of literal codes.

A clause's *survey* for one of its literals is the fraction of the clusters of models in which the
clause needs that literal. Each occurrence stores its *slack*, 1 less that survey. A literal's
*freedom* is the product of its slacks: the probability that no clause needs it.
"""

import numpy as np

from satlpa.runtime.jit.allocation import empty
from satlpa.runtime.jit.arrays import Float32s, Int8s, Int32s
from satlpa.runtime.jit.decorators import inline, kernel
from satlpa.runtime.jit.prefetch import PREFETCH_DISTANCE, prefetch

UNASSIGNED = -1
"""The value of a variable that is not fixed. Otherwise it is the last bit of its true literal."""
_MIN_SLACK, _TINY = np.float32(1e-5), np.float32(1e-30)
_ONE = np.float32(1)


@inline
def _compute_pressure(freedom: Float32s, code: int, slack: float) -> tuple[np.float32, np.float32]:
    """Return the probability that other clauses force `code` false, and its freedom from those."""
    own = min(_ONE, freedom[np.uint64(code)] / slack)
    opposite = freedom[np.uint64(code ^ 1)]
    forced = own * (_ONE - opposite)
    return forced / (forced + opposite + _TINY), own


@kernel
def update_surveys(
    codes: Int32s, offsets: Int32s, slacks: Float32s, freedom: Float32s
) -> tuple[float, float]:
    """Update each clause's surveys in turn. Return their mean change and their mean.

    `codes` must be `PREFETCH_DISTANCE` longer than the last offset.
    """
    u, max_length = np.uint64, 0
    for c in range(len(offsets) - 1):
        max_length = max(max_length, offsets[c + 1] - offsets[c])
    pressures, own_freedoms, before = empty((3, max_length), np.float32)
    change = total = 0.0
    for c in range(len(offsets) - 1):
        begin, length = u(offsets[c]), u(offsets[c + 1] - offsets[c])
        product = _ONE
        for k in range(length):
            prefetch(freedom, codes[begin + k + u(PREFETCH_DISTANCE)])
            pressures[k], own_freedoms[k] = _compute_pressure(
                freedom, codes[begin + k], slacks[begin + k]
            )
            before[k], product = product, product * pressures[k]
        product, changed, surveys = _ONE, np.float32(0), np.float32(0)
        for distance in range(length):
            index = length - distance - u(1)
            slack = max(_MIN_SLACK, _ONE - before[index] * product)
            changed, surveys = (
                changed + abs(slack - slacks[begin + index]),
                surveys + (_ONE - slack),
            )
            slacks[begin + index], freedom[u(codes[begin + index])] = (
                slack,
                max(_TINY, own_freedoms[index] * slack),
            )
            product *= pressures[index]
        change, total = change + float(changed), total + float(surveys)
    return change / max(1, offsets[-1]), total / max(1, offsets[-1])


@kernel
def compute_complexity(
    codes: Int32s, offsets: Int32s, slacks: Float32s, freedom: Float32s
) -> float:
    """Return the log of the cluster count, by converged surveys. Below 0, none is expected."""
    total = 0.0
    for v in range(len(freedom) // 2):
        true, false = np.float64(freedom[2 * v]), np.float64(freedom[2 * v + 1])
        total += np.log(true + false - true * false)
    for c in range(len(offsets) - 1):
        product = np.float64(1)
        for i in range(offsets[c], offsets[c + 1]):
            prefetch(freedom, codes[i + PREFETCH_DISTANCE])
            product *= _compute_pressure(freedom, codes[i], slacks[i])[0]
        total += (1 - offsets[c + 1] + offsets[c]) * np.log(1 - product + 1e-12)
    return total


@kernel
def reduce_clauses(
    codes: Int32s, offsets: Int32s, slacks: Float32s, freedom: Float32s, values: Int8s
) -> tuple[int, int]:
    """Drop, in place, what the values decide either way, and fix the literal of each unit clause.

    Return how many clauses are left, and how many variables it has fixed.
    """
    u, clauses, fixed_count = np.uint64, 0, 0
    begin = kept = u(0)
    for c in range(len(offsets) - 1):
        end, decided = u(offsets[c + 1]), False
        for i in range(begin, end):
            decided |= values[u(codes[i] >> 1)] != UNASSIGNED
        first, satisfied = kept, False
        if decided:
            for i in range(begin, end):
                satisfied |= values[u(codes[i] >> 1)] == codes[i] & 1
        for i in range(begin, end):
            code = codes[i]
            if decided and (satisfied or values[u(code >> 1)] != UNASSIGNED):
                freedom[u(code)] = min(_ONE, freedom[u(code)] / slacks[i])
            else:
                codes[kept], slacks[kept], kept = code, slacks[i], kept + u(1)
        if kept == first + u(1):
            values[u(codes[first] >> 1)], fixed_count, kept = (
                codes[first] & 1,
                fixed_count + 1,
                first,
            )
        elif kept > first:
            clauses += 1
            offsets[clauses] = kept
        begin = end
    return clauses, fixed_count


@kernel
def compute_freedoms(codes: Int32s, slacks: Float32s, variables: int) -> Float32s:
    """Return each literal's freedom, from `slacks` alone."""
    freedom = np.ones(2 * variables, np.float32)
    for i in range(len(slacks)):
        code = np.uint64(codes[i])
        freedom[code] = max(_TINY, freedom[code] * slacks[i])
    return freedom
