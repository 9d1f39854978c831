"""Pure literal elimination (PL): remove the clauses of a literal whose complement never occurs.

Making that literal true satisfies them and falsifies no other clause.
"""

import numpy as np

from satlpa.augmentations.operation import Change, Scope
from satlpa.formats.extension import Extension
from satlpa.formula.formula import Formula
from satlpa.formula.indexing import encode_literal
from satlpa.runtime.jit.allocation import empty
from satlpa.runtime.jit.arrays import Bools, Int32s, Int64s, UInt64s
from satlpa.runtime.jit.decorators import kernel
from satlpa.runtime.jit.random import draw_permutation


def eliminate_pure(formula: Formula, scope: Scope) -> Change:
    """Fix up to `scope.share` of the variables, including those that become pure as a result."""
    quota = scope.compute_quota(formula.variables)
    keep, fixed = _eliminate_pure(
        formula.literals, formula.offsets, *formula.occurrences, scope.frozen, quota, scope.rng
    )
    if len(fixed) == 0:
        return Change(formula, 0)
    return Change(formula.select(keep), len(fixed), Extension.from_units(fixed))


@kernel
def _eliminate_pure(
    literals: Int32s,
    offsets: Int64s,
    starts: Int32s,
    clauses: Int32s,
    frozen: Bools,
    quota: int,
    rng: UInt64s,
) -> tuple[Bools, Int32s]:
    variables = len(starts) // 2
    counts = empty(2 * variables, np.int32)
    queue, tail = empty(variables, np.int32), 0
    for v in draw_permutation(rng, variables):
        counts[2 * v] = starts[2 * v + 1] - starts[2 * v]
        counts[2 * v + 1] = starts[2 * v + 2] - starts[2 * v + 1]
        if (counts[2 * v] == 0) != (counts[2 * v + 1] == 0):
            queue[tail] = v + 1 if counts[2 * v] else -(v + 1)
            tail += 1
    keep = np.ones(len(offsets) - 1, np.bool_)
    fixed, fixed_count, head = empty(variables, np.int32), 0, 0
    while head < tail and fixed_count < quota:
        pure = queue[head]
        head += 1
        if counts[encode_literal(pure)] == 0 or frozen[abs(pure) - 1]:
            continue
        fixed[fixed_count] = pure
        fixed_count += 1
        for clause in clauses[starts[encode_literal(pure)] : starts[encode_literal(pure) + 1]]:
            if keep[clause]:
                keep[clause] = False
                for literal in literals[offsets[clause] : offsets[clause + 1]]:
                    counts[encode_literal(literal)] -= 1
                    if (
                        counts[encode_literal(literal)] == 0
                        and counts[encode_literal(-literal)] > 0
                    ):
                        queue[tail] = -literal
                        tail += 1
    return keep, fixed[:fixed_count]
