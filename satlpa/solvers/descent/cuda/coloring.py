"""Independent sets: variables that share no constraint, and so can move at the same time.

Moving them together has the effect of moving them in turn, as in multicolour Gauss-Seidel.
"""

import numpy as np

from satlpa.formula.formula import Formula
from satlpa.formula.linear import LinearConstraints
from satlpa.runtime.jit.allocation import zeros
from satlpa.runtime.jit.arrays import Int32s, Int64s, compute_offsets
from satlpa.runtime.jit.decorators import kernel
from satlpa.solvers.descent.clause_layout import build_layout
from satlpa.solvers.descent.layout import Layout
from satlpa.solvers.descent.linear_layout import build_linear_layout, build_skeleton

_COLORS_PER_PASS = 64


def build_colored_layout(
    formula: Formula, linear: LinearConstraints | None = None
) -> tuple[Layout, Int64s]:
    """A layout whose variables are sorted into few independent sets, and the sets' offsets."""
    skeleton = formula if linear is None else build_skeleton(formula, linear)
    starts, clauses = skeleton.occurrences
    # Colouring by falling degree needs fewer colours, and gives a warp lists of similar lengths.
    by_degree = np.argsort(-np.diff(starts[::2]), kind="stable")
    colors = _color_greedily(by_degree, starts, clauses, len(skeleton))
    order = by_degree[np.argsort(colors[by_degree], kind="stable")]
    block_offsets = compute_offsets(np.bincount(colors))
    if linear is None:
        return build_layout(formula, order), block_offsets
    return build_linear_layout(formula, linear, order), block_offsets


@kernel
def _color_greedily(order: Int64s, starts: Int32s, clauses: Int32s, clause_count: int) -> Int32s:
    """Give each variable, in `order`, the least colour that none of its clauses has.

    A pass tries 64 colours, with a bit mask for each clause, so a long clause costs no more than
    its length for each pass.
    """
    colors, masks = zeros(len(order), np.int32), zeros(clause_count, np.int64)
    pending, pending_count, first_color = order.copy(), len(order), 0
    while pending_count:
        remaining_count = 0
        for v in pending[:pending_count]:
            used, own = 0, clauses[starts[2 * v] : starts[2 * v + 2]]
            for clause in own:
                used |= masks[clause]
            if used == -1:
                pending[remaining_count] = v
                remaining_count += 1
                continue
            bit = 0
            while used >> bit & 1:
                bit += 1
            colors[v] = first_color + bit
            for clause in own:
                masks[clause] |= 1 << bit
        for v in pending[:remaining_count]:
            for clause in clauses[starts[2 * v] : starts[2 * v + 2]]:
                masks[clause] = 0
        pending_count, first_color = remaining_count, first_color + _COLORS_PER_PASS
    return colors
