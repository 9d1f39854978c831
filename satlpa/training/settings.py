"""The options of training. Light enough to import for `--help`."""

import dataclasses
import math
from dataclasses import dataclass
from typing import Any

from satlpa.augmentations.settings import Augmentation
from satlpa.common.errors import require
from satlpa.common.limits import check_count


@dataclass(frozen=True)
class TrainingConfig:
    """The options of `train`. A field that is None takes the model's default.

    The learning rate decays over `updates` or `epochs`; given neither, over `time_limit`.
    """

    updates: int | None = None
    epochs: float | None = None
    time_limit: float | None = None
    batch_size: int | None = None
    learning_rate: float | None = None
    validation: float = 0.1
    """The fraction of the sources that is held out."""
    augmentation: Augmentation | None = None
    augmented: float = 0.5
    """The fraction of samples that is augmented, if there is an augmentation."""
    seed: int = 0

    def __post_init__(self) -> None:
        for name in ("updates", "epochs", "time_limit", "batch_size", "learning_rate"):
            value = getattr(self, name)
            require(value is None or 0 < value < math.inf, f"{name} must be positive, not {value}")
        check_count("epochs", self.epochs or 0)
        require(self.updates is None or self.epochs is None, "give updates or epochs, not both")
        require(
            0 <= self.validation < 1,
            f"validation must be at least 0 and below 1, not {self.validation}",
        )
        require(0 <= self.augmented <= 1, f"augmented must be from 0 to 1, not {self.augmented}")

    @classmethod
    def from_resumed_run(
        cls, saved: dict[str, Any], seconds: float, overrides: dict[str, Any]
    ) -> "TrainingConfig":
        """Return the options `saved` with `overrides`. `seconds` of a saved time limit are used."""
        fields = {field.name: saved[field.name] for field in dataclasses.fields(cls)}
        if fields["augmentation"]:
            fields["augmentation"] = Augmentation(**fields["augmentation"])
        if has_new_length := "updates" in overrides or "epochs" in overrides:
            fields.update(updates=None, epochs=None)
        # The saved time limit applies only if neither `updates` nor `epochs` is set.
        is_time_limited = fields["time_limit"] and not (
            has_new_length or fields["updates"] or fields["epochs"]
        )
        fields["time_limit"] = (
            max(1e-9, fields["time_limit"] - seconds) if is_time_limited else None
        )
        return cls(**fields | overrides)
