"""The one way to compile a loop: numba, without the GIL, cached per user."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, cast

import numba
from numba.extending import register_jitable

import satlpa.runtime.jit.compilation  # noqa: F401
from satlpa.runtime.jit.cache import KernelCache

_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}
"""Nothing calls a kernel from C, and a wrapper for that compiles as slowly as a small loop."""


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile `function` on its first call."""
    return _compile_kernel(function)


def fast_kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Like `kernel`, with fastmath, for a `function` whose summation order does not matter."""
    return _compile_kernel(function, fastmath=True)


def leaf_kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Like `kernel`, for a `function` that neither allocates nor returns an array.

    Reference counting is disabled, which makes passing many arrays to helpers cheap.
    """
    return _compile_kernel(function, **_get_leaf_options())


def inline[Function: Callable[..., Any]](function: Function) -> Function:
    """Inline `function` into the kernels that call it. From Python, it runs uncompiled."""
    return cast(Function, register_jitable(forceinline=True, **_OPTIONS)(function))


def leaf[Function: Callable[..., Any]](function: Function) -> Function:
    """Like `inline`, for a `function` that neither allocates nor returns an array."""
    options = _OPTIONS | _get_leaf_options()
    return cast(Function, register_jitable(forceinline=True, **options)(function))


def _compile_kernel[Function: Callable[..., Any]](function: Function, **options: Any) -> Function:
    compiled = numba.njit(function, nogil=True, **_OPTIONS, **options)
    with suppress(AttributeError):
        compiled._cache = KernelCache(function)
    return cast(Function, compiled)


def _get_leaf_options() -> dict[str, bool]:
    """Return numba's private option that disables reference counting, if it still exists."""
    with suppress(ImportError, AttributeError):
        from numba.core.cpu import CPUTargetOptions

        if hasattr(CPUTargetOptions, "_nrt"):
            return {"_nrt": False}
    return {}
