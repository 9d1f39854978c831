"""The comments in which `generate` and `augment` say where a formula comes from."""

import re
from collections.abc import Iterable
from typing import NamedTuple

COPY_NOTE = "satlpa copy of"
"""How the comment starts that gives the fingerprint of an augmented formula's original."""
SOURCE_NOTE = "satlpa source:"
"""How the comment starts that passes on a source key of a template."""
STATUS_NOTE = "satlpa status"
"""How the comment starts in which G2SAT states a status that is certain."""

_GENERATED = re.compile(r"satlpa generate ([\w-]+): .*seed (-?\d+), index (\d+)(?:, only (\w+))?")


class Origin(NamedTuple):
    """How `generate` was asked for a formula, apart from the family's parameters."""

    family: str
    seed: int
    number: int
    only: str | None


def parse_origins(comments: Iterable[str]) -> list[Origin]:
    """The origins that `comments` state. Augmented copies inherit this.

    >>> note = "satlpa generate rand: m 4, n 3, seed 7, index 2, only sat"
    >>> parse_origins([note])
    [Origin(family='rand', seed=7, number=2, only='sat')]
    """
    found = filter(None, map(_GENERATED.fullmatch, comments))
    return [Origin(match[1], int(match[2]), int(match[3]), match[4]) for match in found]
