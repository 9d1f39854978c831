"""`satlpa.train`: from options and inputs to a trained checkpoint."""

import dataclasses
import os
from collections.abc import Callable, Iterable
from typing import Any

from satlpa.api.checkpoints import resolve_checkpoint_path
from satlpa.api.choices import CheckpointSolverSpec
from satlpa.api.comparison import compare_solvers
from satlpa.api.models import bind_model, find_model
from satlpa.augmentations.settings import Augmentation, declare_operation_keywords
from satlpa.common.arguments import to_builtin_types
from satlpa.common.errors import SatlpaError, require
from satlpa.common.progress import log
from satlpa.formula.constraint_model import ConstraintModel, Problem
from satlpa.runtime.files.figures import get_image_format
from satlpa.runtime.files.outputs import check_outputs
from satlpa.runtime.files.streams import STANDARD_STREAM, Location
from satlpa.training.checkpoint import Checkpoint
from satlpa.training.curve import plot_learning_curve
from satlpa.training.data import FormulaLoader
from satlpa.training.dataset import Dataset, collect_inputs
from satlpa.training.distributed import init_process_group
from satlpa.training.loop import Report, Trainer
from satlpa.training.registry import BUNDLED, DEFAULT_MODEL, FROM_SCRATCH, ModelReference
from satlpa.training.run_files import RunFiles
from satlpa.training.settings import TrainingConfig
from satlpa.training.task import Model
from satlpa.training.weights import check_sizes, create_network, load_network, to_arrays


@declare_operation_keywords
def train(
    paths: Location | Problem | Iterable[Location | Problem],
    output: Location,
    *,
    model: ModelReference | None = None,
    updates: int | None = None,
    epochs: float | None = None,
    time_limit: float | None = None,
    batch_size: int | None = None,
    learning_rate: float | None = None,
    validation: float | None = None,
    init: Location | None = None,
    resume: bool = False,
    augmented: float | None = None,
    augmentation: Augmentation | None = None,
    preset: str | None = None,
    rounds: int | None = None,
    max_growth: float | None = None,
    plot: Location | None = None,
    device: str = CheckpointSolverSpec.device,
    seed: int | None = None,
    force: bool = False,
    format: str | None = None,
    stop: Callable[[], bool] = lambda: False,
    **operations: float | None,
) -> Report:
    """Train without labels, and write the weights with the best validation score to `output`.

    The keywords are the options of `satlpa train`. One that is None keeps its value in a resumed
    run, and otherwise has the command's default: training is seeded even without `seed`.

    Args:
        paths: A file, a directory, a `Formula`, a `ConstraintModel` or a PySAT formula, or an
            iterable of those.
        output: The checkpoint's path, and the prefix of those of the log and the resume file.
        model: A built-in or installed model's name, "py:module:Class", or a `torch.nn.Module`
            subclass from a batch of graphs to logits.
        updates: The total number of gradient steps.
        epochs: The number of passes over the data, in place of `updates`.
        time_limit: The maximum duration in seconds.
        batch_size: The number of formulas in each update.
        learning_rate: The peak of the learning rate schedule.
        validation: The fraction of the sources to hold out.
        init: The initial weights: a file, "bundled", the name of a model with bundled weights, or
            "none". The default is "bundled" for the descent and "none" for other models.
        resume: Continue the run that wrote `output`, if there is one.
        augmented: The fraction of the samples to augment.
        augmentation, preset, rounds, max_growth, operations: As in `augment`.
        plot: A .png, .svg or .pdf file for the learning curve.
        device: "auto", "cpu", "cuda" or "cuda:N".
        seed: The seed of the weights, the split and the samples.
        force: Overwrite an existing `output`.
        format: The format of the files. None detects it.
        stop: Polled between updates. The run ends once it returns True.
    """
    selected_augmentation = Augmentation.from_options(
        augmentation, preset, rounds=rounds, max_growth=max_growth, **operations
    )
    keywords = {
        "updates": updates,
        "epochs": epochs,
        "time_limit": time_limit,
        "batch_size": batch_size,
        "learning_rate": learning_rate,
        "validation": validation,
        "augmentation": selected_augmentation,
        "augmented": augmented,
        "seed": seed,
    }
    overrides = to_builtin_types(
        {name: value for name, value in keywords.items() if value is not None}
    )
    config, split, output = TrainingConfig(**overrides), "source", os.fspath(output)
    require(
        output != STANDARD_STREAM and not os.path.isdir(output),
        f"the output must be a file, not {output!r}",
    )
    if plot is not None:
        get_image_format(plot)
    (inputs, in_memory), files = collect_inputs(paths), RunFiles(output)
    check_outputs(inputs, files.checkpoint, files.resume, files.log, plot)

    state = _load_resume_state(files, resume, force)
    if state is None:
        network, earlier_recipe = _create_initial_network(model, init, config.seed)
    else:
        state = bind_model(state, model)
        check_sizes(state, state.entry.load())
        network = create_network(state.entry.load(), config.seed, **state.sizes)
        config = TrainingConfig.from_resumed_run(
            state.recipe, state.recipe["progress"]["seconds"], overrides
        )
        split, earlier_recipe = state.recipe.get("split", "name"), state.recipe
    if augmented is not None and config.augmentation is None:
        config = dataclasses.replace(config, augmentation=Augmentation.preset())

    with init_process_group("cpu" if device == "auto" and network.prefers_cpu else device) as group:
        loader = FormulaLoader(format, network.check_formula, in_memory, network.accepts_linear)
        data = Dataset(inputs, loader, config, split)
        if any(isinstance(formula, ConstraintModel) for formula in data.validation):
            # The trainer fits the batch size only to clausal formulas.
            batch_size = config.batch_size or network.default_batch_size
            config = dataclasses.replace(config, batch_size=batch_size)
        trainer = Trainer(network.to(group.device), data, files, config, group, earlier_recipe)
        if state is not None:
            trainer.resume(state)
        group.barrier()  # Rank 0 must not write before all ranks have read the run's files.
        initial = Checkpoint(network.name, network.sizes, to_arrays(network.state_dict()))
        initial = bind_model(initial, model)
        initial_update_count = trainer.progress.updates
        report = trainer.run(stop)
    if plot is not None and group.is_main_process and report.saved:
        plot_learning_curve(trainer.progress.curve, report.best_update, plot)
    if (
        state is not None
        and report.updates == initial_update_count
        and trainer.progress.fraction >= 1
    ):
        if group.is_main_process:
            log.warning(
                "this run has nothing left to do: to continue, add %s",
                _suggest_length_option(config),
            )
        return report
    if initial.entry.solver is None or not group.is_main_process or not report.saved or stop():
        return report
    trained = dataclasses.replace(Checkpoint.load_weights(report.file), bound_entry=initial.entry)
    metrics = compare_solvers(
        trained, initial, state is not None, data.validation, report.seconds, device, stop
    )
    return dataclasses.replace(report, comparison=metrics)


