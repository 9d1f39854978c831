"""Choosing a device, and torch's global settings during a computation."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch

from satlpa.common.errors import SatlpaError, UsageError
from satlpa.training.gpu import has_gpu


def choose_device(name: str = "auto") -> torch.device:
    """Return the device `name`. "auto" is CUDA where there is one, and otherwise the CPU."""
    if name == "auto":
        name = "cuda" if has_gpu() else "cpu"
    try:
        device = torch.device(name)
    except RuntimeError:
        device = None
    if device is None or device.type not in ("cpu", "cuda"):
        raise UsageError(f"the device must be auto, cpu, cuda or cuda:N, not {name!r}")
    if device.type == "cuda" and (device.index or 0) >= torch.cuda.device_count():
        raise SatlpaError(f"torch finds no device {name}: try --device cpu")
    return device


def get_gpu_memory(device: torch.device) -> int:
    """Return the total memory of `device`, in bytes."""
    return int(torch.cuda.get_device_properties(device).total_memory)


@contextmanager
def configure_torch() -> Iterator[None]:
    """Run torch on one thread, with denormal numbers flushed to zero, and Python's MemoryError.

    Our tensors are too small to gain from more threads, and results must not depend on how many
    there are. Violation probabilities underflow all the time, which is slow unless flushed.
    """
    threads = torch.get_num_threads()
    flushing = (torch.tensor(1e-30) * 1e-10).item() == 0
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    try:
        yield
    except RuntimeError as error:
        if isinstance(error, torch.OutOfMemoryError) or "can't allocate memory" in str(error):
            raise MemoryError from None
        raise
    finally:
        torch.set_flush_denormal(flushing)
        torch.set_num_threads(threads)
