"""Variable elimination (VE): replace the clauses of a variable by all their resolvents on it.

This is Davis and Putnam's rule: the result is satisfiable exactly if the input is. An empty
resolvent is kept. A variable is skipped if its resolvents would not fit the growth bound.
"""

from typing import NamedTuple

import numpy as np

from satlpa.augmentations.operation import Change, Scope
from satlpa.augmentations.resolution import TAUTOLOGY, write_resolvent
from satlpa.common.limits import MAX_CLAUSES, MAX_LITERALS
from satlpa.formats.extension import Extension, push_clause
from satlpa.formula.formula import Formula
from satlpa.formula.indexing import encode_literal
from satlpa.runtime.jit.arrays import Bools, Int8s, Int32s, Int64s, UInt64s
from satlpa.runtime.jit.decorators import inline, leaf_kernel
from satlpa.runtime.jit.random import draw_permutation

MAX_PAIRS = 1000
"""A variable with more pairs of clauses to resolve is skipped."""
_MAX_CONSECUTIVE_FAILURES = 20_000
"""After this many consecutive variables are skipped, the operation stops."""
_MAX_COST_NOISE = 4.0
"""In a walk, a variable's cost gets a random factor up to this, so that copies differ."""


def eliminate_variables(formula: Formula, scope: Scope) -> Change:
    """Eliminate `scope.share` of the variables that occur, chosen at random."""
    starts = formula.occurrences.starts
    used = np.flatnonzero(starts[2::2] > starts[:-2:2])
    order = used[draw_permutation(scope.rng, len(used))]
    if scope.is_old is not None:
        order = _rank_old_variables(formula, scope.is_old, scope.rng)
    elif scope.frugal:  # The cheapest first.
        counts = np.diff(starts).astype(np.int64)
        order = order[np.argsort(counts[2 * order] * counts[2 * order + 1], kind="stable")]
    elif scope.focus is not None:
        order = order[np.argsort(~scope.focus[order], kind="stable")]
    # Resolvents may be resolved again, so the arena is larger than the result.
    arena = _create_arena(
        formula, min(3 * (len(formula.literals) + scope.literal_capacity) + 2, MAX_LITERALS)
    )
    clauses, top, count = _eliminate_variables(
        *arena,
        len(formula),
        *formula.occurrences,
        order[~scope.frozen[order]] + 1,
        scope.compute_quota(len(used)),
        scope.literal_capacity,
        MAX_CLAUSES if scope.is_old is None else scope.clause_capacity,
        scope.frugal,
    )
    offsets = arena.offsets[: clauses + 1]
    whole = Formula.from_trusted_arrays(formula.variables, arena.literals[: offsets[-1]], offsets)
    return Change(
        whole.select(arena.alive[:clauses]), count, Extension.from_pushes(arena.stack[:top])
    )


class _Arena(NamedTuple):
    """The formula's clauses, and space for all resolvents. Only what is written takes memory."""

    literals: Int32s
    offsets: Int64s
    alive: Bools
    heads: Int32s
    """For each literal, its index in its latest resolvent, or -1."""
    links: Int32s
    """For each such index, the resolvent and the literal's previous index."""
    found: Int32s
    """Two rows, for the clauses of a variable's literals."""
    marks: Int8s
    stack: Int32s


def _create_arena(formula: Formula, size: int) -> _Arena:
    max_clause_count = len(formula) + size // 2 + MAX_PAIRS
    arena = _Arena(
        literals=np.empty(size, np.int32),
        offsets=np.empty(max_clause_count + 1, np.int64),
        alive=np.empty(max_clause_count, np.bool_),
        heads=np.full(2 * formula.variables, -1, np.int32),
        links=np.empty((size, 2), np.int32),
        found=np.empty((2, max_clause_count + 1), np.int32),
        marks=np.zeros(formula.variables + 1, np.int8),
        stack=np.empty(size + 3 * max_clause_count, np.int32),
    )
    arena.literals[: len(formula.literals)] = formula.literals
    arena.offsets[: len(formula) + 1] = formula.offsets
    arena.alive[: len(formula)] = True
    return arena


