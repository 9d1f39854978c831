"""Random numbers inside kernels: SplitMix64 (Steele, Lea and Flood), with the state passed by hand.

numba's own generator is seeded per thread, which would tie results to scheduling.
"""

import numpy as np

from satlpa.runtime.jit.allocation import empty
from satlpa.runtime.jit.arrays import Int32s, UInt64s
from satlpa.runtime.jit.decorators import inline, kernel


def create_rng(seed: int) -> UInt64s:
    """Return the state of a generator for `seed`, which comes from `derive_seed`."""
    return np.array([seed], np.uint64)


@inline
def mix_bits(x: np.uint64) -> np.uint64:
    """Return SplitMix64's finalizer of `x`, a bijective hash."""
    x = (x ^ (x >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    x = (x ^ (x >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return x ^ (x >> np.uint64(31))


@inline
def draw_bits(rng: UInt64s) -> np.uint64:
    """Advance `rng` and return 64 random bits."""
    rng[0] += np.uint64(0x9E3779B97F4A7C15)
    return mix_bits(rng[0])


@inline
def draw_uniform(rng: UInt64s) -> float:
    """Advance `rng` and return a float in [0, 1)."""
    return float(np.int64(draw_bits(rng) >> np.uint64(11))) * 2.0**-53


@inline
def draw_integer(rng: UInt64s, bound: int) -> int:
    """Advance `rng` and return an integer in [0, `bound`)."""
    return int(draw_uniform(rng) * bound)


@kernel
def draw_permutation(rng: UInt64s, size: int) -> Int32s:
    """Return a permutation of `range(size)`, drawn with `rng`."""
    order = empty(size, np.int32)
    for i in range(size):
        j = draw_integer(rng, i + 1)
        order[i] = order[j]
        order[j] = i
    return order
