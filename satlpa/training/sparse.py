"""Sparse sums that add in a fixed order on every device, and so do their gradients.

On CUDA, `index_add`, `scatter_add` and the gradient of `index_select` add in whatever order the
threads arrive, so that a seed does not fix the result. Here each sum reads a list of its terms.
"""

from functools import cached_property
from typing import Any, NamedTuple, Protocol

import numpy as np
import torch
from torch import Tensor

from satlpa.runtime.jit.allocation import zeros
from satlpa.runtime.jit.arrays import Float32s, Int64s
from satlpa.runtime.jit.decorators import kernel
from satlpa.runtime.jit.sorting import counting_sort

_CHUNK_LENGTH = 512
"""A GPU gives each sum to one thread, so a long one is first summed in chunks of this length."""


class Matrix(Protocol):
    """A sparse matrix."""

    def multiply(self, dense: Tensor) -> Tensor:
        """Return the product with `dense`, outside the gradient."""


class Rows(NamedTuple):
    """A 0/1 matrix in compressed rows."""

    columns: Tensor
    offsets: Tensor

    def multiply(self, dense: Tensor) -> Tensor:
        """Return the product with `dense`, outside the gradient."""
        return torch.nn.functional.embedding_bag(
            self.columns, dense.detach(), self.offsets, mode="sum", include_last_offset=True
        )


def multiply_sparse(matrix: Matrix, transpose: Matrix, dense: Tensor) -> Tensor:
    """Return `matrix` times `dense`, with a gradient that uses `transpose`, not a scatter."""
    if not (dense.requires_grad and torch.is_grad_enabled()):
        return matrix.multiply(dense)
    return _Product.apply(dense, matrix, transpose)  # type: ignore[no-any-return]


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, dense: Tensor, matrix: Matrix, transpose: Matrix) -> Tensor:
        ctx.matrices = transpose, matrix
        return matrix.multiply(dense)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> Any:
        transpose, matrix = ctx.matrices
        return multiply_sparse(transpose, matrix, gradient.contiguous()), None, None


class Partition:
    """Items in `count` groups, where item i belongs to group `owners[i]`.

    >>> partition = Partition(torch.tensor([2, 0, 2]), 3)
    >>> partition.sum(torch.tensor([1.0, 2.0, 4.0])).tolist()
    [2.0, 0.0, 5.0]
    >>> partition.spread(torch.tensor([1.0, 2.0, 4.0])).tolist()
    [4.0, 1.0, 4.0]
    """

    def __init__(self, owners: Tensor, count: int) -> None:
        self._sums, self._copies = _SumMatrix(owners, count), _GatherMatrix(owners)

    @property
    def members(self) -> Rows:
        """For each group, its items in rising order."""
        return self._sums.members

    def sum(self, values: Tensor) -> Tensor:
        """Sum [items, ...] `values` over each group, to [groups, ...]."""
        return multiply_sparse(self._sums, self._copies, values)

    def spread(self, values: Tensor) -> Tensor:
        """Copy [groups, ...] `values` to each group's items, as [items, ...]."""
        return multiply_sparse(self._copies, self._sums, values)

    def average(self, values: Tensor) -> Tensor:
        """Replace each row of [items, width] `values` by the mean of its group's rows."""
        return multiply_sparse(self._means, self._means, values)

    @cached_property
    def _means(self) -> "_MeanMatrix":
        return _MeanMatrix(self._sums, self._copies, self.members.offsets.diff()[:, None])


class _GatherMatrix(NamedTuple):
    owners: Tensor

    def multiply(self, dense: Tensor) -> Tensor:
        return dense.detach().index_select(0, self.owners)


class _SumMatrix:
    def __init__(self, owners: Tensor, count: int) -> None:
        self._owners, self._count, self._on_host = owners, count, _is_on_host(owners)

    @cached_property
    def members(self) -> Rows:
        if self._on_host:
            return _group_by_counting(self._owners, self._count)
        return _group_by_sorting(self._owners, self._count)

    @cached_property
    def _stages(self) -> tuple[Rows, ...]:
        return (self.members,) if self._on_host else _split_into_chunks(self.members)

    def multiply(self, dense: Tensor) -> Tensor:
        if self._on_host and dense.dim() == 1 and dense.dtype == torch.float32:
            # Listing the members would take longer than this whole sum.
            values = dense.detach().contiguous().numpy()
            return torch.from_numpy(
                _sum_by_group(values, _to_index_array(self._owners), self._count)
            )
        sums = dense.reshape(len(dense), dense.shape[1:].numel()).contiguous()
        for stage in self._stages:
            sums = stage.multiply(sums)
        return sums.view(self._count, *dense.shape[1:])


class _MeanMatrix(NamedTuple):
    """A symmetric matrix."""

    sums: _SumMatrix
    copies: _GatherMatrix
    sizes: Tensor

    def multiply(self, dense: Tensor) -> Tensor:
        return self.copies.multiply(self.sums.multiply(dense) / self.sizes)


def _is_on_host(tensor: Tensor) -> bool:
    """Whether kernels can read a tensor. Tests replace this, to take the GPU's path on a CPU."""
    return tensor.is_cpu


def _to_index_array(indices: Tensor) -> Int64s:
    return indices.long().contiguous().numpy()


def _group_by_sorting(owners: Tensor, count: int) -> Rows:
    ordered, items = owners.sort(stable=True)
    return Rows(items, torch.searchsorted(ordered, torch.arange(count + 1, device=owners.device)))


def _group_by_counting(owners: Tensor, count: int) -> Rows:
    """Compute `_group_by_sorting` in linear time, on a CPU."""
    indices = _to_index_array(owners)
    if len(indices) and not 0 <= indices.min() <= indices.max() < count:
        raise IndexError(f"group indices {indices.min()} to {indices.max()} exceed count={count}")
    offsets, items = counting_sort(indices.astype(np.int32), count)
    return Rows(torch.from_numpy(items).long(), torch.from_numpy(offsets).long())


def _split_into_chunks(rows: Rows) -> tuple[Rows, Rows]:
    """Factor `rows` in two: one matrix sums short chunks of its rows, the other joins them."""
    device = rows.offsets.device
    regular = torch.arange(0, len(rows.columns), _CHUNK_LENGTH, device=device)
    cuts = torch.cat([rows.offsets, regular]).sort().values
    chunks = torch.arange(len(cuts) - 1, device=device)
    # The last row also takes the empty chunks at the very end.
    offsets = torch.searchsorted(cuts, rows.offsets)
    offsets[-1:].fill_(len(chunks))
    return Rows(rows.columns, cuts), Rows(chunks, offsets)


@kernel
def _sum_by_group(values: Float32s, owners: Int64s, count: int) -> Float32s:
    sums = zeros(count, np.float32)
    for item in range(len(owners)):
        if item >= len(values) or not 0 <= owners[item] < count:
            raise IndexError("a group index is out of range")
        sums[np.uint64(owners[item])] += values[item]
    return sums
