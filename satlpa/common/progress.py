"""Log messages and progress bars, on standard error."""

import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from satlpa.common.errors import escape_control_characters

log = logging.getLogger("satlpa")


class _StandardErrorHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        level = f"{record.levelname.lower()}: " if record.levelno > logging.INFO else ""
        erase_bar = "\r\x1b[K" if sys.stderr.isatty() else ""
        sys.stderr.write(
            f"{erase_bar}satlpa: {level}{escape_control_characters(record.getMessage())}\n"
        )


def enable_logging() -> None:
    """Print each log record of level INFO or above as one line on standard error."""
    log.handlers = [_StandardErrorHandler()]
    log.setLevel(logging.INFO)


@contextmanager
def open_progress_bar(total: int, unit: str) -> Iterator[Callable[[int], object]]:
    """Yield a function that advances a bar of `total` items, each called a `unit`.

    The bar is shown only on a terminal.
    """
    if total <= 1 or not sys.stderr.isatty():
        yield lambda _: None
        return
    from tqdm import tqdm

    with tqdm(total=total, unit=unit, leave=False, dynamic_ncols=True) as bar:
        yield bar.update
