"""A formula's tables on a GPU, and the variant of the kernel that reads them."""

import functools
import hashlib
import importlib.metadata
import itertools
import threading
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from satlpa.common.progress import log
from satlpa.formula.formula import Formula
from satlpa.formula.linear import LinearConstraints
from satlpa.runtime.jit.arrays import Float64s, Int64s
from satlpa.runtime.jit.cache import get_cache_directory, read_cached_bytes, write_cached_bytes
from satlpa.solvers.descent.cpu.arrays import LINEAR_ROW_COUNT
from satlpa.solvers.descent.cuda.arguments import KernelVariant, Tables
from satlpa.solvers.descent.cuda.coloring import build_colored_layout
from satlpa.solvers.descent.cuda.geometry import (
    Geometry,
    choose_geometry,
    estimate_step_seconds,
    list_variants,
)
from satlpa.solvers.descent.cuda.state import CudaDescentState
from satlpa.solvers.descent.cuda.tables import build_tables
from satlpa.solvers.descent.layout import Layout

if TYPE_CHECKING:
    from satlpa.runtime.cuda.driver import Device

_ALIGNMENT = 256
_SOURCE_PATTERNS = (
    "runtime/cuda/[ic]*.py",
    "runtime/jit/random.py",
    "solvers/descent/cuda/arguments.py",
    "solvers/descent/cuda/compilation.py",
    "solvers/descent/cuda/kernel.py",
    "solvers/descent/cuda/loops.py",
    "solvers/descent/cuda/team.py",
    "solvers/descent/cpu/arrays.py",
    "solvers/descent/parameters.py",
    "solvers/descent/state.py",
    "solvers/descent/update_rule.py",
)
_COMPILATION_LOCK = threading.Lock()


class CudaProgram:
    """A `Program` whose tables are on `device`."""

    def __init__(
        self, device: "Device", layout: Layout, block_offsets: Int64s, geometry: Geometry
    ) -> None:
        self.device, self.layout, self.geometry = device, layout, geometry
        self.step_seconds = estimate_step_seconds(layout, block_offsets, geometry)
        with _COMPILATION_LOCK:
            self.kernel = load_kernel(device, geometry.variant)
        arrays, self.sizes = build_tables(layout, block_offsets, geometry)
        addresses = self.allocate_arrays(self, {name: a.nbytes for name, a in arrays.items()})
        for name, array in arrays.items():
            if array.size:
                device.upload(addresses[name], array)
        self.tables = Tables(**addresses)

    def create_state(self, start: Float64s | None, seed: int) -> CudaDescentState:
        return CudaDescentState(self, start, seed)

    def allocate_arrays(self, owner: object, byte_counts: Mapping[str, int]) -> dict[str, int]:
        """The address of an aligned, zeroed array for each name. They are freed with `owner`."""
        padded = [(count // _ALIGNMENT + 1) * _ALIGNMENT for count in byte_counts.values()]
        addresses = itertools.accumulate(padded, initial=self.device.allocate(owner, sum(padded)))
        return dict(zip(byte_counts, addresses, strict=False))


def build_cuda_program(
    device: "Device", formula: Formula, linear: LinearConstraints | None, concurrent_count: int = 1
) -> CudaProgram:
    """The program for 1 / `concurrent_count` of `device`. It raises if a run would not fit."""
    layout, block_offsets = build_colored_layout(formula, linear)
    multiprocessor_count = max(2, device.properties.multiprocessor_count // concurrent_count)
    properties = device.properties._replace(multiprocessor_count=multiprocessor_count)
    geometry = choose_geometry(layout, block_offsets, properties)
    program = CudaProgram(device, layout, block_offsets, geometry)
    program.create_state(None, 0)
    return program


def load_cuda_kernels(device: "Device", formula: Formula, linear: LinearConstraints | None) -> None:
    """Load each variant of the kernel that `formula` or a simplified copy of it may get."""
    row_count = 3 * formula.variables + int(np.count_nonzero(formula.lengths != 2))
    if linear is not None:
        row_count = formula.variables + LINEAR_ROW_COUNT * (len(formula) + linear.constraint_count)
    for variant in list_variants(row_count, linear is not None, device.properties):
        with _COMPILATION_LOCK:
            load_kernel(device, variant)


@functools.cache
def load_kernel(device: "Device", variant: KernelVariant) -> Any:
    """A `variant` of the kernel on `device`."""
    return device.load_kernel(get_binary(variant, device.properties.architecture))


def get_binary(variant: KernelVariant, architecture: str) -> bytes:
    """A `variant`'s machine code, from the cache if it is there, which spares the compiler."""
    name = "-".join([_compute_source_digest(), architecture, *(str(int(n)) for n in variant)])
    path = get_cache_directory() / f"{__name__}.{name}"
    if (binary := read_cached_bytes(path)) is None:
        log.info("compiling a GPU kernel for its first use; later runs start faster")
        from satlpa.solvers.descent.cuda.compilation import compile_variant

        write_cached_bytes(path, binary := compile_variant(variant, architecture))
    return binary


@functools.cache
def _compute_source_digest() -> str:
    digest = hashlib.sha256(importlib.metadata.version("numba-cuda-mlir").encode())
    for pattern in _SOURCE_PATTERNS:
        for path in sorted(Path(__file__).parents[3].glob(pattern)):
            digest.update(path.read_bytes())
    return digest.hexdigest()[:24]
