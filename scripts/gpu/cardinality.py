"""The time to a model of cardinality constraints: the descent alone and AFSAT, on the same GPU.

Neither time includes start-up or compilation.
"""

import itertools
import math
import re
import subprocess
import sys
import tempfile
from argparse import Namespace

import satlpa
from satlpa import ConstraintModel
from scripts.gpu import formulas
from scripts.measure import print_table
from scripts.studies.race import format_par2
from scripts.studies.runners import Outcome

FAMILIES = {
    "3 of 10, 150 variables, ratio 10": (150, 10, 10, 3),
    "3 of 10, 300 variables, ratio 11": (300, 11, 10, 3),
    "8 of 16, 300 variables, ratio 1": (300, 1.0, 16, 8),
}


def format_hybrid(model: ConstraintModel) -> str:
    """A `model` of cardinality constraints alone, in AFSAT's format."""
    lines, linear = [f"p cnf {model.variables} {len(model)}"], model.linear
    for (begin, end), bound in zip(itertools.pairwise(linear.offsets), linear.bounds, strict=True):
        literals = " ".join(map(str, -linear.literals[begin:end]))
        lines.append(f"card >={end - begin - bound} {literals} 0")
    return "\n".join(lines) + "\n"


def run_afsat(program: str, model: ConstraintModel, seconds: float) -> Outcome:
    """Its counting mode goes on after the warm-up, and logs the time of its first solution."""
    with tempfile.NamedTemporaryFile("w", suffix=".hybrid") as file:
        print(format_hybrid(model), file=file, flush=True)
        options = f"--warmup --counting --debug INFO --timeout {math.ceil(seconds)}".split()
        command = [sys.executable, program, file.name, *options]
        log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    found = re.search(r"X-TTFS (\S+)", log)
    return Outcome(0, float(found[1])) if found else Outcome(None, seconds)


def run_study(options: Namespace) -> None:
    rows, limit = [], options.seconds
    for name, parameters in FAMILIES.items():
        models = [
            formulas.generate_cardinality(*parameters, index) for index in range(options.count)
        ]
        rows.append([name])
        for device in ("cuda", "cpu"):
            results = (
                satlpa.solve(m, device=device, finish="none", time_limit=limit) for m in models
            )
            rows[-1].append(format_par2([Outcome(r.cost, r.seconds) for r in results], limit))
        if options.afsat:
            rows[-1].append(
                format_par2([run_afsat(options.afsat, m, limit) for m in models], limit)
            )
    header = ["constraints", "GPU", "one core", *["AFSAT"] * bool(options.afsat)]
    print_table(f"PAR-2 at {limit:g} s (runs solved, of {options.count})", header, rows)
