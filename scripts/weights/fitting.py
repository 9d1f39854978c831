"""Fitting one schedule to some formulas, by the evolution strategy that `train` uses."""

import random
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np

import satlpa
from satlpa import ConstraintModel, Formula
from satlpa.formula.linear import LinearConstraints
from satlpa.runtime.jit.arrays import Float32s
from satlpa.runtime.processes.workers import get_cpu_count
from satlpa.solvers.descent.backends import CpuProgram, build_program
from satlpa.solvers.descent.evolution import TERM_DECAY, run_generation
from satlpa.solvers.descent.layout import Layout
from satlpa.solvers.descent.parameters import ROW_COUNT, SCHEDULE_SHAPE
from satlpa.solvers.descent.perturbations import create_isotropic_scale
from satlpa.solvers.descent.state import Program
from satlpa.solvers.preprocessing import create_simplified_bases

_CPU_STEP_SIZE, _GPU_STEP_SIZE = 0.07, 0.35
"""The first fraction of a generation's direction that the terms move by. More lanes allow more."""
_VISITS_PER_GENERATION = 3e5
"""The overhead of a generation, in literal visits."""

directory_argument = click.argument(
    "directory", type=click.Path(exists=True, file_okay=False, path_type=Path)
)
device_option = click.option("--device", default="cpu", help="cpu, cuda or cuda:N.")


class Example(NamedTuple):
    """A variant of a file of the training set. `layout` is for the CPU."""

    kind: str
    formula: Formula
    linear: LinearConstraints | None
    layout: Layout


def load_examples(directory: Path) -> Iterator[Example]:
    """The variants that the first two runs would give each file in `directory`."""
    for path in sorted(directory.glob("[0-9]*")):
        kind, problem = path.stem.partition("-")[2], satlpa.read(path)
        if isinstance(problem, ConstraintModel):
            variants = [(kind, problem.formula, problem.linear)]
        else:
            bases = create_simplified_bases(problem, 0)
            variants = [
                (kind if base.is_original else f"simplified {kind}", base.formula, None)
                for base in dict.fromkeys(map(bases.get_variant, range(2)))
            ]
        for name, formula, linear in variants:
            if formula.variables:
                yield Example(name, formula, linear, CpuProgram(formula, linear).layout)


def fit_terms(
    programs: list[Program], visit_count: float, start: Float32s, tying: Float32s, step_size: float
) -> Float32s:
    """Terms of shape [terms, rows, parameters], after `visit_count` literal visits from `start`.

    `tying` is a matrix over the rows, by which they share their changes.
    """
    rng, terms, visited = random.Random(0), start.copy(), 0.0
    log_scale_matrix = create_isotropic_scale(programs[0].layout.space)
    while visited < visit_count:
        program = rng.choice(programs)
        generation = run_generation(program, terms, log_scale_matrix, rng.getrandbits(62))
        log_scale_matrix += generation.scale_update
        change = tying @ generation.direction - TERM_DECAY * terms
        terms += step_size * (1 - visited / visit_count) * change
        visited += generation.step_count * program.layout.literal_count + _VISITS_PER_GENERATION
    return terms


def fit_groups(
    groups: Mapping[str, list[Example]],
    visit_count: float,
    device: str,
    starts: Mapping[str, Float32s] | None = None,
    tying: Float32s | None = None,
    round_count: int = 1,
) -> Iterator[tuple[str, Float32s]]:
    """Fit each of `groups` in parallel: by default from 0, and with each row on its own."""
    ties = np.eye(ROW_COUNT, dtype=np.float32) if tying is None else tying
    is_cpu = device == "cpu"

    def fit_group(name: str) -> tuple[str, Float32s]:
        terms = starts[name] if starts else np.zeros(SCHEDULE_SHAPE, np.float32)
        programs = [build_program(e.formula, e.linear, device, len(groups)) for e in groups[name]]
        for _ in range(round_count):
            step_size = _CPU_STEP_SIZE if is_cpu else _GPU_STEP_SIZE
            terms = fit_terms(programs, visit_count, terms, ties, step_size)
        return name, terms

    with ThreadPoolExecutor(get_cpu_count() if is_cpu else max(1, len(groups))) as pool:
        yield from pool.map(fit_group, sorted(groups))
