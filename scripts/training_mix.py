"""Write the bundled network's training set: `python -m scripts.training_mix DIRECTORY`.

The mix spans families, sizes, clause lengths and ratios. Its seed is used for nothing else.
"""

import random
import sys
from pathlib import Path
from typing import Any

import satlpa
from satlpa.augmentations.variants import Bases
from satlpa.common.seeds import derive_seed
from satlpa.search.portfolio import Portfolio
from satlpa.search.settings import AugOptions, Budget
from satlpa.search.state import SearchState
from satlpa.search.strategies.aug import Aug
from satlpa.search.strategies.interface import Outcome
from satlpa.solvers.preprocessing import create_simplified_bases
from satlpa.solvers.registry import create_solver
from scripts.circuits import generate_circuit

SEED = 900_001
COUNT = 4000
GUIDED_SHARE = 0.15


def draw(rng: random.Random) -> tuple[str, dict[str, Any]]:
    """A family and its parameters."""

    def draw_rand_options(
        k: int, sizes: tuple[int, int], ratios: tuple[float, float]
    ) -> dict[str, Any]:
        n = rng.randint(*sizes)
        return {"n": n, "m": round(n * rng.uniform(*ratios)), "k": k}

    def draw_graph_options(
        k: int, sizes: tuple[int, int], degrees: tuple[float, float]
    ) -> dict[str, Any]:
        nodes = rng.randint(*sizes)
        return {"k": k, "nodes": nodes, "p": round(rng.uniform(*degrees) / nodes, 4)}

    inputs = rng.randint(15, 50)
    mix = [
        (8, "circuit", {"inputs": inputs, "gates": rng.randint(3, 8) * inputs, "outputs": inputs}),
        (42, "rand", draw_rand_options(3, (50, 300), (4.0, 4.45))),
        (2, "rand", draw_rand_options(3, (500, 1200), (4.1, 4.3))),
        (1, "rand", draw_rand_options(3, (400, 800), (5.0, 7.0))),
        (4, "rand", draw_rand_options(3, (50, 250), (4.5, 7.0))),
        (3, "rand", draw_rand_options(2, (50, 120), (1.0, 18.0))),
        (4, "rand", draw_rand_options(4, (30, 90), (8.5, 10.0))),
        (1, "rand", draw_rand_options(5, (25, 50), (18.0, 21.0))),
        (12, "domset", draw_graph_options(rng.randint(3, 5), (10, 18), (2.0, 5.0))),
        (13, "kclique", draw_graph_options(3, (10, 22), (1.0, 3.2))),
        (3, "kclique", draw_graph_options(4, (10, 18), (3.5, 6.0))),
        (15, "kcolor", draw_graph_options(3, (30, 100), (3.8, 4.7))),
        (3, "kcolor", draw_graph_options(4, (25, 60), (7.0, 8.6))),
    ]
    _, family, parameters = rng.choices(mix, [weight for weight, *_ in mix])[0]
    return family, parameters


def create_guided_copy(formula: satlpa.Formula, seed: int) -> satlpa.Formula:
    """What `--strategy aug` would restart on. Short WalkSAT runs stand in for the network's."""
    state, walk = SearchState(formula, keep_numbering=True), create_solver("walksat")
    bases = create_simplified_bases(formula, derive_seed(seed, formula.digest, 0))
    strategy = Aug(state, Bases([bases.get_variant(1)]), AugOptions())
    for run in range(4):
        [result] = Portfolio(walk, "noop", Budget(0, 1000)).search([formula], seed=run)
        strategy.observe_outcome(Outcome(result.assignment, result.assignment.astype(float)))
    copy = strategy.plan_run(1, seed).variant.formula
    return copy if len(copy.literals) else formula


def main(directory: Path) -> None:
    rng = random.Random(SEED)
    for index in range(COUNT):
        family, parameters = draw(rng)
        if family == "circuit":
            formula = generate_circuit(SEED + index, **parameters)
        else:
            formula = satlpa.generate(family, seed=SEED, index=index, **parameters)
        if rng.random() < (0.5 if family == "circuit" else GUIDED_SHARE):
            formula = create_guided_copy(formula, index)
        satlpa.write(formula, directory / f"{index:04d}-{family}.cnf")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
