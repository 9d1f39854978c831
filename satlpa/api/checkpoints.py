"""From what a user calls a checkpoint to a solver. Only a solver that needs torch imports it."""

import functools
import os

from satlpa.api.choices import CheckpointSolverSpec
from satlpa.api.models import bind_model, find_model
from satlpa.common.errors import SatlpaError
from satlpa.common.registry import import_target
from satlpa.runtime.files.streams import Location
from satlpa.solvers.interface import Solver
from satlpa.training.gpu import has_gpu
from satlpa.training.registry import BUNDLED, DEFAULT_MODEL, MODELS, ModelReference

_FILES_PER_GROUP = {"cpu": 40, "cuda": 1000}


def get_group_size(
    checkpoint: Location | None, device: str, model: ModelReference | None = None
) -> int:
    """How many small files it takes to fill a solver's batches. This loads no solver."""
    from satlpa.training.checkpoint import Checkpoint

    if not os.path.isfile(path := resolve_checkpoint_path(checkpoint, model)):
        return 1
    if not ((saved := Checkpoint.load_weights(path)).is_external or saved.entry.uses_batches):
        return 1
    on_gpu = device.startswith("cuda") or (device == "auto" and has_gpu())
    return _FILES_PER_GROUP["cuda" if on_gpu else "cpu"]


def load_solver(
    checkpoint: Location | None = None,
    device: str = CheckpointSolverSpec.device,
    model: ModelReference | None = None,
) -> Solver:
    """The solver for a checkpoint, loaded again only if the file has changed."""
    path = resolve_checkpoint_path(checkpoint, model)
    if not os.path.isfile(path):
        raise SatlpaError(f"{path}: no such checkpoint file")
    status = os.stat(path)
    return _load_cached_solver(path, device, model, (status.st_ino, status.st_mtime_ns))


@functools.lru_cache(maxsize=8)
def _load_cached_solver(
    path: str, device: str, model: ModelReference | None, _version: object
) -> Solver:
    from satlpa.training.checkpoint import Checkpoint

    saved = bind_model(Checkpoint.load_weights(path), model)
    if saved.entry.solver is None:
        raise SatlpaError(f"{path}: this is a {saved.model} checkpoint, not a solver's")
    return import_target(saved.entry.solver)(saved, device)


def needs_external_model(checkpoint: Location) -> bool:
    """Whether `checkpoint` is a file that was trained with a class from outside satlpa."""
    from satlpa.training.checkpoint import Checkpoint

    return os.path.isfile(checkpoint) and Checkpoint.load_weights(checkpoint).is_external


def resolve_checkpoint_path(
    checkpoint: Location | None, model: ModelReference | None = None
) -> str:
    """Return the path that the option `checkpoint` refers to.

    None and "bundled" mean the bundled weights of `model`, or of the default model. The name of a
    model means that model's, unless there is a file of this name. A `Path` always means a file.
    """
    if checkpoint is None or checkpoint == BUNDLED:
        name, entry = find_model(DEFAULT_MODEL if model is None else model)
        cause = "no checkpoint file was given"
    elif isinstance(checkpoint, str) and checkpoint in MODELS and not os.path.isfile(checkpoint):
        name, entry, cause = checkpoint, MODELS[checkpoint], "there is no file of this name"
    else:
        return os.fspath(checkpoint)
    if entry.bundled is None:
        raise SatlpaError(f"{name}: this model has no bundled weights, and {cause}")
    return os.fspath(entry.bundled)
