"""The contract between the host and the CUDA kernel.

A *team* of threads advances some lanes of one formula. It is a block, with its state in shared
memory, or else the whole grid, with its state in global memory. Each thread works on one *column*:
a short vector of lanes that share a schedule. The threads of a column are its *slots*.

The team's state has a row for each variable's probability, two for its literals' multipliers if
there are binary clauses, and one or three for each constraint. The last variable and the last
constraint are padding: the first is always false, and the second exerts no force.
"""

from typing import NamedTuple

from satlpa.runtime.cuda.properties import Address

WARP_SIZE = 32
MAX_THREAD_COUNT = 512
"""The most threads in a block. It leaves each thread 128 registers."""
PROGRESS_SCALE = 1 << 30
"""Progress is passed as an integer multiple of 1 / `PROGRESS_SCALE`."""
NO_MODEL = 2**31 - 1
"""The value of the counter at `model_step` until a lane finds a model."""


class KernelVariant(NamedTuple):
    """The compile-time constants of the kernel."""

    vector_width: int
    uses_shared_memory: bool
    is_linear: bool


class Tables(NamedTuple):
    """The read-only arrays of a formula, of 32-bit words. The kernel reads them as quads."""

    blocks: Address
    """For each independent set: its first variable, its size, log2 of the slots per variable."""
    variables: Address
    """Three quads for each variable. (1) Where its positive and its negative occurrences begin,
    where they end, and its class. (2) The same bounds in `binary`, or else its objective. (3) Its
    balance and log stiffness."""
    occurrences: Address
    """The first state row of each constraint that a literal is in."""
    occurrence_coefficients: Address
    binary: Address
    """Three quads for every four binary clauses of a literal: the other literals, the weights, and
    the costs. A cost is 0 if the other literal moves later."""
    segments: Address
    """Two quads for each run of constraints of one group and one padded length. (1) The first
    constraint, their count, log2 of the slots per constraint, and the parameter row. (2) The first
    quad in `literals`, and the quads per constraint."""
    constraints: Address
    """For each constraint: its weight, cost, bound and threshold."""
    literals: Address
    coefficients: Address
    noise: Address


class Dimensions(NamedTuple):
    """The sizes that the kernel's loops and indices depend on."""

    variable_count: int
    constraint_count: int
    block_count: int
    segment_count: int
    has_binary: int
    first_constraint_row: int
    row_count: int
    column_shift: int
    """log2 of the columns per team."""
    schedule_count: int


class Buffers(NamedTuple):
    """The addresses of the arrays of one run."""

    center: Address
    schedules: Address
    """Link inputs, of shape [knots, rows, parameters, schedule_count]."""
    model_step: Address
    """The earliest step after which a lane had cost 0."""
    arrival_count: Address
    statistics: Address
    """Of shape [statistics, all columns, vector width]."""
    best_points: Address
    """Of shape [all columns, variables, vector width]."""
    state: Address
    """Of shape [teams, rows, columns, vector width]. It keeps shared memory between launches."""
    streamed: Address
    """What only one slot reads: velocities, scales and the constraints' multipliers."""
    block_sums: Address


class Launch(NamedTuple):
    """The steps of one launch."""

    is_first: int
    first_step: int
    step_count: int
    begin: int
    end: int
    stops_at_model: int
    resets_recent_costs: int
    seed: int
