"""The input of the network: features of the whole formula, and of each row of parameters.

None depends on the order or the names of variables and clauses, or on which sign is called true.
"""

import numpy as np

from satlpa.runtime.jit.allocation import empty, zeros
from satlpa.runtime.jit.arrays import Float32s, Float64s
from satlpa.runtime.jit.decorators import inline, kernel
from satlpa.solvers.descent.layout import BinaryClauses, Clauses, Layout, Variables
from satlpa.solvers.descent.linear_features import compute_linear_features
from satlpa.solvers.descent.parameters import CLASS_COUNT, GROUP_COUNT, HARD_GROUP_COUNT, ROW_COUNT

FORMULA_FEATURES = (
    "size",
    "density",
    "constrainedness",
    "fraction of literals in binary clauses",
    "fraction in clauses of three",
    "fraction in clauses of over five",
    "fraction in soft clauses",
    "imbalance",
    "spread of degrees",
    "weighted",
    "soft binary clauses",
    "spread of weights",
)
ROW_FEATURES = (
    "is clauses",
    "is soft",
    "count",
    "length",
    "imbalance",
    "degree",
    "in binary clauses",
    "weight",
)
FEATURE_COUNT = len(FORMULA_FEATURES) + len(ROW_FEATURES)
_FEATURE_LIMIT = 2.5
"""Features are about 1 and are clipped here, so that no formula is far from those trained on."""

_MEMBERS, _LITERALS, _IMBALANCE, _DEGREE, _IN_BINARY, _WEIGHT = range(6)


def compute_features(layout: Layout) -> Float32s:
    """A table of `FEATURE_COUNT` features for each row."""
    if layout.linear is not None:
        return compute_linear_features(layout, layout.linear).clip(-_FEATURE_LIMIT, _FEATURE_LIMIT)
    flags = layout.weighted, layout.has_soft_binary
    return _compute_clausal_features(layout.variables, layout.clauses, layout.binary, *flags)


@kernel
def _compute_clausal_features(
    variables: Variables,
    clauses: Clauses,
    binary: BinaryClauses,
    weighted: bool,
    has_soft_binary: bool,
) -> Float32s:
    classes, balance, _ = variables
    group_starts, offsets, literals, terms, starts, _ = clauses
    binary_starts, _, binary_terms = binary
    variable_count, sums = len(classes), zeros((ROW_COUNT, 6), np.float64)
    log_degrees, u = empty(variable_count, np.float32), np.uint64
    for v in range(variable_count):
        in_binary = binary_starts[4 * v + 4] - binary_starts[4 * v]
        degree = max(1, starts[2 * v + 2] - starts[2 * v] + in_binary)
        log_degrees[v], row = np.log(degree), classes[v]
        sums[row, _MEMBERS] += 1
        sums[row, _LITERALS] += 1
        sums[row, _IMBALANCE] += abs(balance[v])
        sums[row, _DEGREE] += log_degrees[v]
        sums[row, _IN_BINARY] += in_binary / degree
    # The number of soft clauses, and the sums of their weights and of the squares of those.
    soft, in_binary = zeros(3, np.float64), binary_starts[-1]
    # The bits of freedom that the clauses would take if they were independent.
    bits = in_binary / 2 * np.log2(4 / 3)
    for group in range(GROUP_COUNT):
        row = CLASS_COUNT + group
        imbalance = degree_sum = weights = 0.0
        for c in range(group_starts[group], group_starts[group + 1]):
            probability = 1 / (1 << min(offsets[c + 1] - offsets[c], 40))
            bits, weights = bits + probability * (1.44 + 1.1 * probability), weights + terms[c, 0]
            if group >= HARD_GROUP_COUNT:
                _add_weight(soft, terms[c, 0])
        begin, end = offsets[group_starts[group]], offsets[group_starts[group + 1]]
        for i in range(begin, end):
            literal = literals[u(i)]
            imbalance += balance[u(literal >> 1)] * (1 - 2 * (literal & 1))
            degree_sum += log_degrees[u(literal >> 1)]
        sums[row, _MEMBERS] = group_starts[group + 1] - group_starts[group]
        sums[row, _LITERALS], sums[row, _WEIGHT] = end - begin, weights
        sums[row, _IMBALANCE], sums[row, _DEGREE] = imbalance, degree_sum
    for i in range(in_binary if has_soft_binary else 0):
        _add_weight(soft, binary_terms[i, 0])

    size = max(1, offsets[-1] + in_binary)
    triples = long = 0.0
    in_soft, mean, square, imbalance = float(in_binary * has_soft_binary), 0.0, 0.0, 0.0
    for group in range(GROUP_COUNT):
        in_group = sums[CLASS_COUNT + group, _LITERALS]
        triples += in_group * (group % HARD_GROUP_COUNT == 2)
        long += in_group * (group % HARD_GROUP_COUNT >= 4)
        in_soft += in_group * (group >= HARD_GROUP_COUNT)
    for v in range(variable_count):
        mean, square = (
            mean + log_degrees[v] / variable_count,
            square + log_degrees[v] ** 2 / variable_count,
        )
        imbalance += abs(balance[v]) / variable_count
    spread = np.sqrt(max(0.0, soft[0] * soft[2] / max(1e-30, soft[1] ** 2) - 1))
    table = empty((ROW_COUNT, FEATURE_COUNT), np.float32)
    for row in range(ROW_COUNT):
        members, occurrences = max(1.0, sums[row, _MEMBERS]), max(1.0, sums[row, _LITERALS])
        values = (
            min(1.6, np.log(variable_count / 500) / 2),
            np.log(size / variable_count / 20),
            2 * np.log(0.05 + bits / variable_count),
            2 * in_binary / size - 1,
            2 * triples / size - 1,
            2 * long / size,
            2 * in_soft / size,
            3 * imbalance - 1,
            2 * np.sqrt(max(0.0, square - mean * mean)) - 1,
            1.0 * weighted,
            1.0 * has_soft_binary,
            np.log1p(spread),
            2.0 * (row >= CLASS_COUNT) - 1,
            1.0 * (row >= CLASS_COUNT + HARD_GROUP_COUNT),
            np.log(members / variable_count) / 2,
            np.log(occurrences / members),
            2 * sums[row, _IMBALANCE] / occurrences,
            sums[row, _DEGREE] / occurrences - mean,
            sums[row, _IN_BINARY] / members,
            np.log(0.1 + sums[row, _WEIGHT] / members) * (row >= CLASS_COUNT),
        )
        for k in range(FEATURE_COUNT):
            table[row, k] = min(max(values[k], -_FEATURE_LIMIT), _FEATURE_LIMIT) * (
                sums[row, _MEMBERS] > 0
            )
    return table


@inline
def _add_weight(soft: Float64s, weight: float) -> None:
    soft[0], soft[1], soft[2] = soft[0] + 1, soft[1] + weight, soft[2] + weight * weight
