"""Validation of output paths before any work, so that no input is lost and no write fails late."""

import os
from collections.abc import Iterable
from pathlib import Path

from satlpa.common.errors import SatlpaError, require
from satlpa.runtime.files.inputs import Input
from satlpa.runtime.files.streams import STANDARD_STREAM, Location


def check_outputs(inputs: Iterable[Input], *outputs: Location | None) -> None:
    """Raise an error unless `outputs` are distinct, writable files that are not in `inputs`."""
    names = [os.fspath(name) for name in outputs if name is not None and name != STANDARD_STREAM]
    real_paths = [Path(os.path.realpath(name)) for name in names]
    for name, real_path in zip(names, real_paths, strict=True):
        if real_path.is_dir():
            raise SatlpaError(f"{name}: this names a directory, and a file is needed")
        is_unique = real_paths.count(real_path) == 1 or name == os.devnull
        require(is_unique, f"{name} is named twice: each output needs a file of its own")
        if os.path.exists(name) and not os.path.isfile(name):  # A device or a pipe.
            continue
        directory = next(parent for parent in real_path.parents if parent.exists())
        if not directory.is_dir():
            raise SatlpaError(f"{name}: {directory} is a file, not a directory")
        if not os.access(directory, os.W_OK) and not real_path.exists():
            raise SatlpaError(f"{name}: {directory} cannot be written to")
    check_not_inputs(inputs, names)


def check_not_inputs(inputs: Iterable[Input], outputs: Iterable[str]) -> None:
    """Raise `SatlpaError` if one of `outputs` is the same file as one of `inputs`."""

    def get_file_id(path: str) -> tuple[int, int] | None:
        try:
            status = os.stat(0 if path == STANDARD_STREAM else path)
        except OSError:
            return None
        return status.st_dev, status.st_ino

    existing = {get_file_id(path): path for path in outputs if os.path.isfile(path)}
    for entry in inputs if existing else ():
        if get_file_id(entry.path) in existing:
            raise SatlpaError(
                f"{existing[get_file_id(entry.path)]} is an input: name another output"
            )
