"""Temporary files and directories, which are tracked for removal before `os._exit`."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

_PATHS: set[Path | str] = set()


@contextmanager
def register_temporary_path[Name: (Path, str)](path: Name) -> Iterator[Name]:
    """Yield `path`, and remove the file or directory there when the block ends."""
    _PATHS.add(path)
    try:
        yield path
    finally:
        _remove_path(path)


def create_temporary_directory(parent_directory: str | None = None) -> AbstractContextManager[Path]:
    """Create a temporary directory: hidden in `parent_directory`, or else in the system's."""
    return register_temporary_path(
        Path(
            tempfile.mkdtemp(
                prefix=".satlpa-" if parent_directory else "satlpa-", dir=parent_directory
            )
        )
    )


def remove_temporaries() -> None:
    """Remove every temporary path that still exists. Call this before `os._exit`."""
    for path in list(_PATHS):
        _remove_path(path)


def _remove_path(path: Path | str) -> None:
    with suppress(OSError):
        shutil.rmtree(path) if os.path.isdir(path) else os.unlink(path)
    _PATHS.discard(path)
