"""From plain Python functions to a CUDA binary. Importing this module loads the compiler."""

from collections.abc import Callable, Mapping, Sequence
from types import FunctionType
from typing import Any

from numba_cuda_mlir import cuda, extending

from satlpa.runtime.cuda.intrinsics import get_tuple_type


def specialize_function(
    function: Any, replacements: Mapping[str, Any], decorate: Callable[[Any], Any]
) -> Any:
    """Copy `function` and all the functions of its package that it calls, directly or not.

    In the copies, each global name in `replacements` has the value given there, and each callee is
    wrapped by `decorate`.
    """
    package = function.__module__.partition(".")[0]
    callees: dict[Any, Any] = {}

    def copy_function(original: Any) -> Any:
        names = {"__name__": original.__module__}
        for name in original.__code__.co_names:
            if name in original.__globals__:
                names[name] = value = replacements.get(name, original.__globals__[name])
                if isinstance(value, FunctionType) and value.__module__.startswith(package):
                    if value not in callees:
                        callees[value] = decorate(copy_function(value))
                    names[name] = callees[value]
        return FunctionType(original.__code__, names)

    return copy_function(function)


def compile_kernel(
    function: Any, argument_types: Sequence[Any], architecture: str, max_thread_count: int
) -> bytes:
    """Compile a kernel whose arguments are named tuples of integers, of the `argument_types`."""
    extending.refresh_registries()
    signature = tuple(map(get_tuple_type, argument_types))
    return bytes(
        cuda.compile_cubin(
            function, signature, chip=architecture, launch_bounds=(max_thread_count, 1)
        )
    )
