"""Dividing the time among subsolvers, so that more goes to those with recent gains."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

_REWARD_WEIGHT = 2.0
"""The weight that subsolvers with gains divide among them. The base weights sum to about 1."""
_IDLE_DECAY_SECONDS = 0.2
"""A base weight begins to shrink after about this long without a gain."""
_GAIN_MEMORY_FRACTION = 0.2
"""A gain decays over this fraction of the elapsed time."""
_TIER_RATIO = 1000
"""A gain this many times the latest one came from a heavier tier of weights, and is dropped."""


@dataclass
class _Account:
    virtual_runtime: float
    """The sum of its slices' seconds, each divided by its weight at the time."""
    gain: float = 0.0
    seconds: float = 0.0
    idle_seconds: float = 0.0
    recency: float = 0.0
    """1 after a slice with a gain, from where it decays."""


class ProportionalShareScheduler:
    """A subsolver's weight is its base weight, plus a reward for its recent gain per second."""

    def __init__(self) -> None:
        self._accounts: dict[str, _Account] = {}
        self._elapsed_seconds = 0.0

    def select_subsolver(self, latencies: Mapping[str, float]) -> str:
        """Return the key of `latencies` with the least sum of its value and its virtual runtime."""
        kept = {name: self._accounts[name] for name in latencies if name in self._accounts}
        minimum = min((account.virtual_runtime for account in kept.values()), default=0.0)
        self._accounts = {name: kept.get(name, _Account(minimum)) for name in latencies}
        return min(
            latencies, key=lambda name: self._accounts[name].virtual_runtime + latencies[name]
        )

    def record_slice(self, name: str, base_weight: float, seconds: float, gain: float) -> None:
        """Charge the subsolver `name` for `seconds`, in which it closed the gap by `gain`."""
        self._elapsed_seconds += seconds
        decay = math.exp(-seconds / (_GAIN_MEMORY_FRACTION * self._elapsed_seconds + 1e-9))
        for account in self._accounts.values():
            account.gain *= 0 if 0 < _TIER_RATIO * gain < account.gain else decay
            account.seconds, account.recency = decay * account.seconds, decay * account.recency
        own = self._accounts[name]
        own.gain, own.seconds = own.gain + gain, own.seconds + seconds
        own.recency, own.idle_seconds = (
            (1, 0) if gain else (own.recency, own.idle_seconds + seconds)
        )
        rates = {key: each.gain / (each.seconds + 1e-9) for key, each in self._accounts.items()}
        reward = rates[name] and _REWARD_WEIGHT * own.recency * rates[name] / sum(rates.values())
        weight = base_weight / math.sqrt(1 + own.idle_seconds / _IDLE_DECAY_SECONDS) + reward
        own.virtual_runtime += seconds / weight
