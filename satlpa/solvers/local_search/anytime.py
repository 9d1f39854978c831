"""The local searches of the portfolio, as generators that yield estimates of their seconds."""

import itertools
from collections.abc import Iterator
from typing import Protocol

from satlpa.common.seeds import derive_seed
from satlpa.formula.formula import Formula
from satlpa.formula.linear import LinearConstraints
from satlpa.objective.cost import compute_score, find_violated_clauses
from satlpa.objective.majority import compute_majority_assignment
from satlpa.runtime.jit.arrays import Bools
from satlpa.solvers.interface import Run
from satlpa.solvers.local_search.walksat import WalkSat
from satlpa.solvers.local_search.weighting.search import SLICE_SECONDS, run_weighting_search
from satlpa.solvers.local_search.weighting.state import WeightingParameters

_PARAMETER_SETS = (
    WeightingParameters(1.0, 1.001, 50, random_walk_probability=0.1, tabu_tenure=2),
    WeightingParameters(10.0, 1.001, 50, random_walk_probability=0.02, tabu_tenure=3),
    WeightingParameters(1.0, 1.0015, 15, random_walk_probability=0.4, tabu_tenure=0),
    WeightingParameters(1.0, 1.001, 50, random_walk_probability=0.01, tabu_tenure=4),
)
"""No one set suits all formulas, so the runs cycle through these."""
_INITIAL_SLICE_LIMIT, _SLICE_LIMIT_GROWTH = 30, 1.2
"""The first run has at least this many slices, and each later one this factor more."""
_RUN_EXTENSION = 2.5
"""A run lasts at least this many times as long as it took to find its best assignment."""
_LITERALS_PER_SLICE = 100_000
"""Merging an assignment of a formula this large takes about a tenth of a slice."""
_FLIPS_PER_VARIABLE = 30
"""Hard clauses that need more flips of WalkSAT are left to the other subsolvers."""
_WALKSAT_SLICE_SECONDS = 0.02
_REPAIR_SLICE_COUNT, _LITERALS_PER_REPAIR_SLICE = 8, 200_000
"""A repair gets this many slices, and one more for each so many literals."""


class SharedState(Protocol):
    """The part of the portfolio's `SearchState` that a local search uses."""

    formula: Formula
    linear: LinearConstraints | None
    incumbent: Bools | None

    @property
    def digest(self) -> str: ...

    @property
    def has_initial(self) -> bool: ...

    def update_incumbent(self, assignment: Bools, found_by: str) -> None: ...


def restart_weighting_search(state: SharedState, seed: int) -> Iterator[float]:
    """Make endless runs of the weighting search on `state`, with seeds derived from `seed`."""
    formula, name = state.formula, "weighting"
    for number in itertools.count():
        start = state.incumbent
        if start is None or number % 3 == 1:
            start = compute_majority_assignment(formula)
        run_seed = derive_seed(seed, state.digest, name, number)
        parameters = _PARAMETER_SETS[number % len(_PARAMETER_SETS)]
        slice_limit = _INITIAL_SLICE_LIMIT * _SLICE_LIMIT_GROWTH**number
        run = run_weighting_search(formula, start, parameters, run_seed, state.linear)
        for slice_count, (current, best) in enumerate(run):
            if best is not None:
                state.update_incumbent(best, name)
                slice_limit = max(slice_limit, _RUN_EXTENSION * slice_count)
            elif slice_count % (1 + len(formula.literals) // _LITERALS_PER_SLICE) == 0:
                state.update_incumbent(current, name)  # It may be better in some region.
            yield SLICE_SECONDS
            if slice_count > slice_limit:
                break


def repair_incumbent(state: SharedState, seed: int) -> Iterator[float]:
    """Briefly flip variables of the required constraints that the incumbent of `state` violates.

    Soft constraints are ignored, so the first feasible assignment is near the incumbent. The random
    choices are derived from `seed`.
    """
    hard, linear = state.formula.select_required_clauses(), state.linear
    linear = linear and linear.select(linear.hard)
    start = compute_majority_assignment(hard) if state.incumbent is None else state.incumbent
    slice_count = _REPAIR_SLICE_COUNT + len(hard.literals) // _LITERALS_PER_REPAIR_SLICE
    run_seed = derive_seed(seed, state.digest, "repair")
    run = run_weighting_search(hard, start, _PARAMETER_SETS[-1], run_seed, linear)
    for current, _ in itertools.islice(run, slice_count):
        if is_feasible := not compute_score(hard, current, linear).cost:
            state.update_incumbent(current, "repair")
        yield SLICE_SECONDS
        if is_feasible:
            return


def run_feasibility_search(state: SharedState, seed: int) -> Iterator[float]:
    """Make one run of WalkSAT on the hard clauses of `state`, with a seed derived from `seed`.

    The other subsolvers take seconds to satisfy many hard clauses, even if those are easy.
    """
    solver, hard = WalkSat(), state.formula.select_required_clauses()
    run_seed = derive_seed(seed, state.digest, solver.name)
    start = state.incumbent if state.has_initial else None
    start = compute_majority_assignment(hard) if start is None else start
    run = Run(hard, run_seed, _FLIPS_PER_VARIABLE * hard.variables, start.astype(float))
    for candidates in solver.execute_run(run):
        for values in (candidate.assignment for candidate in candidates):
            if values is not None and not find_violated_clauses(hard, values).any():
                state.update_incumbent(values, solver.name)
        yield _WALKSAT_SLICE_SECONDS