def _suggest_length_option(config: TrainingConfig) -> str:
    """Return the option that extends a finished run with this `config`."""
    if config.epochs:
        return "a larger --epochs"
    return "a larger --updates" if config.updates else "a new --time-limit"


def _load_resume_state(files: RunFiles, resume: bool, force: bool) -> Checkpoint | None:
    """Return the contents of `files.resume`, or None if a new run may start."""
    if resume and os.path.exists(files.resume):
        if not (state := Checkpoint.load(files.resume)).is_resume_file:
            raise SatlpaError(f"{files.resume}: not a resume file")
        return state
    if os.path.exists(files.checkpoint) and not force:
        hint = "" if resume else "--resume to continue, or "
        raise SatlpaError(f"{files.checkpoint} exists: use {hint}--force to replace it")
    return None


def _create_initial_network(
    model: ModelReference | None, init: Location | None, seed: int
) -> tuple[Model, dict[str, Any]]:
    """Return a new `model` or the network in `init`, and the recipe of its checkpoint."""
    name, entry = find_model(DEFAULT_MODEL if model is None else model)
    if init is None and entry.load().starts_from_bundled:
        init = BUNDLED
    if init is None or init == FROM_SCRATCH:
        network = create_network(entry.load(), seed)
        # Under an inherited name, the checkpoint would load as the other model.
        assert network.name == name, "a model's `name` must be that of its entry"
        return network, {}
    saved = bind_model(Checkpoint.load_weights(resolve_checkpoint_path(init, model)), model)
    return load_network(saved, saved.entry.load()), saved.recipe
