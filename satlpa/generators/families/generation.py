"""Drawing a formula from any family."""

import functools
import inspect
import random
from collections.abc import Mapping
from typing import Any, NamedTuple

from satlpa.common.arguments import check_keywords, to_builtin_types
from satlpa.common.errors import require
from satlpa.common.limits import check_size
from satlpa.common.seeds import create_seed, derive_seed
from satlpa.formula.formula import Formula
from satlpa.generators.families.parameters import Value, ValueRange
from satlpa.generators.families.registry import DEFAULT_ATTEMPTS, DEFAULT_TIME_LIMIT, FAMILIES
from satlpa.generators.families.selection import requires_satisfiable, select_formula, select_pair

_ATTEMPTS_PER_SIZE = 100
"""Some values of a range may never give the requested status, so they are redrawn after this."""


def generate(
    family: str,
    *,
    seed: int | None = None,
    index: int = 0,
    only: str | None = None,
    attempts: int = DEFAULT_ATTEMPTS,
    time_limit: float = DEFAULT_TIME_LIMIT,
    **parameters: Any,
) -> Any:
    """Formula number `index` of a seed, from a family with its command line's parameters.

    The result is a `Formula`, or a `ConstraintModel` for a family with linear constraints.

    Args:
        family: The name of a family, as listed below.
        seed: The seed of the sequence of formulas. None means a new one.
        index: The formula's index in that sequence.
        only: With "sat" or "unsat", formulas are drawn until a solver proves that status.
            "balanced" means "sat" at an even `index` and "unsat" at an odd one. In a weighted
            formula, this is about the hard clauses.
        attempts: The most formulas to draw for `only`.
        time_limit: The most seconds to spend on `only`.
        **parameters: The family's parameters. A number may be a range with both its ends, such as
            `n=(10, 40)` or `n="10:40"`.

    >>> generate("rand", n=100, m=430, seed=1)
    <Formula: 100 variables, 430 clauses>
    """
    entry = FAMILIES[family]
    names = [parameter.name for parameter in entry.parameters]
    check_keywords(family, parameters, [*names, *_SHARED_KEYWORDS])
    given = {
        name: value for name, value in to_builtin_types(parameters).items() if value is not None
    }
    arguments = _check_arguments(family, given)
    require(
        not entry.satisfiable or only in (None, "sat"),
        f"every formula of {family} is satisfiable, so --only {only} cannot be met",
    )
    seed = create_seed() if seed is None else seed
    shown = given | {
        name: value for name, value in arguments.items() if isinstance(value, ValueRange)
    }
    settings = ", ".join(f"{name} {value}" for name, value in sorted(shown.items()))
    in_pairs = only == "balanced" or (entry.has_twins and not only)
    stream = _DrawSequence(
        family, tuple(arguments.items()), seed, index // 2 if in_pairs else index
    )

    def draw(attempt: int) -> Formula:
        if entry.has_twins:
            return stream.draw(attempt, satisfiable=requires_satisfiable(only or "balanced", index))
        return (
            _select_balanced_pair(stream, attempts, time_limit)[index % 2]
            if in_pairs
            else stream.draw(attempt)
        )

    description, certain = (
        f"{family}: {settings}, seed {seed}",
        in_pairs or entry.has_twins or entry.satisfiable,
    )
    return select_formula(draw, description, index, only, attempts, time_limit, certain)


class _DrawSequence(NamedTuple):
    """The draws from which one formula is chosen, or one pair."""

    family: str
    arguments: tuple[tuple[str, Value], ...]
    seed: int
    number: int

    def draw(self, attempt: int, **more: bool) -> Formula:
        ranges = derive_seed(self.seed, "ranges", self.number, attempt // _ATTEMPTS_PER_SIZE)
        seed = derive_seed(self.seed, self.family, self.number, attempt)
        return FAMILIES[self.family].load()(
            seed, **_draw_arguments(dict(self.arguments), ranges), **more
        )


@functools.lru_cache(maxsize=1)  # The other formula of the pair is usually requested next.
def _select_balanced_pair(
    stream: _DrawSequence, attempts: int, time_limit: float
) -> tuple[Formula, Formula]:
    """Both get the same values from the ranges, so that a size says nothing about the status."""
    return select_pair(stream.draw, _ATTEMPTS_PER_SIZE, attempts, time_limit)


def _check_arguments(family: str, given: Mapping[str, Any]) -> dict[str, Value]:
    """A checked value or range for each of the family's parameters."""
    parameters = FAMILIES[family].parameters
    missing = [p.name for p in parameters if p.required and p.name not in given]
    require(not missing, f"{family} needs {' and '.join(missing)}")
    arguments = {p.name: p.check_value(given.get(p.name)) for p in parameters}
    if "ratio" in arguments:
        require("m" in given or "ratio" in given, f"{family} needs m or ratio")
        require("m" not in given or "ratio" not in given, f"{family} takes m or ratio, not both")
    return arguments


def _draw_arguments(arguments: Mapping[str, Value], seed: int) -> dict[str, Any]:
    """The arguments of a family's function: a value from each range, and `m` for a ratio."""
    values: dict[str, Any] = dict(arguments)
    if spans := {name: value for name, value in values.items() if isinstance(value, ValueRange)}:
        rng = random.Random(seed)
        values |= {name: span.draw(rng) for name, span in spans.items()}
    if (ratio := values.pop("ratio", None)) is not None:
        check_size(clauses=ratio * values["n"])
        values["m"] = round(ratio * values["n"])
    return values


def _format_families_help() -> str:
    """The families and their parameters, as `help(generate)` shows them."""
    lines = ["The families, and their parameters:"]
    for name, entry in FAMILIES.items():
        lines += ["", f"{name}: {entry.summary}"]
        for p in entry.parameters:
            default = "required" if p.required else f"default {p.derived or p.default}"
            lines.append(f"    {p.name}: {p.help} ({p.allowed}; {default})")
    return "\n".join(lines)


_SHARED_KEYWORDS = list(generate.__kwdefaults__ or ())
generate.__doc__ = f"{inspect.getdoc(generate)}\n\n{_format_families_help()}"
