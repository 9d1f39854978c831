"""The disk cache of compiled kernels. A failure of the cache only causes a compilation.

Each file name is a digest of everything that the code depends on, including the processor, so
machines can share the directory. A file with a wrong checksum is compiled again.

This module holds every use of numba's private caching API; if that changes, nothing is cached.
numba's public cache locators cannot replace it. With them, numba initializes its whole compiler
before it loads a kernel, which adds 0.3 s to each command, and a corrupt file raises an exception.
"""

import contextlib
import functools
import hashlib
import os
import pickle
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import llvmlite
import numba
import numpy as np

from satlpa.common.progress import log

_CHECKSUM_BYTES = hashlib.sha256().digest_size
_IGNORED_SETTINGS = ("NUMBA_CACHE_DIR", "NUMBA_NUM_THREADS")


def get_cache_directory() -> Path:
    """Return the directory of the cached kernels."""
    root = os.environ.get("NUMBA_CACHE_DIR") or os.environ.get("XDG_CACHE_HOME")
    return Path(root or os.path.expanduser("~/.cache"), "satlpa")


class KernelCache:
    """Replaces numba's cache for `function`."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._name = f"{function.__module__}.{function.__qualname__}"
        self._source_digest = _compute_source_digest(function.__module__)

    def load_overload(self, signature: Any, context: Any, *_: Any, **__: Any) -> Any:
        """Return the kernel for `signature` in numba's target `context`, or None on a miss."""
        try:
            from numba.core.compiler import CompileResult
            from numba.core.runtime import rtsys

            if (payload := read_cached_bytes(self._get_path(signature, context.codegen()))) is None:
                return None
            # numba would load its whole compiler here, though a cached kernel needs only this.
            rtsys.initialize(context)
            return CompileResult._rebuild(context, *pickle.loads(payload))
        except Exception:
            return None

    def save_overload(self, signature: Any, compiled: Any, *_: Any, **__: Any) -> None:
        """Store the `compiled` kernel for `signature`."""
        try:
            from numba.core.serialize import dumps

            # Code with dynamic globals holds this process's addresses.
            if not compiled.library.has_dynamic_globals:
                write_cached_bytes(
                    self._get_path(signature, compiled.codegen), dumps(compiled._reduce())
                )
        except Exception as error:
            _warn_once(f"saving failed with numba {numba.__version__}: {type(error).__name__}")

    def __getattr__(self, name: str) -> Callable[..., None]:
        """Whatever else numba may ask of a cache, such as `flush`, has no effect."""
        return lambda *_, **__: None

    def _get_path(self, signature: Any, codegen: Any) -> Path:
        settings = sorted(
            (name, value)
            for name, value in os.environ.items()
            if name.startswith("NUMBA_") and name not in _IGNORED_SETTINGS
        )
        versions = sys.version, numba.__version__, llvmlite.__version__, np.__version__
        key = repr((self._source_digest, signature, codegen.magic_tuple(), versions, settings))
        return (
            get_cache_directory() / f"{self._name}.{hashlib.sha256(key.encode()).hexdigest()[:24]}"
        )


def read_cached_bytes(path: Path) -> bytes | None:
    """What `write_cached_bytes` stored at `path`, or None if the file is missing or damaged."""
    try:
        content = path.read_bytes()
    except OSError:
        return None
    checksum, payload = content[:_CHECKSUM_BYTES], content[_CHECKSUM_BYTES:]
    return payload if hashlib.sha256(payload).digest() == checksum else None


def write_cached_bytes(path: Path, payload: bytes) -> None:
    """Store `payload` with its checksum, atomically. A failure is only a warning."""
    temporary_path = path.with_name(f".{os.urandom(8).hex()}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        temporary_path.write_bytes(hashlib.sha256(payload).digest() + payload)
        temporary_path.replace(path)
    except OSError as error:
        _warn_once(f"{path.parent}: {error.strerror}; set NUMBA_CACHE_DIR to another directory")
    finally:
        with contextlib.suppress(OSError):
            temporary_path.unlink()


@functools.cache
def _warn_once(cause: str) -> None:
    log.warning("kernels cannot be cached, so each run compiles them again: %s", cause)


@functools.cache
def _compute_source_digest(module: str) -> str:
    """Return a digest of `module` and of its transitive imports from the same package.

    numba's own cache would be stale after a callee or a constant changed in another file.
    """
    try:
        source = Path(str(sys.modules[module].__file__)).read_text(encoding="utf-8")
    except (OSError, AttributeError):  # Without its source, no earlier kernel can be trusted.
        return os.urandom(8).hex()
    digest, package = hashlib.sha256(source.encode()), module.partition(".")[0]
    imports = re.findall(rf"^from ({package}[\w.]*) import (\([^)]*|.*)", source, re.MULTILINE)
    for origin, names in imports:
        submodules = [f"{origin}.{name}" for name in re.findall(r"\w+", names)]
        for imported in (origin, *submodules):
            if imported in sys.modules:
                digest.update(_compute_source_digest(imported).encode())
    return digest.hexdigest()
