"""The messages from clauses to literals: in torch, and as a kernel for CPU inference.

For `QUERY_COUNT` soft assignments, with f the probability that a literal is false:

    u = product of f over a clause         how likely the clause is violated
    w <- decay * w + gain * u[first]       extra weight, outside the gradient
    g = A' (weight * (1 + w) * u)          the weighted violation of a literal's clauses

A literal's features are log(1 + g), log(1 + g / f) (its own factor divided out) and f.
"""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from satlpa.neural.batch import Batch
from satlpa.runtime.jit.arrays import Float32s, Int32s, Int64s
from satlpa.runtime.jit.decorators import kernel
from satlpa.runtime.jit.lane_math import clamp, log, sigmoid
from satlpa.runtime.jit.lanes import lane, load, splat, store
from satlpa.runtime.jit.prefetch import PREFETCH_DISTANCE, PREFETCH_MIN_VARIABLES, prefetch

QUERY_COUNT = 4
FEATURE_COUNT = 3 * QUERY_COUNT
_PAIR_WIDTH = 2 * QUERY_COUNT
_MAX_LOGIT = 10.0


class Messages(NamedTuple):
    """Features [variables, 2 * FEATURES], the new w, and u of the first assignment."""

    features: Tensor
    extra: Tensor
    violation: Tensor | None = None

    @property
    def answer(self) -> Tensor:
        """The first assignment: the probability that each negative literal is false."""
        return self.features[:, 2 * _PAIR_WIDTH + QUERY_COUNT]


def compute_messages(
    batch: Batch,
    logits: Tensor,
    extra: Tensor,
    decay: float,
    gain: float,
    weights: Tensor | None = None,
) -> Messages:
    """Return the messages of one step. This is the definition.

    Args:
        batch: The formulas.
        logits: [2 * QUERY_COUNT, variables] logits of f.
        extra: [clauses] values of w.
        decay: The factor of the old w.
        gain: The factor of the violation.
        weights: [clauses] weights to use instead of `batch.weights`.
    """
    false = logits.t().contiguous().clamp(-_MAX_LOGIT, _MAX_LOGIT).sigmoid()
    violation = batch.sum_over_literals(false.log().view(-1, QUERY_COUNT)).exp()
    extra = decay * extra + gain * violation[:, 0].detach()
    weights = (batch.weights if weights is None else weights) * (1 + extra)
    literal_sums = batch.sum_over_clauses(violation * weights[:, None]).view_as(false)
    features = torch.cat([(1 + literal_sums).log(), (1 + literal_sums / false).log(), false], 1)
    return Messages(features, extra, violation[:, 0])


def compute_messages_compiled(
    batch: Batch,
    logits: Tensor,
    extra: Tensor,
    decay: float,
    gain: float,
    weights: Tensor | None = None,
) -> Messages:
    """Compute `compute_messages`, with the same arguments, in one pass. It updates `extra`."""
    features = batch.get_buffer("features", batch.variables * 2 * FEATURE_COUNT)
    _compute_messages_kernel(
        batch.union.formula.codes,
        batch.union.formula.offsets,
        (batch.weights if weights is None else weights).numpy(),
        logits.numpy(),
        extra.numpy(),
        batch.get_buffer("literals", batch.variables * 2 * _PAIR_WIDTH),
        features,
        np.float32(decay),
        np.float32(gain),
    )
    return Messages(torch.from_numpy(features.reshape(batch.variables, -1)), extra)


@kernel
def _compute_messages_kernel(
    codes: Int32s,
    offsets: Int64s,
    weights: Float32s,
    logits: Float32s,
    extra: Float32s,
    table: Float32s,
    features: Float32s,
    decay: np.float32,
    gain: np.float32,
) -> None:
    # A variable's row in the table is f and then g, for both literals: one cache line in all.
    variables = logits.shape[1]
    for v in range(variables):
        for i in range(_PAIR_WIDTH):
            table[np.uint64(2 * _PAIR_WIDTH * v + i)] = logits[i, v]
    for v in range(variables):
        store(
            table, 2 * v, sigmoid(clamp(load(table, 2 * v, _PAIR_WIDTH), -_MAX_LOGIT, _MAX_LOGIT))
        )
        store(table, 2 * v + 1, splat(0, _PAIR_WIDTH))
    should_prefetch, last = variables > PREFETCH_MIN_VARIABLES, np.uint64(len(codes) - 1)
    for clause in range(len(weights)):
        begin, end = np.uint64(offsets[clause]), np.uint64(offsets[clause + 1])
        violation = splat(1, QUERY_COUNT)
        for j in range(begin, end):
            if should_prefetch:
                prefetch(
                    table, _PAIR_WIDTH * (codes[min(j + np.uint64(PREFETCH_DISTANCE), last)] & ~1)
                )
            violation *= load(table, 2 * codes[j] - (codes[j] & 1), QUERY_COUNT)
        extra[clause] = decay * extra[clause] + gain * lane(violation, 0)
        violation *= weights[clause] + weights[clause] * extra[clause]
        for j in range(begin, end):
            row = 2 * codes[j] - (codes[j] & 1) + 2
            store(table, row, load(table, row, QUERY_COUNT) + violation)
    for v in range(variables):
        f, g = load(table, 2 * v, _PAIR_WIDTH), load(table, 2 * v + 1, _PAIR_WIDTH)
        store(features, 3 * v, log(1 + g))
        store(features, 3 * v + 1, log(1 + g / f))
        store(features, 3 * v + 2, f)
