"""The options of `label` and `split`. Light enough to import for `--help`."""

from dataclasses import dataclass
from functools import cached_property

from satlpa.common.errors import require

OPTIONAL_FIELDS = ("core", "minimal", "backbone", "optimum")
"""What a label may hold beside the status and a model."""


@dataclass(frozen=True)
class LabelOptions:
    """The fields to compute for each formula, and the time limit in seconds for all of them."""

    core: bool = False
    minimal: bool = False
    backbone: bool = False
    optimum: bool = False
    time_limit: float = 60.0

    def __post_init__(self) -> None:
        require(self.time_limit > 0, f"time_limit must be positive, got {self.time_limit}")

    @cached_property
    def fields(self) -> tuple[str, ...]:
        """Those of `OPTIONAL_FIELDS` that are asked for. A minimal core is a core."""
        asked = self.core or self.minimal, self.minimal, self.backbone, self.optimum
        return tuple(
            name for name, is_asked in zip(OPTIONAL_FIELDS, asked, strict=True) if is_asked
        )


@dataclass(frozen=True)
class SplitFractions:
    """The fractions of the files that are held out. The rest is for training."""

    validation: float = 0.1
    test: float = 0.1

    def __post_init__(self) -> None:
        require(
            self.validation >= 0 and self.test >= 0 and self.validation + self.test < 1,
            f"validation={self.validation} and test={self.test} must not be negative, "
            "and must sum to less than 1",
        )
