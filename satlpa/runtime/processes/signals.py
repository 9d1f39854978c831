"""Turning Ctrl-C and SIGTERM into a request to stop at the next safe point."""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType


@contextmanager
def capture_stop_signals() -> Iterator[Callable[[], bool]]:
    """Yield a function that says whether a signal has come. A second Ctrl-C interrupts at once."""
    received: list[int] = []

    def record_signal(number: int, _: FrameType | None) -> None:
        if number == signal.SIGINT and number in received:
            raise KeyboardInterrupt
        received.append(number)

    previous = {
        number: signal.signal(number, record_signal) for number in (signal.SIGINT, signal.SIGTERM)
    }
    try:
        yield lambda: bool(received)
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
