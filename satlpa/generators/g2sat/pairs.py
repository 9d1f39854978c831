"""The default scorer: a small network on the features of a proposed pair."""

import numpy as np
import torch
from torch import Tensor, nn

from satlpa.formula.formula import Formula
from satlpa.generators.g2sat.features import FEATURE_COUNT
from satlpa.generators.g2sat.partial_formula import create_partial_formula
from satlpa.generators.g2sat.proposals import create_sources, extract_examples
from satlpa.generators.g2sat.template import KIND_COUNT, Template, classify_lengths, order_variables
from satlpa.runtime.jit.arrays import Float32s, Int32s
from satlpa.runtime.jit.random import create_rng


class PairScorer(nn.Module):
    """Gives the log of how much more likely a merge is in real formulas than in the proposal."""

    def __init__(self, hidden: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            nn.Linear(FEATURE_COUNT, hidden),
            nn.ReLU(inplace=True),
            nn.Linear(hidden, hidden),
            nn.ReLU(inplace=True),
            nn.Linear(hidden, 1, bias=False),
        )

    def forward(self, candidates: Int32s, features: Float32s) -> Tensor:
        """Return [clauses, candidates] scores of `features`: -inf where `candidates` is -1."""
        device = next(self.parameters()).device
        scores = self.layers(torch.from_numpy(features).to(device))[..., 0]
        return scores.masked_fill(torch.from_numpy(candidates < 0).to(device), -torch.inf)

    def compute_loss(self, candidates: Int32s, features: Float32s) -> Tensor:
        """Return the cross-entropy of the true merge, the first of `candidates`, by `features`."""
        return -self(candidates, features).log_softmax(1)[:, 0].mean()


def create_pair_examples(
    formula: Formula, template: Template, count: int, seed: int
) -> tuple[Int32s, Float32s]:
    """Return the candidates and features of some steps of rebuilding a real formula.

    Args:
        formula: A real formula.
        template: Its template.
        count: The expected number of steps to return.
        seed: The seed of the order, the selection and the candidates.
    """
    rng, lengths = np.random.default_rng(seed), formula.lengths
    starts, lengths = formula.offsets[:-1][lengths > 0], lengths[lengths > 0]
    variables = formula.codes >> 1
    rank = np.argsort(order_variables(np.bincount(variables), rng))[variables]
    # Clauses are ordered by the least rank of their variables, and then longest kind first.
    leader_rank = np.minimum.reduceat(rank, starts)
    order = np.argsort(
        KIND_COUNT * leader_rank - classify_lengths(lengths) + rng.random(len(lengths))
    )
    # Within a clause, the leader is placed first, and the others follow in random order.
    follows = rank != np.repeat(leader_rank, lengths)
    delay = follows * rng.uniform(0.1, 0.9, len(rank))
    steps = np.argsort(np.repeat(np.argsort(order), lengths) + delay)
    # Placing a leader involves no choice, so only the other steps can be examples.
    is_example = follows[steps] & (rng.random(len(steps)) * follows.sum() < count)
    partial_formula = create_partial_formula(template, lengths[order])
    sources = create_sources(template, partial_formula)
    return extract_examples(
        template, partial_formula, sources, formula.codes[steps], is_example, create_rng(seed)
    )
