"""Choosing between the CPU and the CUDA back end, and building a formula's program for one."""

import functools

import numpy as np

from satlpa.augmentations.settings import GROWTH_ALLOWANCE
from satlpa.common.progress import log
from satlpa.formula.formula import Formula
from satlpa.formula.linear import LinearConstraints
from satlpa.runtime.cuda.devices import DeviceMemoryError, open_device, parse_device
from satlpa.runtime.jit.arrays import Float64s
from satlpa.solvers.descent.clause_layout import build_layout
from satlpa.solvers.descent.cpu.state import CpuDescentState, list_lane_counts
from satlpa.solvers.descent.linear_layout import build_linear_layout
from satlpa.solvers.descent.parameters import SCHEDULE_SHAPE
from satlpa.solvers.descent.state import DescentState, Program
from satlpa.solvers.timings import get_timing

_MAX_GROWTH = 3
"""Augmenting makes a formula at most this many times as large, unless the user allows more."""
_LINEAR_TERM_COST = 2
"""A term of a linear constraint takes about as long as this many literals of a clause."""


def estimate_cpu_step_seconds(formula: Formula, linear: LinearConstraints | None = None) -> float:
    """Roughly the time of one step on one core."""
    timing = get_timing("descent")
    term_count = 0 if linear is None else _LINEAR_TERM_COST * len(linear.literals)
    return timing.estimate_seconds(formula) + timing.per_literal * term_count


class CpuProgram:
    """A `Program` for the CPU back end."""

    def __init__(self, formula: Formula, linear: LinearConstraints | None = None) -> None:
        self.layout = (
            build_layout(formula) if linear is None else build_linear_layout(formula, linear)
        )
        self.step_seconds = estimate_cpu_step_seconds(formula, linear)

    def create_state(self, start: Float64s | None, seed: int) -> DescentState:
        return CpuDescentState(self.layout, start, seed)


def load_cpu_kernels(formula: Formula, linear: LinearConstraints | None) -> None:
    """Load the kernel for each lane count that `formula` or an augmented copy of it may get."""
    literal_count = _MAX_GROWTH * len(formula.literals) + GROWTH_ALLOWANCE
    if linear is not None:
        literal_count = len(formula.literals) + len(linear.literals)
    for lane_count in list_lane_counts(literal_count):
        _run_trial(lane_count, linear is not None)


@functools.cache
def _run_trial(lane_count: int, has_linear: bool) -> None:
    terms = np.array([1, 2], np.int32), np.array([1, 1]), np.array([0, 2]), np.array([1])
    linear = LinearConstraints(*terms, np.zeros(1, np.uint64), np.ones(1, np.bool_))
    program = CpuProgram(Formula.from_clauses([[1, 2]]), linear if has_linear else None)
    state = CpuDescentState(program.layout, None, 0, lane_count)
    state.set_schedule(np.zeros((*SCHEDULE_SHAPE, lane_count), np.float32))
    state.advance(1, 0, 1)


def build_program(
    formula: Formula, linear: LinearConstraints | None, device: str, concurrent_count: int = 1
) -> Program:
    """The program on `device`, or on the CPU if it does not fit in the GPU's memory.

    Args:
        formula: The clauses.
        linear: The linear constraints, if any.
        device: "cpu", "cuda" or "cuda:N".
        concurrent_count: How many programs are to run at once, and so divide the GPU.
    """
    if (index := parse_device(device)) is not None:
        from satlpa.solvers.descent.cuda.program import build_cuda_program

        try:
            return build_cuda_program(open_device(index), formula, linear, concurrent_count)
        except DeviceMemoryError:
            log.warning("the formula does not fit in the free memory of %s: using the CPU", device)
    return CpuProgram(formula, linear)
