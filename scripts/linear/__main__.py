"""Measure models with linear constraints beside the peers, and print Markdown tables.

`families` trains on small models of each family, and tests on larger ones. `files` runs the bundled
weights on the given files.
"""

import argparse
import math
from pathlib import Path

import satlpa
from satlpa import ConstraintModel
from satlpa.runtime.files.inputs import find_inputs
from satlpa.runtime.processes.deadline import wait_for_abandoned_work
from scripts.linear.peers import TITLES, run_peer
from scripts.measure import check_peer, print_table

TRAINING_SEED, TEST_SEED = 800_001, 700_005
TRAINING_COUNT = 30
FAMILIES = {
    "rostering": ({"nurses": 20}, {"nurses": 80}),
    "timetabling": ({"exams": 60}, {"exams": 240}),
    "facility-location": (
        {"facilities": 12, "customers": 50},
        {"facilities": 24, "customers": 100},
    ),
    "bin-packing": ({"items": 45}, {"items": 90}),
    "assignment": ({"agents": 6}, {"agents": 12}),
    "knapsack": ({"items": 100}, {"items": 400}),
    "set-partitioning": ({"sets": 750, "elements": 60}, {"sets": 3000, "elements": 240}),
}
"""The parameters for training, and for testing with about four times the variables."""


def compute_cost(model: ConstraintModel, seconds: float, **options: object) -> float:
    """The cost that `solve` reaches on one core, or infinity."""
    result = satlpa.solve(model, time_limit=seconds, device="cpu", **options)
    wait_for_abandoned_work()
    return math.inf if result.cost is None else result.cost


def measure_peers(model: ConstraintModel, options: argparse.Namespace) -> list[float]:
    """Each given peer's cost."""
    return [
        run_peer(name, program, model, options.peer_seconds, options.cache)
        for name, program in options.programs.items()
    ]


def format_costs(costs: list[float]) -> list[str]:
    """Table cells for `costs`."""
    return ["infeasible" if cost == math.inf else f"{cost:,}" for cost in costs]


def measure_families(options: argparse.Namespace) -> None:
    rows = []
    for family in options.families:
        small, large = FAMILIES[family]
        checkpoint = options.cache / f"{family}-{options.training_seconds:g}s.safetensors"
        if not checkpoint.exists():
            models = [
                satlpa.generate(family, seed=TRAINING_SEED, index=i, **small)
                for i in range(TRAINING_COUNT)
            ]
            satlpa.train(models, checkpoint, time_limit=options.training_seconds, device="cpu")
        for index in range(options.count):
            model = satlpa.generate(family, seed=TEST_SEED, index=index, **large)
            costs = [
                compute_cost(model, options.seconds, checkpoint=weights, finish=finish)
                for weights, finish in ((checkpoint, "auto"), (checkpoint, "none"), (None, "auto"))
            ]
            rows.append(
                [family, model.variables, *format_costs(costs + measure_peers(model, options))]
            )
    header = ["family", "variables", "trained", "its descent alone", "bundled"]
    title = f"Cost after {options.seconds:g} s, and of the peers after {options.peer_seconds} s"
    print_table(title, [*header, *map(TITLES.get, options.programs)], rows)


def measure_files(options: argparse.Namespace) -> None:
    rows = []
    for file in find_inputs(options.files):
        model = satlpa.read(file.path)
        costs = [compute_cost(model, options.peer_seconds), *measure_peers(model, options)]
        rows.append([Path(file.path).name, model.variables, *format_costs(costs)])
    header = ["file", "variables", "bundled", *map(TITLES.get, options.programs)]
    print_table(f"Cost after {options.peer_seconds} s", header, rows)


def main() -> None:
    parser = argparse.ArgumentParser("python -m scripts.linear", description=__doc__)
    add = parser.add_argument
    add("--families", nargs="*", choices=FAMILIES, default=list(FAMILIES))
    add("--files", nargs="+", help="files or directories of optimisation models")
    add("--count", type=int, default=2, help="test models of each family")
    add("--seconds", type=float, default=2, help="families: the time limit of solve")
    add("--peer-seconds", type=int, default=10, help="of the peers, and of solve on files")
    add("--training-seconds", type=float, default=60)
    add("--cache", type=Path, default="build/linear", help="keeps checkpoints and peers' outputs")
    for name, title in TITLES.items():
        add(
            f"--{name}",
            metavar="PROGRAM",
            help="a Python with OR-Tools" if name == "cpsat" else title,
        )
    options = parser.parse_args()
    programs = {name: getattr(options, name) for name in TITLES}
    options.programs = {n: path for n, path in programs.items() if check_peer(TITLES[n], path)}
    if options.families:
        measure_families(options)
    if options.files:
        measure_files(options)


if __name__ == "__main__":
    main()
