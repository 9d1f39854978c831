"""The processes that train together. Under torchrun there are several, and otherwise one."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import torch
import torch.distributed as distributed

from satlpa.training.devices import choose_device


@dataclass(frozen=True)
class ProcessGroup:
    """This process's device and rank among the training processes."""

    device: torch.device
    rank: int = 0
    world_size: int = 1
    host_group: Any = None
    """The same processes as a gloo group, to agree on things without waiting for a GPU."""

    @property
    def is_main_process(self) -> bool:
        """Whether this is the process that validates, writes and reports."""
        return self.rank == 0

    def wrap_model(self, model: torch.nn.Module) -> torch.nn.Module:
        """Return a wrapper of `model` whose gradients are the mean over the processes."""
        if self.world_size == 1:
            return model
        # Which weights a batch uses can depend on it, as GINE's encodings do.
        return torch.nn.parallel.DistributedDataParallel(model, find_unused_parameters=True)

    def all_reduce_max(self, *values: float) -> list[float]:
        """Return the maximum of each of `values` over the processes."""
        if self.world_size == 1:
            return list(values)
        tensor = torch.tensor(values, dtype=torch.float64)
        distributed.all_reduce(tensor, distributed.ReduceOp.MAX, self.host_group)
        return tensor.tolist()

    def all_reduce_min(self, count: int) -> int:
        """Return the minimum of `count` over the processes."""
        [negated] = self.all_reduce_max(-count)
        return -int(negated)

    def barrier(self) -> None:
        """Wait until every process has come this far."""
        if self.world_size > 1:
            distributed.barrier(self.host_group)


@contextmanager
def init_process_group(device_name: str) -> Iterator[ProcessGroup]:
    """Join torchrun's process group on the device `device_name`: NCCL on GPUs, else gloo."""
    device = choose_device(device_name)
    if int(os.environ.get("WORLD_SIZE", 1)) == 1:
        yield ProcessGroup(device)
        return
    if device.type == "cuda":
        device = choose_device(f"cuda:{os.environ.get('LOCAL_RANK', 0)}")
        torch.cuda.set_device(device)
    if ours := not distributed.is_initialized():
        distributed.init_process_group("nccl" if device.type == "cuda" else "gloo")
    try:
        hosts = distributed.new_group(backend="gloo")
        yield ProcessGroup(device, distributed.get_rank(), distributed.get_world_size(), hosts)
    finally:
        if ours:
            distributed.destroy_process_group()