def _rank_old_variables(formula: Formula, is_old: Bools, rng: UInt64s) -> Int64s:
    """The variables of old clauses, by the resolvents that they take for each such clause.

    In random order, a walk would mostly eliminate the variables that it has just added, as they
    are the cheapest. Eliminating an old variable is the one change that no simplifier undoes.
    """
    in_old = formula.codes[np.repeat(is_old, formula.lengths)] >> 1
    old, counts = np.bincount(in_old), np.diff(formula.occurrences.starts).astype(float)
    candidates = np.flatnonzero(old)
    costs = (counts[::2] * counts[1::2])[candidates] / old[candidates]
    noise = _MAX_COST_NOISE ** (draw_permutation(rng, len(candidates)) / max(1, len(candidates)))
    return candidates[np.argsort(costs * noise, kind="stable")]


@inline
def _gather_clauses(
    x: int,
    starts: Int32s,
    clauses: Int32s,
    heads: Int32s,
    links: Int32s,
    alive: Bools,
    found: Int32s,
) -> int:
    """List a literal's live clauses, the input's and then its resolvents. Return how many."""
    count, link = 0, heads[x]
    for clause in clauses[starts[x] : starts[x + 1]]:
        found[count] = clause
        count += alive[clause]
    while link >= 0:
        found[count] = links[link, 0]
        count += alive[links[link, 0]]
        link = links[link, 1]
    return count


@leaf_kernel
def _eliminate_variables(
    literals: Int32s,
    offsets: Int64s,
    alive: Bools,
    heads: Int32s,
    links: Int32s,
    found: Int32s,
    marks: Int8s,
    stack: Int32s,
    count: int,
    starts: Int32s,
    clauses: Int32s,
    candidates: Int64s,
    quota: int,
    literal_capacity: int,
    clause_capacity: int,
    frugal: bool,
) -> tuple[int, int, int]:
    """Return how many clauses the arena then has, the top of its stack, and the eliminations."""
    size, arena, max_clause_count, top = offsets[count], len(literals), len(alive), 0
    eliminated, failure_count, remaining_visits = 0, 0, 10 * arena + 10_000
    for v in candidates:
        if eliminated == quota or remaining_visits < 0 or count + MAX_PAIRS > max_clause_count:
            break
        if (failure_count := failure_count + 1) > _MAX_CONSECUTIVE_FAILURES:
            break
        lists = starts, clauses, heads, links, alive
        positive = found[0][: _gather_clauses(encode_literal(v), *lists, found[0])]
        negative = found[1][: _gather_clauses(encode_literal(-v), *lists, found[1])]
        if len(positive) * len(negative) > MAX_PAIRS or len(positive) + len(negative) == 0:
            continue
        removed = 0
        for side in (positive, negative):
            for clause in side:
                removed += offsets[clause + 1] - offsets[clause]
        end, added, fits = size, 0, True
        for pair in range(len(positive) * len(negative)):
            a, b = positive[pair // len(negative)], negative[pair % len(negative)]
            first = literals[offsets[a] : offsets[a + 1]]
            second = literals[offsets[b] : offsets[b + 1]]
            fits = end + len(first) + len(second) <= arena
            if fits:
                remaining_visits -= len(first) + len(second)
                after = write_resolvent(first, second, v, marks, literals, end)
                if after != TAUTOLOGY:
                    end = after
                    added += 1
                    offsets[count + added] = end
                fits = end - size - removed <= literal_capacity
                fits &= not frugal or added <= len(positive) + len(negative)
                fits &= added - len(positive) - len(negative) <= clause_capacity
            if not fits:
                break
        if not fits:
            continue
        for side, witness in ((positive, v), (negative, -v)):
            for clause in side:
                alive[clause] = False
                top = push_clause(
                    stack, top, witness, literals[offsets[clause] : offsets[clause + 1]]
                )
        for resolvent in range(count, count + added):
            alive[resolvent] = True
            for i in range(offsets[resolvent], offsets[resolvent + 1]):
                links[i, 0], links[i, 1] = resolvent, heads[encode_literal(literals[i])]
                heads[encode_literal(literals[i])] = i
        literal_capacity -= end - size - removed
        clause_capacity -= added - len(positive) - len(negative)
        size, count = end, count + added
        eliminated, failure_count = eliminated + 1, 0
    return count, top, eliminated
