"""DPLL for formulas whose variables fit in one machine word.

It decides one in less time than python-sat takes to receive it, which counts in a data set of
thousands. A set of variables is a mask, with variable 1 in the lowest bit.
"""

import numpy as np

from satlpa.runtime.jit.allocation import zeros
from satlpa.runtime.jit.arrays import Bools, Int32s, Int64s, UInt64s
from satlpa.runtime.jit.decorators import inline, kernel

MAX_VARIABLES = 64
SATISFIABLE, UNSATISFIABLE, UNDECIDED = 1, 0, -1
_MAX_VISITS = 1_000_000
"""After visiting this many clauses, which takes milliseconds, CDCL is the better solver."""
_NONE, _ONE = np.uint64(0), np.uint64(1)


@kernel
def solve_clauses(literals: Int32s, offsets: Int64s, model: Bools) -> int:
    """Decide the clauses in `literals` and `offsets`, and fill in `model` if there is one."""
    positive, negative = zeros((2, len(offsets) - 1), np.uint64)
    for clause in range(len(positive)):
        for i in range(offsets[clause], offsets[clause + 1]):
            side = positive if literals[i] > 0 else negative
            side[clause] |= _ONE << np.uint64(abs(literals[i]) - 1)
    trues, falses = zeros((2, MAX_VARIABLES + 1), np.uint64)
    stack_size, visit_count = 1, 0
    while stack_size and visit_count < _MAX_VISITS:
        stack_size -= 1
        true, false = trues[stack_size], falses[stack_size]
        assigned = ~(true | false)
        is_refuted, branch = False, _NONE
        while assigned != true | false and not is_refuted:
            assigned, visit_count = true | false, visit_count + len(positive)
            is_refuted, true, false, branch = _propagate_units(positive, negative, true, false)
        if is_refuted:
            continue
        if not branch:
            for variable in range(len(model)):
                model[variable] = (true >> np.uint64(variable)) & _ONE
            return SATISFIABLE
        trues[stack_size], falses[stack_size] = true | branch, false
        trues[stack_size + 1], falses[stack_size + 1] = true, false | branch
        stack_size += 2
    return UNDECIDED if stack_size else UNSATISFIABLE


@inline
def _propagate_units(
    positive: UInt64s, negative: UInt64s, true: np.uint64, false: np.uint64
) -> tuple[bool, np.uint64, np.uint64, np.uint64]:
    """One pass that assigns each unit's literal, and returns whether a clause is violated.

    It also returns the new masks, and a variable to branch on: one in many binary clauses.
    """
    in_any = in_one = in_two = in_three = _NONE
    for clause in range(len(positive)):
        if (positive[clause] & true) | (negative[clause] & false):
            continue
        unassigned = (positive[clause] | negative[clause]) & ~(true | false)
        if not unassigned:
            return True, true, false, _NONE
        all_but_first = unassigned & (unassigned - _ONE)
        if not all_but_first:
            true, false = (
                true | (unassigned & positive[clause]),
                false | (unassigned & negative[clause]),
            )
        elif not all_but_first & (all_but_first - _ONE):
            in_three |= in_two & unassigned
            in_two |= in_one & unassigned
            in_one |= unassigned
        else:
            in_any = unassigned
    best = in_three if in_three else in_two if in_two else in_one if in_one else in_any
    return False, true, false, best & ~(best - _ONE)
