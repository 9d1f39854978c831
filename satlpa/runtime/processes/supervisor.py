"""The supervisor: a process that outlives a solver, in order to kill all of its descendants.

A signal to a process group misses programs that made their own, as `timeout` and `setsid` do.
So the supervisor lists its descendants, and on Linux it adopts those whose parents have died.
"""

import contextlib
import ctypes
import os
import resource
import signal
import sys
from collections.abc import Callable

import psutil

_PR_SET_CHILD_SUBREAPER = 36
_OWNER_CHECK_SECONDS = 0.2


def supervise_process(function: Callable[[], None], owner_pid: int) -> tuple[int, float]:
    """Run `function` in a fork until it returns, SIGTERM arrives or the parent `owner_pid` dies.

    Return the fork's exit code, and the CPU seconds of the fork and its descendants.
    """
    enable_subreaper()
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])  # Until there is a handler.
    if (worker_pid := os.fork()) == 0:
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGTERM])
        function()
        sys.exit()
    signal.signal(signal.SIGTERM, lambda *_: _kill_each_descendant())
    signal.signal(signal.SIGALRM, lambda *_: os.getppid() == owner_pid or _kill_each_descendant())
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGTERM])
    signal.setitimer(signal.ITIMER_REAL, _OWNER_CHECK_SECONDS, _OWNER_CHECK_SECONDS)
    status = next(status for pid, status in iter(os.wait, None) if pid == worker_pid)
    signal.setitimer(signal.ITIMER_REAL, 0)
    kill_descendants()
    return os.waitstatus_to_exitcode(status), get_cpu_seconds(resource.RUSAGE_CHILDREN)


def enable_subreaper() -> None:
    """Become the parent of every descendant that loses its own. Only Linux can do this."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, *map(ctypes.c_ulong, (1, 0, 0, 0)))


def has_descendants() -> bool:
    """Reap terminated children, and return whether any is left. Call `enable_subreaper` first."""
    try:
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
    except ChildProcessError:
        return sys.platform != "linux" and bool(_list_descendants())
    return True


def kill_descendants() -> None:
    """Kill all descendants, including those that start in the meantime."""
    while has_descendants() and _kill_each_descendant():
        pass


def get_cpu_seconds(*targets: int) -> float:
    """Sum the user and system time of `targets`, which are arguments of `getrusage`."""
    return sum(usage.ru_utime + usage.ru_stime for usage in map(resource.getrusage, targets))


def _list_descendants() -> list[psutil.Process]:
    """Where orphans cannot be adopted, they are identified by the supervisor's session."""
    descendants = psutil.Process().children(recursive=True)
    if sys.platform != "linux":
        session = os.getsid(0)
        for pid in set(psutil.pids()) - {session, os.getpid()}:
            with contextlib.suppress(OSError, psutil.Error):
                if os.getsid(pid) == session:
                    descendants.append(psutil.Process(pid))
    return descendants


def _kill_each_descendant() -> bool:
    """Return False if all of them belong to another user, so that a retry is pointless."""
    processes, denied_count = _list_descendants(), 0
    for process in processes:
        try:
            process.kill()
        except psutil.Error as error:
            denied_count += isinstance(error, psutil.AccessDenied)
    return not processes or denied_count < len(processes)
