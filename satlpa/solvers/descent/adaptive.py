"""The descent without a checkpoint: one schedule for each of a few regimes of formula.

`make constants` fits them, on formulas from the project's generators, into `adaptive.json`.
"""

import functools
import json
from pathlib import Path

import numpy as np

from satlpa.runtime.jit.arrays import Float32s
from satlpa.solvers.descent.layout import Layout
from satlpa.solvers.descent.parameters import (
    HARD_GROUP_COUNT,
    KIND_NAMES,
    ROW_KINDS,
    SCHEDULE_SHAPE,
    ParameterSpace,
)
from satlpa.solvers.descent.run import Proposer
from satlpa.solvers.descent.solver import Descent

TABLE = Path(__file__).with_name("adaptive.json")
_MIN_LARGE_VARIABLES = 1500
"""From this many variables on, a random formula gets a schedule of its own."""
_THRESHOLD_DENSITY = 0.7
"""Random k-SAT turns unsatisfiable below 0.7 * 2 ** k clauses per variable."""


class Adaptive(Descent):
    """The descent under the schedule of a formula's regime."""

    reports_loss = True

    def create_proposer(self, layout: Layout) -> Proposer:
        settings = load_schedule(classify_regime(layout), layout.space)[..., None]
        return lambda schedule_count, _: settings.repeat(schedule_count, axis=3)


def classify_regime(layout: Layout) -> str:
    """The key of the table's schedule for `layout`."""
    clauses, variable_count = layout.clauses, len(layout.order)
    if layout.linear is not None:
        return "linear optimisation" if layout.weighted else "linear constraints"
    if layout.weighted:
        return _classify_partial_maxsat(layout) if layout.has_hard_and_soft else "soft clauses"
    lengths = np.diff(clauses.offsets)
    if len(lengths) == 0:  # 2-SAT is either easy, or a Max-2-SAT problem.
        return "soft clauses"
    if 10 * len(layout.binary.terms) > layout.literal_count or lengths.max() > 2 * lengths.mean():
        return "structured"
    if np.exp2(-lengths.astype(float)).sum() > _THRESHOLD_DENSITY * variable_count:
        return "over-constrained"
    if lengths.mean() > 3.5:
        return "long clauses"
    return "large random" if variable_count >= _MIN_LARGE_VARIABLES else "random"


def _classify_partial_maxsat(layout: Layout) -> str:
    """Independent sets and covers have only unit soft clauses, and hard ones of a single sign."""
    groups = layout.clauses.group_starts
    counts = np.diff(layout.clauses.starts) + np.diff(layout.binary.starts[::2])
    has_only_soft_units = groups[-1] == groups[HARD_GROUP_COUNT + 1] and not layout.has_soft_binary
    if not has_only_soft_units or np.minimum(counts[0::2], counts[1::2]).max() > 1:
        return "hard and soft clauses"
    if not groups[HARD_GROUP_COUNT]:
        return "packing"
    return (
        "covering"
        if 5 * len(layout.binary.terms) < layout.literal_count
        else "hard and soft clauses"
    )


@functools.cache
def load_schedule(regime: str, space: ParameterSpace) -> Float32s:
    """A `regime`'s settings, of shape [knots, rows, parameters]. Those not in the table are 0."""
    by_kind, settings = (
        json.loads(TABLE.read_text()).get(regime, {}),
        np.zeros(SCHEDULE_SHAPE, np.float32),
    )
    for kind, parameters in enumerate(space.by_kind):
        for name, column, _, _ in parameters:
            values = by_kind.get(KIND_NAMES[kind], {}).get(name, [0])
            settings[:, kind == ROW_KINDS, column] = np.array(values)[:, None]
    return settings
