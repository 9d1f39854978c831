"""Returning on time from a kernel call that outlasts a time limit, by abandoning its thread."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait

_THREAD_NAME = "satlpa-search"


def run_with_timeout(timeout_seconds: float, function: Callable[[], object]) -> bool:
    """Run `function` on a thread, and return whether it ended within `timeout_seconds`."""
    future = Future[object]()

    def run_function() -> None:
        try:
            future.set_result(function())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run_function, name=_THREAD_NAME).start()  # A daemon if its parent is.
    if is_finished := bool(wait([future], min(timeout_seconds, threading.TIMEOUT_MAX)).done):
        future.result()
    return is_finished


def wait_for_abandoned_work() -> None:
    """Join the threads that timed out, as before timing something else."""
    for thread in threading.enumerate():
        if thread.name == _THREAD_NAME:
            thread.join()
