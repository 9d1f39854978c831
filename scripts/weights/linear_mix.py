"""Write the training set of linear models: `python -m scripts.weights.linear_mix DIRECTORY`.

Each kind is drawn over a range of sizes and of its other parameters.
"""

import random
from functools import partial
from pathlib import Path

import click

import satlpa
from satlpa.common.seeds import derive_seed
from scripts.weights import linear_kinds as kinds

SEED = 900_003

_ROSTER = {"nurses": (8, 40), "days": (14, 28), "cover": (0.85, 1.0)}
_TIMETABLE = {"exams": (40, 140), "slots": (10, 18)}
KINDS = {
    "rostering": ("rostering", _ROSTER),
    "timetabling": ("timetabling", _TIMETABLE),
    "facilities": (
        "facility-location",
        {"facilities": (8, 25), "customers": (30, 100), "capacity": (1.5, 5.0)},
    ),
    "packing": ("bin-packing", {"items": (24, 75), "fill": (0.9, 0.995)}),
    "assignment": ("assignment", {"agents": (5, 15), "jobs_per_agent": (5, 15)}),
    "knapsack": ("knapsack", {"items": (60, 300), "dimensions": (1, 20), "capacity": (0.1, 0.7)}),
    "partitioning": ("set-partitioning", {"sets": (300, 1500), "elements": (40, 150)}),
    "cardinality": (
        partial(kinds.generate_random_cardinality, k=10, at_least=3),
        {"n": (80, 200), "ratio": (10.6, 11.4)},
    ),
    "balanced": (
        partial(kinds.generate_random_cardinality, k=16, at_least=8),
        {"n": (100, 300), "ratio": (1.02, 1.14)},
    ),
    "anyroster": (partial(kinds.generate_without_objective, "rostering"), _ROSTER),
    "anytimetable": (partial(kinds.generate_without_objective, "timetabling"), _TIMETABLE),
    "mining": (kinds.generate_mining, {"blocks": (80, 250), "periods": (3, 8)}),
    "transport": (kinds.generate_transport, {"sources": (4, 10), "sinks": (8, 20)}),
    "multicover": (
        kinds.generate_multicover,
        {"sets": (300, 1500), "elements": (100, 400), "max_weight": (1, 100)},
    ),
    "quadratic": (kinds.generate_quadratic_assignment, {"n": (7, 12)}),
    "makespan": (kinds.generate_makespan, {"jobs": (30, 100), "machines": (5, 12)}),
}
"""For each kind, its family of `generate` or its function, and the range of each parameter."""


def draw_model(seed: int, index: int) -> tuple[str, satlpa.ConstraintModel]:
    """The kind and the model of the file `index`, which do not depend on the other files."""
    kind, rng = list(KINDS)[index % len(KINDS)], random.Random(derive_seed(seed, "mix", index))
    family, ranges = KINDS[kind]
    parameters = {
        name: rng.randint(low, high) if isinstance(low, int) else rng.uniform(low, high)
        for name, (low, high) in ranges.items()
    }
    generate = partial(satlpa.generate, family) if isinstance(family, str) else family
    return kind, generate(seed=rng.getrandbits(40), **parameters)


@click.command(help=__doc__)
@click.argument("directory", type=click.Path(file_okay=False, path_type=Path))
@click.argument("count", type=click.IntRange(1), default=20 * len(KINDS))
def main(directory: Path, count: int) -> None:
    for index in range(count):
        kind, model = draw_model(SEED, index)
        satlpa.write(model, directory / f"{index:04d}-{kind}.opb")


if __name__ == "__main__":
    main()
