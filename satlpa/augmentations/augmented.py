"""An augmented formula, with the maps between its models and those of its original."""

from collections import Counter
from dataclasses import dataclass, field

from numpy.typing import ArrayLike

from satlpa.augmentations.registry import OPERATIONS
from satlpa.formats.extension import Extension
from satlpa.formula.formula import NOTHING_CHANGED, ONLY_SHUFFLED, Formula
from satlpa.objective.cost import compute_score
from satlpa.runtime.jit.arrays import Bools

SHUFFLE = "shuffle"
"""Its name in `applied`."""


@dataclass(frozen=True, eq=False)
class Augmented:
    """An augmented formula, the operations applied, and the map back to the original."""

    formula: Formula
    original: Formula
    extension: Extension
    applied: dict[str, int]
    """For each operation that had an effect, how many variables or clauses it worked on."""
    repair: Extension = field(default_factory=Extension)
    """The extension stack that `carry` applies."""

    @classmethod
    def from_unchanged(cls, formula: Formula) -> "Augmented":
        """A formula as its own augmentation."""
        return cls(formula, formula, Extension(), {})

    def then(self, later: "Augmented") -> "Augmented":
        """The composition of this and `later`, which augments this result."""
        applied = Counter(self.applied) + Counter(later.applied)
        extension = self.extension.then(later.extension)
        repair = later.repair.then(self.repair)
        return Augmented(later.formula, self.original, extension, dict(applied), repair)

    def lift(self, assignment: ArrayLike) -> Bools:
        """Turn a model of the augmented formula into a model of the original.

        `assignment` has Booleans or signed literals. The result has Booleans.
        """
        return self.extension.lift(assignment, self.original.variables)

    def carry(self, model: ArrayLike) -> Bools | None:
        """Turn a model of the original into a model of the augmented formula.

        `model` has Booleans or signed literals. The result has Booleans, or is None if they do not
        satisfy the augmented formula.
        """
        values = self.repair.lift(model, self.formula.variables)
        return (
            None if compute_score(self.formula.select_required_clauses(), values).cost else values
        )

    def summary(self) -> str:
        """What was applied, in words."""
        if self.formula == self.original:
            return NOTHING_CHANGED
        reports = [
            f"{name.upper()} {operation.report.format(amount)}" + "s" * (amount != 1)
            for name, operation in OPERATIONS.items()
            if (amount := self.applied.get(name))
        ]
        return ", ".join([*reports, *[ONLY_SHUFFLED] * (SHUFFLE in self.applied)])

    @property
    def is_only_shuffled(self) -> bool:
        """Whether nothing else was done, so that every cost stays even in plain CNF."""
        return self.applied.keys() <= {SHUFFLE}
