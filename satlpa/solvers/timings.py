"""What one step of each solver takes on one core. `make timings` measures the table.

Budgets without a time limit use this table and not a clock, so that their results repeat.
"""

import json
from pathlib import Path
from typing import NamedTuple

from satlpa.formula.formula import Formula

TABLE = Path(__file__).with_name("timings.json")
_HALF_CACHED_VARIABLES = 500_000
"""The size at which `cache_penalty` counts half."""


class Timing(NamedTuple):
    """The parts of a step's time, in seconds."""

    fixed: float = 0.0
    per_variable: float = 0.0
    per_literal: float = 0.0
    per_degree: float = 0.0
    """For each clause that the average variable is in."""
    cache_penalty: float = 0.0
    """By how many times its own length a step grows once nothing is in the cache."""

    def estimate_seconds(self, formula: Formula) -> float:
        """Estimate the seconds of a step on `formula`."""
        variables, literals = formula.variables, len(formula.literals)
        cached = self.fixed + self.per_variable * variables + self.per_literal * literals
        cached += self.per_degree * literals / max(1, variables)
        missing = variables / (variables + _HALF_CACHED_VARIABLES)
        return cached * (1 + self.cache_penalty * missing)


TIMINGS = {name: Timing(**parts) for name, parts in json.loads(TABLE.read_text()).items()}


def get_timing(name: str, like: str = "adam") -> Timing:
    """Return the row of the solver `name`, or that of `like` if it has not been measured."""
    return TIMINGS.get(name, TIMINGS[like])
