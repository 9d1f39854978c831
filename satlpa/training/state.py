"""The state that `--resume` restores, and its conversion to and from a resume file."""

import dataclasses
import math
from dataclasses import dataclass, field
from typing import Any

import torch

from satlpa.common.errors import SatlpaError
from satlpa.training.checkpoint import Checkpoint
from satlpa.training.task import Model
from satlpa.training.weights import load_tensors, to_arrays, to_tensors


@dataclass
class Progress:
    """The counters and the learning curve of a run."""

    episodes: int = 0
    updates: int = 0
    seconds: float = 0.0
    fraction: float = 0.0
    """The position in the learning rate's schedule, from 0 to 1."""
    best_score: float = math.inf
    best_update: int = 0
    curve: list[dict[str, float]] = field(default_factory=list)


def capture_state(
    model: Model,
    optimiser: torch.optim.Optimizer,
    progress: Progress,
    metadata: dict[str, Any],
) -> Checkpoint:
    """Return the resume file. `metadata` has the options, and `Dataset.digest` under "data"."""
    tensors = {f"weights/{name}": value for name, value in model.state_dict().items()}
    for index, moments in optimiser.state_dict()["state"].items():
        tensors |= {f"optimiser/{index}/{name}": value for name, value in moments.items()}
    metadata = metadata | {"progress": dataclasses.asdict(progress)}
    return Checkpoint(model.name, model.sizes, to_arrays(tensors), metadata)


def restore_state(
    saved: Checkpoint, model: Model, optimiser: torch.optim.Optimizer, data_digest: str
) -> Progress:
    """Load the resume file `saved` into `model` and `optimiser`, if its digest is `data_digest`."""
    path = saved.source
    if saved.recipe.get("data") != data_digest:
        raise SatlpaError(f"{path}: it is from other files, or another seed or split: use --init")
    weights = {}
    moments: dict[int, dict[str, Any]] = {}
    for key, value in to_tensors(saved.tensors).items():
        kind, _, name = key.partition("/")
        if kind == "weights":
            weights[name] = value
        else:
            index, _, name = name.partition("/")
            moments.setdefault(int(index), {})[name] = value
    load_tensors(model, saved, weights)
    optimiser.load_state_dict(optimiser.state_dict() | {"state": moments})
    return Progress(**saved.recipe["progress"])
