"""Axes whose tick labels never overlap, for any range."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from satlpa.runtime.jit.arrays import Float64s

MIN_SECONDS = 1e-6
"""A shorter time is drawn as this one, since a logarithmic axis has no 0."""

_MAX_TICK_COUNT = 6
_MIN_DECADES, _NARROW_DECADES = 0.2, 0.75
"""A time axis spans at least the first. Below the second, its ticks are evenly spaced numbers."""
_PADDING = 0.05
_ROUND_FACTORS = ((1, 2, 5), (1, 3), (1,))
_CHARACTER_WIDTH = 0.034
"""As a fraction of the axis length."""
_POWER_LABEL_LENGTH = 6
_MARGIN = 0.16
"""How much longer an axis gets for its failures, which lie in the middle of that margin."""


def set_time_axis(axes: Any, side: str, seconds: Sequence[float] | Float64s) -> None:
    """Make the `side` "x" or "y" of `axes` logarithmic, with a range that covers `seconds`."""
    low, high = math.log10(np.min(seconds)), math.log10(np.max(seconds))
    padding = max(_PADDING * (high - low), (_MIN_DECADES - (high - low)) / 2)
    low, high = low - padding, high + padding
    axes.set(**{f"{side}scale": "log"})
    axis, ticks = getattr(axes, f"{side}axis"), _choose_time_ticks(low, high)
    as_powers = min(ticks) < 1e-4
    axis.set_ticks(ticks, [_format_power(tick) if as_powers else f"{tick:g}" for tick in ticks])
    axis.set_minor_formatter("")
    axes.set(**{f"{side}lim": (10**low, 10**high)})


def set_linear_axis(axes: Any, side: str, values: Float64s) -> None:
    """Make the `side` "x" or "y" of `axes` linear, with a range that covers `values`."""
    from matplotlib.ticker import MaxNLocator

    low, high = float(values.min()), float(values.max())
    high = high or 1
    padding = _PADDING * (high - low or high)
    low, high = low - padding, high + padding
    locator = MaxNLocator(4 if high < 1e5 else 3, integer=bool((values % 1 == 0).all()))
    ticks = [tick for tick in locator.tick_values(low, high) if max(0, low) <= tick <= high]
    digits = 7 if high < 1e7 else 4
    getattr(axes, f"{side}axis").set_ticks(ticks, [f"{tick:.{digits}g}" for tick in ticks])
    axes.set(**{f"{side}lim": (low, high)})


def set_count_axis(axes: Any, max_count: int) -> None:
    """Give the x axis of `axes` integer ticks from 0 to `max_count`."""
    from matplotlib.ticker import MaxNLocator

    axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5, 10]))
    axes.set_xlim(0, max_count * (1 + _PADDING / 2))


def set_log2_axis(axes: Any, counts: Sequence[int]) -> None:
    """Give the x axis of `axes` a base-2 scale, and label as many of `counts` as fit."""
    axes.set_xscale("symlog", base=2, linthresh=1, linscale=0.5)
    scale = axes.xaxis.get_transform()
    positions = scale.transform(np.array(counts, float))
    length = positions[-1] - positions[0]
    ticks = _select_fitting_ticks(counts, positions / length, [len(str(count)) for count in counts])
    axes.set_xticks(ticks, list(map(str, ticks)))
    axes.set_xticks([], minor=True)
    ends = [positions[0] - _PADDING * length, positions[-1] + _PADDING * length]
    axes.set_xlim(*scale.inverted().transform(np.array(ends)))


def add_margin(axes: Any, side: str, name: str) -> float:
    """Extend the `side` of `axes` by a line labelled `name` for missing values.

    Return the line's position.
    """
    axis = getattr(axes, f"{side}axis")
    scale = axis.get_transform()
    low, high = scale.transform(np.array(axis.get_view_interval()))
    beyond = high + (high - low) * _MARGIN * np.array([0.5, 1])
    line, end = scale.inverted().transform(beyond)
    axes.set(**{f"{side}lim": (axis.get_view_interval()[0], end)})
    (axes.axvline if side == "x" else axes.axhline)(line, color="0.5", linestyle=":", linewidth=1)
    # The name stands inside the panel, where it cannot meet a tick label.
    style = {"color": "0.35", "fontsize": "small", "transform": axes.transAxes}
    if side == "x":
        axes.text(0.99, 0.02, name, ha="right", va="bottom", rotation=90, **style)
    else:
        axes.text(0.02, 0.985, name, ha="left", va="top", **style)
    return float(line)


def _choose_time_ticks(low: float, high: float) -> list[float]:
    """Return round ticks between `10**low` and `10**high` whose labels fit."""
    from matplotlib.ticker import MaxNLocator

    if high - low < _NARROW_DECADES:
        choices = [MaxNLocator(_MAX_TICK_COUNT, steps=[1, 2, 5, 10]).tick_values(10**low, 10**high)]
    else:
        exponents = range(math.floor(low), math.ceil(high) + 1)
        choices = [[f * 10.0**e for e in exponents for f in factors] for factors in _ROUND_FACTORS]
        choices += [[10.0**e for e in exponents if e % step == 0] for step in (2, 3)]
    for choice in choices:
        ticks = [float(f"{tick:g}") for tick in choice if 10**low <= tick <= 10**high]
        lengths = [len(f"{t:g}") if ticks[0] >= 1e-4 else _POWER_LABEL_LENGTH for t in ticks]
        fitting = _select_fitting_ticks(ticks, np.log10(ticks) / (high - low), lengths)
        if fitting == ticks and len(ticks) <= _MAX_TICK_COUNT:
            break
    return fitting


def _select_fitting_ticks[Tick: (int, float)](
    ticks: Sequence[Tick], positions: Float64s, lengths: Sequence[int]
) -> list[Tick]:
    """Return the last of `ticks`, and the earlier ones whose labels do not overlap.

    `positions` are fractions of the axis, and `lengths` count the characters of the labels.
    """
    kept = [len(ticks) - 1]
    for index in reversed(range(len(ticks) - 1)):
        characters = 1 + (lengths[index] + lengths[kept[-1]]) / 2
        if positions[kept[-1]] - positions[index] >= _CHARACTER_WIDTH * characters:
            kept.append(index)
    return [ticks[index] for index in reversed(kept)]


def _format_power(tick: float) -> str:
    factor, exponent = map(float, f"{tick:e}".split("e"))
    times = "" if factor == 1 else rf"{factor:g}{{\times}}"
    return rf"$\mathdefault{{{times}10^{{{exponent:g}}}}}$"
