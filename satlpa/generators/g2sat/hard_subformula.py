"""What generation learns about a template by solving it: its status, and what it may replace."""

import contextlib
import statistics
from typing import NamedTuple

import numpy as np

from satlpa.augmentations.shuffling import shuffle_formula
from satlpa.formats.solution import Status
from satlpa.formula.formula import Formula
from satlpa.generators.g2sat.signs import find_low_cost_assignment
from satlpa.runtime.jit.arrays import Bools
from satlpa.solvers.cdcl import sat_queries
from satlpa.solvers.cdcl.cadical import measure_effort
from satlpa.solvers.clause_arrays import ClauseArrays

_DECISION_CONFLICT_LIMIT, _CORE_CONFLICT_LIMIT, _HARDNESS_CONFLICT_LIMIT = 50_000, 100_000, 20_000
"""Budgets in conflicts, so that the result does not depend on the machine."""
_FULL_BUDGET_MAX_LITERALS, _MIN_BUDGET_FRACTION = 100_000, 0.1
"""A conflict takes longer in a larger formula, so its budgets shrink, down to this fraction."""
_SHUFFLE_COUNT = 3


class HardSubformula(NamedTuple):
    """Any clauses that `planted` satisfies may be substituted for the `replaceable` ones."""

    status: Status
    conflicts: int
    """CaDiCaL's median on the shuffled template, up to a limit."""
    replaceable: Bools
    planted: Bools
    """A model, or else an assignment that violates few clauses of the core."""


def count_shuffled_conflicts(formula: Formula, seed: int, conflict_limit: int) -> int:
    """Return CaDiCaL's conflicts, up to `conflict_limit`, on `formula` shuffled by `seed`."""
    return measure_effort(shuffle_formula(formula, seed).formula, conflict_limit).conflicts


def find_hard_subformula(template: Formula) -> HardSubformula:
    """Solve `template`, and find the clauses that its status does not depend on.

    Those are all clauses if it is satisfiable, those outside a core if it is unsatisfiable, and
    none if it is undecided.
    """
    fraction = min(1, max(_MIN_BUDGET_FRACTION, _FULL_BUDGET_MAX_LITERALS / len(template.literals)))
    first, conflict_limit = (
        measure_effort(template, round(fraction * _DECISION_CONFLICT_LIMIT)),
        round(fraction * _HARDNESS_CONFLICT_LIMIT),
    )
    replaceable, planted = np.zeros(len(template), np.bool_), np.zeros(template.variables, np.bool_)
    if first.satisfiable is None:
        return HardSubformula(first.status, conflict_limit, replaceable, planted)
    draws = (
        count_shuffled_conflicts(template, seed, conflict_limit) for seed in range(_SHUFFLE_COUNT)
    )
    conflicts = round(statistics.median(draws))
    if first.model is not None:
        return HardSubformula(first.status, conflicts, ~replaceable, first.model)
    with contextlib.suppress(sat_queries.ConflictLimitError):
        core = sat_queries.find_core(
            ClauseArrays.from_formula(template), round(fraction * _CORE_CONFLICT_LIMIT)
        )
        replaceable = np.bincount(core, minlength=len(template)) == 0
        if len((kept := template.select(~replaceable)).literals):
            planted = find_low_cost_assignment(kept, 0)
    return HardSubformula(first.status, conflicts, replaceable, planted)
