"""Making a generated formula harder, by exchanging signs.

Merged clauses contradict each other locally, so a solver refutes most outputs at once; HardSATGEN
(Li et al., 2023) reports the same. An exchange puts not x where x was in one clause, and x where
not x was in another. It keeps each literal's count, and the VIG and the VCG as they are.

First WalkSAT finds a good assignment, and the few clauses that it violates are repaired or dropped.
That assignment is then a model, called the hidden one. Next, CaDiCaL solves the formula again and
again, and exchanges rule out each model that it finds. There are two kinds of attempt:

- A constrained attempt makes many exchanges that all keep the hidden model, and so satisfiability.
- An unconstrained attempt makes one arbitrary exchange, so the formula may become unsatisfiable.

The next attempt starts from the result, if that is satisfiable and takes no fewer conflicts.
"""

import numpy as np

from satlpa.augmentations.subsumption import find_first_copies
from satlpa.common.seeds import derive_seed
from satlpa.formula.formula import Formula
from satlpa.formula.hashing import create_table, find_slot, hash_clause, insert_hash
from satlpa.formula.indexing import encode_literal
from satlpa.objective.cost import find_violated_clauses
from satlpa.runtime.jit.allocation import empty
from satlpa.runtime.jit.arrays import Bools, Int32s, Int64s, UInt64s
from satlpa.runtime.jit.decorators import inline, kernel
from satlpa.runtime.jit.random import create_rng, draw_integer, draw_permutation
from satlpa.search.portfolio import Portfolio
from satlpa.search.settings import Budget
from satlpa.solvers.cdcl.cadical import measure_effort
from satlpa.solvers.registry import create_solver

_MIN_TARGET_CONFLICTS, _MAX_TARGET_CONFLICTS = 50, 2000

_FLIPS_PER_LITERAL = 20
"""WalkSAT gets this many flips for each literal of the formula, up to `_MAX_FLIPS`."""
_MAX_FLIPS = 10**7
_TYPICAL_DEGREE = 200
"""A flip costs more if its variable is in more clauses than this, so there are fewer flips."""

_MAX_ATTEMPTS = 200
"""The attempts in one round."""
_LITERALS_PER_ROUND = 1_000_000
"""A large formula gets fewer attempts, so that CaDiCaL reads at most this many literals a round."""
_TRIVIAL_CONFLICTS = 15
"""One round is enough, unless every variant so far was solved within this many conflicts."""
_MAX_ROUNDS = 6

_EARLY_FRACTION = 0.75
"""In this first part of a round, most attempts are constrained. After it, none is."""
_UNCONSTRAINED_INTERVAL = 8
"""In the first part, one attempt in this many is unconstrained."""
_EXCHANGES_PER_CLAUSE = 0.01
"""A constrained attempt makes this many exchanges for each clause of the formula."""
_DRAWS_PER_CLAUSE = 30
"""How often a literal and a partner are drawn for a clause before it is skipped."""

_NO_MODEL = np.zeros(0, np.bool_)
_USED = -1


def compute_target_conflicts(template: Formula) -> int:
    """Return CaDiCaL's conflicts on `template`, clamped to the range of targets."""
    return max(_MIN_TARGET_CONFLICTS, measure_effort(template, _MAX_TARGET_CONFLICTS).conflicts)


