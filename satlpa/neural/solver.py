"""A network and rounding, as a solver for the driver."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import torch

from satlpa.formula.formula import Formula
from satlpa.neural.batch import Batch
from satlpa.neural.network import SolverNetwork, State
from satlpa.objective.rounding import round_answer
from satlpa.runtime.jit.arrays import Float64s
from satlpa.solvers.interface import (
    SLICE_SECONDS,
    Candidate,
    Run,
    Slices,
    Solver,
    reaches_report_step,
)
from satlpa.solvers.timings import get_timing
from satlpa.training.devices import configure_torch, get_gpu_memory

_CPU_BATCH_BYTES = 4 << 20
"""A batch that stays in the cache is faster than a larger one."""
_GPU_MEMORY_FRACTION = 1 / 64
_MAX_SLICE_STEPS = 32


class NetworkSolver(Solver):
    """Steps a batch of runs together, and rounds the answers on the way."""

    name = "network"
    default_strategy = "aug"

    def __init__(self, network: SolverNetwork) -> None:
        self.network = network.eval()
        self._batch_bytes: float = _CPU_BATCH_BYTES
        if network.device.type == "cuda":
            self._batch_bytes = _GPU_MEMORY_FRACTION * get_gpu_memory(network.device)

    def get_default_steps(self, formula: Formula) -> int:
        return self.network.get_default_steps(formula)

    def estimate_step_seconds(self, formula: Formula) -> float:
        return get_timing(self.network.name, like="gine").estimate_seconds(formula)

    def get_batch_fraction(self, formula: Formula) -> float:
        return (1500 * formula.variables + 30 * len(formula.literals)) / self._batch_bytes

    def search(self, runs: Sequence[Run]) -> Slices:
        with configure_torch(), torch.inference_mode():
            batch = Batch([run.formula for run in runs], self.network.device)
            state = self.network.create_state(
                batch, [run.start for run in runs], [r.seed for r in runs]
            )
        best_costs = np.full(len(runs), np.inf)
        while True:
            yield self._run_slice(runs, batch, state, best_costs)
            for run, cost in zip(runs, best_costs, strict=True):
                run.retired |= state.step >= run.steps or cost == 0
            is_active = np.array([not run.retired for run in runs])
            if not is_active.any():
                return
            if is_active.mean() <= 0.85:  # Rebuilding the batch costs about as much as a few steps.
                runs, best_costs = [run for run in runs if not run.retired], best_costs[is_active]
                with configure_torch(), torch.inference_mode():
                    state = state.select_formulas(batch, is_active)
                    batch = Batch([run.formula for run in runs], self.network.device)

    def _run_slice(
        self, runs: Sequence[Run], batch: Batch, state: State, best_costs: Float64s
    ) -> list[Candidate]:
        """Take some steps, and return the best answer of each run that improved."""
        max_step_count = int(
            SLICE_SECONDS / max(self.estimate_step_seconds(run.formula) for run in runs)
        )
        remaining = min(run.steps for run in runs if not run.retired) - state.step
        steps = min(_MAX_SLICE_STEPS, max(2, max_step_count), remaining)
        is_report_due = steps == remaining or reaches_report_step(state.step, steps)
        with configure_torch(), torch.inference_mode():
            output = self.network.run_steps(batch, state, steps)
            if not is_report_due:
                return []
            answers = output.cpu().numpy()
            rounded = list(map(partial(round_answer, batch.union), answers))
        costs = np.array([costs for _, costs in rounded])
        candidates = []
        for run_index in np.flatnonzero(costs.min(axis=0) < best_costs).tolist():
            if not runs[run_index].retired:
                answer_index = costs[:, run_index].argmin()
                best_costs[run_index] = costs[answer_index, run_index]
                rows = slice(*batch.union.variable_bounds[run_index : run_index + 2])
                soft = np.nan_to_num(answers[answer_index, rows].astype(np.float64), nan=0.5)
                candidates.append(Candidate(runs[run_index], rounded[answer_index][0][rows], soft))
        return candidates
