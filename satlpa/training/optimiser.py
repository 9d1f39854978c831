"""Adam on a cosine schedule. A step never waits for the device: its counters stay there."""

import math

import torch
from torch import Tensor

from satlpa.training.task import Model

_WARM_UP_UPDATES = 30
_FINAL_RATE_FRACTION = 0.02


class Optimiser:
    """Takes clipped steps, and skips those whose gradient is not finite."""

    def __init__(self, model: Model, rate: float) -> None:
        settings = rate, model.adam_betas, model.adam_epsilon
        self.adam = torch.optim.Adam(model.parameters(), *settings, fused=True)
        self._model, self._rate = model, rate
        zeros = torch.zeros(4, device=model.device)
        self._loss, self._step_count, self._failure_count, self._max_failure_count = zeros.unbind()

    def step(self, loss: Tensor, updates: int, fraction: float) -> None:
        """Take one step.

        Args:
            loss: The scalar to differentiate.
            updates: The number of earlier updates, for the warm-up.
            fraction: The position in the schedule, from 0 to 1.
        """
        self.adam.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        finite = torch.nn.utils.clip_grad_norm_(self._model.parameters(), 1.0).isfinite()
        cosine = (
            _FINAL_RATE_FRACTION
            + (1 - _FINAL_RATE_FRACTION) * (1 + math.cos(math.pi * fraction)) / 2
        )
        warm_up = min(1.0, (updates + 1) / _WARM_UP_UPDATES)
        self.adam.param_groups[0]["lr"] = self._rate * cosine * warm_up
        # This is how torch's GradScaler tells a fused optimiser to do nothing.
        self.adam.found_inf = (~finite).float()  # type: ignore[attr-defined]
        self.adam.step()
        self._loss = self._loss + torch.where(finite, loss.detach(), 0)
        self._step_count = self._step_count + finite
        self._failure_count = (self._failure_count + 1) * ~finite
        self._max_failure_count = torch.maximum(self._max_failure_count, self._failure_count)

    def get_failure_count(self) -> int:
        """Return how many of the latest consecutive steps were skipped."""
        return int(self._failure_count)

    def get_max_failure_count(self) -> int:
        """Return the maximum number of consecutive skipped steps so far."""
        return int(self._max_failure_count)

    def pop_mean_loss(self) -> float:
        """Return the mean loss of the steps taken since the last call, or NaN."""
        mean = float(self._loss / self._step_count)
        self._loss, self._step_count = (
            torch.zeros_like(self._loss),
            torch.zeros_like(self._step_count),
        )
        return mean
