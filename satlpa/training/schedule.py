"""The progress of a run, and when it ends."""

import dataclasses
import math
import time
from collections.abc import Callable

from satlpa.training.distributed import ProcessGroup
from satlpa.training.settings import TrainingConfig
from satlpa.training.state import Progress
from satlpa.training.task import Model

_VALIDATION_COUNT = 10
"""How often a run is validated, evenly along its schedule."""


def count_planned_updates(
    config: TrainingConfig, model: Model, formulas: int, formulas_per_episode: int
) -> int | None:
    """Return the length of a run, or None if only its time limit sets that.

    Args:
        config: The run's options.
        model: Supplies the defaults.
        formulas: The number of training formulas.
        formulas_per_episode: The batch size, summed over the processes.
    """
    if config.epochs:
        return (
            math.ceil(config.epochs * formulas / formulas_per_episode) * model.updates_per_episode
        )
    return config.updates or (None if config.time_limit else model.default_updates)


class Schedule:
    """The clock of a run since it started or resumed. All processes read the same values."""

    def __init__(
        self,
        progress: Progress,
        updates: int | None,
        time_limit: float | None,
        stop: Callable[[], bool],
        group: ProcessGroup,
    ) -> None:
        self._progress, self._at_start = progress, dataclasses.replace(progress)
        self._updates, self._time_limit = updates, time_limit or math.inf
        self._stop, self._group, self._started = stop, group, time.monotonic()
        self.interrupted = False
        """Whether `stop` has asked any process of the group to end the run."""

    @property
    def stage(self) -> int:
        """The number of the stage that the run is in. A validation is due whenever it rises."""
        return int(self._progress.fraction * _VALIDATION_COUNT)

    @property
    def new_updates(self) -> int:
        """The updates since the run started or resumed."""
        return self._progress.updates - self._at_start.updates

    def should_continue(self) -> bool:
        """Update the progress, and return whether another update follows.

        Every process of the group must call this equally often.
        """
        progress, at_start = self._progress, self._at_start
        elapsed, stopping = self._group.all_reduce_max(
            time.monotonic() - self._started, self._stop()
        )
        self.interrupted |= bool(stopping)
        progress.seconds = at_start.seconds + elapsed
        if self._updates:
            progress.fraction = min(1.0, progress.updates / self._updates)
        else:
            time_used = min(1, elapsed / self._time_limit)
            progress.fraction = at_start.fraction + (1 - at_start.fraction) * time_used
        updates_left = self._updates is None or progress.updates < self._updates
        return updates_left and elapsed < self._time_limit and not self.interrupted
