"""Strengthening (ST): beside (A or x), replace (A or B or not x) by (A or B).

The new clause is the resolvent of the two, so the formula implies it, and it implies the clause
that it replaces. The models stay the same. This is also called self-subsuming resolution.
"""

import numpy as np

from satlpa.augmentations.operation import Change, Scope
from satlpa.augmentations.rewriting import (
    compute_signatures,
    get_signature_bit,
    prefetch_clauses,
    remove_zero_literals,
)
from satlpa.formula.formula import Formula
from satlpa.runtime.jit.allocation import zeros
from satlpa.runtime.jit.arrays import Int32s, Int64s, UInt64s
from satlpa.runtime.jit.decorators import kernel
from satlpa.runtime.jit.random import draw_permutation

_MAX_VISITS_PER_LITERAL = 300
"""Visits for each literal of the formula, after which the remaining clauses stay as they are."""


def strengthen_clauses(formula: Formula, scope: Scope) -> Change:
    """Remove literals, up to `scope.share` of the number of clauses."""
    literals = formula.literals.copy()
    starts, clauses = formula.occurrences
    lists = starts, clauses, compute_signatures(formula.literals, formula.offsets, clauses)
    _strengthen_clauses(
        literals, formula.offsets, *lists, scope.compute_quota(len(formula)), scope.rng
    )
    return Change(remove_zero_literals(formula, literals), int(np.count_nonzero(literals == 0)))


@kernel
def _strengthen_clauses(
    literals: Int32s,
    offsets: Int64s,
    starts: Int32s,
    clauses: Int32s,
    clause_signatures: Int32s,
    quota: int,
    rng: UInt64s,
) -> None:
    """`clause_signatures` has an entry for each of `clauses`."""
    marks, remaining_visits = zeros(len(starts), np.bool_), _MAX_VISITS_PER_LITERAL * len(literals)
    order = draw_permutation(rng, len(offsets) - 1)
    for order_index, c in enumerate(order):
        prefetch_clauses(order, order_index, literals, offsets, starts, clause_signatures)
        size, first, last, signature = 0, 0, 0, 0
        for i in range(offsets[c], offsets[c + 1]):
            literal = literals[i]
            if literal:
                begin, end = starts[2 * abs(literal) - 2], starts[2 * abs(literal)]
                # The rarest variable has the candidates.
                if not size or end - begin < last - first:
                    first, last = begin, end
                marks[literal], size = True, size + 1
                signature |= get_signature_bit(literal)
        for candidate in range(first, last):
            if quota == 0 or remaining_visits < 0:
                return
            remaining_visits -= 1
            if signature & ~clause_signatures[candidate]:
                continue
            other = clauses[candidate]
            if offsets[other + 1] - offsets[other] < size:
                continue
            shared, clash, remaining_visits = (
                0,
                -1,
                remaining_visits - offsets[other + 1] + offsets[other],
            )
            for i in range(offsets[other], offsets[other + 1]):
                shared += marks[literals[i]]
                clash = i if marks[-literals[i]] else clash
            if shared == size - 1 and clash >= 0:
                literals[clash], quota = 0, quota - 1
        for i in range(offsets[c], offsets[c + 1]):
            marks[literals[i]] = False
