"""Choosing how a formula's lanes are spread over a GPU's blocks and threads."""

from typing import NamedTuple

import numpy as np

from satlpa.runtime.cuda.properties import DeviceProperties
from satlpa.runtime.jit.arrays import Int64s
from satlpa.solvers.descent.cpu.arrays import LINEAR_ROW_COUNT
from satlpa.solvers.descent.cuda.arguments import MAX_THREAD_COUNT, WARP_SIZE, KernelVariant
from satlpa.solvers.descent.layout import Layout
from satlpa.solvers.descent.parameters import PARAMETER_COUNT, ROW_COUNT

_VECTOR_WIDTHS = 4, 2, 1
_MAX_COLUMN_SHIFT = 3
"""Eight columns of four lanes span all banks of shared memory, so that no access has a conflict."""
_MAX_SCHEDULE_COUNT = 160
_MAX_GRID_STATE_BYTES = 32 << 20
"""A grid's team has as many columns as keep its state in the L2 cache, and at least two."""


class Geometry(NamedTuple):
    """The shape of a launch."""

    variant: KernelVariant
    column_shift: int
    thread_count: int
    """Per block."""
    block_count: int

    @property
    def team_count(self) -> int:
        """Each block is a team, or else the grid is one."""
        return self.block_count if self.variant.uses_shared_memory else 1

    @property
    def column_count(self) -> int:
        """The columns of all teams."""
        return self.team_count << self.column_shift

    @property
    def lane_count(self) -> int:
        """The lanes of all teams."""
        return self.column_count * self.variant.vector_width

    @property
    def slot_count(self) -> int:
        """The threads of one column."""
        return self.thread_count * self.block_count // self.column_count

    @property
    def schedule_count(self) -> int:
        """An even divisor of `column_count`, since training perturbs schedules in pairs."""
        counts = range(2, _MAX_SCHEDULE_COUNT + 1, 2)
        return max(count for count in counts if self.column_count % count == 0)

    def count_shared_bytes(self, row_count: int) -> int:
        """The shared memory of a block, for a state of `row_count` rows."""
        vector_count = (
            row_count * self.variant.uses_shared_memory + 2 * self.thread_count // WARP_SIZE
        )
        floats = vector_count * self.variant.vector_width + ROW_COUNT * PARAMETER_COUNT
        return 4 * floats << self.column_shift


def count_state_rows(layout: Layout) -> tuple[int, int]:
    """The first row of the constraints in a team's state, and the number of all rows."""
    first = (len(layout.order) + 1) * (3 if layout.has_binary else 1)
    rows_per_constraint = 1 if layout.linear is None else LINEAR_ROW_COUNT
    return first, first + (len(layout.clauses.terms) + 1) * rows_per_constraint


def choose_geometry(layout: Layout, block_offsets: Int64s, device: DeviceProperties) -> Geometry:
    """The most lanes whose state fits in shared memory, or else one team in global memory."""
    row_count, is_linear = count_state_rows(layout)[1], layout.linear is not None
    for width in _VECTOR_WIDTHS:
        for column_shift in range(_MAX_COLUMN_SHIFT if width == _VECTOR_WIDTHS[0] else 0, -1, -1):
            variant = KernelVariant(width, True, is_linear)
            geometry = Geometry(variant, column_shift, MAX_THREAD_COUNT, 1)
            per_multiprocessor = device.count_resident_blocks(
                geometry.count_shared_bytes(row_count)
            )
            if per_multiprocessor:
                per_multiprocessor = min(4, 1 << per_multiprocessor.bit_length() - 1)
                block_count = per_multiprocessor * device.multiprocessor_count
                thread_count = MAX_THREAD_COUNT // per_multiprocessor
                return Geometry(variant, column_shift, thread_count, max(2, block_count & ~1))
    column_shift = int(np.clip(np.log2(_MAX_GRID_STATE_BYTES / (16 * row_count)), 1, 3))
    variant = KernelVariant(_VECTOR_WIDTHS[0], False, is_linear)
    return Geometry(variant, column_shift, MAX_THREAD_COUNT, device.multiprocessor_count)


def list_variants(
    max_row_count: int, is_linear: bool, device: DeviceProperties
) -> list[KernelVariant]:
    """The variants that `choose_geometry` gives layouts of up to `max_row_count` state rows."""
    variants = []
    for width in _VECTOR_WIDTHS:
        variants.append(KernelVariant(width, True, is_linear))
        shared_bytes = Geometry(variants[-1], 0, MAX_THREAD_COUNT, 1).count_shared_bytes(
            max_row_count
        )
        if device.count_resident_blocks(shared_bytes):
            return variants
    return [*variants, KernelVariant(_VECTOR_WIDTHS[0], False, is_linear)]


def choose_slot_shifts(geometry: Geometry, item_counts: Int64s, quad_counts: Int64s) -> Int64s:
    """log2 of the slots that share an item, for runs of items with up to `quad_counts` quads each.

    Sharing shortens the loops, but repeats the update in each slot, so it uses only idle slots.
    """
    ratios = np.minimum(geometry.slot_count / item_counts, quad_counts / QUADS_PER_SLOT)
    return np.log2(ratios.clip(1, WARP_SIZE >> geometry.column_shift)).astype(np.int64)


def estimate_step_seconds(layout: Layout, block_offsets: Int64s, geometry: Geometry) -> float:
    """Roughly the time of one step."""
    return 1e-6 * len(block_offsets) + 2e-12 * layout.literal_count * geometry.lane_count


QUADS_PER_SLOT = 2.0
