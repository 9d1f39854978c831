"""Every model that `train` can make. Light enough to import for `--help`."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from satlpa.common.registry import Entry, Registry

_PACKAGE = Path(__file__).parents[1]

ModelReference = str | type
"""A built-in model's name, an entry point's name, `py:module:Class`, or the class itself."""


@dataclass(frozen=True)
class ModelEntry(Entry):
    """`target` is a subclass of `Model`, whose `name` is that of the entry."""

    solver: str | None = None
    """A function from a `Checkpoint` and a device's name to a `Solver`, as `module:name`.

    It is None for a model that does not solve formulas. Solving never imports `target` unless
    this function does, so a solver can do without torch.
    """
    bundled: Path | None = None
    """The checkpoint that comes with satlpa, if there is one. Users call it by the entry's name."""
    uses_batches: bool = False
    """Whether its solver is faster on batches of small formulas."""


@dataclass(frozen=True)
class ExternalModelEntry(ModelEntry):
    """A user's class, already imported. `target` is the model name in its checkpoints."""

    model_class: type = field(kw_only=True)

    def load(self) -> Any:
        return self.model_class


MODELS = Registry(
    "model",
    {
        "descent": ModelEntry(
            "satlpa.neural.descent_model:DescentNetwork",
            solver="satlpa.solvers.descent.network:load_descent_solver",
            bundled=_PACKAGE / "solvers" / "descent" / "descent.safetensors",
        ),
        "recurrent": ModelEntry(
            "satlpa.neural.recurrent:Recurrent",
            solver="satlpa.neural.models:create_network_solver",
            bundled=_PACKAGE / "neural" / "recurrent.safetensors",
            uses_batches=True,
        ),
        "gine": ModelEntry(
            "satlpa.neural.gine:Gine",
            solver="satlpa.neural.models:create_network_solver",
            uses_batches=True,
        ),
        "g2sat": ModelEntry("satlpa.generators.g2sat.model:G2Sat"),
    },
)
DEFAULT_MODEL = "descent"
FROM_SCRATCH = "none"
"""The value of `init` for newly initialised weights."""
BUNDLED = "bundled"
"""The value of `init` or `checkpoint` for a model's bundled weights."""
