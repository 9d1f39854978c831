"""Offsets of the settings that favour hard constraints over soft ones, for a feasible answer.

The best schedules for soft constraints only just satisfy the hard ones, and on some formulas they
fail to. So later schedules end with larger offsets, and a run with no feasible lane raises the
offsets of the next.
"""

import numpy as np

from satlpa.runtime.jit.arrays import Float32s
from satlpa.solvers.descent.layout import Layout
from satlpa.solvers.descent.online_adaptation import compute_mutation_scales
from satlpa.solvers.descent.parameters import (
    CLASS_COUNT,
    GAIN,
    HARD_GROUP_COUNT,
    MULTIPLIER_DECAY,
    PARAMETER_COUNT,
    ROW_COUNT,
    VIOLATION_DECAY,
    WEIGHT,
)

GROWTH_PER_RUN = 2.0
"""Until a lane is feasible, the offsets grow by this many times themselves over a whole run."""
_OFFSETS = {WEIGHT: 1.0, GAIN: 1.0, MULTIPLIER_DECAY: -1.0, VIOLATION_DECAY: -2.0}
_LINEAR_OFFSETS = {GAIN: 0.5, MULTIPLIER_DECAY: -0.5, VIOLATION_DECAY: -1.0}
_OBJECTIVE_OFFSET = -0.25
_KNOT_SCALES = np.array([0.3, 0.3, 1.0, 1.5], np.float32)[:, None, None, None]


def compute_feasibility_offsets(layout: Layout, schedule_count: int) -> Float32s:
    """What each schedule adds to its settings, of shape [knots, rows, parameters, schedules]."""
    offsets = np.zeros((ROW_COUNT, PARAMETER_COUNT, 1), np.float32)
    is_linear = layout.linear is not None
    rows = slice(
        CLASS_COUNT * (layout.has_soft_binary or is_linear), CLASS_COUNT + HARD_GROUP_COUNT
    )
    for column, offset in (_LINEAR_OFFSETS if is_linear else _OFFSETS).items():
        offsets[rows, column] = offset
    if is_linear:
        offsets[:CLASS_COUNT, WEIGHT] = _OBJECTIVE_OFFSET
    return _KNOT_SCALES * offsets * compute_mutation_scales(schedule_count) ** 2


def get_hard_clause_cost(layout: Layout) -> float:
    """The cost of violating a hard constraint, which exceeds that of all the soft ones together."""
    return float(max(part.terms[:, 1].max(initial=0) for part in (layout.clauses, layout.binary)))
