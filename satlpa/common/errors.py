"""The exceptions that are reported to users in one line, without a traceback."""

import os
from collections.abc import Iterator
from contextlib import contextmanager


class SatlpaError(Exception):
    """A fault in the input or the environment, with a message that names the cause."""


class FatalError(SatlpaError):
    """An error that does not depend on the input, so it aborts a command with many inputs."""


class UsageError(FatalError, ValueError):
    """An invalid option value, or an invalid combination of options."""


EXPECTED_ERRORS = (SatlpaError, OSError, MemoryError)
"""Errors that are reported in one line. Any other is a bug and keeps its traceback."""


def describe_error(error: BaseException) -> str:
    """Return the one-line message for `error`, which is one of `EXPECTED_ERRORS`."""
    if isinstance(error, MemoryError):
        return "out of memory"
    if isinstance(error, OSError) and error.strerror:
        prefix = f"{os.fsdecode(error.filename)}: " if error.filename else ""
        return escape_control_characters(prefix + error.strerror)
    return escape_control_characters(str(error))


def escape_control_characters(text: str) -> str:
    """Return `text` with each non-printable character replaced by its escape sequence."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


@contextmanager
def add_error_context(name: str) -> Iterator[None]:
    """Prefix the message of any non-fatal `SatlpaError` with the input's `name`."""
    try:
        yield
    except FatalError:
        raise
    except SatlpaError as error:
        raise SatlpaError(f"{name}: {error}") from None


def require(condition: object, message: str) -> None:
    """Raise `UsageError(message)` if `condition` is false."""
    if not condition:
        raise UsageError(message)
