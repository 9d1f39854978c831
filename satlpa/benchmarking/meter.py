"""The CPU time that a search got, and the time that it lost in waiting for a core.

Linux counts, for each thread, how long it was ready to run but had no core. A thread that sleeps,
or waits for a disk or a GPU, is not ready. The counts vanish with the thread, so they are sampled.
"""

import contextlib
import os
import threading
import time
from typing import NamedTuple, Self

import psutil

from satlpa.runtime.processes.child_process import ChildProcess

_MIN_WAITING_FRACTION = 0.25
_NOISE_SECONDS = 0.02
"""Even an idle machine may keep a thread waiting for this long."""
_MAX_SAMPLING_INTERVAL = 1.0
_KERNEL_COUNTS_WAITS = os.path.exists("/proc/self/schedstat")


class Usage(NamedTuple):
    """The CPU usage of one search."""

    cpu_seconds: float
    waiting_fraction: float
    """The fraction of the wall-clock time spent waiting for a core, or 0 below the threshold."""


class _ThreadTimes(NamedTuple):
    running: float = 0.0
    waiting: float = 0.0


class Meter:
    """Measures a `with` block: this process if `measures_this_process`, and `child` if given."""

    def __init__(self, measures_this_process: bool, child: ChildProcess | None) -> None:
        self._measures_this_process, self._child = measures_this_process, child
        self._sampler = threading.Thread(target=self._sample_until_done, daemon=True)
        self._done = threading.Event()
        self._waiting_seconds = self._sampler_cpu = 0.0

    def __enter__(self) -> Self:
        self._times = self._read_times(descendants=False)
        self._start = self._last_sample_time = time.perf_counter()
        self._sampler.start()
        self._cpu_seconds = self._read_cpu_clock()
        return self

    def __exit__(self, *_: object) -> None:
        self._done.set()
        self._sampler.join()
        self._cpu_seconds = (
            self._read_cpu_clock()
            - self._cpu_seconds
            - (self._sampler_cpu if self._measures_this_process else 0)
        )
        if not self._child:  # The counters of a child's finished processes are gone.
            self._take_sample()

    def get_usage(self) -> Usage:
        """Return the usage. Call this after the block has ended."""
        seconds = self._last_sample_time - self._start
        is_significant = self._waiting_seconds > max(
            _NOISE_SECONDS, _MIN_WAITING_FRACTION * seconds
        )
        return Usage(
            max(0.0, self._cpu_seconds), self._waiting_seconds / seconds if is_significant else 0.0
        )

    def _read_cpu_clock(self) -> float:
        own_seconds = time.process_time() if self._measures_this_process else time.thread_time()
        return own_seconds + (self._child.cpu_seconds if self._child else 0)

    def _sample_until_done(self) -> None:
        interval = _NOISE_SECONDS
        while not self._done.wait(interval):
            self._take_sample()
            interval = min(
                _MAX_SAMPLING_INTERVAL, _NOISE_SECONDS + (self._last_sample_time - self._start) / 8
            )
        self._sampler_cpu = time.thread_time()

    def _take_sample(self) -> None:
        times, now = self._read_times(), time.perf_counter()
        running = waiting = 0.0
        for thread, after in times.items():
            before = self._times.get(thread, _ThreadTimes())
            running += after.running - before.running
            waiting += after.waiting - before.waiting
        if not _KERNEL_COUNTS_WAITS:  # Estimate the waiting from the load average.
            waiting = running * (os.getloadavg()[0] / (os.cpu_count() or 1) - 1)
        # Waiting does not count while another thread of the same search is running.
        self._waiting_seconds += max(0.0, min(waiting, now - self._last_sample_time - running))
        self._times, self._last_sample_time = times, now

    def _read_times(self, descendants: bool = True) -> dict[int, _ThreadTimes]:
        pids = [os.getpid()] if self._measures_this_process else []
        if server := self._child and self._child.pid:
            pids.append(server)
            if descendants:
                with contextlib.suppress(psutil.Error):
                    pids += [
                        process.pid for process in psutil.Process(server).children(recursive=True)
                    ]
        times = {
            thread: counts for pid in pids for thread, counts in _read_thread_times(pid).items()
        }
        times.pop(self._sampler.native_id or 0, None)
        return times


def _read_thread_times(pid: int) -> dict[int, _ThreadTimes]:
    """Return the times of each thread of `pid` or, without schedstat, of the whole process."""
    times = {}
    with contextlib.suppress(OSError, psutil.Error):  # A process or a thread may end at any time.
        if not _KERNEL_COUNTS_WAITS:
            return {pid: _ThreadTimes(sum(psutil.Process(pid).cpu_times()[:2]))}
        for thread in os.listdir(f"/proc/{pid}/task"):
            path = f"/proc/{pid}/task/{thread}/schedstat"
            with contextlib.suppress(OSError, ValueError), open(path, "rb") as stream:
                running, waiting, _ = map(int, stream.read().split())
                times[int(thread)] = _ThreadTimes(running / 1e9, waiting / 1e9)
    return times
