"""The measures by which solvers are ranked and compared. Light enough to import for `--help`."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from satlpa.common.errors import require


class Measure(NamedTuple):
    """A number that each run has. None of them is ever negative."""

    title: str
    higher_is_better: bool = False
    max_value: float = math.inf
    is_binary: bool = False
    """Whether a run has 0 or 1, so that the mean is shown as a percentage."""


MEASURES = {
    "cost": Measure("cost"),
    "score": Measure("score", higher_is_better=True, max_value=1.0),
    "satisfied": Measure("satisfied", higher_is_better=True, max_value=1.0, is_binary=True),
    "solved": Measure("solved", higher_is_better=True, max_value=1.0, is_binary=True),
    "seconds": Measure("seconds"),
    "par2": Measure("PAR-2"),
}


def validate_measures(names: str | Iterable[str]) -> list[str]:
    """Return `names` as a list without duplicates. Raise `UsageError` for an unknown name."""
    selected = list(dict.fromkeys([names] if isinstance(names, str) else names))
    for name in selected:
        require(name in MEASURES, f"a measure must be one of {', '.join(MEASURES)}, not {name!r}")
    return selected
