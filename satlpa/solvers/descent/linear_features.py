"""The input of the network for a layout with linear constraints: 20 features for each row."""

import numpy as np

from satlpa.runtime.jit.arrays import Float32s
from satlpa.solvers.descent.layout import Layout, LinearTerms
from satlpa.solvers.descent.parameters import CLASS_COUNT, GROUP_COUNT, HARD_GROUP_COUNT, ROW_COUNT


def compute_linear_features(layout: Layout, linear: LinearTerms) -> Float32s:
    """A table with the features of the whole model and then those of the row. Unused rows are 0."""
    clauses, classes = layout.clauses, layout.variables.classes
    lengths, degrees = np.diff(clauses.offsets), np.diff(clauses.starts[::2])
    groups = np.repeat(np.arange(GROUP_COUNT), np.diff(clauses.group_starts))
    owners = np.repeat(np.arange(len(lengths)), lengths)
    totals = np.bincount(owners, linear.coefficients, len(lengths))
    forces = np.abs(linear.objective[:, 0])
    # Positive where the constraints' signs oppose the objective's, as in packing and covering.
    opposition = -np.sign(linear.objective[:, 0]) * np.diff(np.diff(clauses.starts))[::2].clip(
        -1, 1
    )
    in_group = np.bincount(groups, lengths, GROUP_COUNT) / max(1, layout.literal_count)
    of_model = [
        min(1.6, np.log(len(classes) / 1000) / 2),
        np.log((layout.literal_count + 1) / len(classes) / 5),
        *2 * np.sqrt(in_group[:HARD_GROUP_COUNT]),
        2 * np.sqrt(in_group[HARD_GROUP_COUNT:].sum()),
        2 * np.mean(forces > 0) - layout.weighted,
        np.log1p(forces[forces > 0].std()) if forces.any() else 0,
        opposition.mean(),
    ]

    rows = np.concatenate([classes, CLASS_COUNT + groups])
    member_counts = np.bincount(rows, minlength=ROW_COUNT)
    values_by_member = [  # Each feature has a value for each variable, and for each constraint.
        (np.log1p(degrees) - 1, np.log(lengths / 10)),
        (2 * np.abs(layout.variables.balance), 4 * linear.bounds[:, 0] / totals - 2),
        (np.log(0.3 + forces), np.log(totals / lengths)),
        (layout.variables.log_stiffness / 2, np.log1p(linear.bounds[:, 0]) / 2),
        (opposition, np.log1p(totals - linear.bounds[:, 0]) / 2),
    ]
    of_row = [
        np.log(np.maximum(member_counts, 1) / len(classes)) / 3,
        *(
            np.bincount(rows, np.concatenate(values), ROW_COUNT) / np.maximum(member_counts, 1)
            for values in values_by_member
        ),
    ]
    shapes = np.where(np.arange(ROW_COUNT) < CLASS_COUNT, 0, np.arange(ROW_COUNT) % CLASS_COUNT)
    of_row += [2.0 * (shapes == 2) - (shapes == 1), 2.0 * (shapes == 5) - (shapes == 4)]
    table = np.column_stack([np.tile(of_model, (ROW_COUNT, 1)), *of_row])
    return (table * (member_counts > 0)[:, None]).astype(np.float32)
