"""Clause splitting (SP): replace (A or B) by (A or x) and (B or not x), for a new variable x.

Their only resolvent on x is the old clause, so eliminating x gives back the old formula.
"""

import numpy as np

from satlpa.augmentations.operation import Change, Scope
from satlpa.augmentations.rewriting import create_definition_change, remove_zero_literals
from satlpa.formula.formula import Formula
from satlpa.runtime.jit.arrays import Int32s, Int64s, UInt64s
from satlpa.runtime.jit.decorators import kernel
from satlpa.runtime.jit.random import draw_integer, draw_permutation

_MIN_CLAUSE_LENGTH = 4
"""Each half gets two literals or more, since a half of one would only rename that literal."""


def split_clauses(formula: Formula, scope: Scope) -> Change:
    """Split `scope.share` of the clauses that are long enough, chosen at random."""
    long_clauses = np.flatnonzero(formula.lengths >= _MIN_CLAUSE_LENGTH)
    new_variables = scope.allocate_variables(
        formula,
        min(
            scope.compute_quota(len(long_clauses)),
            scope.literal_capacity // 2,
            scope.clause_capacity,
        ),
    )
    chosen = long_clauses[draw_permutation(scope.rng, len(long_clauses))[: len(new_variables)]]
    literals = formula.literals.copy()
    halves = _split_clauses(literals, formula.offsets, chosen, new_variables, scope.rng)
    return create_definition_change(remove_zero_literals(formula, literals), halves, new_variables)


@kernel
def _split_clauses(
    literals: Int32s, offsets: Int64s, chosen: Int64s, new_variables: Int32s, rng: UInt64s
) -> Int32s:
    halves = [0][:0]
    for i in range(len(new_variables)):
        clause = literals[offsets[chosen[i]] : offsets[chosen[i] + 1]]
        moved = draw_permutation(rng, len(clause))[
            : 2 + draw_integer(rng, len(clause) - _MIN_CLAUSE_LENGTH + 1)
        ]
        for literal_index in moved:
            halves.append(clause[literal_index])
            clause[literal_index] = 0
        clause[moved[0]] = new_variables[i] * (2 * draw_integer(rng, 2) - 1)
        halves.append(-clause[moved[0]])
        halves.append(0)
    return np.array(halves, np.int32)
