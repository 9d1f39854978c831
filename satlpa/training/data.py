"""Training samples, which are read and augmented on demand."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from satlpa.augmentations.pipeline import augment
from satlpa.common.errors import FatalError, SatlpaError, add_error_context
from satlpa.common.progress import log
from satlpa.common.seeds import derive_seed
from satlpa.formats.reader import read_problem
from satlpa.formula.cache import FormulaCache
from satlpa.formula.constraint_model import ConstraintModel, Problem, count_literals
from satlpa.formula.formula import NEEDS_CLAUSES, Formula
from satlpa.training.seen import compute_fingerprints
from satlpa.training.settings import TrainingConfig


class FormulaLoader:
    """Reads and caches the inputs of a run. An invalid input is logged once, and then skipped.

    Args:
        format: The value of `--format`. None detects it for each file.
        check: Raises a `SatlpaError` for a formula that the model cannot train on.
        in_memory: The inputs that are not files, by their placeholder paths.
        accepts_linear: Whether the model takes a `ConstraintModel`. If not, one is a fatal error.
    """

    def __init__(
        self,
        format: str | None = None,
        check: Callable[[Formula], None] = lambda _: None,
        in_memory: Mapping[str, Problem] | None = None,
        accepts_linear: bool = False,
    ) -> None:
        self._format, self._check, self._cache = format, check, FormulaCache[Problem]()
        self._in_memory, self._accepts_linear = in_memory or {}, accepts_linear
        self.unreadable: set[str] = set()
        self.new_fingerprints: list[int] = []
        """The fingerprints of the inputs that were first read since this list was cleared."""
        self._fingerprinted_paths: set[str] = set()

    def load(self, path: str) -> Problem | None:
        """Return the formula at `path`, or None if it is invalid."""
        if path not in self.unreadable:
            try:
                return self.load_or_raise(path)
            except FatalError:
                raise
            except SatlpaError as error:
                log.error("%s", error)
                self.unreadable.add(path)
        return None

    def load_or_raise(self, path: str) -> Problem:
        """Return the formula at `path`. Raise `SatlpaError` if it is invalid."""
        return self._cache.get(path, lambda: self._read_input(path))

    def _read_input(self, path: str) -> Problem:
        if (formula := self._in_memory.get(path)) is None:
            formula = read_problem(path, self._format)
        if isinstance(formula, ConstraintModel) and not formula.linear.constraint_count:
            formula = formula.formula
        if isinstance(formula, Formula):
            with add_error_context(path):
                self._check(formula)
        elif not self._accepts_linear:
            raise FatalError(
                f"{path}: this --model cannot train on linear constraints, so {NEEDS_CLAUSES}"
            )
        if path not in self._fingerprinted_paths:
            self._fingerprinted_paths.add(path)
            self.new_fingerprints += compute_fingerprints(formula)
        return formula


def remove_unused_variables(formula: Problem) -> Problem:
    """Renumber the variables of a `Formula` without gaps. A `ConstraintModel` stays unchanged."""
    return formula.compact()[0] if isinstance(formula, Formula) else formula


class SampleStream:
    """An infinite sequence of shuffled epochs over `paths`, with random access.

    An input for which `is_held_out` is true is skipped. A `Formula` loses its unused variables and
    may be augmented. A `ConstraintModel` is returned unchanged.
    """

    def __init__(
        self,
        paths: Sequence[str],
        config: TrainingConfig,
        loader: FormulaLoader,
        is_held_out: Callable[[str, Problem], bool] = lambda path, formula: False,
    ) -> None:
        self._paths, self._config, self._loader = paths, config, loader
        self._is_held_out = is_held_out
        self._epoch, self._permutation = -1, np.empty(0, np.int64)
        self._is_usable: dict[str, bool] = {}
        self._has_warned = False

    def _load_sample(self, path: str) -> Problem | None:
        if self._is_usable.get(path) is False or (formula := self._loader.load(path)) is None:
            return None
        if path not in self._is_usable:
            has_literals = count_literals(formula) > 0
            self._is_usable[path] = has_literals and not self._is_held_out(path, formula)
        return remove_unused_variables(formula) if self._is_usable[path] else None

    def __getitem__(self, position: int) -> Any:
        config = self._config
        epoch, index = divmod(position, len(self._paths))
        if epoch != self._epoch:
            rng = np.random.default_rng(derive_seed(config.seed, "epoch", epoch))
            self._epoch, self._permutation = epoch, rng.permutation(len(self._paths))
        for skipped_count in range(len(self._paths)):
            formula = self._load_sample(self._paths[self._permutation[index - skipped_count]])
            if formula is not None:
                break
        else:
            raise SatlpaError(
                "there is nothing to train on: each input is invalid, or has no literal"
            )
        if isinstance(formula, ConstraintModel):
            if config.augmentation and config.augmented and not self._has_warned:
                log.warning("inputs with linear constraints are not augmented")
                self._has_warned = True
            return formula
        seed = derive_seed(config.seed, "sample", position)
        if config.augmentation and seed % 10**6 < config.augmented * 10**6:
            augmented = augment(
                formula, config.augmentation, seed, keep_comments=False
            ).formula.compact()[0]
            return augmented if augmented.variables else formula
        return formula
