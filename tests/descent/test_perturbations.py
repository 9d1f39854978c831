import numpy as np

from satlpa.solvers.descent.clause_layout import build_layout
from satlpa.solvers.descent.online_adaptation import compute_utilities
from satlpa.solvers.descent.parameters import CLAUSAL_SPACE, NOISE, STEP_SIZE
from satlpa.solvers.descent.perturbations import Perturbations, create_isotropic_scale
from tests.descent.cases import FORMULAS


def test_perturbations_come_to_follow_a_ridge():
    """On this ridge, the step size and the noise may be anything, as long as they are equal."""
    layout, matrix, rng = (
        build_layout(FORMULAS["ternary"]),
        create_isotropic_scale(CLAUSAL_SPACE),
        np.random.default_rng(0),
    )
    for _ in range(300):
        perturbations = Perturbations(layout, matrix, 16, rng)
        level = perturbations.changes[0, 0]
        matrix += perturbations.compute_scale_update(
            compute_utilities(abs(level[STEP_SIZE] - level[NOISE]))
        )
    level = Perturbations(layout, matrix, 400, rng).changes[0, 0]
    assert np.corrcoef(level[STEP_SIZE], level[NOISE])[0, 1] > 0.8
    assert abs(matrix.trace()) < 1e-3
