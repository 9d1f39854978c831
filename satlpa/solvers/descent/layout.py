"""The arrays that a step reads. Variables are renumbered in the order in which it moves them."""

from typing import NamedTuple

from satlpa.runtime.jit.arrays import Float32s, Int32s, Int64s
from satlpa.solvers.descent.parameters import (
    CLAUSAL_SPACE,
    HARD_GROUP_COUNT,
    LINEAR_SPACE,
    ParameterSpace,
)


class Clauses(NamedTuple):
    """Group g has the clauses from `group_starts[g]` on. Literals are codes."""

    group_starts: Int32s
    offsets: Int32s
    literals: Int32s
    terms: Float32s
    """Each clause's weight and violation cost."""
    starts: Int32s
    occurrences: Int32s
    """The literal with code c is in the clauses `occurrences[starts[c]:starts[c + 1]]`."""


class BinaryClauses(NamedTuple):
    """Literal c's entries begin at `starts[2 * c]`. From `starts[2 * c + 1]`, they move after c."""

    starts: Int32s
    other_literals: Int32s
    terms: Float32s


class Variables(NamedTuple):
    """What the parameters of each variable depend on."""

    classes: Int32s
    balance: Float32s
    """From -1, if it occurs only negated, to 1."""
    log_stiffness: Float32s
    """The log of its squared force at the centre, relative to that in random 3-SAT."""


class LinearTerms(NamedTuple):
    """Makes each entry of `Clauses` a bound on the coefficients of its false literals."""

    coefficients: Float32s
    """One for each entry of `Clauses.literals`. The largest of each constraint is 1."""
    occurrence_coefficients: Float32s
    """The same, for each entry of `Clauses.occurrences`."""
    bounds: Float32s
    """Each constraint's bound, and the threshold above which a rounded sum violates it."""
    objective: Float32s
    """For each variable: the force of its soft units, their cost if it is true, and if false."""


class Layout(NamedTuple):
    """`order` has each variable's index in the formula."""

    order: Int64s
    variables: Variables
    clauses: Clauses
    binary: BinaryClauses
    weighted: bool
    has_soft_binary: bool
    linear: LinearTerms | None = None

    @property
    def literal_count(self) -> int:
        """The number of literals that a step visits."""
        return int(self.clauses.offsets[-1] + self.binary.starts[-1])

    @property
    def has_binary(self) -> bool:
        """Whether `binary` has any clause."""
        return len(self.binary.terms) > 0

    @property
    def has_hard_and_soft(self) -> bool:
        """Whether it is weighted and has hard constraints."""
        has_hard_binary = self.has_binary and not self.has_soft_binary
        return self.weighted and (
            has_hard_binary or self.clauses.group_starts[HARD_GROUP_COUNT] > 0
        )

    @property
    def space(self) -> ParameterSpace:
        """The parameters that its schedules have."""
        return CLAUSAL_SPACE if self.linear is None else LINEAR_SPACE
