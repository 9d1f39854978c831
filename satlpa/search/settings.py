"""The options of a search. Light enough to import for `--help`."""

from dataclasses import dataclass, fields, replace
from typing import Any

from satlpa.augmentations.settings import Augmentation
from satlpa.common.arguments import to_builtin_types
from satlpa.common.errors import require

DEFAULT_RESTARTS = 32
DEFAULT_SECONDS = 60.0
OPTIMUM_SECONDS = 10.0
"""The seconds for which `bench` lets RC2 look for each optimum."""


@dataclass(frozen=True)
class Budget:
    """How long to search on each formula. What is None follows the formula's size."""

    restarts: int | None = None
    steps: int | None = None
    time_limit: float | None = None
    trace_restart_counts: tuple[int, ...] = ()
    """Numbers of restarts at which the trace must have an entry."""
    work: float = DEFAULT_SECONDS
    """Without a time limit, restarts and steps that are not given are cut to this many seconds."""

    def __post_init__(self) -> None:
        vars(self).update(to_builtin_types(vars(self)))
        require(
            self.restarts is None or self.restarts >= 0,
            f"restarts must not be negative, but is {self.restarts}",
        )
        require(
            self.steps is None or self.steps >= 1, f"steps must be at least 1, but is {self.steps}"
        )
        require(
            self.time_limit is None or self.time_limit > 0,
            f"the time limit must be positive, but is {self.time_limit}",
        )

    @property
    def counts_runs(self) -> bool:
        """Whether `restarts` or `steps` says how much the main solver is to run."""
        return self.restarts is not None or self.steps is not None

    def scale_time(self, fraction: float, **changes: Any) -> "Budget":
        """Return this budget with a `fraction` of its time, and with the fields in `changes`."""
        time_limit, work = self.time_limit and self.time_limit * fraction, self.work * fraction
        return replace(replace(self, time_limit=time_limit, work=work), **changes)


@dataclass(frozen=True)
class AugOptions:
    """The options of strategies that augment the formula."""

    augmentation: Augmentation | None = None
    """None is the default preset."""
    unguided: bool = False
    """Draw each augmentation at random, as the paper does."""
    project_only: bool = False
    """Return from an augmented formula as the paper does, without trying the extension stack."""
    augment_first: bool = False
    """Augment the first run too, as in the paper's Table 2."""


AUG_FLAGS = tuple(field.name for field in fields(AugOptions) if field.type is bool)
