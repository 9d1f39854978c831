"""A family's entry in the registry."""

from dataclasses import dataclass

from satlpa.common.registry import Entry
from satlpa.generators.families.parameters import Parameter


@dataclass(frozen=True)
class FamilyEntry(Entry):
    """`target` is a function from a seed and the parameters, by keyword, to a `Problem`."""

    summary: str
    example: str
    """The options of a typical command."""
    parameters: tuple[Parameter, ...]
    weighted: bool = False
    """Its formulas have weights or an objective."""
    has_twins: bool = False
    """A seed gives two formulas, of which the function's keyword `satisfiable` chooses one."""
    satisfiable: bool = False
    """All its formulas have a model, or with weights, a feasible assignment."""
    linear: bool = False
    """Its function returns a `ConstraintModel`."""

    @property
    def suffix(self) -> str:
        """The suffix of its files."""
        return ".opb" if self.linear else ".wcnf" if self.weighted else ".cnf"


def create_fraction_parameter(
    name: str, flags: tuple[str, ...], help: str, default: float | None
) -> Parameter:
    """A parameter from 0 to 1. The arguments are those of `Parameter`."""
    return Parameter(name, flags, help, float, minimum=0, maximum=1, default=default)
