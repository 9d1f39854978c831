"""Timing processes and calls, and printing the figures."""

import ctypes
import os
import re
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from satlpa.benchmarking.display.tables import format_table

SATLPA = [sys.executable, "-m", "satlpa"]

# Linux hands a process's peak memory down to its children, so a small one must start the command.
_LAUNCHER = """
import os, subprocess, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL).pid, 0)
print(time.perf_counter() - start, usage.ru_maxrss, os.waitstatus_to_exitcode(status))
"""


class Usage(NamedTuple):
    seconds: float
    megabytes: float


def measure_process(*command: object, repeats: int = 1) -> Usage:
    """The wall time and peak memory of a whole process: the fastest of some runs."""
    usages = []
    for _ in range(repeats):
        line = [sys.executable, "-S", "-c", _LAUNCHER, *map(str, command)]
        done = subprocess.run(line, capture_output=True, text=True, check=True)
        seconds, peak, code = done.stdout.split()
        if int(code) not in (0, 10, 20, 30):
            raise RuntimeError(f"{command} failed: {done.stderr}")
        unit = 2**20 if sys.platform == "darwin" else 2**10
        usages.append(Usage(float(seconds), int(peak) / unit))
    return min(usages)


def measure_call(function: Callable[[int], object], at_least: float = 1.0) -> float:
    """The mean seconds of `function(i)` for i = 0, 1, ..., over about `at_least` seconds."""
    start, count = time.perf_counter(), 0
    while (elapsed := time.perf_counter() - start) < at_least:
        function(count)
        count += 1
    return elapsed / count


def measure_usage(function: Callable[[], object]) -> Usage:
    """The fastest of up to three calls, and by how much the first raised the memory (on Linux)."""
    seconds, megabytes = [], float("nan")
    if sys.platform == "linux":
        ctypes.CDLL(None).malloc_trim(0)
        Path("/proc/self/clear_refs").write_text("5")  # The peak starts again from here.
        megabytes = _read_peak_megabytes()
    while len(seconds) < 3 and sum(seconds) < 1:
        start = time.perf_counter()
        function()
        seconds.append(time.perf_counter() - start)
        if len(seconds) == 1 and sys.platform == "linux":
            megabytes = _read_peak_megabytes() - megabytes
    return Usage(min(seconds), megabytes)


def _read_peak_megabytes() -> float:
    return int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 2**10


def print_table(title: str, header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """Print a Markdown table."""
    header, *cells = ([_format_cell(value) for value in row] for row in (header, *rows))
    print(f"\n### {title}\n\n{format_table(header, cells, 'markdown')}", end="", flush=True)


def _format_cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
    return f"{value:,}" if isinstance(value, int) else str(value)


def check_peer(name: str, path: str | None) -> bool:
    """Whether a peer is there to be timed. Says so if it is not."""
    if path is None or not os.path.exists(path):
        print(f"\n(No path to {name} was given, so it is left out.)")
    return path is not None and os.path.exists(path)
