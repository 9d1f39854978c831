"""Answering one formula at any moment.

The search runs on a thread, so that a signal gets its answer even while a long kernel runs.
"""

import os
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import TYPE_CHECKING

from satlpa.cli.status_line import StatusLine
from satlpa.runtime.processes.signals import capture_stop_signals

if TYPE_CHECKING:
    from satlpa.search.result import Result

_POLL_SECONDS = 0.02
_GRACE_SECONDS = 0.25


def search_until_signal(
    search: Callable[[Callable[["Result"], None], Callable[[], bool]], "Result"],
    print_cost: Callable[["Result"], None],
    print_result: Callable[["Result"], int],
    status_line: StatusLine,
) -> int:
    """Search until the end, Ctrl-C or SIGTERM, and return the exit code.

    Args:
        search: Takes a callback for improved results, and a function that says whether to stop.
        print_cost: Receives each improved result.
        print_result: Receives the last result, and returns the exit code.
        status_line: Is redrawn while the search runs.
    """
    from satlpa.formats.solution import Status
    from satlpa.search.result import Result

    best, output_lock, outcome = (
        Result(Status.UNKNOWN, None, None),
        threading.Lock(),
        Future[Result](),
    )

    def record_improvement(result: Result) -> None:
        nonlocal best
        with output_lock:
            print_cost(best := result)

    def run_search() -> None:
        try:
            outcome.set_result(search(record_improvement, stop))
        except BaseException as error:
            outcome.set_exception(error)

    with capture_stop_signals() as stop:
        threading.Thread(target=run_search, daemon=True).start()
        while not (stop() or outcome.done()):
            wait([outcome], _POLL_SECONDS)
            with output_lock:
                status_line.draw_line(best.cost)
        with output_lock:
            status_line.erase_line()
        if wait([outcome], _GRACE_SECONDS).done:
            return print_result(outcome.result())
        with output_lock:
            os._exit(print_result(best))  # An orderly exit would wait for the kernel.
