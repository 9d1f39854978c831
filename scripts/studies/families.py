"""The families that the study `trained` learns: small formulas to train on, larger ones to test."""

from collections.abc import Callable
from functools import partial
from random import Random
from typing import NamedTuple

import satlpa
from satlpa import Formula
from scripts.weights.kinds.drawing import draw_from_family
from scripts.weights.kinds.induction import draw_induction


class Family(NamedTuple):
    """It is trained at the first size, and tested at each of the others."""

    title: str
    draw: Callable[[Random, int], Formula]
    sizes: tuple[int, ...]


def _draw_colouring(rng: Random, nodes: int) -> Formula:
    return draw_from_family(rng, "planted-color", k=3, nodes=nodes, degree=4.7)


def _draw_latin_square(rng: Random, n: int) -> Formula:
    """The given cells are propagated, so that no solver spends its time on the dead clauses."""
    formula = draw_from_family(rng, "latin-square", n=n)
    return satlpa.augment(formula, preset="none", up=1, seed=0).formula.compact()[0]


def _draw_induction(rng: Random, thousands: int) -> Formula:
    """The generator draws its own sizes, so formulas are picked by their number of clauses."""
    minimum, maximum = (0, 15_000) if thousands == 15 else (1000 * thousands, 10**6)
    while not minimum <= len(formula := draw_induction(rng)) < maximum:
        pass
    return formula


def _draw_graph_formula(name: str, rng: Random, nodes: int) -> Formula:
    return draw_from_family(rng, name, nodes=nodes, p=10 / (nodes - 1))


GENERATED = {
    "colouring": Family("3-colouring, {} to {} nodes", _draw_colouring, (200, 300, 600)),
    "latin": Family("Latin squares, order {} to {}", _draw_latin_square, (22, 28, 34)),
    "induction": Family(
        "induction, under {},000 to over {},000 clauses", _draw_induction, (15, 25)
    ),
    "max-cut": Family(
        "max-cut, {} to {:,} nodes", partial(_draw_graph_formula, "max-cut"), (600, 3000)
    ),
    "independent-set": Family(
        "weighted independent set, {} to {:,} nodes",
        partial(_draw_graph_formula, "independent-set"),
        (600, 3000),
    ),
}
NAMES = ("flat", *GENERATED)
"""The files of `flat` are the user's."""
