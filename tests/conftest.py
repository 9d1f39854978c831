import io
import sys
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings

from satlpa.benchmarking import meter
from satlpa.cli.main import run
from satlpa.runtime.jit.compilation import compilation_listener

compilation_listener.has_notified = True  # Tests count the lines on standard error.

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


class Outcome(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture(autouse=True)
def ignore_machine_load(monkeypatch):
    """No bench run counts as waiting for a core, whatever else this machine is doing."""
    monkeypatch.setattr(meter, "_read_thread_times", lambda pid: {})


@pytest.fixture
def satlpa(tmp_path, monkeypatch, capsys):
    """Run a command line in this process, in an empty directory."""
    monkeypatch.chdir(tmp_path)

    def run_command(line, *more, stdin=""):
        data = stdin.encode() if isinstance(stdin, str) else stdin
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(data))))
        capsys.readouterr()
        code = run([*line.split(), *map(str, more)])
        return Outcome(code, *capsys.readouterr())

    return run_command
