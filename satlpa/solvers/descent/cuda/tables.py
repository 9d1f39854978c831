"""The read-only tables of the CUDA kernel, built from a layout. `arguments.Tables` defines them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from satlpa.runtime.jit.arrays import Int32s, Int64s, compute_offsets
from satlpa.solvers.descent.cpu.arrays import LINEAR_ROW_COUNT
from satlpa.solvers.descent.cuda.arguments import Dimensions
from satlpa.solvers.descent.cuda.geometry import Geometry, choose_slot_shifts, count_state_rows
from satlpa.solvers.descent.layout import Layout
from satlpa.solvers.descent.parameters import CLASS_COUNT, GROUP_COUNT
from satlpa.solvers.descent.state import NOISE_TABLE

Arrays = dict[str, NDArray[Any]]

_PADDED_LENGTHS = np.unique(np.outer([2, 3], 1 << np.arange(30)) // 2)
"""1, 2, 3, 4, 6, 8, 12, ...: the quads of a constraint, rounded up so that segments are few."""


def build_tables(
    layout: Layout, block_offsets: Int64s, geometry: Geometry
) -> tuple[Arrays, Dimensions]:
    """The arrays for each field of `Tables`, and the sizes that go with them."""
    first_row, row_count = count_state_rows(layout)
    by_constraint, ranks = _build_constraint_tables(layout, geometry)
    rows = first_row + np.append(ranks, len(ranks)) * (LINEAR_ROW_COUNT if layout.linear else 1)
    by_variable, quad_counts = _build_variable_tables(layout, rows.astype(np.int32))
    firsts, counts = block_offsets[:-1], np.diff(block_offsets)
    shifts = choose_slot_shifts(geometry, counts, np.maximum.reduceat(quad_counts, firsts))
    # The kernel reads one block beyond the last.
    blocks = np.pad(np.stack([firsts, counts, shifts], 1), ((0, 1), (0, 1))).astype(np.int32)
    sizes = Dimensions(
        variable_count=len(layout.order),
        constraint_count=len(ranks),
        block_count=len(counts),
        segment_count=len(by_constraint["segments"]),
        has_binary=int(layout.has_binary),
        first_constraint_row=first_row,
        row_count=row_count,
        column_shift=geometry.column_shift,
        schedule_count=geometry.schedule_count,
    )
    return by_constraint | by_variable | {"blocks": blocks, "noise": NOISE_TABLE}, sizes


def _build_constraint_tables(layout: Layout, geometry: Geometry) -> tuple[Arrays, Int64s]:
    """The tables of the second half of a step, and each constraint's new index."""
    clauses, linear = layout.clauses, layout.linear
    groups = np.repeat(np.arange(GROUP_COUNT), np.diff(clauses.group_starts))
    size_classes = _PADDED_LENGTHS.searchsorted(_count_quads(clauses.offsets))
    keys = (groups << 8 | size_classes).astype(np.uint16)
    order = np.argsort(keys, kind="stable")
    ranks = np.empty_like(order)
    ranks[order] = np.arange(len(order))
    quad_offsets = compute_offsets(_PADDED_LENGTHS[size_classes[order]])
    firsts = np.flatnonzero(np.diff(keys[order].astype(np.int32), prepend=-1))
    counts, lengths = np.diff(firsts, append=len(order)), np.diff(quad_offsets)[firsts]
    shifts = choose_slot_shifts(geometry, counts, lengths)
    fields = (
        firsts,
        counts,
        shifts,
        CLASS_COUNT + groups[order[firsts]],
        quad_offsets[firsts],
        lengths,
    )
    indices, total = _compute_padded_indices(clauses.offsets, quad_offsets[ranks]), quad_offsets[-1]
    bounds = np.zeros_like(clauses.terms) if linear is None else linear.bounds
    tables = {
        "segments": np.pad(np.stack(fields, 1), ((0, 0), (0, 2))).astype(np.int32),
        "constraints": np.concatenate([clauses.terms, bounds], 1)[order],
        "literals": _scatter_values(clauses.literals, indices, total, 2 * len(layout.order)),
        "coefficients": _scatter_values(linear.coefficients, indices, total)
        if linear
        else bounds[:0],
    }
    return tables, ranks


def _build_variable_tables(layout: Layout, rows: Int32s) -> tuple[Arrays, Int64s]:
    """The tables of the first half, and each variable's quads. `rows` ends with the padding's."""
    variables, clauses, binary, linear = (
        layout.variables,
        layout.clauses,
        layout.binary,
        layout.linear,
    )
    offsets = compute_offsets(_count_quads(clauses.starts))
    indices = _compute_padded_indices(clauses.starts, offsets[:-1])
    binary_offsets = compute_offsets(_count_quads(binary.starts[::2]))
    binary_indices = _compute_padded_indices(binary.starts[::2], binary_offsets[:-1])
    has_moved = np.repeat(np.arange(len(binary.starts) - 1) % 2 == 0, np.diff(binary.starts))
    binary_columns = [
        _scatter_values(
            binary.other_literals, binary_indices, binary_offsets[-1], 2 * len(layout.order)
        ),
        _scatter_values(binary.terms[:, 0], binary_indices, binary_offsets[-1]),
        _scatter_values(binary.terms[:, 1] * has_moved, binary_indices, binary_offsets[-1]),
    ]
    records = np.zeros((len(layout.order), 3, 4), np.int32)
    for quad, bounds in enumerate([offsets, binary_offsets]):
        records[:, quad, :3] = np.stack([bounds[:-1:2], bounds[1::2], bounds[2::2]], 1)
    records[:, 0, 3] = variables.classes
    records.view(np.float32)[:, 2, :2] = np.stack([variables.balance, variables.log_stiffness], 1)
    coefficients = clauses.terms[:0]
    if linear is not None:
        records.view(np.float32)[:, 1, :3] = linear.objective
        coefficients = _scatter_values(linear.occurrence_coefficients, indices, offsets[-1])
    tables = {
        "variables": records,
        "occurrences": _scatter_values(rows[clauses.occurrences], indices, offsets[-1], rows[-1]),
        "occurrence_coefficients": coefficients,
        "binary": np.stack([column.view(np.int32) for column in binary_columns], 1),
    }
    return tables, np.diff(offsets[::2]) + np.diff(binary_offsets[::2])


def _count_quads(offsets: Int32s) -> Int32s:
    return (np.diff(offsets) + 3) // 4


def _compute_padded_indices(offsets: Int32s, first_quads: Int64s) -> Int64s:
    """Where each entry of the lists with these `offsets` goes, if each list begins at its quad."""
    return np.arange(offsets[-1]) + np.repeat(4 * first_quads - offsets[:-1], np.diff(offsets))


def _scatter_values(
    values: NDArray[Any], indices: Int64s, quad_count: int, padding: int = 0
) -> NDArray[Any]:
    padded = np.full(4 * quad_count, padding, values.dtype)
    padded[indices] = values[: len(indices)]
    return padded.reshape(-1, 4)
