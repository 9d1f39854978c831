"""The descent as a solver for the driver. A subclass says where its settings come from."""

import copy
import math
from abc import abstractmethod
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

import numpy as np

from satlpa.formula.formula import Formula
from satlpa.formula.linear import LinearConstraints
from satlpa.runtime.cuda.devices import open_device, parse_device
from satlpa.runtime.jit.arrays import Float32s
from satlpa.solvers.descent.backends import (
    build_program,
    estimate_cpu_step_seconds,
    load_cpu_kernels,
)
from satlpa.solvers.descent.layout import Layout
from satlpa.solvers.descent.run import FIRST_SLICE_STEPS, DescentRun, PreparedFormula, Proposer
from satlpa.solvers.interface import Run, Slices, Solver

_FIRST_RUN_STEPS, _RUN_GROWTH = 1500, 2.5
_CACHED_VARIANT_COUNT = 2


@dataclass(eq=False)
class _Memory:
    """What the runs on one formula share."""

    prepared: list[tuple[Formula, str, PreparedFormula]] = field(default_factory=list)
    """The latest variants, each with its device."""
    parameter_offset: Float32s | None = None


class Descent(Solver):
    """A run is a set of lanes. With more threads, as many runs go in parallel."""

    anneals = accepts_linear = True
    adapts = True
    """Whether better lanes pass on their settings. Only an ablation turns this off."""
    merges = True
    """Whether the lanes' answers to a weighted formula are merged. The same holds for this."""
    device = "cpu"

    def with_threads(self, threads: int) -> Solver:
        solver = copy.copy(self)
        solver.parallel_run_count = threads if parse_device(self.device) is None else 1
        return solver

    def with_device(self, device: str) -> "Descent":
        if (index := parse_device(device)) is not None:
            open_device(index)
        solver = copy.copy(self)
        solver.device = device
        return solver

    @abstractmethod
    def create_proposer(self, layout: Layout) -> Proposer:
        """Analyse `layout` once, for all the runs on it."""

    def get_default_steps(self, formula: Formula) -> int:
        return max(100, 3 * formula.variables, formula.variables**2 // 100)

    def get_run_steps(self, formula: Formula, restart: int, timed: bool) -> int:
        """Easy formulas end in the first, short runs, and hard ones need long schedules."""
        max_steps = max(4 * self.get_default_steps(formula), formula.variables**2 // 10)
        max_steps *= 16 if timed else 1
        return int(min(max_steps, _FIRST_RUN_STEPS * _RUN_GROWTH ** min(restart, 30)))

    def get_step_limit(self, formula: Formula) -> float:
        """Small CNF formulas soon reach their least cost, unless they are dense in long clauses."""
        if formula.weighted:
            return math.inf
        variable_count, long_literal_count = (
            formula.variables,
            formula.lengths[formula.lengths > 2].sum(),
        )
        return max(1000, variable_count**2 / 2, variable_count * int(long_literal_count) / 25)

    def estimate_step_seconds(self, formula: Formula) -> float:
        return estimate_cpu_step_seconds(formula)

    def get_batch_fraction(self, formula: Formula) -> float:
        return 0.999 / self.parallel_run_count

    def load_kernels(self, formula: Formula, linear: LinearConstraints | None) -> None:
        if (index := parse_device(self.device)) is None:
            load_cpu_kernels(formula, linear)
        else:
            from satlpa.solvers.descent.cuda.program import load_cuda_kernels

            load_cuda_kernels(open_device(index), formula, linear)

    def search(self, runs: Sequence[Run]) -> Slices:
        descents = [self._start_run(run) for run in runs]
        slices = {descent.run: self._run_slices(descent) for descent in descents}
        if len(runs) == 1:
            yield from slices[runs[0]]
        else:
            with ThreadPoolExecutor(self.parallel_run_count) as pool:
                while active := [run for run in runs if not run.retired]:
                    found = list(pool.map(lambda run: next(slices[run], None), active))
                    for run, candidates in zip(active, found, strict=True):
                        run.retired |= candidates is None
                    yield [each for candidates in found for each in candidates or ()]
        for descent in descents:
            descent.store_merged_assignment()
        if self.adapts:
            _store_mean_update(descents)

    def _start_run(self, run: Run) -> DescentRun:
        memory, device = _get_memory(run), self.device.replace("auto", "cpu")
        for formula, its_device, prepared in memory.prepared:
            if formula is run.formula and its_device == device:
                return DescentRun(run, prepared, memory.parameter_offset, self.merges)
        program = build_program(run.formula, run.linear, device)
        prepared = PreparedFormula(program, self.create_proposer(program.layout))
        memory.prepared = [(run.formula, device, prepared), *memory.prepared][
            :_CACHED_VARIANT_COUNT
        ]
        return DescentRun(run, prepared, memory.parameter_offset, self.merges)

    def _run_slices(self, descent: DescentRun) -> Slices:
        slices = self.split_run(
            descent.run, FIRST_SLICE_STEPS, descent.prepared.program.step_seconds
        )
        return descent.run_slices(slices, self.adapts)


def _get_memory(run: Run) -> _Memory:
    return run.memory.setdefault("descent", _Memory())


def _store_mean_update(descents: Sequence[DescentRun]) -> None:
    """For each formula, store the mean update of its runs in `descents` as `parameter_offset`."""
    updates: dict[_Memory, list[Float32s]] = {}
    for descent in descents:
        updates.setdefault(_get_memory(descent.run), []).append(descent.compute_parameter_update())
    for memory, own_updates in updates.items():
        memory.parameter_offset = np.mean(own_updates, axis=0)
