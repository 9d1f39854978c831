"""The one map over inputs: ordered, lazy, and the owner of `--jobs` and `--scheduler`."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import Executor, Future
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial

from satlpa.common.errors import EXPECTED_ERRORS, FatalError, SatlpaError, describe_error
from satlpa.common.progress import open_progress_bar
from satlpa.common.version import __version__

Jobs = int | str
"""A number of local processes (0: one per core), or the address of a Dask scheduler."""

_QUEUED_PER_WORKER = 16
_CONNECT_SECONDS = 10


@dataclass(frozen=True)
class Failure:
    """Stands in for the result of one input that could not be done."""

    message: str


def call_or_fail[Item, Value](function: Callable[[Item], Value], item: Item) -> Value | Failure:
    """Return `function(item)`, or a `Failure` if it raises an expected error."""
    try:
        return function(item)
    except (BrokenPipeError, FatalError):  # Neither is the fault of this input.
        raise
    except EXPECTED_ERRORS as error:
        return Failure(describe_error(error))


def get_cpu_count() -> int:
    """Return the number of cores that this process may use."""
    return os.process_cpu_count() or 1


def map_inputs[Item, Value](
    function: Callable[[Item], Value], items: Sequence[Item], jobs: Jobs = 1, unit: str = "file"
) -> Iterator[Value | Failure]:
    """Yield `function(item)` for `items` in order, on `jobs`. The progress bar counts in `unit`."""
    with open_progress_bar(len(items), unit) as advance:
        if len(items) > 1 and (jobs or get_cpu_count()) != 1:
            results = _map_in_workers(function, items, jobs or get_cpu_count())
        else:
            results = (call_or_fail(function, item) for item in items)
        with closing(results):
            for result in results:
                advance(1)
                yield result


def _map_in_workers[Item, Value](
    function: Callable[[Item], Value], items: Sequence[Item], jobs: Jobs
) -> Generator[Value | Failure, None, None]:
    from satlpa.runtime.processes.pool import open_pool

    pending: deque[Future[Value | Failure]] = deque()
    call = partial(_call_in_directory, os.getcwd(), __version__, function)
    workers = _open_cluster(jobs) if isinstance(jobs, str) else open_pool(min(jobs, len(items)))
    with workers as (executor, worker_count):
        for item in items:
            pending.append(executor.submit(call, item))
            if len(pending) > _QUEUED_PER_WORKER * worker_count:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


def _call_in_directory[Item, Value](
    directory: str, version: str, function: Callable[[Item], Value], item: Item
) -> Value | Failure:
    """Relative paths must mean on a worker what they mean to the user."""
    if version != __version__:
        raise FatalError(f"a worker has satlpa {__version__}, and this command {version}")
    if not os.path.isdir(directory):
        raise FatalError(f"a worker cannot see {directory}: a cluster needs a shared file system")
    os.chdir(directory)
    return call_or_fail(function, item)


@contextmanager
def _open_cluster(address: str) -> Iterator[tuple[Executor, int]]:
    """Dask runs a task again if its worker dies, and our tasks give the same result each time."""
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise SatlpaError("--scheduler needs Dask: install satlpa with its dask extra") from None
    with Client(address, timeout=_CONNECT_SECONDS, set_as_default=False) as client:
        try:
            yield client.get_executor(pure=False), max(8, sum(client.nthreads().values()))
        except KilledWorker:
            raise SatlpaError("one input kills every worker, perhaps for lack of memory") from None
