"""Writing a problem as clauses over named variables."""

from collections.abc import Hashable, Iterable, Sequence
from itertools import combinations

from satlpa import Formula

_MAX_PAIRWISE_LENGTH = 5
"""Up to this many literals, a ladder saves no clauses."""


class Encoding:
    """A growing list of clauses. With `ladder`, at-most-one constraints use auxiliary variables."""

    def __init__(self, ladder: bool = False) -> None:
        self.clauses: list[Sequence[int]] = []
        self._ladder = ladder
        self._numbers: dict[Hashable, int] = {}

    def get_variable(self, *name: Hashable) -> int:
        """The number of the variable with this name, which is made on first use."""
        return self._numbers.setdefault(name, len(self._numbers) + 1)

    def add_variable(self) -> int:
        """A new variable that needs no name."""
        return self.get_variable(object())

    def add_clause(self, *literals: int) -> None:
        self.clauses.append(literals)

    def add_clauses(self, clauses: Iterable[Sequence[int]]) -> None:
        self.clauses.extend(clauses)

    def add_at_most_one(self, literals: Sequence[int]) -> None:
        if not self._ladder or len(literals) <= _MAX_PAIRWISE_LENGTH:
            self.add_clauses((-a, -b) for a, b in combinations(literals, 2))
            return
        earlier = literals[0]  # It is true if any literal so far is.
        for literal in literals[1:-1]:
            so_far = self.add_variable()
            self.add_clauses([(-earlier, -literal), (-earlier, so_far), (-literal, so_far)])
            earlier = so_far
        self.add_clause(-earlier, -literals[-1])

    def add_exactly_one(self, literals: Sequence[int]) -> None:
        self.add_clause(*literals)
        self.add_at_most_one(literals)

    def add_permutation(self, n: int) -> list[list[int]]:
        """A square table of new variables, with one true in each row and each column."""
        table = [[self.add_variable() for _ in range(n)] for _ in range(n)]
        for line in [*table, *zip(*table, strict=True)]:
            self.add_exactly_one(line)
        return table

    def build_formula(self) -> Formula:
        return Formula.from_clauses(self.clauses)
