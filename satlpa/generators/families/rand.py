"""Uniform random k-SAT: distinct clauses, each over k distinct variables with random signs."""

import numpy as np

from satlpa.common.errors import require
from satlpa.common.limits import check_size
from satlpa.formula.formula import Formula
from satlpa.formula.hashing import create_table, hash_clause, insert_hash
from satlpa.runtime.jit.allocation import empty, zeros
from satlpa.runtime.jit.arrays import Int32s, UInt64s
from satlpa.runtime.jit.decorators import kernel
from satlpa.runtime.jit.random import create_rng, draw_integer

_BLOCK_SIZE = 64
"""Clauses are drawn a block ahead of their look-ups, so that the cache misses overlap."""


def generate_rand(seed: int, n: int, m: int, k: int) -> Formula:
    """m clauses of length k over n variables."""
    require(k <= n, f"a clause of {k} distinct variables needs 1 <= k <= n, and n is {n}")
    check_size(n, m, m * k)
    possible = 1
    for i in range(min(k, 64)):
        possible = possible * 2 * (n - i) // (i + 1)
    require(m <= possible, f"{n} variables allow only {possible} distinct clauses of length {k}")
    return Formula.from_trusted_arrays(
        n, _draw_clauses(n, m, k, create_rng(seed)), np.arange(0, m * k + 1, k)
    )


@kernel
def _draw_clauses(n: int, m: int, k: int, rng: UInt64s) -> Int32s:
    literals, known = empty(m * k, np.int32), create_table(m)
    taken, keys = zeros(n + 1, np.bool_), empty(_BLOCK_SIZE, np.uint64)
    count = 0
    while count < m:
        first, block = count, min(_BLOCK_SIZE, m - count)
        for c in range(first, first + block):
            for i in range(c * k, c * k + k):
                variable = 1 + draw_integer(rng, n)
                while taken[variable]:
                    variable = 1 + draw_integer(rng, n)
                taken[variable] = True
                literals[i] = variable * (2 * draw_integer(rng, 2) - 1)
            for i in range(c * k, c * k + k):
                taken[abs(literals[i])] = False
            keys[c - first] = hash_clause(literals, c * k, c * k + k)
        for c in range(first, first + block):
            if insert_hash(known, keys[c - first]):
                for i in range(k if count < c else 0):
                    literals[count * k + i] = literals[c * k + i]
                count += 1
    return literals
