"""The default size of a training batch, from what one formula takes and the device has."""

import torch

from satlpa.formula.formula import Formula
from satlpa.training.devices import get_gpu_memory
from satlpa.training.task import Model

_CPU_BYTES, _GPU_MEMORY_FRACTION = 512 << 20, 0.25
"""The memory for what the backward pass needs. The peak is somewhat higher."""


def fit_batch_size(model: Model, formula: Formula) -> int:
    """Return the default batch size of `model` on its device, reduced to fit `formula`."""
    saved: dict[int, int] = {}

    def record_storage(tensor: torch.Tensor) -> torch.Tensor:
        storage = tensor.untyped_storage()
        saved[storage.data_ptr()] = storage.nbytes()
        return tensor.detach()

    with torch.autograd.graph.saved_tensors_hooks(record_storage, lambda tensor: tensor):
        model(model.create_episode([formula], 0))
    max_size, capacity_bytes = model.default_batch_size, _CPU_BYTES
    if model.device.type == "cuda":
        max_size, capacity_bytes = (
            model.gpu_batch_factor * max_size,
            int(_GPU_MEMORY_FRACTION * get_gpu_memory(model.device)),
        )
    return max(1, min(max_size, capacity_bytes // (1 + sum(saved.values()))))
