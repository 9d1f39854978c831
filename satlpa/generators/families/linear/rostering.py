"""Nurse rostering: cover every shift within workload and rest rules, at the least cost."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from satlpa.common.limits import check_size
from satlpa.formula.constraint_model import ConstraintModel
from satlpa.formula.normalization import AT_LEAST, AT_MOST
from satlpa.generators.families.graphs import create_variable_block
from satlpa.generators.families.linear.blocks import (
    build_model,
    constrain_rows,
    create_objective,
)
from satlpa.runtime.jit.arrays import Int64s

_WEEK_DAYS, _MAX_CONSECUTIVE_DAYS = 7, 5


def generate_rostering(
    seed: int, nurses: int, days: int, shifts: int, cover: float, max_weight: int
) -> ConstraintModel:
    """Variable (n * days + d) * shifts + s + 1 says that nurse n works shift s on day d.

    The demands and contracts are derived from a hidden roster, so the model is feasible.

    Args:
        seed: The seed of all random choices.
        nurses: The number of nurses.
        days: The number of days.
        shifts: The number of shifts in a day, from early to late.
        cover: Each shift's demand, as a fraction of its nurses in the hidden roster.
        max_weight: The highest cost of giving a nurse a shift. The lowest is 0.
    """
    check_size(nurses * days * shifts, literals=nurses * days * shifts * (10 + shifts))
    rng = np.random.default_rng(seed)
    works = create_variable_block(nurses * days, shifts).reshape(nurses, days, shifts)
    hidden = _draw_roster(rng, nurses, days, shifts)[..., None] == np.arange(shifts)
    workloads, by_nurse = hidden.sum(axis=(1, 2)), works.reshape(nurses, -1)
    earlier, later = np.triu_indices(shifts, 1)
    short_rests = np.stack([works[:, :-1, later], works[:, 1:, earlier]], axis=-1)
    max_late_shifts = np.maximum(hidden[..., -1].sum(axis=1), days // shifts)
    blocks = [
        constrain_rows(works, AT_MOST, 1),
        constrain_rows(works.transpose(1, 2, 0), AT_LEAST, np.rint(cover * hidden.sum(axis=0))),
        constrain_rows(by_nurse, AT_LEAST, workloads - 2),
        constrain_rows(by_nurse, AT_MOST, workloads + 1),
        constrain_rows(works[..., -1], AT_MOST, max_late_shifts),
        constrain_rows(short_rests, AT_MOST, 1),
    ]
    if days > _MAX_CONSECUTIVE_DAYS:
        windows = sliding_window_view(by_nurse, (_MAX_CONSECUTIVE_DAYS + 1) * shifts, axis=1)
        blocks.append(constrain_rows(windows[:, ::shifts], AT_MOST, _MAX_CONSECUTIVE_DAYS))
    costs = rng.integers(max_weight + 1, size=works.shape)
    return build_model(blocks, create_objective((works, costs)))


def _draw_roster(rng: np.random.Generator, nurses: int, days: int, shifts: int) -> Int64s:
    """[nurses, days]: a shift, or -1. Each week is four or five days of ever later shifts."""
    week_count = days // _WEEK_DAYS + 2
    weeks = np.full((nurses, week_count, _WEEK_DAYS), -1)
    size = nurses, week_count, _MAX_CONSECUTIVE_DAYS
    weeks[..., :_MAX_CONSECUTIVE_DAYS] = np.sort(rng.integers(shifts, size=size))
    weeks[rng.random(nurses) < 0.3, :, _MAX_CONSECUTIVE_DAYS // 2] = -1  # Part-time contracts.
    day_indices = rng.integers(_WEEK_DAYS, size=(nurses, 1)) + np.arange(days)
    return np.take_along_axis(weeks.reshape(nurses, -1), day_indices, axis=1)
