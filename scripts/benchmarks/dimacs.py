"""Reading, writing and generating 4.2 million clauses, as whole processes."""

import sys
from argparse import Namespace
from pathlib import Path

from scripts.measure import SATLPA, measure_process, print_table

VARIABLE_COUNT, CLAUSE_COUNT = 1_000_000, 4_200_000

_SATLPA_SCRIPT = "import sys, satlpa; satlpa.write(satlpa.read(sys.argv[1]), sys.argv[2])"
_PYSAT_SCRIPT = "import sys, pysat.formula as f; f.CNF(from_file=sys.argv[1]).to_file(sys.argv[2])"


def run_suite(options: Namespace, temporary_directory: Path) -> None:
    source, copy = temporary_directory / "large.cnf", temporary_directory / "copy.cnf"
    cnfgen = Path(sys.executable).with_name("cnfgen")
    pairs = {
        ("generate rand", "CNFgen"): (
            measure_process(
                *SATLPA,
                "generate",
                "rand",
                "-n",
                VARIABLE_COUNT,
                "-m",
                CLAUSE_COUNT,
                "-o",
                source,
                repeats=3,
            ),
            measure_process(cnfgen, "-o", copy, "randkcnf", 3, VARIABLE_COUNT, CLAUSE_COUNT),
        ),
        ("read and write", "PySAT"): (
            measure_process(sys.executable, "-c", _SATLPA_SCRIPT, source, copy, repeats=3),
            measure_process(sys.executable, "-c", _PYSAT_SCRIPT, source, copy, repeats=3),
        ),
    }
    print_table(
        "4.2 million clauses, whole process",
        ["work", "seconds", "MB", "peer", "seconds", "MB", "speed-up", "share of its memory"],
        [
            [
                work,
                *satlpa_result,
                name,
                *peer_result,
                peer_result[0] / satlpa_result[0],
                satlpa_result[1] / peer_result[1],
            ]
            for (work, name), (satlpa_result, peer_result) in pairs.items()
        ],
    )
