"""The strategies whose restarts differ in their starting point or noise, not in their formula."""

import numpy as np

from satlpa.augmentations.variants import Variant
from satlpa.objective.rounding import round_probabilities
from satlpa.runtime.jit.arrays import Bools, Float64s
from satlpa.search.strategies.interface import Plan, Strategy

_OUTPUT_DEVIATION = 0.1
"""The standard deviation of the paper's N(0, 0.01), whose 0.01 is read as a variance."""


class Noop(Strategy):
    """Every run has the same input, so only the solver's own noise makes them differ."""

    repeats_input = True


class Plain(Strategy):
    """Each restart begins from uniformly random probabilities."""

    def choose_start(self, base: Variant, restart: int, seed: int) -> Float64s | None:
        return np.random.default_rng(seed).random(base.formula.variables) if restart else None


class InputNoise(Plain):
    """Each restart begins from a random assignment."""

    def choose_start(self, base: Variant, restart: int, seed: int) -> Float64s | None:
        return (
            None if (start := super().choose_start(base, restart, seed)) is None else start.round()
        )


class Noise(Strategy):
    """Every run starts from the sigmoid of standard normal logits, as in the paper's Table 2."""

    def choose_start(self, base: Variant, restart: int, seed: int) -> Float64s:
        logits = np.random.default_rng(seed).standard_normal(base.formula.variables)
        return 1 / (1 + np.exp(-logits))


class Chain(Strategy):
    """Each restart begins from the output of the run before it."""

    is_sequential = True

    def choose_start(self, base: Variant, restart: int, seed: int) -> Float64s | None:
        return None if self.latest is None else base.map_forward(self.latest.probabilities)


class FromBest(Noop):
    """Every run starts from the incumbent, as those of a finisher do."""

    def choose_start(self, base: Variant, restart: int, seed: int) -> Float64s | None:
        return self.map_incumbent(base)


class OutputNoise(Strategy):
    """There is only one run. Each restart rounds its output again, after Gaussian noise."""

    def plan_run(self, restart: int, seed: int) -> Plan | Bools:
        if self.latest is None:
            return super().plan_run(restart, seed)
        output = self.latest.probabilities
        noise = np.random.default_rng(seed).normal(0, _OUTPUT_DEVIATION, len(output))
        original = self.bases.get_variant(0).augmented.original
        return round_probabilities(original, np.clip(output + noise, 0, 1))
