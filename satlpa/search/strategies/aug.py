"""Each restart runs on an augmented formula, guided by the clauses that stayed violated.

A clause's activity rises whenever a run ends with it violated. A restart resolves and eliminates
around the active clauses, and repeats them. With `unguided`, it augments at random.
"""

import dataclasses

import numpy as np

from satlpa.augmentations.augmented import Augmented
from satlpa.augmentations.pipeline import augment
from satlpa.augmentations.variants import Bases, Variant
from satlpa.formula.combine import conjoin_formulas
from satlpa.formula.formula import Formula
from satlpa.objective.cost import find_violated_clauses
from satlpa.runtime.jit.arrays import Float32s
from satlpa.search.settings import AugOptions
from satlpa.search.state import SearchState
from satlpa.search.strategies.interface import Outcome, Plan, Strategy

_ACTIVITY_DECAY = 0.9
_MAX_REPEATS = 4


class Aug(Strategy):
    changes_formula = True

    def __init__(self, state: SearchState, bases: Bases, options: AugOptions) -> None:
        super().__init__(state, bases, options)
        self._activities: dict[Variant, Float32s] = {}

    def plan_run(self, restart: int, seed: int) -> Plan:
        base, options = self.bases.get_variant(restart), self.options
        formula = base.augmented.formula
        if base not in self._activities and not options.unguided:
            self._activities[base] = np.zeros(len(base.formula), np.float32)
            if self.latest is not None:
                self._activities[base] += find_violated_clauses(formula, self.latest.assignment)
        if restart == 0 and not options.augment_first:
            base = base if options.unguided else Variant(base.augmented, options.project_only)
            return Plan(base, self.map_incumbent(base) if self.state.has_initial else None)
        if options.unguided:
            step = augment(formula, options.augmentation, seed, keep_comments=False)
        else:
            step = self._augment_guided(formula, self._activities[base], seed)
        return Plan(Variant(base.augmented.then(step), options.project_only))

    def observe_outcome(self, outcome: Outcome) -> None:
        super().observe_outcome(outcome)
        for base, activity in self._activities.items():
            activity *= _ACTIVITY_DECAY
            activity += find_violated_clauses(base.augmented.formula, outcome.assignment)

    def _augment_guided(self, formula: Formula, activity: Float32s, seed: int) -> Augmented:
        repeats = [activity > level + 0.5 for level in range(_MAX_REPEATS)]
        active = [formula.select(mask) for mask in repeats if mask.any()]
        focus = active[0].mask_used_variables() if active else None
        step = augment(formula, self.options.augmentation, seed, focus=focus, keep_comments=False)
        if self.options.augmentation and self.options.augmentation.renewal:
            return step  # Other variables have taken some of the numbers.
        # A repeat must not bring back a variable that has just been removed.
        present = step.formula.mask_used_variables()
        active = [clauses.select(clauses.mask_clauses_within(present)) for clauses in active]
        return dataclasses.replace(step, formula=conjoin_formulas([step.formula, *active]))
