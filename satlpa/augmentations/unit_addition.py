"""Adding a unit literal (AU): the inverse of unit propagation.

A new literal y becomes a unit clause, its complement joins some old clauses, and some random
clauses that contain y are added. Propagating y gives back the old formula.
"""

import numpy as np

from satlpa.augmentations.operation import Change, Scope
from satlpa.common.limits import MAX_VARIABLES
from satlpa.formats.extension import Extension
from satlpa.formula.formula import Formula
from satlpa.runtime.jit.allocation import empty, zeros
from satlpa.runtime.jit.arrays import Int32s, Int64s, UInt64s
from satlpa.runtime.jit.decorators import kernel
from satlpa.runtime.jit.random import draw_integer, draw_permutation

_CLAUSES_PER_UNIT = 3
"""Each new literal joins this many old clauses, and brings as many new ones."""
_NEW_CLAUSE_LENGTH = 3
_LITERALS_PER_UNIT = 1 + _CLAUSES_PER_UNIT * (1 + _NEW_CLAUSE_LENGTH)


def add_units(formula: Formula, scope: Scope) -> Change:
    """Add new variables, numbered from above the declared count."""
    requested = scope.compute_quota(max(1, int(np.count_nonzero(formula.mask_used_variables()))))
    count = min(
        requested, scope.literal_capacity // _LITERALS_PER_UNIT, MAX_VARIABLES - formula.variables
    )
    literals, offsets, units = _add_units(
        formula.literals, formula.offsets, formula.variables, count, scope.rng
    )
    result = Formula.from_trusted_arrays(formula.variables + count, literals, offsets)
    return Change(result, count, repair=Extension.from_units(units))


@kernel
def _add_units(
    literals: Int32s, offsets: Int64s, variables: int, count: int, rng: UInt64s
) -> tuple[Int32s, Int64s, Int32s]:
    old = len(offsets) - 1
    units = empty(count, np.int32)
    for i in range(count):
        units[i] = (variables + 1 + i) * (2 * draw_integer(rng, 2) - 1)
    result = empty(len(literals) + count * _LITERALS_PER_UNIT, np.int32)
    ends = zeros(old + count * (1 + _CLAUSES_PER_UNIT) + 1, np.int64)
    ranks, size = draw_permutation(rng, old), 0
    for clause in range(old):
        for i in range(offsets[clause], offsets[clause + 1]):
            result[size] = literals[i]
            size += 1
        if ranks[clause] < count * _CLAUSES_PER_UNIT:
            result[size] = -units[ranks[clause] % count]
            size += 1
        ends[clause + 1] = size
    for i in range(count * (1 + _CLAUSES_PER_UNIT)):
        first = size
        result[size] = units[i // (1 + _CLAUSES_PER_UNIT)]
        size += 1
        for _ in range(
            _NEW_CLAUSE_LENGTH - 1 if i % (1 + _CLAUSES_PER_UNIT) and len(literals) else 0
        ):
            variable, repeated = abs(literals[draw_integer(rng, len(literals))]), False
            for j in range(first, size):
                repeated |= abs(result[j]) == variable
            if not repeated:
                result[size] = variable * (2 * draw_integer(rng, 2) - 1)
                size += 1
        ends[old + i + 1] = size
    return result[:size], ends, units
