"""Keeping only satisfiable or unsatisfiable formulas, and knowing which a generated one is."""

import time
from collections.abc import Callable, Iterator

from satlpa.common.errors import SatlpaError, require
from satlpa.formats.origin import STATUS_NOTE, parse_origins
from satlpa.formats.solution import Status
from satlpa.formula.constraint_model import Problem
from satlpa.formula.formula import Formula
from satlpa.generators.families.registry import FAMILIES, LABELS
from satlpa.solvers.cdcl.cadical import decide_satisfiability


def requires_satisfiable(only: str, index: int) -> bool:
    """Whether `only` admits a satisfiable formula at this index, or else an unsatisfiable one."""
    return only == "sat" or (only == "balanced" and index % 2 == 0)


def select_formula(
    draw: Callable[[int], Formula],
    description: str,
    index: int,
    only: str | None,
    attempts: int,
    time_limit: float,
    certain: bool = False,
) -> Formula:
    """The first of `draw(0)`, `draw(1)`, ... that `only` admits, with a comment on its origin.

    `description` and `index` go into the comment. `attempts` and `time_limit` are as in `generate`.
    With `certain`, each draw has the requested status by construction.
    """
    require(only in (None, *LABELS), f"only must be one of {', '.join(LABELS)}, not {only!r}")
    require(time_limit > 0, f"time_limit must be positive, not {time_limit}")
    # `formats/origin.py` reads this comment.
    comment = f"satlpa generate {description}, index {index}" + (f", only {only}" if only else "")
    if only is None or certain:
        formula = draw(0)
        return formula.with_comments([comment, *formula.comments])
    expected = requires_satisfiable(only, index)
    draws = _draw_and_decide(draw, only, attempts, time_limit)
    return next(f for f, satisfiable in draws if satisfiable == expected).with_comments([comment])


def select_pair(
    draw: Callable[[int], Formula], window_size: int, attempts: int, time_limit: float
) -> tuple[Formula, Formula]:
    """A satisfiable and an unsatisfiable draw, from one window of `window_size` attempts."""
    found: dict[bool, Formula] = {}
    draws = enumerate(_draw_and_decide(draw, "balanced", attempts, time_limit))
    while len(found) < 2:
        attempt, (formula, satisfiable) = next(draws)
        if attempt % window_size == 0:
            found.clear()
        found.setdefault(satisfiable, formula)
    return found[True], found[False]


def _draw_and_decide(
    draw: Callable[[int], Formula], only: str, attempts: int, time_limit: float
) -> Iterator[tuple[Formula, bool]]:
    """Yield each draw and whether it is satisfiable. Exceeding either limit is an error."""
    deadline = time.monotonic() + time_limit
    for attempt in range(attempts):
        formula = draw(attempt)
        satisfiable = decide_satisfiability(formula.select_required_clauses(), deadline)
        # Skipping an undecided formula would tie the output to the machine's speed.
        if satisfiable is None:
            raise SatlpaError(
                f"gave up on --only {only} after {time_limit:g} s and {attempt + 1} attempt(s): "
                "raise --time-limit, or change the parameters"
            )
        yield formula, satisfiable
    reason = "did not give both statuses" if only == "balanced" else f"were not {only}"
    raise SatlpaError(
        f"gave up on --only {only}: {attempts} formulas {reason}. "
        "Change the parameters, or raise --attempts"
    )


def get_generated_status(formula: Problem) -> Status | None:
    """The status that follows from the comments of `generate`, if any does."""
    for status in (Status.SATISFIABLE, Status.UNSATISFIABLE):
        if f"{STATUS_NOTE} {status}" in formula.comments:
            return status
    for family, _, index, only in parse_origins(formula.comments):
        entry = FAMILIES.get(family)
        if entry and not only:
            only = "balanced" if entry.has_twins else "sat" if entry.satisfiable else None
        if only:
            return Status.SATISFIABLE if requires_satisfiable(only, index) else Status.UNSATISFIABLE
    return None
