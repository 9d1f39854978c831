"""Memory and launches through the CUDA driver, which needs neither torch nor the compiler.

Each thread has a stream of its own, so that launches from different threads overlap.
"""

import weakref
from collections.abc import Sequence
from typing import Any

import numpy as np
from cuda.bindings import driver
from numpy.typing import NDArray

from satlpa.common.errors import SatlpaError
from satlpa.runtime.cuda.devices import DeviceMemoryError
from satlpa.runtime.cuda.properties import DeviceProperties

_STREAM = driver.CUstream(driver.CU_STREAM_PER_THREAD)
_RETAINED_POOL_BYTES = 256 << 20
"""Freed memory up to this size stays in the process, so that a short run allocates quickly."""


def _call_driver(function: Any, *arguments: Any) -> Any:
    status, *values = function(*arguments)
    if status == driver.CUresult.CUDA_ERROR_OUT_OF_MEMORY:
        raise DeviceMemoryError
    if status != driver.CUresult.CUDA_SUCCESS:
        raise SatlpaError(f"{function.__name__} failed with {status.name}: try --device cpu")
    return values[0] if values else None


class Device:
    """The GPU with a given index. Opening it takes a fraction of a second."""

    def __init__(self, index: int) -> None:
        _call_driver(driver.cuInit, 0)
        if index >= (count := _call_driver(driver.cuDeviceGetCount)):
            raise SatlpaError(f"there is no device cuda:{index}: CUDA finds {count} device(s)")
        handle = _call_driver(driver.cuDeviceGet, index)
        self._context = _call_driver(driver.cuDevicePrimaryCtxRetain, handle)

        def get_attribute(name: str) -> int:
            attribute = getattr(driver.CUdevice_attribute, f"CU_DEVICE_ATTRIBUTE_{name}")
            return _call_driver(driver.cuDeviceGetAttribute, attribute, handle)

        major, minor = (get_attribute(f"COMPUTE_CAPABILITY_{part}") for part in ("MAJOR", "MINOR"))
        self.properties = DeviceProperties(
            _call_driver(driver.cuDeviceGetName, 256, handle).partition(b"\0")[0].decode(),
            f"sm_{major}{minor}",
            get_attribute("MULTIPROCESSOR_COUNT"),
            get_attribute("MAX_SHARED_MEMORY_PER_BLOCK_OPTIN"),
        )
        pool = self._call_in_context(driver.cuDeviceGetDefaultMemPool, handle)
        threshold = driver.CUmemPool_attribute.CU_MEMPOOL_ATTR_RELEASE_THRESHOLD
        _call_driver(
            driver.cuMemPoolSetAttribute, pool, threshold, driver.cuuint64_t(_RETAINED_POOL_BYTES)
        )

    def _call_in_context(self, function: Any, *arguments: Any) -> Any:
        _call_driver(driver.cuCtxSetCurrent, self._context)
        return _call_driver(function, *arguments)

    def allocate(self, owner: object, byte_count: int) -> int:
        """The address of `byte_count` zero bytes, which are freed together with `owner`."""
        address = int(self._call_in_context(driver.cuMemAllocAsync, byte_count, _STREAM))
        weakref.finalize(
            owner, self._call_in_context, driver.cuMemFreeAsync, address, _STREAM
        ).atexit = False
        _call_driver(driver.cuMemsetD8Async, address, 0, byte_count, _STREAM)
        return address

    def upload(self, address: int, array: NDArray[Any]) -> None:
        """Copy `array` to `address`, and wait until every stream can see it."""
        array = np.ascontiguousarray(array)
        self._call_in_context(
            driver.cuMemcpyHtoDAsync, address, array.ctypes.data, array.nbytes, _STREAM
        )
        _call_driver(driver.cuStreamSynchronize, _STREAM)

    def download(self, address: int, array: NDArray[Any]) -> None:
        """Fill the contiguous `array` from `address`, after this thread's launches have ended."""
        self._call_in_context(
            driver.cuMemcpyDtoHAsync, array.ctypes.data, address, array.nbytes, _STREAM
        )
        _call_driver(driver.cuStreamSynchronize, _STREAM)

    def load_kernel(self, binary: bytes) -> Any:
        """The only kernel of a compiled module."""
        module = self._call_in_context(driver.cuModuleLoadData, binary)
        [function] = _call_driver(driver.cuModuleEnumerateFunctions, 1, module)
        _call_driver(driver.cuFuncLoad, function)
        attribute = driver.CUfunction_attribute.CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES
        _call_driver(
            driver.cuFuncSetAttribute, function, attribute, self.properties.max_shared_bytes
        )
        return function

    def launch(
        self,
        kernel: Any,
        shape: tuple[int, int, int],
        arguments: Sequence[int],
        is_cooperative: bool,
    ) -> None:
        """Start `kernel`. `shape` is its blocks, their threads and their shared bytes.

        Each of `arguments` is stored in 64 bits, of which a 32-bit parameter reads the low half.
        """
        values = np.array(arguments, np.int64)
        pointers = values.ctypes.data + values.itemsize * np.arange(len(values), dtype=np.uint64)
        block_count, thread_count, shared_bytes = shape
        common = kernel, block_count, 1, 1, thread_count, 1, 1, shared_bytes, _STREAM
        if is_cooperative:
            self._call_in_context(driver.cuLaunchCooperativeKernel, *common, pointers.ctypes.data)
        else:
            self._call_in_context(driver.cuLaunchKernel, *common, pointers.ctypes.data, 0)
