"""The interface between the training loop and a model."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar

import torch

from satlpa.formula.formula import Formula


class Model(torch.nn.Module, ABC):
    """A network with its batches, its loss and its validation score.

    Calling it on an episode gives the loss of the episode's next update.
    """

    name: ClassVar[str]
    default_updates: ClassVar[int]
    default_batch_size: ClassVar[int]
    default_learning_rate: ClassVar[float]
    adam_betas: ClassVar[tuple[float, float]] = (0.9, 0.99)
    adam_epsilon: ClassVar[float] = 1e-8
    gpu_batch_factor: ClassVar[int] = 8
    """A GPU takes up to this many times `default_batch_size`."""
    updates_per_episode: ClassVar[int] = 1
    prefers_cpu: ClassVar[bool] = False
    """Whether the device "auto" is the CPU even where there is a GPU."""
    starts_from_bundled: ClassVar[bool] = False
    """Whether training starts from the bundled weights if `init` is None."""
    accepts_linear: ClassVar[bool] = False
    """Whether the `formulas` of `episode` and `validate` may include a `ConstraintModel`."""
    independent_parts: ClassVar[tuple[str, ...]] = ()
    """Submodules that share no weights and are used separately. Each keeps its own best weights."""
    sizes: dict[str, Any]
    """The arguments that build this network."""

    @property
    def device(self) -> torch.device:
        """The device of the parameters."""
        return next(self.parameters()).device

    def complete_tensors(self, tensors: dict[str, torch.Tensor]) -> dict[str, torch.Tensor]:
        """Return a checkpoint's `tensors`, with defaults for those that earlier releases lacked."""
        return tensors

    def check_formula(self, formula: Formula) -> None:
        """Raise a `SatlpaError` if this model cannot train on `formula`."""

    @abstractmethod
    def create_episode(self, formulas: Sequence[Any], seed: int) -> Any:
        """Return the batch of `formulas` and its state across updates, seeded by `seed`."""

    @abstractmethod
    def validate(self, formulas: Sequence[Any], seed: int) -> float | dict[str, float]:
        """Return a score on `formulas`, or one for each of `independent_parts`. Lower is better."""
