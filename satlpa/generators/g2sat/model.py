"""Both scorers as one model for the training loop, so that one checkpoint holds the two."""

import functools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from satlpa.common.seeds import derive_seed
from satlpa.formula.formula import Formula
from satlpa.generators.g2sat.pairs import PairScorer, create_pair_examples
from satlpa.generators.g2sat.slides import Sage, SplitGraph, split_clauses
from satlpa.generators.g2sat.template import check_limits, create_template
from satlpa.runtime.jit.arrays import Float32s, Int32s
from satlpa.training.task import Model

_EXAMPLES_PER_FORMULA = 250

_get_template = functools.lru_cache(maxsize=64)(create_template)


class _Episode(NamedTuple):
    candidates: Int32s
    features: Float32s
    graph: SplitGraph


class G2Sat(Model):
    """Learns which clause nodes to merge, from formulas that are split apart."""

    name = "g2sat"
    default_updates = 2000
    default_batch_size = 2
    default_learning_rate = 6e-3
    gpu_batch_factor = 1  # Its examples are made on the CPU.
    independent_parts = ("pairs", "slides")

    def __init__(self, hidden: int = 64, width: int = 16) -> None:
        super().__init__()
        self.sizes = dict(hidden=hidden, width=width)
        self.pairs, self.slides = PairScorer(hidden), Sage(width)

    def check_formula(self, formula: Formula) -> None:
        """Reject `formula` if it has a clause with too many literal pairs."""
        check_limits(formula)

    def create_episode(self, formulas: Sequence[Formula], seed: int) -> _Episode:
        """Return merge steps of all `formulas` and a split graph of the first, drawn by `seed`."""
        found = [
            create_pair_examples(
                formula, _get_template(formula), _EXAMPLES_PER_FORMULA, derive_seed(seed, i)
            )
            for i, formula in enumerate(formulas)
        ]
        candidates, features = map(np.concatenate, zip(*found, strict=True))
        return _Episode(
            candidates, features, split_clauses(formulas[0], np.random.default_rng(seed))
        )

    def forward(self, episode: _Episode) -> Tensor:
        """Return the sum of the two scorers' losses on `episode`. They share no weights."""
        losses = self._compute_losses(episode)
        return losses["pairs"] + losses["slides"]

    def validate(self, formulas: Sequence[Formula], seed: int) -> dict[str, float]:
        """Return each scorer's mean loss over a few splits of `formulas`, drawn by `seed`."""
        repeats = range(max(1, 8 // len(formulas)))
        episodes = (
            self.create_episode([f], derive_seed(seed, i)) for f in formulas for i in repeats
        )
        with torch.no_grad():
            losses = [self._compute_losses(episode) for episode in episodes]
        return {
            scorer: torch.stack([loss[scorer] for loss in losses]).mean().item()
            for scorer in self.independent_parts
        }

    def _compute_losses(self, episode: _Episode) -> dict[str, Tensor]:
        return {
            "pairs": self.pairs.compute_loss(episode.candidates, episode.features),
            "slides": self.slides.compute_loss(episode.graph),
        }
