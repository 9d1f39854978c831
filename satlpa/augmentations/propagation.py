"""Unit propagation (UP): make a unit clause's literal true, and simplify.

Every model makes that literal true, so the models stay the same once it is restored. A conflict
leaves an empty clause. A frozen variable keeps its unit clause.
"""

import numpy as np

from satlpa.augmentations.operation import Change, Scope
from satlpa.formats.extension import Extension
from satlpa.formula.formula import Formula
from satlpa.formula.indexing import encode_literal
from satlpa.runtime.jit.allocation import empty, zeros
from satlpa.runtime.jit.arrays import Bools, Int32s, Int64s
from satlpa.runtime.jit.decorators import kernel


def propagate_units(formula: Formula, scope: Scope) -> Change:
    """Fix up to `scope.share` of the variables, including those of derived unit clauses."""
    if not (formula.lengths == 1).any():
        return Change(formula, 0)
    quota = scope.compute_quota(formula.variables)
    literals, offsets, fixed = _propagate_units(
        formula.literals, formula.offsets, *formula.occurrences, scope.frozen, quota
    )
    result = Formula.from_trusted_arrays(formula.variables, literals, offsets)
    return Change(result, len(fixed), Extension.from_units(fixed))


@kernel
def _propagate_units(
    literals: Int32s, offsets: Int64s, starts: Int32s, clauses: Int32s, frozen: Bools, quota: int
) -> tuple[Int32s, Int64s, Int32s]:
    count = len(offsets) - 1
    open_literals = empty(count, np.int32)
    queue, tail = empty(count, np.int32), 0
    for clause in range(count):
        open_literals[clause] = offsets[clause + 1] - offsets[clause]
        if open_literals[clause] == 1:
            queue[tail] = clause
            tail += 1
    false = zeros(len(starts) - 1, np.bool_)
    satisfied = zeros(count, np.bool_)
    fixed, fixed_count, head = empty(min(quota, count), np.int32), 0, 0
    while head < tail and fixed_count < quota:
        reason = queue[head]
        head += 1
        if satisfied[reason] or open_literals[reason] == 0:
            continue
        literal_index = offsets[reason]
        while false[encode_literal(literals[literal_index])]:
            literal_index += 1
        unit = literals[literal_index]
        fixed[fixed_count] = unit
        fixed_count += 1
        false[encode_literal(-unit)] = True
        for clause in clauses[starts[encode_literal(unit)] : starts[encode_literal(unit) + 1]]:
            satisfied[clause] = clause != reason or not frozen[abs(unit) - 1]
        for clause in clauses[starts[encode_literal(-unit)] : starts[encode_literal(-unit) + 1]]:
            open_literals[clause] -= 1
            if open_literals[clause] == 1:
                queue[tail] = clause
                tail += 1
    kept, ends = empty(len(literals), np.int32), zeros(count + 1, np.int64)
    size = kept_count = 0
    for clause in range(count):
        if not satisfied[clause]:
            for i in range(offsets[clause], offsets[clause + 1]):
                if not false[encode_literal(literals[i])]:
                    kept[size] = literals[i]
                    size += 1
            kept_count += 1
            ends[kept_count] = size
    return kept[:size], ends[: kept_count + 1], fixed[:fixed_count]
