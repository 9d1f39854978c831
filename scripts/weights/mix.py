"""Write the descent's training set: `python -m scripts.weights.mix DIRECTORY [COUNT] [SEED]`.

The mix spans encodings, clause lengths and sizes. Apart from the over-constrained and weighted
kinds, a formula is nearly always satisfiable, and sized so that a good local search has to work.
"""

import random
from functools import partial
from pathlib import Path

import click

import satlpa
from satlpa.common.seeds import derive_seed
from scripts.weights.kinds import (
    applications,
    blocks,
    circuits,
    colouring,
    induction,
    job_shop,
    overconstrained,
    puzzles,
    squares,
    transport,
    uniform,
    weighted,
)

SEED = 900_002

KINDS = {
    "3sat": uniform.draw_three_sat,
    "large3sat": uniform.draw_large_three_sat,
    **{f"{k}sat": partial(uniform.draw_long_clauses, k=k) for k in range(4, 8)},
    "over3sat": overconstrained.draw_three_sat,
    "over2sat": overconstrained.draw_two_sat,
    "domset": overconstrained.draw_domset,
    "kclique": overconstrained.draw_kclique,
    "flat": partial(colouring.draw_flat, encoding="extended"),
    "bareflat": partial(colouring.draw_flat, encoding="minimal"),
    "ring": colouring.draw_ring,
    "dense": colouring.draw_dense,
    "latin": squares.draw_latin,
    "algebra": squares.draw_algebra,
    "graceful": puzzles.draw_graceful,
    "langford": puzzles.draw_langford,
    "costas": puzzles.draw_costas,
    "induction": induction.draw_induction,
    "blocks": blocks.draw_blocks_world,
    "transport": transport.draw_transport,
    "jobshop": job_shop.draw_job_shop,
    "circuit": circuits.draw_random_gates,
    "adder": circuits.draw_adders,
    "maxcut": weighted.draw_random_cut,
    "torus": weighted.draw_torus_cut,
    "independent": partial(weighted.draw_independent_set, max_weights=[10, 100, 1000]),
    "plainindependent": partial(weighted.draw_independent_set, max_weights=[1]),
    "cover": partial(weighted.draw_set_cover, max_weights=[10, 100, 1000]),
    "plaincover": partial(weighted.draw_set_cover, max_weights=[1]),
    "maxsat": weighted.draw_max_sat,
    "clique": applications.draw_clique,
    "warehouses": applications.draw_warehouses,
    "goals": applications.draw_circuit_goals,
}
"""For each kind, its function from a random generator to a formula."""
COUNT = 40 * len(KINDS)


def draw(seed: int, index: int) -> tuple[str, satlpa.Formula]:
    """The kind and the formula of one file, which do not depend on the other files."""
    kind = list(KINDS)[index % len(KINDS)]
    return kind, KINDS[kind](random.Random(derive_seed(seed, "mix", index)))


@click.command(help=__doc__)
@click.argument("directory", type=click.Path(file_okay=False, path_type=Path))
@click.argument("count", type=click.IntRange(1), default=COUNT)
@click.argument("seed", type=int, default=SEED)
def main(directory: Path, count: int, seed: int) -> None:
    for index in range(count):
        kind, formula = draw(seed, index)
        suffix = "wcnf" if formula.weighted else "cnf"
        satlpa.write(formula, directory / f"{index:04d}-{kind}.{suffix}")


if __name__ == "__main__":
    main()
