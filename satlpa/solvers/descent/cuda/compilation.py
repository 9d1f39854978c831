"""Compiling a variant of the CUDA kernel. Importing this module loads the compiler."""

from typing import Any

from numba_cuda_mlir import cuda

from satlpa.runtime.cuda import intrinsics
from satlpa.runtime.cuda.compiler import compile_kernel, specialize_function
from satlpa.solvers.descent.cuda import kernel, team
from satlpa.solvers.descent.cuda.arguments import (
    MAX_THREAD_COUNT,
    Buffers,
    Dimensions,
    KernelVariant,
    Launch,
    Tables,
)


def get_replacements(variant: KernelVariant) -> dict[str, Any]:
    """The global names whose values depend on `variant`, or differ from those on a CPU."""
    return {
        "LANES": (0,) * variant.vector_width,
        "VECTOR_BYTES": 4 * variant.vector_width,
        "USES_SHARED_MEMORY": variant.uses_shared_memory,
        "IS_LINEAR": variant.is_linear,
        "load_parameter": team.load_parameter,
        **{name: getattr(intrinsics, name) for name in ("minimum", "maximum", "multiply_add")},
    }


def compile_variant(variant: KernelVariant, architecture: str) -> bytes:
    """The binary of a `variant` of the kernel, for an `architecture` such as "sm_90"."""
    entry = specialize_function(
        kernel.advance_lanes, get_replacements(variant), cuda.jit(device=True)
    )
    return compile_kernel(
        entry, (Tables, Dimensions, Buffers, Launch), architecture, MAX_THREAD_COUNT
    )
