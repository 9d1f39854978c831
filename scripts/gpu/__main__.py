"""Measure the descent on a GPU: `python -m scripts.gpu [STUDY...]`. It prints Markdown tables."""

import argparse
import pkgutil

from satlpa.runtime.cuda.devices import open_device
from satlpa.runtime.processes.workers import get_cpu_count

STUDIES = ("throughput", "models", "cardinality")

if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m scripts.gpu", description=__doc__)
    parser.add_argument("studies", nargs="*", choices=STUDIES, metavar="STUDY", help=f"{STUDIES}")
    parser.add_argument("--seconds", type=float, default=3, help="the time limit of a search")
    parser.add_argument("--count", type=int, default=4, help="the runs in each row")
    parser.add_argument("--afsat", metavar="FILE", help="cardinality: AFSAT's afsat.py")
    options = parser.parse_args()
    print(f"{open_device(0).properties.name}, beside {get_cpu_count()} cores\n")
    for study in options.studies or STUDIES:
        pkgutil.resolve_name(f"scripts.gpu.{study}:run_study")(options)
