"""Run the benchmarks, and print Markdown tables."""

import argparse
import pkgutil
import tempfile
from pathlib import Path

SUITES = {
    "dimacs": "dimacs:run_suite",
    "augmentations": "augmentations:run_suite",
    "walksat": "walksat:run_suite",
    "network": "network:run_suite",
    "g2sat": "g2sat:run_suite",
    "satisfiable": "local_search:run_satisfiable_suite",
    "jobs": "scaling:run_jobs_suite",
    "streaming": "scaling:run_streaming_suite",
    "feed": "scaling:run_feed_suite",
    "datasets": "datasets:run_suite",
    "devices": "devices:run",
    "calls": "calls:run_suite",
    "commands": "commands:run_suite",
    "start-up": "commands:run_start_up_suite",
    "large": "local_search:run_large_suite",
}

parser = argparse.ArgumentParser("python -m scripts.benchmarks", description=__doc__)
parser.add_argument("suites", nargs="*", metavar="SUITE", help=f"any of {', '.join(SUITES)}")
parser.add_argument("--contrastive-sat", help="a checkout of h4duan/contrastive-sat")
parser.add_argument("--walksat", help="the walksat program of msoos/walksat")
parser.add_argument("--probsat", help="the probSAT program of adrianopolus/probSAT")
parser.add_argument("--g2sat", help="a checkout of JiaxuanYou/G2SAT")
parser.add_argument("--g4satbench", help="a checkout of zhaoyu-li/G4SATBench")
parser.add_argument("--template", help="a real formula, to time G2SAT on")
parser.add_argument(
    "--formulas", nargs="+", help="files or directories of satisfiable random 3-SAT"
)
parser.add_argument(
    "--industrial", help="a directory of real formulas, of which the largest is timed"
)
parser.add_argument("--only", default="", help="calls, commands: the rows that match this pattern")
parser.add_argument("--seconds", type=float, default=20, help="the peers' time in the suite large")
options = parser.parse_args()
if unknown := set(options.suites) - set(SUITES):
    parser.error(f"there is no suite named {unknown.pop()}")
for suite in options.suites or SUITES:
    with tempfile.TemporaryDirectory() as temporary_directory:
        pkgutil.resolve_name(f"scripts.benchmarks.{SUITES[suite]}")(
            options, Path(temporary_directory)
        )
