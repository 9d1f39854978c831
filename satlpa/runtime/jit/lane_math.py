"""Elementary functions of vectors, to about six digits."""

import math
from typing import Any

from satlpa.runtime.jit.decorators import inline
from satlpa.runtime.jit.lanes import from_exponent, maximum, minimum, to_exponent, truncate

_LN2 = math.log(2)
_SQRT2 = math.sqrt(2)


@inline
def clamp(x: Any, low: float, high: float) -> Any:
    """x, kept between two bounds."""
    return minimum(maximum(x, low), high)


@inline
def exp(x: Any) -> Any:
    """e ** x, with x clamped to [-60, 60]: a power of two, times a Taylor polynomial."""
    x = clamp(x, -60.0, 60.0)
    exponent = truncate(x * (1 / _LN2) + 127.5)
    r = x - (exponent - 127) * _LN2
    series = 1 + r * (1 + r * (1 / 2 + r * (1 / 6 + r * (1 / 24 + r * (1 / 120)))))
    return series * from_exponent(exponent)


@inline
def sigmoid(x: Any) -> Any:
    """1 / (1 + e ** -x)."""
    return 1 / (1 + exp(0 - x))


@inline
def log(x: Any) -> Any:
    """The logarithm of x = m 2 ** e > 0, from the series of 2 atanh((m - 1) / (m + 1))."""
    exponent = to_exponent(x * _SQRT2)
    power = from_exponent(exponent)
    r = (x - power) / (x + power)
    s = r * r
    return (exponent - 127) * _LN2 + r * (2 + s * (2 / 3 + s * (2 / 5 + s * (2 / 7))))
