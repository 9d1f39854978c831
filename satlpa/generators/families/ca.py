"""Community attachment (Giráldez-Cru and Levy, 2016): random k-SAT with a chosen modularity.

With probability modularity + 1 / communities, a clause lies within one community. Otherwise its
variables come from k different ones.
"""

import numpy as np

from satlpa.common.errors import require
from satlpa.common.limits import check_size
from satlpa.formula.formula import Formula
from satlpa.runtime.jit.allocation import empty
from satlpa.runtime.jit.arrays import Int32s, UInt64s
from satlpa.runtime.jit.decorators import kernel
from satlpa.runtime.jit.random import create_rng, draw_integer, draw_uniform


def generate_ca(
    seed: int, n: int, m: int, k: int, communities: int | None, modularity: float
) -> Formula:
    """By default there are about sqrt(n) communities, of consecutive variables."""
    communities = communities or max(k, round(n**0.5))
    require(
        k <= communities <= n // k,
        f"there must be at least k communities of k variables each, but n={n}, k={k} "
        f"and communities={communities}",
    )
    check_size(n, m, m * k)
    literals = _draw_clauses(n, m, k, communities, modularity + 1 / communities, create_rng(seed))
    return Formula.from_trusted_arrays(n, literals, np.arange(0, m * k + 1, k))


@kernel
def _draw_clauses(
    n: int, m: int, k: int, communities: int, internal_probability: float, rng: UInt64s
) -> Int32s:
    literals = empty(m * k, np.int32)
    variable_seen, community_seen = np.full(n, -1, np.int32), np.full(communities, -1, np.int32)
    for clause in range(m):
        is_internal, community = (
            draw_uniform(rng) < internal_probability,
            draw_integer(rng, communities),
        )
        for i in range(k):
            while not is_internal and community_seen[community] == clause:
                community = draw_integer(rng, communities)
            community_seen[community] = clause
            first, end = community * n // communities, (community + 1) * n // communities
            v = first + draw_integer(rng, end - first)
            while variable_seen[v] == clause:
                v = first + draw_integer(rng, end - first)
            variable_seen[v] = clause
            literals[clause * k + i] = (v + 1) * (2 * draw_integer(rng, 2) - 1)
    return literals
