"""The random clauses of SR(n).

A seed stands for the clauses that `random`, `sample` and `choice` of Python's `random.Random` give.
The kernel takes that generator's 32-bit words and uses them as those methods do.
"""

import random

import numpy as np
from numpy.typing import NDArray

from satlpa.formula.formula import Formula
from satlpa.runtime.jit.allocation import empty, zeros
from satlpa.runtime.jit.arrays import Int32s, Int64s
from satlpa.runtime.jit.decorators import inline, kernel

_WORDS_PER_CLAUSE = 22
"""The approximate number of random words that one clause consumes."""
Words = NDArray[np.uint32]


def draw_sr_clauses(seed: int, n: int, approximate_count: int) -> Formula:
    """About `approximate_count` clauses on `n` variables, from the start of `seed`'s sequence."""
    words = np.frombuffer(
        random.Random(seed).randbytes(4 * _WORDS_PER_CLAUSE * approximate_count), "<u4"
    )
    return Formula.from_trusted_arrays(n, *_draw_clauses(words, n))


@kernel
def _draw_clauses(words: Words, n: int) -> tuple[Int32s, Int64s]:
    literals, offsets = empty(len(words) + n, np.int32), zeros(len(words), np.int64)
    used, count, pool = zeros(1, np.int64), 0, empty(n, np.int32)
    while True:
        length = 2 + (_draw_uniform(words, used) < 0.7)
        while _draw_uniform(words, used) >= 0.4:
            length += 1
        clause = literals[offsets[count] : offsets[count] + min(n, length)]
        _sample_variables(words, used, pool, clause)
        for i in range(len(clause)):
            clause[i] *= 1 - 2 * _draw_integer(words, used, 2)
        if used[0] > len(words):
            return literals[: offsets[count]].copy(), offsets[: count + 1].copy()
        count += 1
        offsets[count] = offsets[count - 1] + len(clause)


@inline
def _sample_variables(words: Words, used: Int64s, pool: Int32s, chosen: Int32s) -> None:
    """Distinct variables: from a shrinking pool if there are few, and else by drawing again."""
    n, set_size = len(pool), 4 if len(chosen) > 5 else 0
    while 0 < set_size < 3 * len(chosen):
        set_size *= 4
    if n <= 21 + set_size:
        for i in range(n):
            pool[i] = i + 1
        for i in range(len(chosen)):
            index = _draw_integer(words, used, n - i)
            chosen[i], pool[index] = pool[index], pool[n - i - 1]
        return
    count = 0
    while count < len(chosen) and used[0] <= len(words):
        chosen[count], is_new = 1 + _draw_integer(words, used, n), True
        for i in range(count):
            is_new &= chosen[i] != chosen[count]
        count += is_new


@inline
def _read_word(words: Words, used: Int64s) -> int:
    """Past the end it is 0, which ends every loop."""
    used[0] += 1
    return int(np.int64(words[used[0] - 1])) if used[0] <= len(words) else 0


@inline
def _draw_uniform(words: Words, used: Int64s) -> float:
    high = _read_word(words, used) >> 5
    return (high * 2.0**26 + (_read_word(words, used) >> 6)) / 2.0**53


@inline
def _draw_integer(words: Words, used: Int64s, bound: int) -> int:
    shift = 32
    while bound >> (32 - shift):
        shift -= 1
    value = bound
    while value >= bound:
        value = _read_word(words, used) >> shift
    return value
