"""Opening inputs and committing outputs, compressed or not."""

import os
import select
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO

from satlpa.common.errors import SatlpaError, add_error_context
from satlpa.runtime.files.compression import (
    READ_ERRORS,
    is_archive,
    open_compressed,
    open_decompressed,
)
from satlpa.runtime.files.temporary_files import register_temporary_path

Location = str | os.PathLike[str]
STANDARD_STREAM = "-"
"""The name of standard input or output."""


def get_display_name(path: Location) -> str:
    """Return the name of the input `path` for messages."""
    return "standard input" if path == STANDARD_STREAM else os.fspath(path)


def would_stdin_block() -> bool:
    """Whether a read from standard input would block."""
    try:
        return not select.select([sys.stdin], [], [], 0)[0]
    except (OSError, TypeError, ValueError):  # It is closed, or no file.
        return False


@contextmanager
def open_input(path: Location) -> Iterator[IO[bytes]]:
    """Open and decompress the input `path`. Errors in its content are prefixed with its name."""
    try:
        if path == STANDARD_STREAM and (sys.stdin is None or sys.stdin.closed):
            raise SatlpaError("standard input can be read only once")
        if is_archive(os.fspath(path)):
            raise SatlpaError(f"{os.fspath(path)}: this is an archive: unpack it first")
        source = sys.stdin.buffer if path == STANDARD_STREAM else os.fspath(path)
        with add_error_context(get_display_name(path)), open_decompressed(source) as stream:
            yield stream
    except READ_ERRORS as error:
        if getattr(error, "filename", None) not in (None, os.fspath(path)):
            raise  # The `with` body failed on another file.
        damage = f"the file is damaged, or not compressed as its name says ({error})"
        cause = getattr(error, "strerror", None) or damage
        raise SatlpaError(f"{get_display_name(path)}: {cause}") from None


@contextmanager
def name_output_errors(path: Location) -> Iterator[None]:
    """Convert an `OSError`, except a broken pipe, to a `SatlpaError` that names `path`."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise SatlpaError(f"{os.fspath(path)}: {error.strerror or error}") from None


@contextmanager
def open_output(
    path: Location, compress: bool = True, before_commit: Callable[[], None] = lambda: None
) -> Iterator[IO[bytes]]:
    """Open the output `path`. A regular file is replaced atomically when the block ends.

    If `compress` is set, the suffix selects a codec. `before_commit` is called as late as possible
    before any output becomes visible.
    """
    if os.fspath(path) in (STANDARD_STREAM, "/dev/stdout"):
        before_commit()
        sys.stdout.flush()
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
    elif os.fspath(path).endswith(os.sep):
        raise SatlpaError(f"{os.fspath(path)}: this names a directory, and a file is needed")
    elif (os.path.exists(path) and not os.path.isfile(path)) or str(path).startswith("/dev/fd/"):
        before_commit()
        with (
            name_output_errors(path),
            open(path, "ab") as stream,
        ):  # A device or a pipe cannot be replaced.
            yield stream
    elif compress and is_archive(os.fspath(path)):
        raise SatlpaError(f"{os.fspath(path)}: this kind of archive cannot be written: try .xz")
    else:
        with (
            name_output_errors(path),
            _write_atomically(os.path.realpath(path), path if compress else "") as stream,
        ):
            yield stream
            stream.close()
            before_commit()


@contextmanager
def _write_atomically(target: str, compression_name: Location) -> Iterator[IO[bytes]]:
    """Write a hidden temporary file, compressed by the suffix of `compression_name`.

    It is renamed to `target` when the block ends.
    """
    directory, suffix = os.path.dirname(target), os.path.splitext(compression_name)[1].lower()
    if not os.path.isdir(directory):
        os.makedirs(directory, exist_ok=True)
    with register_temporary_path(
        os.path.join(directory, f".satlpa-{os.urandom(6).hex()}{suffix}")
    ) as temporary_path:
        with open_compressed(temporary_path) as stream:
            yield stream
        if os.path.exists(target):
            shutil.copymode(target, temporary_path)
        os.replace(temporary_path, target)