def increase_hardness(formula: Formula, target_conflicts: int, seed: int) -> Formula:
    """Return the first variant that takes `target_conflicts`, or else the hardest one found.

    Args:
        formula: The merged formula.
        target_conflicts: The number of CaDiCaL's conflicts at which to stop.
        seed: The seed of WalkSAT and of the exchanges.
    """
    if len(formula) == 0:
        return formula
    rng = create_rng(derive_seed(seed, "signs"))
    hidden = find_low_cost_assignment(formula, seed)
    repaired = _copy_with_exchanges(formula, hidden, hidden, len(formula), rng)
    current = hardest = repaired.select(~find_violated_clauses(repaired, hidden))
    model, current_conflicts, max_conflicts = hidden, 0, -1
    attempt_count = min(_MAX_ATTEMPTS, _LITERALS_PER_ROUND // len(formula.literals))
    for attempt in range(_MAX_ROUNDS * attempt_count):
        early = attempt % attempt_count < _EARLY_FRACTION * attempt_count
        if early and (attempt + 1) % _UNCONSTRAINED_INTERVAL != 0:
            count = 1 + int(_EXCHANGES_PER_CLAUSE * len(current))
            variant = _copy_with_exchanges(current, model, hidden, count, rng)
        else:
            variant = _copy_with_exchanges(current, model, _NO_MODEL, 1, rng)
        outcome = measure_effort(variant, target_conflicts)
        if outcome.conflicts > max_conflicts:
            hardest, max_conflicts = variant, outcome.conflicts
        if max_conflicts >= target_conflicts or (
            attempt >= attempt_count and max_conflicts > _TRIVIAL_CONFLICTS
        ):
            break
        if outcome.model is not None and outcome.conflicts >= current_conflicts:
            current, model, current_conflicts = variant, outcome.model, outcome.conflicts
            if find_violated_clauses(current, hidden).any():
                hidden = model
    return hardest


def plant_model(formula: Formula, model: Bools, seed: int) -> Formula:
    """Make `model` satisfy `formula`, by exchanges or else by negations that `seed` selects."""
    if not find_violated_clauses(formula, model).any():
        return formula
    repaired = _copy_with_exchanges(
        formula, model, model, len(formula), create_rng(derive_seed(seed, "plant"))
    )
    violated, literals = (
        np.flatnonzero(find_violated_clauses(repaired, model)),
        repaired.literals.copy(),
    )
    literals[
        repaired.offsets[violated]
        + np.random.default_rng(seed).integers(repaired.lengths[violated])
    ] *= -1
    planted = Formula.from_trusted_arrays(formula.variables, literals, formula.offsets)
    return planted.select(find_first_copies(planted))


def find_low_cost_assignment(formula: Formula, seed: int) -> Bools:
    """Return the best assignment of a short WalkSAT run on `formula` with `seed`."""
    variables = formula.codes >> 1
    degree = np.mean(np.bincount(variables)[variables])
    flips = min(_FLIPS_PER_LITERAL * len(formula.literals), _MAX_FLIPS)
    budget = Budget(0, 1 + int(flips * min(1, _TYPICAL_DEGREE / degree)))
    hidden = (
        Portfolio(create_solver("walksat"), "noop", budget).search([formula], seed)[0].assignment
    )
    assert hidden is not None
    return hidden


def _copy_with_exchanges(
    formula: Formula, target: Bools, preserved: Bools, count: int, rng: UInt64s
) -> Formula:
    """Return a copy of `formula` after `_exchange_signs`."""
    literals = formula.literals.copy()
    _exchange_signs(literals, formula.offsets, *formula.occurrences, target, preserved, count, rng)
    return Formula.from_trusted_arrays(formula.variables, literals, formula.offsets)


@inline
def _count_true_literals(literals: Int32s, offsets: Int64s, clause: int, values: Bools) -> int:
    true = 0
    for i in range(offsets[clause], offsets[clause + 1]):
        true += values[abs(literals[i]) - 1] == (literals[i] > 0)
    return true


@inline
def _negate_variable(literals: Int32s, offsets: Int64s, clause: int, variable: int) -> None:
    for i in range(offsets[clause], offsets[clause + 1]):
        literals[i] *= -1 if abs(literals[i]) == variable else 1


@kernel
def _exchange_signs(
    literals: Int32s,
    offsets: Int64s,
    starts: Int32s,
    clauses: Int32s,
    target: Bools,
    preserved: Bools,
    count: int,
    rng: UInt64s,
) -> None:
    """Make up to `count` exchanges in place.

    If `target` violates some clauses, each exchange makes one of those true. Otherwise each makes
    a clause false, by negating its only true literal. Both clauses of an exchange must end up true
    under `preserved`, unless that is empty. No clause takes part twice, and none becomes a copy of
    another. `starts` and `clauses` say where each literal occurs.
    """
    true_counts, known = empty(len(offsets) - 1, np.int32), create_table(2 * len(offsets))
    for clause in range(len(true_counts)):
        insert_hash(known, hash_clause(literals, offsets[clause], offsets[clause + 1]))
        true_counts[clause] = _count_true_literals(literals, offsets, clause, target)
    breaking = true_counts.min() > 0
    for clause in draw_permutation(rng, len(true_counts)):
        if count == 0 or true_counts[clause] != (1 if breaking else 0):
            continue
        for _ in range(_DRAWS_PER_CLAUSE):
            literal = literals[
                offsets[clause] + draw_integer(rng, offsets[clause + 1] - offsets[clause])
            ]
            is_true = target[abs(literal) - 1] == (literal > 0)
            partners = clauses[
                starts[encode_literal(-literal)] : starts[encode_literal(-literal) + 1]
            ]
            if len(partners) == 0 or is_true != breaking:
                continue
            partner = partners[draw_integer(rng, len(partners))]
            if true_counts[partner] == _USED:
                continue
            if _try_exchange(literals, offsets, clause, partner, abs(literal), preserved, known):
                true_counts[clause] = true_counts[partner] = _USED
                count -= 1
                break


@inline
def _try_exchange(
    literals: Int32s,
    offsets: Int64s,
    clause: int,
    partner: int,
    variable: int,
    preserved: Bools,
    known: UInt64s,
) -> bool:
    """Negate `variable` in two clauses, unless one would violate `preserved` or be `known`."""
    allowed = True
    for c in (clause, partner):
        _negate_variable(literals, offsets, c, variable)
        allowed &= len(preserved) == 0 or _count_true_literals(literals, offsets, c, preserved) > 0
    first = hash_clause(literals, offsets[clause], offsets[clause + 1])
    second = hash_clause(literals, offsets[partner], offsets[partner + 1])
    allowed &= first != second and known[find_slot(known, second)] == 0
    if allowed and insert_hash(known, first):
        insert_hash(known, second)
        return True
    for c in (clause, partner):
        _negate_variable(literals, offsets, c, variable)
    return False
