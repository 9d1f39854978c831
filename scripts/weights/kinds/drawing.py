"""Drawing sizes, seeds and formulas of the package's own families from one random generator."""

import math
from random import Random
from typing import Any

import satlpa


def draw_size(rng: Random, minimum: float, maximum: float) -> int:
    """A whole number that is uniform on a logarithmic scale, so that small ones are commoner."""
    return round(math.exp(rng.uniform(math.log(minimum), math.log(maximum))))


def draw_seed(rng: Random) -> int:
    return rng.getrandbits(48)


def draw_from_family(rng: Random, name: str, **parameters: Any) -> satlpa.Formula:
    return satlpa.generate(name, seed=draw_seed(rng), **parameters)


def draw_k_sat(rng: Random, k: int, n: int, ratio: float) -> satlpa.Formula:
    return draw_from_family(rng, "rand", k=k, n=n, m=round(n * ratio))
