"""Formatting the values of a bench for table cells."""

from satlpa.benchmarking.display.numbers import format_percentage, format_significant
from satlpa.benchmarking.measures import MEASURES
from satlpa.benchmarking.summary import Estimate

MISSING = "-"
_MIN_DECIMALS = {"cost": 2, "score": 4}


def format_value(value: float | None, measure: str) -> str:
    """Format a `value` of `measure`."""
    if value is None:
        return MISSING
    if MEASURES[measure].is_binary:
        return format_percentage(value)
    digits = 2 if measure == "cost" else 3
    return format_significant(value, digits, _MIN_DECIMALS.get(measure, 0))


def format_interval(estimate: Estimate, measure: str) -> str:
    """Format the interval of `estimate`, a value of `measure`, or return "" if it has none."""
    if estimate.low is None:
        return ""
    return f"[{format_value(estimate.low, measure)}, {format_value(estimate.high, measure)}]"


def describe_intervals(formulas: list[int]) -> str:
    """Return the note on intervals. `formulas` has the formula count of each data set."""
    if max(formulas) == 1:
        return "Brackets hold 95% intervals over seeds."
    single = ", or over seeds for a single formula" if min(formulas) == 1 else ""
    return f"Brackets hold 95% intervals over formulas{single}."
