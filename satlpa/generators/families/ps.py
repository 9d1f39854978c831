"""Popularity-similarity (Giráldez-Cru and Levy, 2017): scale-free formulas with locality.

Variables and clauses get random angles. Variable i joins clause j, at an angle t from it, with
probability 1 / (1 + (i ** beta * j ** clause_beta * t / R) ** (1 / temperature)). R is fitted so
that clauses have k literals on average. A clause with fewer than two gets a new angle.

Testing every pair would take quadratic time. Clauses of like scale form a band, sorted by angle, in
which the probability only falls with distance, so a variable can skip its failures in one draw.
"""

import math

import numpy as np

from satlpa.common.errors import require
from satlpa.common.limits import check_size
from satlpa.formula.formula import Formula
from satlpa.generators.families.ps_scales import compute_clause_scales
from satlpa.runtime.jit.allocation import empty
from satlpa.runtime.jit.arrays import Float64s, Int32s, Int64s, UInt64s, compute_offsets
from satlpa.runtime.jit.decorators import kernel, leaf
from satlpa.runtime.jit.random import create_rng, draw_bits, draw_uniform
from satlpa.runtime.jit.sorting import counting_sort

_MAX_ANGLE_COUNT = 256
"""When few clauses are still too short, each tries up to this many angles at once."""


def generate_ps(
    seed: int, n: int, m: int, k: float, beta: float, clause_beta: float, temperature: float
) -> Formula:
    """m clauses of mean length k over n variables."""
    require(
        k <= n / 2, f"the mean length k must be at most half the variables, but k={k} and n={n}"
    )
    check_size(n, m, m * k)
    rng, sharpness = np.random.default_rng(seed), 1 / temperature
    angles = rng.random(n)
    order = np.argsort(angles)
    variables = order + 1, angles[order], (order + 1.0) ** beta
    scales = compute_clause_scales(n, m, k, beta, clause_beta, sharpness)
    literals, clauses, short = [np.empty(0, np.int32)], [np.empty(0, np.int32)], np.arange(m)
    max_row_count = max(
        int(n / k), m // 8, _MAX_ANGLE_COUNT
    )  # Each round visits every variable anyway.
    attempt_count = 1
    while len(short):
        drawn, rows, row_indices = _draw_clauses(
            variables, scales[short].repeat(attempt_count), sharpness, rng
        )
        row_indices = row_indices.reshape(-1, attempt_count)
        is_long = np.bincount(rows, minlength=row_indices.size)[row_indices] >= 2
        is_done = is_long.any(axis=1)
        clause_of_row = np.full(row_indices.size, -1, np.int32)
        clause_of_row[row_indices[is_done, is_long[is_done].argmax(axis=1)]] = short[is_done]
        is_kept = (clause_indices := clause_of_row[rows]) >= 0
        literals.append(drawn[is_kept])
        clauses.append(clause_indices[is_kept])
        short = short[~is_done]
        attempt_count = min(max(1, max_row_count // max(1, len(short))), _MAX_ANGLE_COUNT)
        # With few variables, no angle may be near to two of them.
        if not is_done.any() and row_indices.size >= _MAX_ANGLE_COUNT // 2:
            scales[short] /= 2
    offsets, by_clause = counting_sort(np.concatenate(clauses), m)
    return Formula.from_trusted_arrays(
        n, np.concatenate(literals)[by_clause], offsets.astype(np.int64)
    )


def _draw_clauses(
    variables: tuple[Int64s, Float64s, Float64s],
    scales: Float64s,
    sharpness: float,
    rng: np.random.Generator,
) -> tuple[Int32s, Int32s, Int64s]:
    """Draw a clause of any length for each scale, into rows that are sorted by band and angle.

    Return each occurrence's literal and row, and each scale's row.
    """
    angles, bands = rng.random(len(scales)), np.log2(scales / scales.min()).astype(np.int64)
    order, sizes = np.argsort(bands + angles), np.bincount(bands)
    starts, scales, row_indices = (
        compute_offsets(sizes[sizes > 0]),
        scales[order],
        np.empty_like(order),
    )
    row_indices[order] = np.arange(len(order))
    min_scale, state = (
        np.minimum.reduceat(scales, starts[:-1]),
        create_rng(int(rng.integers(2**63))),
    )
    return *_draw_occurrences(
        *variables, angles[order], scales, starts, min_scale, sharpness, state
    ), row_indices


@kernel
def _draw_occurrences(
    variables: Int64s,
    variable_angles: Float64s,
    variable_scale: Float64s,
    angles: Float64s,
    scales: Float64s,
    starts: Int64s,
    min_scale: Float64s,
    sharpness: float,
    rng: UInt64s,
) -> tuple[Int32s, Int32s]:
    """Each occurrence's literal and clause. Variables come in the order of their angles."""
    capacity = 2 * len(angles)
    literals, clauses, size = empty(capacity, np.int32), empty(capacity, np.int32), 0
    for band in range(len(min_scale)):
        first, last = starts[band], starts[band + 1]
        middle = first
        for v, angle in enumerate(variable_angles):
            if size + last - first > len(literals):
                literals = np.concatenate((literals, literals))
                clauses = np.concatenate((clauses, clauses))
            while middle < last and angles[middle] < angle:
                middle += 1
            band_arguments = first, last, middle, angle, variable_scale[v], min_scale[band]
            for direction in (1, -1):
                end = _scan_band(
                    angles, scales, *band_arguments, direction, sharpness, rng, clauses, size
                )
                for i in range(size, end):
                    literals[i] = variables[v] * (2 * np.int64(draw_bits(rng) & np.uint64(1)) - 1)
                size = end
    return literals[:size], clauses[:size]


@leaf
def _scan_band(
    angles: Float64s,
    scales: Float64s,
    first: int,
    last: int,
    middle: int,
    angle: float,
    variable_scale: float,
    min_scale: float,
    direction: int,
    sharpness: float,
    rng: UInt64s,
    clauses: Int32s,
    size: int,
) -> int:
    """Append the clauses of a band that a variable joins, on one side of it. Return the new size.

    `bound` is at least the probability of each clause to come, so the next to test is geometric.
    """
    step, bound, stride, count = 0, 1.0, 0.0, last - first
    while step < count:
        clause_index = middle + step if direction > 0 else middle - 1 - step
        wrap_count = (clause_index >= last) - (clause_index < first)
        clause_index -= wrap_count * count
        gap = direction * (angles[clause_index] + wrap_count - angle)
        if gap >= 0.5:
            break
        probability = ceiling = 1 / (1 + (variable_scale * min_scale * gap) ** sharpness)
        if scales[clause_index] > min_scale:
            probability = 1 / (1 + (variable_scale * scales[clause_index] * gap) ** sharpness)
        clauses[size] = clause_index
        size += draw_uniform(rng) * bound < probability
        step += 1
        if ceiling < 0.5 * bound:  # A loose bound costs less than a logarithm for each test.
            bound = max(ceiling, 1e-300)
            stride = 1 / math.log1p(-bound)
        if stride:
            step += int(min(math.log(1 - draw_uniform(rng)) * stride, count))
    return size
