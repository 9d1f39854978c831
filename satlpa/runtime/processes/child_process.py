"""Calling functions in a child process that can be killed, or in forks of it that can be paused.

The child is a supervisor, which forks a server. The server and its forks all speak one protocol:
pickled messages over a `Connection`, where one of the errors below stands in for a failed result.
"""

import contextlib
import os
import pickle
import resource
import signal
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable, Generator
from functools import partial
from multiprocessing.connection import Connection, Pipe
from multiprocessing.reduction import recv_handle, send_handle
from typing import Any

import psutil

from satlpa.common.errors import EXPECTED_ERRORS, SatlpaError, describe_error
from satlpa.runtime.processes import supervisor
from satlpa.runtime.processes.import_path import get_import_path
from satlpa.runtime.serialization import serialize_object

POLL_SECONDS = 0.01
_BOOTSTRAP = f"import sys; sys.path[:] = sys.argv[2:]; import {__name__} as m; m._run_child()"


class ChildCrashError(SatlpaError):
    """The function raised one of `EXPECTED_ERRORS`, or its process died."""


class UnexpectedChildError(RuntimeError):
    """The function raised any other exception, which is a bug. A note has the child's traceback."""


class ChildProcess:
    """A process that is started when it is needed, and again after it was killed."""

    def __init__(self) -> None:
        self._supervisor: subprocess.Popen[bytes] | None = None
        self._lock = threading.Lock()  # A search abandoned at its deadline may still be in a call.
        self._task: object = None
        self.pid: int | None = None
        """The server's process ID, once it has answered a call."""
        self.cpu_seconds = self._past_cpu_seconds = 0.0
        """The CPU time of all calls, with their threads and their terminated processes."""

    def iterate_call(
        self, function: Callable[..., Any], *arguments: Any, forward: Connection | None = None
    ) -> Generator[None, None, Any]:
        """Yield while waiting, then return `function(*arguments)`. Closing early kills the child.

        With `forward`, a fork runs the function on that connection, and its process ID is returned.
        """
        request = os.getcwd(), serialize_object(partial(function, *arguments)), bool(forward)
        while not self._lock.acquire(timeout=POLL_SECONDS):
            yield
        try:
            self.start()
            self._connection.send(request)
            if forward:
                send_handle(self._connection, forward.fileno(), 0)
            while not self._connection.poll(POLL_SECONDS):
                yield
            result, (self.pid, cpu_seconds) = self._connection.recv(), self._connection.recv()
            self.cpu_seconds = self._past_cpu_seconds + cpu_seconds
        except (EOFError, ConnectionError):
            raise ChildCrashError(f"its process {describe_exit_code(self.kill())}") from None
        except BaseException:
            self.kill()
            raise
        finally:
            self._lock.release()
        return _raise_if_failed(result)

    def call(self, function: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
        """Return the result of `iterate_call` without yielding."""
        with contextlib.closing(self.iterate_call(function, *arguments, **options)) as pending:
            try:
                while True:
                    next(pending)
            except StopIteration as end:
                return end.value

    def start(self) -> None:
        """Start the child if it is not running, without waiting until it is ready."""
        if self._supervisor and self._supervisor.poll() is None:
            return
        self.kill()
        self._owner_pid, (self._connection, child_end) = os.getpid(), Pipe()
        command = [sys.executable, "-P", "-c", _BOOTSTRAP, str(os.getpid()), *get_import_path()]
        with child_end:
            self._supervisor = subprocess.Popen(
                command, stdin=child_end.fileno(), stdout=subprocess.PIPE, start_new_session=True
            )

    def reset_for_task(self, task: object) -> None:
        """Kill the child if `task` has changed, so that no module stays loaded from the last."""
        if task != self._task:
            self._task = task
            self.kill()

    def kill_leftover_processes(self) -> None:
        """Kill any processes that calls left running, and the server, which may depend on them."""
        if self._supervisor and self.call(supervisor.has_descendants):
            self.kill()

    def kill(self) -> int:
        """Kill the child and its descendants, and return the server's exit code."""
        process, self._supervisor, self.pid = self._supervisor, None, None
        if process is None or os.getpid() != self._owner_pid:  # A fork only drops its copy.
            return 0
        process.terminate()
        report, code = process.communicate()[0], process.returncode
        self._connection.close()
        if report:
            code, cpu_seconds = pickle.loads(report)
            self.cpu_seconds = self._past_cpu_seconds + cpu_seconds
        self._past_cpu_seconds = self.cpu_seconds
        return code


class Fork:
    """Runs `function(connection)` in a fork of `child`. Its result is its last message."""

    def __init__(self, child: ChildProcess, function: Callable[[Connection], Any]) -> None:
        self._connection, fork_end = Pipe()
        with fork_end:
            self._process = psutil.Process(child.call(function, forward=fork_end))
        self._is_paused = False

    def send(self, message: Any) -> None:
        """Send `message`, for which the fork must be waiting. `receive` reports a dead fork."""
        with contextlib.suppress(ConnectionError):
            self._connection.send(message)

    def poll(self, timeout_seconds: float) -> bool:
        """Resume the fork, and return whether it has sent a message within `timeout_seconds`."""
        if self._is_paused:
            self._send_signal(signal.SIGCONT)
        return self._connection.poll(timeout_seconds)

    def receive(self) -> Any:
        """Return the fork's next message. Raise `ChildCrashError` if the fork has failed."""
        try:
            return _raise_if_failed(self._connection.recv())
        except UnexpectedChildError as error:
            raise ChildCrashError(f"internal error: {error}") from error
        except (EOFError, OSError):
            raise ChildCrashError("its process has died") from None

    def pause(self) -> None:
        """Suspend the fork until the next `poll`."""
        self._send_signal(signal.SIGSTOP)

    def close(self) -> None:
        """Kill the fork."""
        self._send_signal(signal.SIGKILL)
        self._connection.close()

    def _send_signal(self, number: int) -> None:
        self._is_paused = number == signal.SIGSTOP
        with contextlib.suppress(psutil.NoSuchProcess):
            self._process.send_signal(number)


def describe_exit_code(code: int) -> str:
    """Say how a process with the return code `code` ended."""
    return f"was killed: {signal.strsignal(-code)}" if code < 0 else f"exited with code {code}"


def _raise_if_failed(message: Any) -> Any:
    if isinstance(message, ChildCrashError | UnexpectedChildError):
        raise message
    return message


def _send_result(connection: Connection, function: Callable[..., Any], *arguments: Any) -> None:
    try:
        connection.send(function(*arguments))
    except EXPECTED_ERRORS as error:
        connection.send(ChildCrashError(describe_error(error) or type(error).__name__))
    except Exception as error:
        failure = UnexpectedChildError(f"{type(error).__name__}: {error}")
        failure.add_note(f"In the child process:\n{traceback.format_exc().rstrip()}")
        connection.send(failure)


def _handle_request(connection: Connection, directory: str, call: bytes, forks: bool) -> Any:
    with Connection(recv_handle(connection)) if forks else contextlib.nullcontext() as forwarded:
        os.chdir(directory)
        function = pickle.loads(call)
        if forwarded is None:
            return function()
        supervisor.has_descendants()  # This reaps the forks that have terminated.
        if pid := os.fork():
            return pid
        try:
            _send_result(forwarded, function, forwarded)
        finally:
            os._exit(0)


def _serve_requests() -> None:
    connection = Connection(os.dup(0))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # Standard output is reserved for the supervisor's report.
    supervisor.enable_subreaper()
    with contextlib.suppress(EOFError, ConnectionError):  # The owner has died.
        while request := connection.recv():
            _send_result(connection, _handle_request, connection, *request)
            cpu_seconds = supervisor.get_cpu_seconds(resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
            connection.send((os.getpid(), cpu_seconds))


def _run_child() -> None:
    report = supervisor.supervise_process(_serve_requests, owner_pid=int(sys.argv[1]))
    with contextlib.suppress(BrokenPipeError):
        os.write(1, pickle.dumps(report))
    os._exit(0)
