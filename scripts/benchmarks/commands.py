"""Every command as a whole process at three sizes, and warm start-up times."""

import sys
from argparse import Namespace
from pathlib import Path

import satlpa
from scripts.benchmarks.inputs import create_formulas, select_rows, train_checkpoint
from scripts.measure import SATLPA, measure_process, print_table

_BUDGET = "--restarts 1 --steps 32"
_TRAINING = "-o {directory}/m --force --updates 2 --batch-size 1"
_COMMAND_TEMPLATES = {
    "generate rand": "generate rand -n {n} -m {m}",
    "generate g2sat": "generate g2sat {file} --checkpoint {g2sat}",
    "augment": "augment {file} --ve 1",
    "augment diverse": "augment {file} --preset diverse --shuffle --map {directory}/walk.map",
    "label, 1 s": "label {file} --time-limit 1 --json",
    "solve cdcl, 1 s": "solve {file} --finish cdcl --time-limit 1",
    "optimize, 1 s": "optimize {file} --time-limit 1",
    "solve": f"solve {{file}} {_BUDGET}",
    "solve recurrent": f"solve {{file}} {_BUDGET} --checkpoint recurrent",
    "optimize": f"optimize {{file}} {_BUDGET}",
    "bench": f"bench {{file}} --solver walksat {_BUDGET} --no-records --optimum-time-limit 0",
    **{
        f"train {m}": f"train {{file}} --model {m} {_TRAINING}"
        for m in ("descent", "recurrent", "gine", "g2sat")
    },
    "smoothness": "smoothness {file}",
    "stats": "stats {file}",
    "verify": "verify {file} {directory}/answer --map {directory}/map",
}


def run_suite(options: Namespace, temporary_directory: Path) -> None:
    named, cases = create_formulas(options), []
    shared = {
        "directory": temporary_directory,
        "g2sat": train_checkpoint("g2sat", temporary_directory),
    }
    for number, formula in enumerate(named.values()):
        satlpa.write(formula, file := temporary_directory / f"{number}.dimacs")
        cases.append(shared | {"file": file, "n": formula.variables, "m": len(formula)})
    (temporary_directory / "answer").write_text("o 0\ns UNKNOWN\nv 0\n")
    (temporary_directory / "map").touch()
    rows = []
    for name, line in select_rows(_COMMAND_TEMPLATES, options).items():
        _, *cells = (_measure_command(line, case) for case in (cases[0], *cases))
        print(name, *cells, sep="\t", file=sys.stderr)
        rows.append([name, *cells])
    print_table("Commands, by variables", ["command", *named], rows)


def _measure_command(line: str, case: dict) -> str:
    try:
        seconds, peak = measure_process(*SATLPA, *(word.format(**case) for word in line.split()))
    except RuntimeError as error:
        print(error, file=sys.stderr)
        return "refused"
    return f"{seconds:.2f} s, {peak:.0f} MB"


def run_start_up_suite(options: Namespace, temporary_directory: Path) -> None:
    file = temporary_directory / "f.cnf"
    satlpa.write(satlpa.generate("rand", n=20, m=60, seed=0), file)
    lines = {
        "click": [["--help"]],
        "numba": [
            ["generate", "rand", "-n", 20, "-m", 60],
            *([c, file] for c in ("augment", "smoothness", "optimize", "solve")),
        ],
        "torch": [["solve", file, "--checkpoint", "recurrent"]],
    }
    rows = []
    for library, commands in lines.items():
        floor = measure_process(sys.executable, "-c", f"import {library}", repeats=5).seconds
        for line in commands:
            seconds = measure_process(*SATLPA, *line, repeats=4).seconds
            name = f"{line[0]} {line[-1]}" if "--checkpoint" in line else line[0]
            rows.append([name, seconds, f"import {library}", floor, seconds / floor])
    print_table("Warm start-up", ["command", "seconds", "against", "seconds", "ratio"], rows)
