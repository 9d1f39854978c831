"""The ways to name a solver. Light enough to import for `--help`."""

import inspect
import pickle
import shutil
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

from satlpa.api.models import find_source_files, is_external_model
from satlpa.common.errors import SatlpaError, require
from satlpa.common.registry import Registry
from satlpa.runtime.cuda.devices import parse_device
from satlpa.runtime.processes.workers import get_cpu_count
from satlpa.search.strategies.registry import (
    OPTIMIZE_STRATEGIES,
    SOLVE_STRATEGIES,
    STRATEGIES,
    StrategyEntry,
)
from satlpa.solvers.registry import DEFAULT_METHOD, METHODS, SUBSOLVERS, create_solver

if TYPE_CHECKING:
    from satlpa.runtime.files.streams import Location
    from satlpa.solvers.interface import Solver


class SolverSpec(ABC):
    """Stands for a solver without loading it, so it can be sent to a worker."""

    strategies: ClassVar[Registry[StrategyEntry]] = Registry(
        "strategy", {"noop": STRATEGIES["noop"]}
    )
    default_strategy: ClassVar[str | None] = "noop"
    """None leaves it to the solver."""

    @property
    def is_external(self) -> bool:
        """Whether this is a user's own solver."""
        return False

    @property
    def thread_count(self) -> int:
        """How many cores the search may keep busy."""
        return 1

    @property
    def preset(self) -> str | None:
        """The portfolio's preset, if it does not follow `--finish`."""
        return None

    @property
    def tries_surveys(self) -> bool:
        """Whether a huge random formula first goes to decimation by surveys."""
        return False

    @abstractmethod
    def load(self) -> "Solver":
        """Return the solver."""

    def list_dependencies(self) -> list[str]:
        """Return the files outside satlpa that its answers may depend on."""
        return []

    def get_files_per_group(self) -> int:
        """Return how many small files it takes to fill the solver's batches."""
        return 1


@dataclass(frozen=True)
class CheckpointSolverSpec(SolverSpec):
    """What `solve` runs: a checkpoint that `train` made, by default the bundled one."""

    checkpoint: "Location | None" = None
    device: str = "auto"
    threads: int = 1
    """As for a `MethodSolverSpec`."""
    model: str | type | None = None
    """The checkpoint's model, which is required only if it is a class from outside satlpa."""
    strategies = SOLVE_STRATEGIES
    default_strategy = None

    def __post_init__(self) -> None:
        require(self.threads >= 0, f"threads must not be negative, but is {self.threads}")

    def __getstate__(self) -> bytes:
        from satlpa.runtime.serialization import serialize_object

        return serialize_object(vars(self))

    def __setstate__(self, state: bytes) -> None:
        vars(self).update(pickle.loads(state))

    @property
    def is_external(self) -> bool:
        return is_external_model(self.model)

    @property
    def thread_count(self) -> int:
        return self.threads or get_cpu_count()

    def load(self) -> "Solver":
        from satlpa.api.checkpoints import load_solver

        return load_solver(self.checkpoint, self.device, self.model).with_threads(self.thread_count)

    def list_dependencies(self) -> list[str]:
        from satlpa.api.checkpoints import resolve_checkpoint_path

        return [
            resolve_checkpoint_path(self.checkpoint, self.model),
            *find_source_files(self.model),
        ]

    def get_files_per_group(self) -> int:
        from satlpa.api.checkpoints import get_group_size

        return get_group_size(self.checkpoint, self.device, self.model)


@dataclass(frozen=True)
class InMemorySolverSpec(SolverSpec):
    """Trained weights that are in memory."""

    solver: "Solver"
    strategies = SOLVE_STRATEGIES
    default_strategy = None

    def load(self) -> "Solver":
        return self.solver


@dataclass(frozen=True)
class MethodSolverSpec(SolverSpec):
    """What `optimize` runs: a rule that needs no checkpoint."""

    name: str | None = None
    """None is the default method, after an attempt by surveys where those suit the formula."""
    threads: int = 1
    """How many runs go in parallel, if the method can do that. 0 is one per core."""
    device: str = "auto"
    """Where the descent runs. The other methods need a CPU."""
    strategies = OPTIMIZE_STRATEGIES
    default_strategy = "noise"

    def __post_init__(self) -> None:
        METHODS.check(self.name or DEFAULT_METHOD)
        require(
            parse_device(self.device) is None or self.name in (None, DEFAULT_METHOD),
            f"the method {self.name} runs only on a CPU, not on the device {self.device}",
        )
        require(self.threads >= 0, f"threads must not be negative, but is {self.threads}")

    @property
    def thread_count(self) -> int:
        return self.threads or get_cpu_count()

    @property
    def tries_surveys(self) -> bool:
        return self.name is None

    def load(self) -> "Solver":
        solver = create_solver(self.name or DEFAULT_METHOD).with_device(self.device)
        return solver.with_threads(self.thread_count)


@dataclass(frozen=True)
class BaselineSolverSpec(SolverSpec):
    """Any registered solver or subsolver, as a row of a bench."""

    name: str

    @property
    def preset(self) -> str | None:
        return self.name if self.name in SUBSOLVERS else None

    def load(self) -> "Solver":
        """A subsolver's preset gives no time to the main solver, which is the default one."""
        return create_solver(DEFAULT_METHOD if self.preset else self.name)


@dataclass(frozen=True)
class CommandSolverSpec(SolverSpec):
    """A user's command, split into its arguments."""

    arguments: tuple[str, ...]
    is_external = True

    def load(self) -> "Solver":
        from satlpa.solvers.external import CommandSolver

        return CommandSolver(self.arguments)

    def list_dependencies(self) -> list[str]:
        if not (program := shutil.which(self.arguments[0])):
            raise SatlpaError(f"{self.arguments[0]}: no such program")
        return [program, *(word.rpartition("=")[2] for word in self.arguments[1:])]


@dataclass(frozen=True)
class FunctionSolverSpec(SolverSpec):
    """A user's callable, or its name as `module:callable`."""

    function: Callable[..., Any] | str
    is_external = True

    def load(self) -> "Solver":
        from satlpa.solvers.external import FunctionSolver

        return FunctionSolver(self.function)

    def list_dependencies(self) -> list[str]:
        from satlpa.runtime.plugins import load_module
        from satlpa.solvers.external import resolve_callable

        function = resolve_callable(self.function)
        modules = [inspect.getmodule(function)]
        if isinstance(self.function, str):
            modules.append(load_module(self.function.rpartition(":")[0]))
        files = [getattr(module, "__file__", None) or "" for module in modules]
        return files + [str(path) for path in getattr(function, "depends_on", ())]
