"""Lane steps per second of the kernels alone: the GPU against one core."""

import time
from argparse import Namespace

import numpy as np

import satlpa
from satlpa.solvers.descent.backends import build_program
from satlpa.solvers.descent.parameters import SCHEDULE_SHAPE
from satlpa.solvers.descent.state import Program
from scripts.gpu import formulas
from scripts.measure import print_table

_SECONDS = 0.1


def generate_cases() -> dict[str, satlpa.Formula | satlpa.ConstraintModel]:
    """Inputs without a quick model, so that no run stops early."""
    sizes = 100, 250, 600, 2000, 5000, 10_000, 100_000
    return {f"3-SAT, {n:,} variables": formulas.generate_random(n, 4.26) for n in sizes} | {
        "5-SAT, 250 variables": formulas.generate_random(250, 21, 5),
        "7-SAT, 100 variables": formulas.generate_random(100, 87, 7),
        "4-colouring, 150 nodes": formulas.generate_coloring(150, 8.6, 4),
        "van der Waerden (5, 5), 177": formulas.encode_van_der_waerden(177, 5, 5),
        "Pythagorean triples, 7,000": formulas.encode_pythagorean_triples(7000).compact()[0],
        "max-cut, 2,000 nodes": satlpa.generate("max-cut", nodes=2000, p=0.01, seed=formulas.SEED),
        "cardinality, 300 variables": formulas.generate_cardinality(300, 1.1, 16, 8),
        "roster, 30 nurses": satlpa.generate("rostering", nurses=30, seed=formulas.SEED),
    }


def measure_step(program: Program) -> tuple[float, int]:
    """The seconds of one step, as the least of three measurements, and the lane count."""
    state = program.create_state(None, 0)
    state.set_schedule(np.zeros((*SCHEDULE_SHAPE, state.schedule_count), np.float32))
    step_count, seconds = 8, []
    for _ in range(5):
        start = time.perf_counter()
        state.advance(step_count, 0, 0, model_count=None)
        seconds.append((time.perf_counter() - start) / step_count)
        step_count = max(8, int(_SECONDS / seconds[-1]))
    return min(seconds[2:]), state.lane_statistics.shape[1]


def run_study(_: Namespace) -> None:
    rows = []
    for name, case in generate_cases().items():
        parts = (case, None) if isinstance(case, satlpa.Formula) else (case.formula, case.linear)
        cpu, gpu = (build_program(*parts, device) for device in ("cpu", "cuda"))
        (cpu_seconds, cpu_lanes), (gpu_seconds, gpu_lanes) = measure_step(cpu), measure_step(gpu)
        memory = "shared" if gpu.geometry.variant.uses_shared_memory else "global"
        ratio = round(gpu_lanes / gpu_seconds / (cpu_lanes / cpu_seconds))
        steps = 1e6 * cpu_seconds, 1e6 * gpu_seconds, 1e6 * gpu.step_seconds
        rows.append([name, memory, cpu_lanes, gpu_lanes, *steps, ratio])
    header = ["formula", "memory", "CPU lanes", "GPU lanes", "CPU step, us", "GPU step, us"]
    print_table("Steps of the kernels", [*header, "estimated", "ratio of lane steps"], rows)
