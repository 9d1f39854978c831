"""A pool of local worker processes, which clean up and exit when their parent does."""

import atexit
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, Executor, ProcessPoolExecutor
from contextlib import contextmanager
from multiprocessing.connection import Connection, wait
from multiprocessing.context import SpawnContext, SpawnProcess

from satlpa.common.errors import SatlpaError
from satlpa.common.progress import enable_logging, log
from satlpa.common.shutdown import skip_final_collection
from satlpa.runtime.files.temporary_files import remove_temporaries
from satlpa.runtime.processes.import_path import get_import_path

_GRACE_SECONDS = 0.5
_THREAD_VARIABLES = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS")


@contextmanager
def _use_safe_import_path() -> Iterator[None]:
    """`multiprocessing` runs `python -c`, which would import from the working directory."""
    path, variable = sys.path, os.environ.get("PYTHONSAFEPATH", "")
    sys.path, os.environ["PYTHONSAFEPATH"] = get_import_path(), "1"
    try:
        yield
    finally:
        sys.path, os.environ["PYTHONSAFEPATH"] = path, variable


class _WorkerProcess(SpawnProcess):
    """It is spawned, since a fork would inherit torch's threads and CUDA's state."""

    start = _use_safe_import_path()(SpawnProcess.start)


class _WorkerContext(SpawnContext):
    Process = _WorkerProcess


@contextmanager
def open_pool(worker_count: int) -> Iterator[tuple[Executor, int]]:
    """Yield an executor with `worker_count` processes, and that count."""
    earlier_children = set(multiprocessing.active_children())
    parent_sentinel, parent_end = multiprocessing.Pipe(duplex=False)
    arguments = parent_sentinel, bool(log.handlers), os.environ.get("PYTHONSAFEPATH", "")
    with _use_safe_import_path():  # This starts the resource tracker.
        executor = ProcessPoolExecutor(worker_count, _WorkerContext(), _start_worker, arguments)
    try:
        yield executor, worker_count
    except BaseException as error:
        parent_end.close()
        deadline = time.monotonic() + _GRACE_SECONDS
        for worker in set(multiprocessing.active_children()) - earlier_children:
            wait([worker.sentinel], max(0, deadline - time.monotonic()))
            worker.kill()
        if isinstance(error, BrokenExecutor):
            raise SatlpaError("a worker process died, perhaps for lack of memory") from None
        raise
    finally:
        executor.shutdown(cancel_futures=True)


def _start_worker(parent_sentinel: Connection, enables_logging: bool, safe_path: str) -> None:
    def exit_worker(*_: object) -> None:
        remove_temporaries()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle.
    signal.signal(signal.SIGTERM, exit_worker)
    threading.Thread(target=lambda: exit_worker(parent_sentinel.poll(None)), daemon=True).start()
    os.environ.update(dict.fromkeys(_THREAD_VARIABLES, "1"), PYTHONSAFEPATH=safe_path)
    atexit.register(skip_final_collection)
    if enables_logging:
        enable_logging()
