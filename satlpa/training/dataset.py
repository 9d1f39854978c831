"""The training samples and the validation formulas of one run."""

import os
from collections.abc import Iterable, Sequence
from typing import Any

from satlpa.common.errors import require
from satlpa.common.seeds import derive_seed
from satlpa.formula.constraint_model import Problem, as_problem, count_literals, is_problem
from satlpa.runtime.files.inputs import Input, find_inputs
from satlpa.training.data import FormulaLoader, SampleStream, remove_unused_variables
from satlpa.training.settings import TrainingConfig
from satlpa.training.split import split_by_name, split_by_source


def collect_inputs(data: Any) -> tuple[list[Input], dict[str, Problem]]:
    """Expand `data`: a path, a formula, or an iterable of either.

    Return the inputs, and the in-memory formulas by the placeholder path of their input.
    """
    is_single = isinstance(data, str) or is_problem(data) or not isinstance(data, Iterable)
    inputs, in_memory = [], {}
    for index, item in enumerate([data] if is_single else data):
        if isinstance(item, str | os.PathLike):
            inputs += find_inputs(item)
        else:
            in_memory[path := f"<formula {index}>"] = formula = as_problem(item)
            inputs.append(Input(path, formula.digest))
    require(inputs, "there is nothing to train on: paths is empty")
    return inputs, in_memory


class Dataset:
    """Splits `inputs`, which `loader` reads, by `config.validation` and `config.seed`.

    `split` is "source", or "name" for a resumed run that started with that split.
    """

    def __init__(
        self, inputs: Sequence[Input], loader: FormulaLoader, config: TrainingConfig, split: str
    ) -> None:
        paths, names = [entry.path for entry in inputs], [entry.relative for entry in inputs]
        if len(paths) == 1:  # The only input cannot be skipped, so its error is the run's error.
            loader.load_or_raise(paths[0])
        indices = (
            split_by_name(names, config.validation, config.seed)
            if split == "name"
            else split_by_source(paths, loader.load, config.validation, config.seed)
        )
        self.files, self.split, self.training_count = loader, split, len(indices.training)
        self.samples = SampleStream(
            [paths[i] for i in indices.training], config, loader, indices.is_held_out
        )
        loaded = (loader.load(paths[i]) for i in indices.validation)
        usable = [remove_unused_variables(f) for f in loaded if f is not None and count_literals(f)]
        self.validation: list[Any] = usable or [self.samples[0]]
        self.held_out = len(usable) if indices.held_out else 0
        """The number of validation formulas that are excluded from training."""
        digests = [formula.digest for formula in self.validation]
        self.digest = f"{derive_seed(config.seed, repr(config.validation), *names, *digests):x}"
        """A run resumes only on data with the same digest."""
