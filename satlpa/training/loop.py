"""The training loop. It knows no model: only episodes, losses and a validation score."""

import dataclasses
import os
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

from satlpa.common.errors import SatlpaError
from satlpa.common.progress import log, open_progress_bar
from satlpa.common.seeds import derive_seed
from satlpa.formula.formula import Formula
from satlpa.training import seen
from satlpa.training.checkpoint import Checkpoint
from satlpa.training.dataset import Dataset
from satlpa.training.devices import configure_torch
from satlpa.training.distributed import ProcessGroup
from satlpa.training.optimiser import Optimiser
from satlpa.training.run_files import RunFiles
from satlpa.training.schedule import Schedule, count_planned_updates
from satlpa.training.settings import TrainingConfig
from satlpa.training.sizing import fit_batch_size
from satlpa.training.state import Progress, capture_state, restore_state
from satlpa.training.task import Model
from satlpa.training.validation import Validator

_SAVE_SECONDS = 3.0
_MAX_FAILURES = 30
"""Consecutive updates without a finite gradient that end a run, and the interval of that check."""
_BAR_TICKS = 1000


@dataclass(frozen=True)
class Report:
    """The outcome of training."""

    file: str
    updates: int
    seconds: float
    best_score: float
    best_update: int
    """The update that the kept weights are from. Of a model in parts, the latest such update."""
    unreadable: int
    """How many input files were reported and skipped."""
    rank: int = 0
    """Under torchrun, only rank 0 knows the best score."""
    saved: bool = True
    """False if it was stopped so early that it left an earlier run's files as they were."""
    held_out: int = 0
    """How many formulas were held out to validate on. With 0, validation used training formulas."""
    improved: bool = False
    """False if no update validated better than the starting weights, which the file then holds."""
    comparison: Sequence[Any] = ()
    """For a solver: how the new weights, the starting ones and `optimize` do at equal time."""


