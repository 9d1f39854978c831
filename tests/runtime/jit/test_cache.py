"""The cache is used while it is right, and is never a reason to fail."""

import importlib
import sys

import numba
import pytest

from satlpa.runtime.jit import cache as kernel_cache

CALLER = """
from satlpa.runtime.jit.decorators import kernel
from example.callee import step

@kernel
def advance(x):
    return step(x)
"""
CALLEE = (
    "from satlpa.runtime.jit.decorators import inline\n\n@inline\ndef step(x):\n    return x + {}\n"
)


@pytest.fixture
def run_kernel(tmp_path, monkeypatch):
    """Import a example package afresh. Return its kernel's answer, and whether it was compiled."""
    (tmp_path / "example").mkdir()
    (tmp_path / "example" / "caller.py").write_text(CALLER)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))

    def import_and_call(increment=1):
        (tmp_path / "example" / "callee.py").write_text(CALLEE.format(increment))
        for name in ("example", "example.caller", "example.callee"):
            sys.modules.pop(name, None)
        importlib.invalidate_caches()
        kernel_cache._compute_source_digest.cache_clear()
        advance = importlib.import_module("example.caller").advance
        return advance(1), not advance.stats.cache_hits

    return import_and_call


def test_a_kernel_is_reused_until_a_callee_in_another_file_changes(run_kernel):
    assert [run_kernel(), run_kernel(), run_kernel(increment=5)] == [
        (2, True),
        (2, False),
        (6, True),
    ]


@pytest.mark.parametrize("damage", [lambda b: b[:-99], lambda b: b[:999] + b"?" * 9 + b[1008:]])
def test_a_damaged_file_is_replaced(run_kernel, damage):
    run_kernel()
    [file] = kernel_cache.get_cache_directory().iterdir()
    file.write_bytes(damage(file.read_bytes()))
    assert [run_kernel(), run_kernel()] == [(2, True), (2, False)]


def test_a_directory_that_cannot_be_written_is_named(run_kernel, tmp_path, caplog):
    (tmp_path / "cache").write_text("A file where the directory should be.")
    assert [run_kernel(), run_kernel()] == [(2, True), (2, True)]
    assert ["NUMBA_CACHE_DIR" in record.message for record in caplog.records] == [True]


def test_another_processor_gets_code_of_its_own(run_kernel, monkeypatch):
    run_kernel()
    with monkeypatch.context() as patch:
        patch.setattr("numba.core.codegen.CPUCodegen.magic_tuple", lambda _: ("another",))
        assert run_kernel() == (2, True)
    assert (run_kernel(), len(list(kernel_cache.get_cache_directory().iterdir()))) == (
        (2, False),
        2,
    )


def test_renamed_internals_of_numba_only_turn_the_cache_off(run_kernel, monkeypatch):
    run_kernel()
    for name in ("_rebuild", "_reduce"):
        monkeypatch.delattr(numba.core.compiler.CompileResult, name)
    assert run_kernel() == (2, True)
