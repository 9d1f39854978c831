"""Running a peer on a model for some CPU seconds, which exclude encoding and writing the model."""

import hashlib
import math
import os
import re
import resource
import subprocess
import tempfile
from pathlib import Path

import numpy as np

import satlpa
from satlpa import ConstraintModel
from satlpa.runtime.jit.arrays import compute_offsets

TITLES = {"nupbo": "NuPBO", "cpsat": "CP-SAT", "aperture": "Aperture"}
_STARTUP_SECONDS = {"cpsat": 30}
"""CP-SAT's script keeps its own clock, which starts once the model is built."""


def build_rows(model: ConstraintModel) -> dict[str, np.ndarray]:
    """All constraints as sum(coefficient * literal) >= degree. A weight of 0 means hard."""
    formula, linear = model.formula, model.linear
    totals = np.diff(compute_offsets(linear.coefficients)[linear.offsets])
    return {
        "literals": np.append(formula.literals, -linear.literals),
        "coefficients": np.append(np.ones(len(formula.literals), int), linear.coefficients),
        "offsets": np.append(formula.offsets, formula.offsets[-1] + linear.offsets[1:]),
        "degrees": np.append(np.ones(len(formula), int), totals - linear.bounds),
        "weights": np.append(formula.weights, linear.weights),
    }


def format_nupbo(model: ConstraintModel) -> str:
    """The weighted `model` in the format that NuPBO's converter writes."""
    rows, top = build_rows(model), model.soft_total + 1
    lines = [f"p wcnf {model.variables} {len(model)} {top}"]
    terms = [f"{a} {n}" for a, n in zip(rows["coefficients"], rows["literals"], strict=True)]
    for c, (degree, weight) in enumerate(zip(rows["degrees"], rows["weights"], strict=True)):
        begin, end = rows["offsets"][c : c + 2]
        lines.append(f"{weight or top} {degree} {' '.join(terms[begin:end])} 0")
    return "\n".join(lines) + "\n"


def _write_input(
    name: str, program: str, model: ConstraintModel, seconds: int, directory: str
) -> list[str]:
    """Write the peer's input into `directory`, and return its command."""
    if name == "nupbo":
        (path := Path(directory, "model.wecnf")).write_text(format_nupbo(model))
        return ["stdbuf", "-oL", program, str(path), "1"]
    if name == "cpsat":
        np.savez(path := Path(directory, "model.npz"), **build_rows(model))
        return [program, str(Path(__file__).with_name("cpsat.py")), str(path), str(seconds)]
    formula = model.to_cnf().with_comments([]).with_wcnf_header(False)
    satlpa.write(formula, path := Path(directory, "model.wcnf"))
    return ["stdbuf", "-oL", program, str(path), "opti", "-i"]


def run_peer(name: str, program: str, model: ConstraintModel, seconds: int, cache: Path) -> float:
    """The least objective value that the peer prints on one core, or infinity.

    Its output is kept in `cache`, and reused for the same model and `seconds`.
    """
    log = cache / f"{name}-{seconds}s-{hashlib.sha256(model.digest.encode()).hexdigest()[:16]}.log"
    if not log.exists():
        limit = seconds + _STARTUP_SECONDS.get(name, 0)

        def limit_process() -> None:
            os.sched_setaffinity(0, [max(os.sched_getaffinity(0))])
            resource.setrlimit(resource.RLIMIT_CPU, (limit, limit))

        with tempfile.TemporaryDirectory() as directory:
            command = _write_input(name, program, model, seconds, directory)
            done = subprocess.run(
                command, stdout=subprocess.PIPE, text=True, preexec_fn=limit_process
            )
        cache.mkdir(parents=True, exist_ok=True)
        log.write_text(done.stdout)
    costs = re.findall(r"^o (\d+)", log.read_text(), re.MULTILINE)
    return min(map(int, costs), default=math.inf) + model.cost_offset
