"""Rounds of operations, each drawn with its probability, under one growth bound."""

import math
import random
from collections import Counter

import numpy as np

from satlpa.augmentations.augmented import Augmented
from satlpa.augmentations.operation import Scope
from satlpa.augmentations.registry import OPERATIONS
from satlpa.augmentations.settings import GROWTH_ALLOWANCE, Augmentation
from satlpa.common.limits import MAX_CLAUSES, MAX_VARIABLES
from satlpa.common.seeds import derive_seed
from satlpa.formats.extension import Extension
from satlpa.formula.combine import conjoin_formulas
from satlpa.formula.formula import Formula
from satlpa.formula.overlap import ClauseSet
from satlpa.runtime.jit.arrays import Bools
from satlpa.runtime.jit.random import create_rng

_PAPER_OPERATIONS = ("up", "pl", "au", "ve", "cr", "sc")
"""Only these draw a random number at probability 0, so a new operation changes no seeded result."""
_SIZE_ALLOWANCE = 8
"""Clauses and variables that a formula may gain beyond `max_growth`, as a tiny one must."""
_STALL_WINDOW_ROUNDS, _MIN_RENEWED_FRACTION = 10, 0.015
"""A walk has stalled if this many rounds renew less than this fraction of the clauses."""
_RENEWAL_TOLERANCE, _ACCELERATION_FACTOR = 0.08, 4
"""If it first stalls further than the tolerance from its goal, it accelerates: it adds more
variables in a round by this factor, with no bound on their number."""
_ADDING_VARIABLES = ("xd", "va", "gd")
_EMPTY_FORMULA = Formula.from_trusted_arrays(0, np.empty(0, np.int32), np.zeros(1, np.int64))


class Rounds:
    """One augmentation in progress. It holds the hard clauses as plain CNF, apart from the soft."""

    def __init__(
        self,
        formula: Formula,
        settings: Augmentation,
        seed: int,
        focus: Bools | None = None,
        frugal: bool = False,
        away_from: ClauseSet | None = None,
    ) -> None:
        """The arguments are as in `augment`. A walk replaces the clauses `away_from`, if given."""
        self._original, self._settings, self._focus, self._frugal = formula, settings, focus, frugal
        self._operation_rng = random.Random(derive_seed(seed, "coins"))
        self._rng = create_rng(derive_seed(seed, "choices"))
        self._hard = formula.select_required_clauses()
        self._soft = formula.select(~formula.hard) if formula.weighted else _EMPTY_FORMULA
        self._frozen = self._soft.mask_used_variables()
        self._old = (away_from or ClauseSet(formula)) if settings.renewal else None
        self._is_old = self._find_old_clauses(self._hard)
        self._extensions: list[Extension] = []
        self._repairs: list[Extension] = []
        self._applied = Counter[str]()
        self._is_accelerated, self._previous_old_fraction = False, math.inf

    def run(self) -> Augmented:
        """Run the rounds. The result has no comments, unless nothing was applied."""
        for round_index in range(self._settings.rounds):
            for name, operation in OPERATIONS.items():
                is_open = len(self._soft) if operation.soft else True
                probability = self._settings.get_probability(name) if is_open else 0
                if (
                    probability or name in _PAPER_OPERATIONS
                ) and self._operation_rng.random() < probability:
                    self._apply_operation(name)
            if self._old and self._is_walk_finished(self._old, round_index):
                break
        if not self._applied:
            return Augmented.from_unchanged(self._original)
        lifting, repair = Extension.chain(self._extensions[::-1]), Extension.chain(self._repairs)
        return Augmented(
            self._build_formula(), self._original, lifting, dict(self._applied), repair
        )

    def _apply_operation(self, name: str) -> None:
        operation = OPERATIONS[name]
        change = operation.load()(
            self._soft if operation.soft else self._hard, self._create_scope(name)
        )
        if change.amount and not self._is_too_small(change.formula, operation.soft):
            if operation.soft:
                self._soft = change.formula
            else:
                self._hard, self._is_old = change.formula, self._find_old_clauses(change.formula)
            self._extensions.append(change.extension)
            self._repairs.append(change.repair)
            self._applied[name] += change.amount

    def _find_old_clauses(self, part: Formula) -> Bools | None:
        return self._old.contains_clauses(part) if self._old else None

    def _is_too_small(self, part: Formula, is_soft: bool) -> bool:
        """In a walk, `max_growth` also bounds how far the number of clauses may fall."""
        before, others = (self._soft, self._hard) if is_soft else (self._hard, self._soft)
        min_clause_count = len(self._original) / self._settings.max_growth
        return self._old is not None and len(part) < min(
            len(before), min_clause_count - len(others)
        )

    def _create_scope(self, name: str) -> Scope:
        original, hard, soft = self._original, self._hard, self._soft
        growth = self._settings.max_growth
        literals = min(int(growth * len(original.literals)) + GROWTH_ALLOWANCE, MAX_CLAUSES)
        self._frozen = _pad_mask(self._frozen, hard.variables)
        return Scope(
            self._settings.get_share(name)
            * (_ACCELERATION_FACTOR if self._is_accelerated and name in _ADDING_VARIABLES else 1),
            max(0, literals - len(hard.literals) - len(soft.literals)),
            self._frozen,
            self._rng,
            None if self._focus is None else _pad_mask(self._focus, hard.variables),
            self._frugal,
            max(0, int(growth * len(original)) + _SIZE_ALLOWANCE - len(hard) - len(soft)),
            MAX_VARIABLES
            if self._is_accelerated
            else min(int(growth * original.variables) + _SIZE_ALLOWANCE, MAX_VARIABLES),
            self._is_old,
        )

    def _is_walk_finished(self, old: ClauseSet, round_index: int) -> bool:
        """Whether, after this round, the walk has renewed enough or has stalled."""
        assert self._is_old is not None
        is_old = np.concatenate([self._is_old, old.contains_clauses(self._soft)])
        old_fraction = int(np.count_nonzero(is_old)) / max(1, min(len(is_old), len(self._original)))
        excess = old_fraction - (1 - self._settings.renewal)
        if round_index % _STALL_WINDOW_ROUNDS == 0:
            has_stalled, self._previous_old_fraction = (
                self._previous_old_fraction - old_fraction < _MIN_RENEWED_FRACTION,
                old_fraction,
            )
            if has_stalled and (self._is_accelerated or excess < _RENEWAL_TOLERANCE):
                return True
            self._is_accelerated |= has_stalled
        return excess <= 0

    def _build_formula(self) -> Formula:
        hard = self._hard
        if not self._original.weighted:
            return hard
        marks = np.zeros(len(hard), np.uint64), np.ones(len(hard), np.bool_)
        return conjoin_formulas(
            [
                Formula.from_trusted_arrays(hard.variables, hard.literals, hard.offsets, *marks),
                self._soft,
            ]
        )


def _pad_mask(mask: Bools, size: int) -> Bools:
    return (
        mask if len(mask) >= size else np.concatenate([mask, np.zeros(size - len(mask), np.bool_)])
    )
