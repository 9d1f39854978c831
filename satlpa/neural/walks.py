"""Random-walk encodings (Dwivedi et al., 2022) in linear memory.

A literal's encoding is the probability that a walk on the literal-clause graph is back after 2, 4
and 6 steps; after an odd number it never is. Each literal sends its mass down one of `PROBE_COUNT`
columns. With no more literals than columns the result is exact. Otherwise literals share columns
under random signs, which gives an unbiased estimate.
"""

import numpy as np
import torch
from torch import Tensor

from satlpa.neural.batch import Batch

WALK_LENGTH_COUNT = 3
PROBE_COUNT = 256
_MAX_GROUP_ENTRIES = 1 << 24
"""Columns are taken in groups of about this many entries."""


def compute_return_probabilities(batch: Batch) -> Tensor:
    """Return the [literals, WALK_LENGTH_COUNT] encodings of `batch`."""
    formula, bounds = batch.union.formula, 2 * batch.union.variable_bounds
    indices = np.arange(bounds[-1]) - np.repeat(bounds[:-1], np.diff(bounds))
    random_signs = np.random.default_rng(0).choice(np.array([-1, 1], np.float32), indices.max() + 1)
    columns, signs = indices % PROBE_COUNT, random_signs[indices]
    per_literal, per_clause = (
        batch.to_tensor(1 / np.maximum(degrees, 1).astype(np.float32))[:, None]
        for degrees in (np.diff(formula.occurrences.starts), formula.lengths)
    )
    column_count = min(PROBE_COUNT, int(indices.max()) + 1)
    width = min(column_count, max(4, _MAX_GROUP_ENTRIES // (len(formula) + len(indices))))
    encodings, order = [], []
    for first in range(0, column_count, width):
        rows = np.flatnonzero((columns >= first) & (columns < first + width))
        cells = rows * width + columns[rows] - first
        mass = per_literal.new_zeros(len(indices), width)
        for sign in (-1, 1):
            mass.view(-1).index_fill_(0, batch.to_tensor(cells[signs[rows] == sign]), sign)
        own, returned = batch.to_tensor(cells), []
        for _ in range(WALK_LENGTH_COUNT):
            at_clauses = batch.by_clause.multiply(mass.mul_(per_literal))
            mass = batch.by_literal.multiply(at_clauses.mul_(per_clause))
            returned.append(mass.view(-1).index_select(0, own))
        encodings.append(torch.stack(returned, 1) * batch.to_tensor(signs[rows, None]))
        order.append(rows)
    by_literal = batch.to_tensor(np.argsort(np.concatenate(order), kind="stable"))
    return torch.cat(encodings).index_select(0, by_literal).clamp(0, 1)
