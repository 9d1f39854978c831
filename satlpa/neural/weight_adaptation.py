"""Adaptive clause weights that lead a search to assignments without a violated hard clause.

No fixed ratio of hard to soft weights suits every formula: many light soft clauses outweigh a hard
one, but with very light soft clauses the network ignores the cost. So the weights shrink while the
rounded answer violates a hard clause, and grow back otherwise. A hard clause never weighs less than
1, so in the limit the network gets the hard clauses alone, as plain CNF.
"""

import numpy as np
import torch
from torch import Tensor

from satlpa.neural.batch import Batch
from satlpa.objective.rounding import round_answer

ADAPTATION_INTERVAL = 8
"""The number of steps between two changes of the weights."""

_SHRINK_FACTOR, _GROWTH_FACTOR = 0.5, 1.4
_MIN_WEIGHT_FRACTION = 1e-4
"""A soft clause keeps this fraction of its search weight, so that it can soon grow back."""


def adapt_weights(batch: Batch, weights: Tensor, answer: Tensor) -> Tensor:
    """Return the weights for the next steps. A formula without hard clauses keeps its own.

    Args:
        batch: The formulas.
        weights: [clauses] current weights.
        answer: [variables] current probabilities.
    """
    assignment, _ = round_answer(batch.union, answer.detach().cpu().contiguous().numpy())
    true_literals = batch.to_tensor(np.stack([assignment, ~assignment], 1).astype(np.float32))
    violated = batch.sum_over_literals(true_literals.view(-1, 1))[:, 0] == 0
    violated_hard_count = batch.sum_per_formula((violated & batch.hard).float())
    factor = batch.broadcast_to_clauses(
        torch.where(violated_hard_count > 0, _SHRINK_FACTOR, _GROWTH_FACTOR)
    )
    min_weights = torch.where(batch.hard, 1.0, _MIN_WEIGHT_FRACTION * batch.weights)
    return (weights * factor).clamp(min_weights, batch.weights)
