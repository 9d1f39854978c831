"""Checkpoints: one safetensors file, whose metadata has the model, its sizes and the options.

Nothing here needs torch. `weights` turns a checkpoint into a network.
"""

import json
import os
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy
from numpy.typing import NDArray

from satlpa.common.errors import SatlpaError
from satlpa.common.progress import log
from satlpa.runtime.files.streams import Location, open_output
from satlpa.runtime.plugins import PYTHON_PREFIX
from satlpa.training.registry import MODELS, ModelEntry

FORMAT_VERSION = 1
Arrays = dict[str, NDArray[Any]]
_NUMPY_DTYPES = {"BOOL", "C64", "F16", "F32", "F64"} | {
    f"{sign}{bits}" for sign in "IU" for bits in (8, 16, 32, 64)
}


@dataclass(frozen=True)
class Checkpoint:
    """A model's name, the sizes that build it, its weights, and how they were trained."""

    model: str
    sizes: dict[str, Any]
    tensors: Arrays
    recipe: dict[str, Any] = field(default_factory=dict)
    source: str = "the checkpoint"
    bound_entry: ModelEntry | None = None
    """The entry of the model that the user named, which an external model requires."""

    @property
    def is_external(self) -> bool:
        """Whether `model` is a class from outside satlpa."""
        return self.model.startswith(PYTHON_PREFIX)

    @property
    def entry(self) -> ModelEntry:
        """The registry entry of `model`. An external model is never imported from here."""
        if self.bound_entry is not None:
            return self.bound_entry
        if self.is_external:
            raise SatlpaError(
                f"{self.source}: this checkpoint needs the class that it was trained with: "
                f"add --model {self.model}"
            )
        if self.model not in MODELS:
            raise SatlpaError(f"{self.source}: this satlpa has no model named {self.model!r}")
        return MODELS[self.model]

    @property
    def is_resume_file(self) -> bool:
        """Whether it holds the state of a run, and not a model's weights alone."""
        return "progress" in self.recipe

    def check_model(self, model: str | None) -> None:
        """Raise an error if `model` is neither None nor this checkpoint's model.

        An external class is identified by its name, so that its module can be moved or renamed.
        """
        if model is None or model == self.model:
            return
        message = f"{self.source}: this is a {self.model} checkpoint, not {model}"
        (module, _, name), (other_module, _, other_name) = (
            each.rpartition(":") for each in (self.model, model)
        )
        if not (module and other_module and name == other_name):
            raise SatlpaError(message)
        if f"{PYTHON_PREFIX}__main__" not in (module, other_module):
            log.warning("%s: assuming that the class has moved", message)

    def save(self, path: Location) -> None:
        """Write the file `path` atomically. Equal checkpoints give identical bytes."""
        metadata = {
            "format": "satlpa",
            "format_version": str(FORMAT_VERSION),
            "model": self.model,
            "sizes": json.dumps(self.sizes),
            "recipe": json.dumps(self.recipe),
        }
        # safetensors copies an array's buffer and ignores its strides.
        tensors = {name: np.asarray(value, order="C") for name, value in self.tensors.items()}
        with open_output(path, compress=False) as stream:
            stream.write(_sort_header(safetensors.numpy.save(tensors, metadata)))

    @classmethod
    def load(cls, path: Location) -> "Checkpoint":
        """Read the checkpoint or resume file `path`. Nothing is unpickled."""
        name = os.fspath(path)
        with open(name, "rb"):  # safetensors would not name the file in its error.
            pass
        try:
            with safetensors.safe_open(name, "np") as file:
                model, sizes, recipe = _parse_metadata(file.metadata() or {}, name)
                tensors = {}
                for key in file.keys():  # noqa: SIM118
                    if (dtype := file.get_slice(key).get_dtype()) not in _NUMPY_DTYPES:
                        raise SatlpaError(f"{name}: NumPy lacks {key}'s dtype {dtype}: use float32")
                    tensors[key] = file.get_tensor(key).copy()
        except safetensors.SafetensorError:
            raise SatlpaError(f"{name}: not a safetensors file, or one that is cut short") from None
        if not all(np.isfinite(value).all() for value in tensors.values()):
            raise SatlpaError(f"{name}: some weights are not finite")
        return cls(model, sizes, tensors, recipe, name)

    @classmethod
    def load_weights(cls, path: Location, model: str | None = None) -> "Checkpoint":
        """Read the checkpoint `path`, which must be of `model` if given, and no resume file."""
        saved = cls.load(path)
        saved.check_model(model)
        if saved.is_resume_file:
            raise SatlpaError(
                f"{saved.source}: this is a resume file: use the checkpoint beside it"
            )
        return saved

    def select_submodule(self, name: str, *sizes: str) -> "Checkpoint":
        """Return the checkpoint of the submodule `name`, with only the given `sizes`."""
        prefix = f"{name}."
        tensors = {
            k.removeprefix(prefix): v for k, v in self.tensors.items() if k.startswith(prefix)
        }
        selected = {size: value for size, value in self.sizes.items() if size in sizes}
        return Checkpoint(self.model, selected, tensors, self.recipe, self.source)


def _parse_metadata(
    metadata: dict[str, str], name: str
) -> tuple[str, dict[str, Any], dict[str, Any]]:
    """Return the model, the sizes and the recipe in the `metadata` of the file `name`."""
    try:
        version, model = int(metadata["format_version"]), metadata["model"]
        sizes, recipe = (dict(json.loads(metadata[key])) for key in ("sizes", "recipe"))
    except (KeyError, ValueError, TypeError):
        raise SatlpaError(f"{name}: not a satlpa checkpoint") from None
    if version > FORMAT_VERSION:
        raise SatlpaError(f"{name}: its format, version {version}, needs a newer satlpa")
    return model, sizes, recipe


def _sort_header(file: bytes) -> bytes:
    """safetensors writes the metadata in a random order, so write its JSON header again.

    The header follows its length in 8 bytes, and spaces pad it to a multiple of 8.
    """
    end = 8 + int.from_bytes(file[:8], "little")
    header = json.dumps(json.loads(file[8:end]), sort_keys=True, separators=(",", ":")).encode()
    header += b" " * (-len(header) % 8)
    return len(header).to_bytes(8, "little") + header + file[end:]
