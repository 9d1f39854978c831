"""Solving a part of the formula exactly, with the other variables fixed as in the incumbent.

A neighborhood grows at random from a violated soft clause, or from a variable on which the phase
hints and the incumbent differ. Its size adapts to what can be solved within a work limit.
"""

import numpy as np

from satlpa.runtime.jit.arrays import Bools, Int64s, compute_offsets
from satlpa.solvers.clause_arrays import ClauseArrays, expand_ranges
from satlpa.solvers.maxsat.core_guided import CoreSearch
from satlpa.solvers.time_slicing import SubsolverContext

_INITIAL_SIZE, _MIN_SIZE = 40, 8
_GROWTH_FACTOR, _SHRINK_FACTOR = 1.05, 0.8
_WORK_LIMIT_SECONDS = 0.03
_HINT_PROBABILITY = 0.3
"""How often a neighborhood grows from a variable that differs from its phase hint."""


class _WorkLimitError(Exception):
    """A neighborhood has used up `_WORK_LIMIT_SECONDS`."""


def search_neighborhoods(context: SubsolverContext, rng: np.random.Generator) -> None:
    """Improve the incumbent of `context`, which must have one, in neighborhoods from `rng`."""
    problem, size = context.problem, float(_INITIAL_SIZE)
    graph = _IncidenceGraph(problem)
    context.record_work(1e-7 * len(problem.literals))
    while (incumbent := context.get_incumbent()) is not None:
        center = _choose_center(context, graph, incumbent, rng)
        free = graph.draw_neighborhood(center, round(size), rng)
        subproblem = graph.restrict_problem(free, incumbent)
        context.record_work(5e-4 + 1e-7 * len(subproblem.literals) + 1e-8 * len(problem.literals))
        try:
            values = _solve_subproblem(subproblem, incumbent[free], context)
        except _WorkLimitError:
            size = max(_MIN_SIZE, size * _SHRINK_FACTOR)
            continue
        size = min(problem.variables, size * _GROWTH_FACTOR)
        changed = incumbent.copy()
        changed[free] = values
        context.update_incumbent(changed)


def _choose_center(
    context: SubsolverContext, graph: "_IncidenceGraph", incumbent: Bools, rng: np.random.Generator
) -> Int64s:
    """Return the variables that a neighborhood grows from."""
    problem, hints = context.problem, context.phase_hints
    differing_variables = np.flatnonzero(hints is not None and hints != incumbent)
    if len(differing_variables) and rng.random() < _HINT_PROBABILITY:
        return rng.choice(differing_variables, 1)
    violated = np.flatnonzero(problem.find_violated(incumbent) & (problem.lengths > 0))
    return graph.get_variables(rng.choice(violated, 1)) if len(violated) else np.zeros(1, np.int64)


def _solve_subproblem(subproblem: ClauseArrays, current: Bools, context: SubsolverContext) -> Bools:
    remaining_seconds = _WORK_LIMIT_SECONDS

    def record_work(seconds: float) -> None:
        nonlocal remaining_seconds
        context.record_work(seconds)
        if (remaining_seconds := remaining_seconds - seconds) < 0:
            raise _WorkLimitError

    search = CoreSearch(subproblem, record_work)
    search.update_upper_bound(subproblem.compute_cost(current))
    optimum = search.find_optimum(current)
    assert optimum is not None  # `current` violates no hard clause.
    return optimum


class _IncidenceGraph:
    """The clauses of each variable of `problem`."""

    def __init__(self, problem: ClauseArrays) -> None:
        self._problem, self._variables = problem, np.abs(problem.literals) - 1
        clause_indices = np.repeat(np.arange(len(problem.hard), dtype=np.int32), problem.lengths)
        self._clauses = clause_indices[np.argsort(self._variables, kind="stable")]
        self._offsets = compute_offsets(np.bincount(self._variables, minlength=problem.variables))

    def get_clauses(self, variables: Int64s) -> Int64s:
        return np.unique(self._clauses[expand_ranges(self._offsets, variables)])

    def get_variables(self, clauses: Int64s) -> Int64s:
        return np.unique(self._variables[expand_ranges(self._problem.offsets, clauses)])

    def draw_neighborhood(self, center: Int64s, size: int, rng: np.random.Generator) -> Int64s:
        """Draw up to `size` variables in layers, each a fraction of the last one's neighbors."""
        is_chosen = np.zeros(self._problem.variables, np.bool_)
        layer, fraction, remaining_count = center, rng.uniform(0.3, 1), size
        while remaining_count > 0 and len(layer):
            layer = rng.permutation(layer)[: min(remaining_count, 1 + int(fraction * len(layer)))]
            is_chosen[layer], remaining_count = True, remaining_count - len(layer)
            neighbors = self.get_variables(self.get_clauses(layer))
            layer = neighbors[~is_chosen[neighbors]]
        return np.flatnonzero(is_chosen)

    def restrict_problem(self, free: Int64s, values: Bools) -> ClauseArrays:
        """Return the problem on the variables `free`, renumbered, with the others at `values`."""
        local = self._problem.select(self.get_clauses(free))
        numbers = np.zeros(self._problem.variables, np.int32)
        numbers[free] = np.arange(1, len(free) + 1)
        variables, is_positive = np.abs(local.literals) - 1, local.literals > 0
        is_free = numbers[variables] > 0
        is_satisfied = local.count_literals((values[variables] == is_positive) & ~is_free) > 0
        literals = (np.sign(local.literals) * numbers[variables])[is_free]
        offsets = compute_offsets(local.count_literals(is_free))
        return ClauseArrays(len(free), literals, offsets, local.weights, local.hard).select(
            ~is_satisfied
        )
