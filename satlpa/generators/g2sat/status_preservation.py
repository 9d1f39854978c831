"""Generating a formula that has its template's status and is about as hard.

Merging alone loses both. So G2SAT merges only some communities anew, and only clauses that the
status does not depend on. The rest goes through the augmentations. If the result is too easy, its
easy cores are weakened, as in HardSATGEN (Li et al., 2023), and then fewer communities are merged.
"""

import contextlib
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from satlpa.analysis.communities import find_communities
from satlpa.augmentations.rounds import Rounds
from satlpa.augmentations.settings import Augmentation
from satlpa.augmentations.subsumption import find_first_copies
from satlpa.common.seeds import derive_seed
from satlpa.formats.solution import Status
from satlpa.formula.combine import conjoin_formulas
from satlpa.formula.formula import Formula
from satlpa.formula.overlap import ClauseSet
from satlpa.formula.views import build_graph
from satlpa.generators.g2sat.hard_subformula import count_shuffled_conflicts, find_hard_subformula
from satlpa.generators.g2sat.signs import plant_model
from satlpa.runtime.jit.arrays import Bools, Int64s
from satlpa.solvers.cdcl import sat_queries
from satlpa.solvers.clause_arrays import ClauseArrays

MergeFunction = Callable[[Formula, int], Formula]
"""From some clauses and a seed to new clauses like them, over the same variables."""

_MERGED_FRACTIONS = (0.4, 0.25, 0.15, 0.08, 0.04, 0.0, 0.0, 0.0)
"""Of the template's clauses, in successive attempts."""
_AUGMENTATION = Augmentation.preset("diverse", renew=0.55, ve_share=0.01, max_growth=1.15)
_TARGET_CONFLICT_FRACTION, _TRIVIAL_CONFLICTS, _SHUFFLE_COUNT = 0.6, 20, 2
"""An output must take this fraction of its template's conflicts in each shuffle."""
_MAX_CORE_ROUNDS, _WEAKENED_FRACTION = 6, 0.3
"""The searches for an easy core, and the fraction of its merged clauses that gains a literal."""


class GenerationResult(NamedTuple):
    """An output, and the fraction of the template's clauses that were merged anew for it."""

    formula: Formula
    merged_fraction: float


class StatusPreservingGenerator:
    """Generates formulas with the status of one template."""

    def __init__(self, template: Formula) -> None:
        self._template, self._clauses = template, ClauseSet(template)
        self.hard = find_hard_subformula(template)
        self._target_conflicts = max(
            round(_TARGET_CONFLICT_FRACTION * self.hard.conflicts),
            min(_TRIVIAL_CONFLICTS, self.hard.conflicts),
        )
        self._clause_communities = _find_clause_communities(template)

    def generate_formula(self, merge: MergeFunction, seed: int) -> GenerationResult:
        """Return the first attempt that reaches the target conflicts, or else the hardest.

        Args:
            merge: Generates the clauses that replace the selected ones.
            seed: The seed of all attempts.
        """
        best, max_conflicts, previous_count = (
            GenerationResult(self._template, 0),
            -1,
            len(self._template) + 1,
        )
        for attempt, fraction in enumerate(_MERGED_FRACTIONS):
            attempt_seed = derive_seed(seed, "try", attempt)
            rng = np.random.default_rng(attempt_seed)
            replaced = self._select_communities(fraction, rng)
            count = int(np.count_nonzero(replaced))
            if count == previous_count and count:  # The last attempt had the same size.
                continue
            formula, previous_count = self._template.select(~replaced), count
            if count:
                merged = plant_model(
                    merge(self._template.select(replaced), attempt_seed),
                    self.hard.planted,
                    attempt_seed,
                )
                formula = self._weaken_easy_cores(formula, merged, rng)
            formula = (
                Rounds(formula, _AUGMENTATION, attempt_seed, away_from=self._clauses).run().formula
            )
            if (conflicts := self._measure_conflicts(formula, attempt_seed)) > max_conflicts:
                best, max_conflicts = (
                    GenerationResult(formula, count / len(self._template)),
                    conflicts,
                )
            if max_conflicts >= self._target_conflicts:
                break
        return best

    def _select_communities(self, fraction: float, rng: np.random.Generator) -> Bools:
        """Select the replaceable clauses of random communities, up to `fraction` of all."""
        ranks = rng.permutation(self._clause_communities.max() + 1)[self._clause_communities]
        candidates = np.flatnonzero(self.hard.replaceable & (self._template.lengths > 0))
        order = candidates[np.argsort(ranks[candidates], kind="stable")]
        return np.bincount(order[: int(fraction * len(ranks))], minlength=len(ranks)) > 0

    def _measure_conflicts(self, formula: Formula, seed: int) -> int:
        """Return the conflicts of the first shuffle of `formula` below the target, or that."""
        min_conflicts = self._target_conflicts
        for check in range(_SHUFFLE_COUNT):
            if min_conflicts == self._target_conflicts:
                min_conflicts = min(
                    min_conflicts,
                    count_shuffled_conflicts(formula, derive_seed(seed, check), min_conflicts),
                )
        return min_conflicts

    def _weaken_easy_cores(
        self, kept: Formula, merged: Formula, rng: np.random.Generator
    ) -> Formula:
        """Join `kept` and `merged`, weakening only the latter, so the template's core stays."""
        with contextlib.suppress(sat_queries.ConflictLimitError):
            for _ in range(_MAX_CORE_ROUNDS if self.hard.status == Status.UNSATISFIABLE else 0):
                core = np.array(
                    sat_queries.find_core(
                        ClauseArrays.from_formula(conjoin_formulas([merged, kept])),
                        self._target_conflicts,
                    )
                )
                merged_in_core = core[core < len(merged)]
                chosen = rng.permutation(merged_in_core)[
                    : int(np.ceil(_WEAKENED_FRACTION * len(merged_in_core)))
                ]
                merged = _weaken_clauses(merged, chosen, self.hard.planted, rng)
        whole = conjoin_formulas([kept, merged])
        return whole.select(find_first_copies(whole))


def _find_clause_communities(formula: Formula) -> Int64s:
    """Return each clause's community in the variable-clause graph of `formula`."""
    return find_communities(build_graph(formula, "vcg")).labels[formula.variables :]


def _weaken_clauses(
    formula: Formula, chosen: Int64s, planted: Bools, rng: np.random.Generator
) -> Formula:
    """Add to each `chosen` clause a literal true under `planted`, from a preceding clause."""
    ends = formula.offsets[chosen + 1]
    near = formula.literals[
        (formula.offsets[chosen] - rng.integers(1, 20, len(chosen))) % len(formula.literals)
    ]
    gained = np.abs(near) * np.where(planted[np.abs(near) - 1], 1, -1)
    offsets = formula.offsets + np.cumsum(np.bincount(chosen + 1, minlength=len(formula.offsets)))
    return Formula(np.insert(formula.literals, ends, gained), offsets, formula.variables)