class Trainer:
    """Trains a model, and keeps the weights that validate best in the run's checkpoint."""

    def __init__(
        self,
        model: Model,
        data: Dataset,
        files: RunFiles,
        config: TrainingConfig,
        group: ProcessGroup,
        earlier_config: Mapping[str, Any] | None = None,
    ) -> None:
        """Prepare a run.

        Args:
            model: The model, on `group.device`.
            data: The training and validation formulas.
            files: The run's output files.
            config: The options of training.
            group: The processes that train together.
            earlier_config: The stored options of the checkpoint or resume file that `model` is
                from.
        """
        self.model, self.data, self.files, self.config, self.group = (
            model,
            data,
            files,
            config,
            group,
        )
        self.batch_size = config.batch_size or self._fit_batch_size()
        self._shared_model = group.wrap_model(model)
        rate = config.learning_rate or model.default_learning_rate
        self.description = dataclasses.asdict(config) | {
            "augmentation": config.augmentation and config.augmentation.to_keywords(),
            "formulas": data.training_count,
            "batch_size": self.batch_size,
            "learning_rate": rate,
        }
        """The options as the files record them, with the model's defaults filled in."""
        self.optimiser, self.progress = Optimiser(model, rate), Progress()
        self._validator = Validator(model, data.validation, config.seed, self.description)
        self._validated_update, self._seen = 0, seen.TrainingFingerprints(earlier_config)
        self._record_fingerprints()

    def _record_fingerprints(self) -> None:
        """Record the formulas read since the last call. The loader must not be running."""
        self._seen.add(self.data.files.new_fingerprints)
        self.data.files.new_fingerprints.clear()

    def _fit_batch_size(self) -> int:
        with configure_torch():
            largest = max(self.data.validation, key=lambda formula: len(formula.literals))
            return self.group.all_reduce_min(fit_batch_size(self.model, largest))

    def resume(self, state: Checkpoint) -> None:
        """Continue from `state`, the contents of a resume file."""
        self.progress = restore_state(state, self.model, self.optimiser.adam, self.data.digest)
        self._validated_update = self.progress.updates
        self.files.allow_overwrite()
        if self.config.time_limit:  # The saved limit counts from the first start.
            self.description["time_limit"] = self.progress.seconds + self.config.time_limit
        if self.group.is_main_process:
            log.info("resuming at update %d", self.progress.updates)

    def run(self, stop: Callable[[], bool] = lambda: False) -> Report:
        """Train until the schedule ends, the time limit passes, or `stop` returns True."""
        progress, data, group = self.progress, self.data, self.group
        if not data.held_out and group.is_main_process:
            cause = "the files count as one source" if self.config.validation else "its share is 0"
            log.info("validation uses training formulas: none is held out, because %s", cause)
        formulas_per_episode = self.batch_size * group.world_size
        updates = count_planned_updates(
            self.config, self.model, data.training_count, formulas_per_episode
        )
        schedule = Schedule(progress, updates, self.config.time_limit, stop, group)
        with configure_torch():
            self._train(schedule)
            if progress.updates > self._validated_update:
                self._validate()
            self._check_finite(min(_MAX_FAILURES, schedule.new_updates // 2 + 1))
            self._save(replacing=not schedule.interrupted)
        if not self.files.preserves_previous_run:
            self._validator.log_parts()
        return Report(
            file=self.files.checkpoint,
            updates=progress.updates,
            seconds=progress.seconds,
            best_score=progress.best_score,
            best_update=progress.best_update,
            unreadable=len(data.files.unreadable),
            rank=group.rank,
            saved=not self.files.preserves_previous_run,
            held_out=data.held_out,
            improved=progress.best_update > 0,
        )

    def _train(self, schedule: Schedule) -> None:
        """Run episodes until `schedule` ends, validating and saving periodically."""
        progress, ticks, last_saved = self.progress, 0, time.monotonic()
        bar = open_progress_bar(_BAR_TICKS if self.group.is_main_process else 0, "‰")
        with bar as advance, ThreadPoolExecutor(1) as loader:
            # The next batch is read and augmented while the device works on this one.
            upcoming = loader.submit(self._load_formulas, progress.episodes)
            self._set_baseline_score()
            while schedule.should_continue():
                stage, formulas = schedule.stage, upcoming.result()
                self._record_fingerprints()
                upcoming = loader.submit(self._load_formulas, progress.episodes + 1)
                self._run_episode(formulas, schedule)
                if validation_due := schedule.stage > stage:
                    self._validate()
                if validation_due or time.monotonic() - last_saved > _SAVE_SECONDS:
                    self._save(
                        replacing=not schedule.interrupted
                        and not self.optimiser.get_failure_count()
                    )
                    last_saved = time.monotonic()
                advance(int(progress.fraction * _BAR_TICKS) - ticks)
                ticks = int(progress.fraction * _BAR_TICKS)

    def _set_baseline_score(self) -> None:
        """Take the score of a resumed run's checkpoint, or else of the current weights."""
        if not self.group.is_main_process:
            return
        if self.progress.curve and os.path.exists(self.files.checkpoint):
            self._validator.resume(self.progress, self.files.checkpoint)
        else:
            self._validate()
            self._save(replacing=False)

    def _load_formulas(self, episode: int) -> list[Formula]:
        """Return this process's batch for the episode numbered `episode`."""
        first = (episode * self.group.world_size + self.group.rank) * self.batch_size
        return [self.data.samples[first + i] for i in range(self.batch_size)]

    def _run_episode(self, formulas: list[Formula], schedule: Schedule) -> None:
        progress = self.progress
        number = progress.episodes * self.group.world_size + self.group.rank
        self.model.train()
        seed = derive_seed(self.config.seed, "episode", number)
        episode = self.model.create_episode(formulas, seed)
        for _ in range(self.model.updates_per_episode):
            self.optimiser.step(self._shared_model(episode), progress.updates, progress.fraction)
            progress.updates += 1
            if progress.updates % _MAX_FAILURES == 0:
                self._check_finite(_MAX_FAILURES)
            if not schedule.should_continue():
                break
        progress.episodes += 1

    def _check_finite(self, limit: int) -> None:
        """Raise a `SatlpaError` if `limit` consecutive updates have failed.

        All processes have the same gradient, so they decide alike.
        """
        if (failures := self.optimiser.get_max_failure_count()) >= limit:
            raise SatlpaError(
                f"the loss was not finite for {failures} update(s) in a row: "
                f"{self.files.checkpoint} stays as it was last saved; try a lower --learning-rate"
            )

    def _validate(self) -> None:
        self._validated_update = self.progress.updates
        if self.group.is_main_process:
            self.description[seen.KEY] = self._seen.to_base64()
            loss = self.optimiser.pop_mean_loss()
            self._validator.validate(self.progress, loss)

    def _save(self, replacing: bool) -> None:
        """Write the run's files. `replacing` says that it has shown that it can train."""
        if replacing:
            self.files.allow_overwrite()
        if self.group.is_main_process:
            self.description[seen.KEY] = self._seen.to_base64()
            metadata = self.description | {"data": self.data.digest, "split": self.data.split}
            state = capture_state(self.model, self.optimiser.adam, self.progress, metadata)
            self.files.write(self._validator.checkpoint, state, self.progress.curve)
