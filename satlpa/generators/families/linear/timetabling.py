"""Exam timetabling: give each exam a slot, without clashes and within the rooms and seats."""

import numpy as np

from satlpa.common.limits import check_size
from satlpa.formula.constraint_model import ConstraintModel
from satlpa.formula.normalization import AT_MOST, EQUAL
from satlpa.generators.families.graphs import create_variable_block
from satlpa.generators.families.linear.blocks import (
    build_model,
    constrain_rows,
    create_objective,
    draw_subsets,
)

_EXAMS_PER_STUDENT, _SEAT_MARGIN = 4, 1.05


def generate_timetabling(
    seed: int, exams: int, slots: int, students: int | None, max_weight: int
) -> ConstraintModel:
    """Variable e * slots + t + 1 says that exam e is held in slot t.

    The enrolments and capacities are derived from a hidden timetable, so the model is feasible.

    Args:
        seed: The seed of all random choices.
        exams: The number of exams.
        slots: The number of time slots.
        students: The number of students, who take up to four exams each. None means 2 * exams.
        max_weight: The highest cost of holding an exam in a slot. The lowest is 0.
    """
    students = 2 * exams if students is None else students
    check_size(exams * slots, literals=(3 * exams + 12 * students) * slots)
    rng, held = np.random.default_rng(seed), create_variable_block(exams, slots)
    # In the hidden timetable, the exam `labels[i]` has slot i % slots.
    labels, used_slot_count = rng.permutation(exams), min(slots, exams)
    taken_slots = draw_subsets(
        rng, students, min(_EXAMS_PER_STUDENT, used_slot_count), used_slot_count
    )
    slot_sizes = (exams - 1 - taken_slots) // slots + 1
    ranks = (slot_sizes * rng.random(taken_slots.shape) ** 1.5).astype(
        np.int64
    )  # Some are popular.
    enrolments = np.sort(labels[taken_slots + slots * ranks], axis=1)
    first, second = np.triu_indices(enrolments.shape[1], 1)
    clashes = np.divmod(np.unique(enrolments[:, first] * exams + enrolments[:, second]), exams)
    sizes = np.bincount(enrolments.ravel(), minlength=exams) + 1
    seat_count = _SEAT_MARGIN * np.bincount(np.arange(exams) % slots, sizes[labels]).max()
    room_count = -(-exams // slots) + 1
    blocks = [
        constrain_rows(held, EQUAL, 1),
        constrain_rows(np.stack([held[clashes[0]], held[clashes[1]]], axis=-1), AT_MOST, 1),
        constrain_rows(held.T, AT_MOST, room_count),
        constrain_rows(held.T, AT_MOST, int(seat_count), sizes),
    ]
    costs = rng.integers(max_weight + 1, size=held.shape)
    return build_model(blocks, create_objective((held, costs)))
