"""Running a program until it exits or a deadline comes, inside a child process."""

import os
import subprocess
import threading
import time
from pathlib import Path
from typing import NamedTuple

from satlpa.runtime.processes.supervisor import kill_descendants

_MIN_WAIT_SECONDS = 0.001


class ProgramResult(NamedTuple):
    """What a program had done by its deadline."""

    exit_code: int | None
    """None if it was still running."""
    output: bytes
    errors: bytes


def run_program(
    command: list[str], source: Path, directory: Path, result: Path | None, deadline: float
) -> ProgramResult:
    """Run `command` with the file `source` as standard input, and then kill its descendants.

    The output is that of the file `result`, or standard output if there is no such file.
    `deadline` is a value of `time.perf_counter`. Temporary files go in `directory`.
    """
    stdout_path, stderr_path = directory / "stdout", directory / "stderr"
    # These are files, since a pipe would stay open for as long as a background job lives.
    with (
        open(source, "rb") as stdin,
        open(stdout_path, "ab") as stdout,
        open(stderr_path, "ab") as stderr,
    ):
        process = subprocess.Popen(command, stdin=stdin, stdout=stdout, stderr=stderr)
    waiter = threading.Thread(target=process.wait)
    waiter.start()
    exit_code, size, version = None, 0, None
    # Only what is observed before the deadline counts, so polls get more frequent near it.
    while exit_code is None:
        waiter.join(min(60, max(_MIN_WAIT_SECONDS, (deadline - time.perf_counter()) / 2)))
        observed = process.returncode, stdout_path.stat().st_size, _get_file_version(result)
        if time.perf_counter() > deadline:
            break
        exit_code, size, version = observed
    process.kill()
    waiter.join()
    kill_descendants()
    if result and version:  # A file that changed after the deadline no longer shows what it held.
        output = (
            result.read_bytes()
            if exit_code is not None or version == _get_file_version(result)
            else b""
        )
    else:
        output = stdout_path.read_bytes()[:size]
    return ProgramResult(exit_code, output, stderr_path.read_bytes())


def _get_file_version(path: Path | None) -> tuple[int, int] | None:
    try:
        status = os.stat(path) if path else None
    except FileNotFoundError:
        return None
    return (status.st_size, status.st_mtime_ns) if status else None
