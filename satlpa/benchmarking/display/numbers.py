"""Numbers for people to read, with enough digits that a small one never looks like 0."""

import math

_MIN_FIXED_POINT_VALUE = 1e-6


def format_significant(value: float, digits: int = 3, decimals: int = 0) -> str:
    """Format `value` with at least `digits` significant digits and `decimals` decimals.

    >>> [format_significant(value) for value in (0.000123456, 0.4, 9.999, 12345.6, 0, 2.5e-9)]
    ['0.000123', '0.400', '10.0', '12346', '0', '2.50e-09']
    """
    if value == 0:
        return "0"
    rounded = f"{value:.{digits - 1}e}"
    if abs(value) < _MIN_FIXED_POINT_VALUE:
        return rounded
    exponent = int(rounded.partition("e")[2])
    return f"{value:.{max(decimals, digits - 1 - exponent)}f}"


def format_percentage(fraction: float) -> str:
    """Format `fraction` as a percentage, which reads 0% or 100% only if it is exact.

    >>> [format_percentage(share) for share in (0, 0.00004, 0.5, 2 / 3, 0.99996, 1)]
    ['0%', '0.004%', '50%', '66.7%', '99.996%', '100%']
    """
    distance = 100 * min(abs(fraction), abs(1 - abs(fraction)))
    decimals = max(1, -math.floor(math.log10(distance))) if distance > _MIN_FIXED_POINT_VALUE else 1
    return f"{100 * fraction:.{decimals}f}".removesuffix(".0") + "%"
