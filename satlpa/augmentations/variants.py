"""A formula that a run works on in place of the original, and the mapping of its assignments."""

from collections.abc import Callable

import numpy as np

from satlpa.augmentations.augmented import Augmented
from satlpa.formula.formula import Formula
from satlpa.objective.rounding import round_probabilities
from satlpa.runtime.jit.arrays import Bools, Float64s

MappedAssignments = tuple[list[Bools], Float64s]
"""Assignments to the original formula, and the probabilities that they were rounded from."""


class Variant:
    """An augmented or simplified formula, renumbered so that every variable occurs."""

    is_original = False

    def __init__(self, augmented: Augmented, project_only: bool = False) -> None:
        self.augmented, self._project_only = augmented, project_only
        self.formula, self._original_indices = augmented.formula.compact()

    def map_forward(self, probabilities: Float64s) -> Float64s:
        """Map the original's `probabilities` to this formula, which must have no new variable."""
        return probabilities[self._original_indices]

    def map_back(self, assignment: Bools, probabilities: Float64s | None) -> MappedAssignments:
        """Map `assignment`, which was rounded from `probabilities` if given, to the original.

        Lifting is exact for models. For other assignments it can be better to round, as the paper
        does, with 0.5 for each variable that was deleted.
        """
        variable_count, original = self.augmented.formula.variables, self.augmented.original
        known = np.full(variable_count, np.nan)
        known[self._original_indices] = assignment if probabilities is None else probabilities
        known = known[: original.variables]
        projected = np.where(np.isnan(known), 0.5, known)
        rounded = round_probabilities(original, projected)
        if self._project_only:
            return [rounded], projected
        values = np.zeros(variable_count, np.bool_)
        values[self._original_indices] = assignment
        lifted = self.augmented.lift(values)
        return [rounded, lifted], np.where(np.isnan(known), lifted, known)


class Original(Variant):
    """The formula itself."""

    is_original = True

    def __init__(self, formula: Formula) -> None:
        self.augmented, self.formula = Augmented.from_unchanged(formula), formula

    def map_forward(self, probabilities: Float64s) -> Float64s:
        return probabilities

    def map_back(self, assignment: Bools, probabilities: Float64s | None) -> MappedAssignments:
        return [assignment], assignment.astype(float) if probabilities is None else probabilities


class Bases:
    """The `variants` that restarts cycle through. `create_later` replaces them after run 0."""

    def __init__(
        self, variants: list[Variant], create_later: Callable[[], list[Variant]] | None = None
    ) -> None:
        self._first, self._variants, self._create_later = variants[0], variants, create_later
        self.covering_run_count = 3 if create_later else min(3, len(variants))
        """After this many runs, every variant has had one."""

    def get_variant(self, restart: int) -> Variant:
        """Return the variant for run number `restart`."""
        if restart and self._create_later:
            self._variants, self._create_later = self._create_later(), None
        return self._variants[restart % len(self._variants)] if restart else self._first
