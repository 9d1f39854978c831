"""The properties of a GPU that decide the shape of a launch."""

from typing import NamedTuple

type Address = int
"""An address in global memory. In the named tuples of a kernel, other integers have 32 bits."""

_RESERVED_BYTES_PER_BLOCK = 1024


class DeviceProperties(NamedTuple):
    """`architecture` is a name such as "sm_90"."""

    name: str
    architecture: str
    multiprocessor_count: int
    max_shared_bytes: int
    """The most shared memory that one block can have."""

    def count_resident_blocks(self, shared_bytes: int) -> int:
        """How many blocks with `shared_bytes` of shared memory fit on one multiprocessor."""
        total_bytes = self.max_shared_bytes + _RESERVED_BYTES_PER_BLOCK
        return total_bytes // (shared_bytes + _RESERVED_BYTES_PER_BLOCK)
