"""Whether there is a GPU, found out without torch where the answer is no."""

import ctypes
import functools


@functools.cache
def has_gpu() -> bool:
    """Whether torch can use CUDA."""
    try:
        ctypes.CDLL("libcuda.so.1")
    except OSError:
        return False
    import torch

    return torch.cuda.is_available()
