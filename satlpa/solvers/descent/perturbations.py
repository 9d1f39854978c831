"""The perturbations that the evolution strategy tries, whose covariance is learned too.

Good settings lie along narrow ridges: a larger step size may work only with lighter weights.
Isotropic perturbations show only the way back to the ridge. So, as in CMA-ES (Hansen and
Ostermeier, 2001), they narrow in directions that harm both schedules of an antithetic pair.

`log_scale_matrix` is the logarithm of the symmetric matrix that turns standard normal draws into
perturbations. It has a dimension for each parameter of each kind of row, and 0 is isotropic.
"""

import numpy as np

from satlpa.runtime.jit.arrays import Float32s
from satlpa.solvers.descent.layout import Layout
from satlpa.solvers.descent.parameters import (
    HARD_GROUP_COUNT,
    KIND_COUNT,
    KNOTS,
    PARAMETER_COUNT,
    ROW_COUNT,
    ROW_KINDS,
    VIOLATION_DECAY,
    ParameterSpace,
)

_SHARED_DEVIATION, _ROW_DEVIATION = 0.26, 0.04
"""Of the perturbations that the rows of a kind share, and of each row's own."""
_LINEAR_ROW_DEVIATION = 0.12
"""The groups of linear constraints differ more from each other than those of clauses."""
_TERM_SCALES = {False: (1.0, 0.2, 0.1, 0.1), True: (1.0, 0.6, 0.4, 0.8)}
"""By whether the formula is weighted. A run on CNF mostly ends before its schedule matters."""
_SCALE_LEARNING_RATE, _SCALE_DECAY = 0.02, 0.001


def create_isotropic_scale(space: ParameterSpace) -> Float32s:
    """The `log_scale_matrix` that learning starts from."""
    return np.zeros((len(space.kinds),) * 2, np.float32)


class Perturbations:
    """Changes of a schedule's terms for one run, in pairs of opposite sign."""

    def __init__(
        self, layout: Layout, log_scale_matrix: Float32s, count: int, rng: np.random.Generator
    ) -> None:
        self._log_scale_matrix, self._pair_count = log_scale_matrix, count // 2
        self._mask, space = _find_active_dimensions(layout), layout.space
        logs, axes = np.linalg.eigh(log_scale_matrix)
        shape = len(KNOTS), 1 + ROW_COUNT
        draws = rng.standard_normal((*shape, len(logs), self._pair_count), np.float32)
        self._level_draws = draws[0, 0] * self._mask[:, None]
        scaled = np.zeros((*shape, KIND_COUNT, PARAMETER_COUNT, self._pair_count), np.float32)
        scaled[:, :, space.kinds, space.columns] = (
            (axes * np.exp(logs)) @ axes.T @ draws * self._mask[:, None]
        )
        shared, own = scaled[:, 0, ROW_KINDS], scaled[:, 1 + np.arange(ROW_COUNT), ROW_KINDS]
        term_scales = np.array(_TERM_SCALES[layout.weighted], np.float32)[:, None, None, None]
        row_deviation = _ROW_DEVIATION if layout.linear is None else _LINEAR_ROW_DEVIATION
        changes = term_scales * (_SHARED_DEVIATION * shared + row_deviation * own)
        self.changes: Float32s = np.concatenate([changes, -changes], axis=3)
        """Of shape [terms, rows, parameters, count]."""

    def compute_direction(self, utilities: Float32s) -> Float32s:
        """Where the terms should move, given the `utilities` of the perturbations."""
        return self.changes @ utilities / (_SHARED_DEVIATION * self._pair_count)

    def compute_scale_update(self, utilities: Float32s) -> Float32s:
        """The change of `log_scale_matrix` for these `utilities`, which keeps its volume."""
        pair_utilities = utilities[: self._pair_count] + utilities[self._pair_count :]
        change = (self._level_draws * pair_utilities) @ self._level_draws.T / self._pair_count
        change -= np.diag(self._mask * (change.trace() / self._mask.sum()))
        return _SCALE_LEARNING_RATE * change - _SCALE_DECAY * self._log_scale_matrix


def _find_active_dimensions(layout: Layout) -> Float32s:
    """1 for the dimensions that have an effect on `layout`, and 0 for the others."""
    starts, space = layout.clauses.group_starts, layout.space
    has_kind = np.array([True, starts[HARD_GROUP_COUNT] > 0, starts[-1] > starts[HARD_GROUP_COUNT]])
    is_multiplier_column = (space.kinds == 0) & (space.columns <= VIOLATION_DECAY)
    uses_those = layout.has_binary if layout.linear is None else layout.weighted
    return np.where(is_multiplier_column, uses_those, has_kind[space.kinds]).astype(np.float32)
