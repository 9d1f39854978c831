"""Letting the incomplete searches work on the constraints that are recovered from a formula."""

import math
import time

from satlpa.analysis.recovery.model import RecoveredModel, load_recovery_kernels, recover_model
from satlpa.analysis.recovery.screening import may_have_encodings
from satlpa.augmentations.augmented import Augmented
from satlpa.augmentations.variants import Bases, MappedAssignments, Original, Variant
from satlpa.objective.cost import compute_score
from satlpa.runtime.jit.arrays import Bools, Float64s
from satlpa.search.state import SearchState
from satlpa.solvers.preprocessing import create_simplified_bases

_MAX_TIME_FRACTION = 0.6


def recover_constraints(state: SearchState, time_limit: float) -> None:
    """Set `state.recovered` where that pays, within a part of `time_limit` seconds.

    The time counts towards that of `state`, except for loading kernels.
    """
    if state.model is None and may_have_encodings(state.formula):
        load_recovery_kernels()
        started = time.perf_counter()
        state.recovered = recover_model(state.formula, _MAX_TIME_FRACTION * time_limit)
        state.add_elapsed_time(time.perf_counter() - started)


class RecoveredBases(Bases):
    """The variants of a recovered `model`. Runs on them also need `model.linear`.

    A model without linear constraints is simplified, with `seed`, for up to `time_limit` seconds.
    """

    def __init__(self, model: RecoveredModel, seed: int, time_limit: float = math.inf) -> None:
        self._model = model
        self._bases = (
            Bases([Original(model.formula)])
            if model.linear
            else create_simplified_bases(model.formula, seed, time_limit)
        )
        self.covering_run_count = self._bases.covering_run_count

    def get_variant(self, restart: int) -> Variant:
        return _RecoveredVariant(self._model, self._bases.get_variant(restart))


class _RecoveredVariant(Variant):
    """A `variant` of the recovered `model`, as a variant of the original formula."""

    def __init__(self, model: RecoveredModel, variant: Variant) -> None:
        self.augmented, self.formula = Augmented.from_unchanged(model.original), variant.formula
        self._model, self._variant = model, variant

    def map_forward(self, probabilities: Float64s) -> Float64s:
        return self._variant.map_forward(probabilities[self._model.original_indices])

    def map_back(self, assignment: Bools, probabilities: Float64s | None) -> MappedAssignments:
        assignments, probabilities = self._variant.map_back(assignment, probabilities)
        completed = list(map(self._model.complete_assignment, assignments))
        mapped = completed[-1].astype(float)
        mapped[self._model.original_indices] = probabilities
        return completed, mapped


class RecoveredState:
    """A view of `state` for a local search, in the variables of the recovered `model`."""

    def __init__(self, state: SearchState, model: RecoveredModel) -> None:
        self._state, self._model, self.has_initial = state, model, state.has_initial
        self.formula, self.linear, self.digest = model.formula, model.linear, state.digest

    @property
    def incumbent(self) -> Bools | None:
        incumbent = self._state.incumbent
        return None if incumbent is None else incumbent[self._model.original_indices]

    def update_incumbent(self, assignment: Bools, found_by: str) -> None:
        """Complete `assignment` and pass it on with `found_by`, if it may beat the incumbent."""
        best = self._state.score
        if best is None or compute_score(self.formula, assignment, self.linear) < best:
            self._state.update_incumbent(self._model.complete_assignment(assignment), found_by)
