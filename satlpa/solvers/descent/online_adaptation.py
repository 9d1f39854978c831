"""Adaptation during a search: schedules and restarts that do better pass on their settings.

The first schedule of a run has the proposed settings, and each later one a larger mutation of them.
On a family that the proposal does not suit, some schedule still does well, and the others copy it.
"""

import numpy as np

from satlpa.runtime.jit.arrays import Float32s
from satlpa.solvers.descent.parameters import KIND_COUNT, PARAMETER_COUNT, ROW_KINDS

MAX_DEVIATION = 0.15
"""The standard deviation of the last schedule's random offsets."""
_REPLACEMENT_FACTOR, _REPLACEMENT_MARGIN = 3.0, 3.0
"""A schedule is replaced at this factor times the best cost, plus this margin. Smaller gaps say
little: a lane that is stuck at cost 1 looks better than one that is about to find a model."""
_ELITE_COUNT, _REPLACEMENT_DEVIATION = 3, 0.1
_LEARNING_RATE, _RETENTION = 0.3, 0.8


def compute_mutation_scales(schedule_count: int) -> Float32s:
    """For each schedule, how far it departs from the proposal: from 0 to 1."""
    return (np.arange(schedule_count, dtype=np.float32) / np.float32(schedule_count - 1)) ** 1.5


def compute_utilities(*keys: Float32s) -> Float32s:
    """From 1 for the entry with the least `keys` to -1, by rank. Ties are equal, and the sum is 0.

    >>> compute_utilities(np.array([0, 0, 5]), np.array([9, 7, 1])).tolist()
    [0.0, 1.0, -1.0]
    """
    order, count = np.lexsort(keys[::-1]), len(keys[0])
    in_order = np.array(keys)[:, order]
    ranks = np.append(0, (in_order[:, 1:] != in_order[:, :-1]).any(axis=0).cumsum())
    utilities = np.empty(count, np.float32)
    utilities[order] = count - ranks.searchsorted(ranks, "right") - ranks.searchsorted(ranks)
    return utilities / np.float32(count - 1)


class Population:
    """The schedules of one run. `settings` has the shape [knots, rows, parameters, schedules]."""

    def __init__(
        self, proposed: Float32s, parameter_offset: Float32s | None, rng: np.random.Generator
    ) -> None:
        self._rng, self._mean = rng, proposed.mean(axis=-1, keepdims=True)
        count = proposed.shape[-1]
        deviations = MAX_DEVIATION * compute_mutation_scales(count)
        self.settings = proposed + self._draw_offsets(count) * deviations
        if parameter_offset is not None:
            self.settings += parameter_offset

    def replace_worst_schedules(self, recent_costs: Float32s) -> bool:
        """Replace those with high `recent_costs` by mutated elites. Return whether any was."""
        threshold = _REPLACEMENT_FACTOR * recent_costs.min() + _REPLACEMENT_MARGIN
        worst = np.flatnonzero(recent_costs > threshold)
        if len(worst):
            elites = np.argsort(recent_costs, kind="stable")[: -len(worst)][:_ELITE_COUNT]
            copies = self.settings[..., np.resize(elites, len(worst))]
            self.settings[..., worst] = copies + _REPLACEMENT_DEVIATION * self._draw_offsets(
                len(worst)
            )
        return len(worst) > 0

    def compute_parameter_update(self, best_costs: Float32s) -> Float32s:
        """The next run's `parameter_offset`: the mean offset, weighted towards low `best_costs`."""
        count = len(best_costs)
        weights = _RETENTION / count + compute_utilities(best_costs) * (_LEARNING_RATE * 4 / count)
        return (self.settings - self._mean) @ weights[:, None]

    def _draw_offsets(self, count: int) -> Float32s:
        """Standard normal numbers that the rows of a kind share."""
        return self._rng.standard_normal((KIND_COUNT, PARAMETER_COUNT, count), np.float32)[
            ROW_KINDS
        ]
