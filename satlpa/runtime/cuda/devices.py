"""Naming, finding and opening GPUs. Nothing here is slow on a machine without one."""

import functools
import importlib.util
import re
from typing import TYPE_CHECKING

from satlpa.common.errors import SatlpaError, UsageError

if TYPE_CHECKING:
    from satlpa.runtime.cuda.driver import Device


class DeviceMemoryError(MemoryError):
    """The GPU has too little free memory."""


def parse_device(name: str) -> int | None:
    """The index of the GPU that `name` refers to, or None for "cpu" and "auto"."""
    if not (match := re.fullmatch(r"auto|cpu|(cuda)(?::(\d{1,4}))?", str(name))):
        raise UsageError(f"the device must be auto, cpu, cuda or cuda:N, not {name!r}")
    return int(match[2] or 0) if match[1] else None


@functools.cache
def find_missing_requirement() -> str | None:
    """What this machine lacks for CUDA kernels, if anything, without opening a device."""
    import ctypes

    try:
        ctypes.CDLL("libcuda.so.1")
    except OSError:
        return "an NVIDIA driver, and none is installed: try --device cpu"
    if importlib.util.find_spec("numba_cuda_mlir") is None:
        return "satlpa's extra 'cuda': install it with pip install '.[cuda]'"
    return None


@functools.cache
def open_device(index: int) -> "Device":
    """The GPU with this `index`."""
    if missing := find_missing_requirement():
        raise SatlpaError(f"the device cuda:{index} needs {missing}")
    from satlpa.runtime.cuda.driver import Device

    return Device(index)


@functools.cache
def has_usable_device() -> bool:
    """Whether the first GPU opens. This opens it."""
    try:
        open_device(0)
    except (SatlpaError, DeviceMemoryError):
        return False
    return True
