"""Validating a model as it trains, and keeping the weights that did best."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from satlpa.common.progress import log
from satlpa.common.seeds import derive_seed
from satlpa.formula.formula import Formula
from satlpa.training.checkpoint import Arrays, Checkpoint
from satlpa.training.state import Progress
from satlpa.training.task import Model
from satlpa.training.weights import load_network, to_arrays

_WHOLE_MODEL = ""
"""The name of the only part of a model that is scored as a whole."""


class _BestScore(NamedTuple):
    """The best score of a part so far, and the update after which it had that score."""

    score: float
    update: int

    def is_beaten_by(self, score: float) -> bool:
        """Return whether `score` is better. A tie wins, except against the starting weights."""
        return score < self.score or (score == self.score and self.update > 0)


class Validator:
    """Keeps, for each independent part of a model, the weights at which its own score was best."""

    def __init__(
        self, model: Model, formulas: Sequence[Formula], seed: int, description: dict[str, Any]
    ) -> None:
        self._model, self._formulas, self._seed = model, formulas, derive_seed(seed, "validation")
        self._description = description
        self._best_scores: dict[str, _BestScore] = {}
        self._weights: Arrays = {}
        self.checkpoint: Checkpoint | None = None
        """The best weights, once a validation has found any that are better than those on disk."""

    def resume(self, progress: Progress, path: str) -> None:
        """Restore the best scores from `progress` and the checkpoint at `path`."""
        model = self._model
        if not model.independent_parts:
            self._best_scores = {
                _WHOLE_MODEL: _BestScore(progress.best_score, progress.best_update)
            }
            return
        # One part may improve alone, so the weights of the others are needed. They are scored
        # again, because the files of satlpa 0.2 and earlier hold only the sum of the scores.
        saved = Checkpoint.load_weights(path, model.name)
        self._weights, recorded = saved.tensors, saved.recipe.get("parts", {})
        for part, score in self._compute_scores(
            load_network(saved, type(model)).to(model.device)
        ).items():
            update = recorded[part]["update"] if part in recorded else progress.best_update
            self._best_scores[part] = _BestScore(score, update)

    def validate(self, progress: Progress, loss: float) -> None:
        """Score the current weights, keep improvements, and add `loss` to `progress.curve`."""
        scores = self._compute_scores(self._model)
        if all(weight.isfinite().all() for weight in self._model.parameters()):
            self._keep_improved_parts(scores, progress)
        score = sum(scores.values())
        row = {"update": progress.updates, "seconds": progress.seconds}
        progress.curve.append(row | {"loss": loss, "validation": score})
        loss_text = f"loss {loss:.4f}, " if math.isfinite(loss) else ""
        log.info("update %d: %svalidation %.4f", progress.updates, loss_text, score)

    def log_parts(self) -> None:
        """Log which weights each independent part has kept."""
        for part, best in self._best_scores.items():
            if part != _WHOLE_MODEL:
                origin = f"update {best.update}" if best.update else "its starting weights"
                log.info("%s: validation %.4f, from %s", part, best.score, origin)

    def _compute_scores(self, model: Model) -> dict[str, float]:
        scores = model.eval().validate(self._formulas, self._seed)
        return scores if isinstance(scores, dict) else {_WHOLE_MODEL: scores}

    def _keep_improved_parts(self, scores: dict[str, float], progress: Progress) -> None:
        model, best_scores = self._model, self._best_scores
        improved = [
            part
            for part, score in scores.items()
            if (
                best_scores[part].is_beaten_by(score)
                if part in best_scores
                else not math.isnan(score)
            )
        ]
        if not improved:
            return
        best_scores |= {part: _BestScore(scores[part], progress.updates) for part in improved}
        current = to_arrays(model.state_dict())
        unchanged = tuple(f"{part}." for part in scores if part not in improved)
        kept = {name: value for name, value in self._weights.items() if name.startswith(unchanged)}
        self._weights = current | kept
        progress.best_score = sum(best.score for best in best_scores.values())
        progress.best_update = progress.updates
        metadata = {"trained_updates": progress.updates, "score": progress.best_score}
        parts = {"parts": {part: best._asdict() for part, best in best_scores.items()}}
        config = self._description | metadata | (parts if model.independent_parts else {})
        self.checkpoint = Checkpoint(model.name, model.sizes, self._weights, config)
