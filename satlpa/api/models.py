"""Resolving the value of `--model`: a built-in name, an entry point, `py:module:Class` or a class.

Only that value causes an import. The model name in a checkpoint is compared with it, never loaded.
"""

import dataclasses
import functools
import inspect
from pathlib import Path
from typing import TYPE_CHECKING

from satlpa.common.errors import SatlpaError, UsageError, require
from satlpa.runtime.plugins import MODEL_GROUP, PYTHON_PREFIX, find_entry_points, load_module
from satlpa.training.registry import MODELS, ExternalModelEntry, ModelEntry, ModelReference

if TYPE_CHECKING:
    from satlpa.training.checkpoint import Checkpoint


def is_external_model(model: ModelReference | None) -> bool:
    """Whether `model` refers to a class from outside satlpa."""
    return model is not None and not (isinstance(model, str) and model in MODELS)


def find_model(model: ModelReference) -> tuple[str, ModelEntry]:
    """Return the name under which checkpoints store `model`, and its registry entry."""
    if isinstance(model, str) and model in MODELS:
        return model, MODELS[model]
    entry = _create_entry(_load_class(model))
    return entry.target, entry


def bind_model(checkpoint: "Checkpoint", model: ModelReference | None) -> "Checkpoint":
    """Check that `checkpoint` was trained with `model`, and make `checkpoint.entry` refer to it."""
    if model is None:
        return checkpoint
    name, entry = find_model(model)
    checkpoint.check_model(name)
    return dataclasses.replace(checkpoint, bound_entry=entry)


def find_source_files(model: ModelReference | None) -> list[str]:
    """Return the files that define an external `model` and its base classes."""
    if model is None or not is_external_model(model):
        return []
    return [path for base in _load_class(model).__mro__ if (path := _get_source_file(base))]


def _load_class(model: ModelReference) -> type:
    if not isinstance(model, str):
        require(
            isinstance(model, type),
            f"model must be a name or a class, not an instance of {type(model).__name__}",
        )
        return model
    if model.startswith(PYTHON_PREFIX):
        target = model.removeprefix(PYTHON_PREFIX)
    elif (target := (installed := find_entry_points(MODEL_GROUP)).get(model, "")) == "":
        names = ", ".join([*MODELS, *installed])
        raise UsageError(f"the model must be one of {names} or py:MODULE:CLASS, not {model!r}")
    module_name, _, class_name = target.rpartition(":")
    require(module_name and class_name, f"the model {model!r} must have the form py:MODULE:CLASS")
    module = load_module(module_name)
    if not isinstance(found := getattr(module, class_name, None), type):
        location = getattr(module, "__file__", None) or module_name
        raise SatlpaError(f"{model}: {location} defines no class {class_name}")
    return found


@functools.cache
def _create_entry(network_class: type) -> ExternalModelEntry:
    from satlpa.api.graph_network import create_model_class
    from satlpa.neural.network import SolverNetwork

    module_name = network_class.__module__
    # A script or a file that was loaded by path is named as it would be imported.
    if (path := _get_source_file(network_class)) and "." not in module_name:
        module_name = inspect.getmodulename(path) or Path(path).stem
        module_name = network_class.__module__ if module_name == "__init__" else module_name
    name = f"{PYTHON_PREFIX}{module_name}:{network_class.__name__}"
    model_class = create_model_class(network_class, name)
    solver = MODELS["gine"].solver if issubclass(model_class, SolverNetwork) else None
    return ExternalModelEntry(name, solver, uses_batches=True, model_class=model_class)


def _get_source_file(network_class: type) -> str | None:
    path: str | None = getattr(inspect.getmodule(network_class), "__file__", None)
    return path
