"""Solving with trained weights, and optimising without any."""

from collections.abc import Callable, Iterable
from typing import Any, cast

import numpy as np

from satlpa.api.choices import CheckpointSolverSpec, MethodSolverSpec
from satlpa.api.replanning import Replanning
from satlpa.api.request import DEFAULT_FINISH, Request
from satlpa.augmentations.settings import Augmentation, declare_operation_keywords
from satlpa.common.errors import require
from satlpa.formats.partial_assignment import InitialAnswer
from satlpa.formula.constraint_model import Problem, as_problem, is_problem
from satlpa.runtime.files.streams import Location
from satlpa.search.result import Result
from satlpa.search.settings import AugOptions, Budget

Results = Result | list[Result] | Any
"""A `Result` for one formula, or a list for several. `Any` spares typed callers a cast."""


@declare_operation_keywords
def solve(
    formulas: Problem | Iterable[Problem],
    *,
    checkpoint: Location | None = None,
    model: str | type | None = None,
    device: str = CheckpointSolverSpec.device,
    threads: int = CheckpointSolverSpec.threads,
    restarts: int | None = None,
    steps: int | None = None,
    time_limit: float | None = None,
    strategy: str | None = None,
    simplify: bool = Request.simplify,
    finish: str | None = DEFAULT_FINISH,
    seed: int = Request.seed,
    initial: InitialAnswer | None = None,
    assumptions: Iterable[int | str] | None = None,
    target_cost: int | None = None,
    callback: Callable[[Result], object] | None = None,
    unguided: bool = False,
    project_only: bool = False,
    augment_first: bool = False,
    augmentation: Augmentation | None = None,
    preset: str | None = None,
    rounds: int | None = None,
    max_growth: float | None = None,
    **operations: float | None,
) -> Results:
    """Search with trained weights, by default the bundled ones.

    Args:
        formulas: A formula or constraint model, or a list of them, which gives a list of results.
        checkpoint: A file that `train` wrote, or "descent" or "recurrent" for bundled weights.
        model: The checkpoint's network, needed only if it is a class from outside satlpa.
        device: "cpu", "cuda" or "auto".
        threads: The number of parallel runs of the descent. 0 is one per core.
        restarts: The number of runs after the first. By default it follows the formula's size.
        steps: The length of each run. By default it follows the formula's size.
        time_limit: The seconds for each formula.
        strategy: How restarts differ, by default as suits the solver.
        simplify: Whether to search a simplified formula where that is likely to save time.
        finish: Which subsolvers join: "auto", "cdcl", "walksat", or "none" or None.
        seed: The seed of all random choices.
        initial: An earlier answer to start from, which may be partial or infeasible: a result, a
            solution file, signed literals, Booleans, or truth values by name or number.
        assumptions: Literals that must hold, as signed integers or as names such as "-stove".
        target_cost: The search ends at a feasible assignment of this cost or less.
        callback: Receives a `Result` for each improved feasible assignment of a single formula,
            possibly on another thread. It ends the search by returning True.
        unguided: With the strategy "aug", draw each augmentation at random.
        project_only: With "aug", map assignments back by rounding alone, without lifting.
        augment_first: With "aug", augment the first run too.
        augmentation: With "aug", the operations. This and the rest are as for `augment`.
        preset: A named set of operations.
        rounds: The number of rounds of operations.
        max_growth: The limit on the growth of an augmented formula.
        **operations: The probability and the share of single operations.

    >>> from satlpa import Formula
    >>> solve(Formula.from_clauses([[1, 2], [-1, 2], [1, -2]])).model
    [1, 2]
    """
    chosen = Augmentation.from_options(
        augmentation, preset, rounds=rounds, max_growth=max_growth, **operations
    )
    aug = AugOptions(chosen, unguided, project_only, augment_first)
    solver, budget = (
        CheckpointSolverSpec(checkpoint, device, threads, model),
        Budget(restarts, steps, time_limit),
    )
    request = Request(solver, budget, strategy, aug, simplify, finish, seed)
    return _run_request(formulas, request, Replanning(initial, assumptions, target_cost), callback)


@declare_operation_keywords
def optimize(
    formulas: Problem | Iterable[Problem],
    *,
    method: str | None = MethodSolverSpec.name,
    device: str = MethodSolverSpec.device,
    threads: int = MethodSolverSpec.threads,
    restarts: int | None = None,
    steps: int | None = None,
    time_limit: float | None = None,
    strategy: str | None = None,
    simplify: bool = Request.simplify,
    finish: str | None = DEFAULT_FINISH,
    seed: int = Request.seed,
    initial: InitialAnswer | None = None,
    assumptions: Iterable[int | str] | None = None,
    target_cost: int | None = None,
    callback: Callable[[Result], object] | None = None,
    unguided: bool = False,
    project_only: bool = False,
    augment_first: bool = False,
    augmentation: Augmentation | None = None,
    preset: str | None = None,
    rounds: int | None = None,
    max_growth: float | None = None,
    **operations: float | None,
) -> Results:
    """Search by a rule that needs no checkpoint.

    `method` is "adaptive", "adam" or "survey". By default it is "adaptive", after an attempt by
    surveys on a huge random formula. Every other argument is as for `solve`.

    >>> from satlpa import Formula
    >>> optimize(Formula.from_clauses([[1, 2], [-1, 2], [1, -2]])).model
    [1, 2]
    """
    chosen = Augmentation.from_options(
        augmentation, preset, rounds=rounds, max_growth=max_growth, **operations
    )
    aug = AugOptions(chosen, unguided, project_only, augment_first)
    solver, budget = MethodSolverSpec(method, threads, device), Budget(restarts, steps, time_limit)
    request = Request(solver, budget, strategy, aug, simplify, finish, seed)
    return _run_request(formulas, request, Replanning(initial, assumptions, target_cost), callback)


def _run_request(
    formulas: Problem | Iterable[Problem],
    request: Request,
    replanning: Replanning,
    callback: Callable[[Result], object] | None,
) -> Result | list[Result]:
    is_single = (
        is_problem(formulas) or isinstance(formulas, str) or not isinstance(formulas, Iterable)
    )
    problems = list(map(as_problem, [formulas] if is_single else cast("Iterable[Any]", formulas)))
    require(
        callback is None or callable(callback), f"callback must be a function, not {callback!r}"
    )
    require(
        callback is None or len(problems) <= 1,
        f"callback needs a single formula, but formulas has length {len(problems)}",
    )

    def report_improvement(result: Result) -> bool:
        answer = callback and callback(result)  # A count, as from a file's `write`, stops nothing.
        return answer is True or answer is np.True_

    portfolio, on_improvement = request.create_portfolio(), callback and report_improvement
    results = replanning.search_problems(portfolio, problems, request.seed, on_improvement)
    return results[0] if is_single else results
