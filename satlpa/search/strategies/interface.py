"""The interface between the restart loop and any strategy."""

from typing import ClassVar, NamedTuple

import numpy as np

from satlpa.augmentations.variants import Bases, Variant
from satlpa.runtime.jit.arrays import Bools, Float64s
from satlpa.search.settings import AugOptions
from satlpa.search.state import SearchState


class Plan(NamedTuple):
    """The formula of one run, and its starting probabilities unless the solver chooses them."""

    variant: Variant
    start: Float64s | None = None


class Outcome(NamedTuple):
    """A run's last assignment to the original formula, and its probabilities before rounding."""

    assignment: Bools
    probabilities: Float64s


class Strategy:
    """Plans the restarts on one formula, and observes their outcomes."""

    is_sequential: ClassVar[bool] = False
    """Whether each restart needs the outcome of the one before."""
    repeats_input: ClassVar[bool] = False
    """Whether restarts differ only in their seed."""
    changes_formula: ClassVar[bool] = False
    """Whether each restart has a formula of its own."""

    def __init__(self, state: SearchState, bases: Bases, options: AugOptions) -> None:
        self.state, self.bases, self.options = state, bases, options
        self.latest: Outcome | None = None

    def plan_run(self, restart: int, seed: int) -> Plan | Bools:
        """Return run number `restart`, counted from 0, or an assignment that replaces it."""
        base = self.bases.get_variant(restart)
        if restart == 0 and self.state.has_initial:
            return Plan(base, self.map_incumbent(base))
        return Plan(base, self.choose_start(base, restart, seed))

    def map_incumbent(self, base: Variant) -> Float64s | None:
        """Return the incumbent, if there is one, as starting probabilities on `base`."""
        if (incumbent := self.state.incumbent) is None:
            return None
        padding = 0, base.augmented.original.variables - len(incumbent)  # An encoding has more.
        return base.map_forward(np.pad(incumbent.astype(float), padding, constant_values=0.5))

    def choose_start(self, base: Variant, restart: int, seed: int) -> Float64s | None:
        """Return the starting probabilities of run number `restart` on `base`, if any."""
        return None

    def observe_outcome(self, outcome: Outcome) -> None:
        """Record the `outcome` of the latest run."""
        self.latest = outcome
