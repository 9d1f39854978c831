"""A row of a bench: the text after `--solver`, and the search that it stands for."""

import dataclasses
import hashlib
import os
import re
import shlex
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from satlpa.api.checkpoints import needs_external_model
from satlpa.api.choices import (
    BaselineSolverSpec,
    CheckpointSolverSpec,
    CommandSolverSpec,
    FunctionSolverSpec,
    MethodSolverSpec,
    SolverSpec,
)
from satlpa.api.request import Request
from satlpa.augmentations.settings import KEYWORDS, Augmentation
from satlpa.common.errors import UsageError, require
from satlpa.runtime.plugins import SOLVER_GROUP, find_entry_points
from satlpa.runtime.serialization import serialize_object
from satlpa.search.settings import AUG_FLAGS, AugOptions
from satlpa.solvers.cdcl.complete import Complete
from satlpa.solvers.isolated import IsolatedSolver
from satlpa.solvers.registry import METHODS, SOLVERS, SUBSOLVERS

_KINDS = ("solve", "optimize", *SOLVERS, *SUBSOLVERS, "cmd", "py")
_NAME_AND_KIND = re.compile(rf"(?:|(.+?)=)({'|'.join(_KINDS)})(?=$|[:@\[])", re.DOTALL)
_BUILT_IN = re.compile(r"[\w-]+((?::[\w-]+)*)(?:\[([^\]]*)\])?(?:@(.+))?", re.DOTALL)


@dataclass(frozen=True)
class Row:
    """A named search. `spec` is its text without the name."""

    name: str
    spec: str
    request: Request

    @classmethod
    def parse(cls, text: str, shared: Request | None = None) -> "Row":
        """Parse `text`, of the form `[NAME=]KIND[:WORD...][[OPTION=VALUE,...]][@CHECKPOINT]`.

        `shared` is the request of a bare `solve` row, whose options every row starts from.

        >>> row = Row.parse("short=solve:chain[steps=64]@my.safetensors")
        >>> row.name, row.request.strategy, row.request.budget.steps, row.request.solver.checkpoint
        ('short', 'chain', 64, 'my.safetensors')
        """
        if not (match := _NAME_AND_KIND.match(text)):
            name, _, plugin = text.rpartition("=")
            if target := find_entry_points(SOLVER_GROUP).get(plugin):
                return cls.parse(f"{name or plugin}=py:{target}", shared)
            raise UsageError(f"{text!r} is not a solver: {_suggest_row(text)}")
        spec = text[match.start(2) :]
        try:
            request = _parse_request(match[2], spec, shared or Request(CheckpointSolverSpec()))
        except UsageError as error:
            raise UsageError(f"{text!r}: {error}") from None
        return cls(match[1] or spec, spec, request)

    @classmethod
    def from_solver(cls, name: str, solver: str | Callable[..., Any], shared: Request) -> "Row":
        """Create the row `name` for `solver`, a text or a callable, starting from `shared`."""
        if isinstance(solver, str):
            return dataclasses.replace(cls.parse(solver, shared), name=name)
        label = f"py:{solver.__module__}:{getattr(solver, '__qualname__', name)}"
        return cls(name, label, dataclasses.replace(shared, solver=FunctionSolverSpec(solver)))

    def with_seed(self, seed: int) -> "Row":
        """Return a copy of this row that uses `seed`."""
        return dataclasses.replace(self, request=dataclasses.replace(self.request, seed=seed))

    def uses_seed(self, weighted: bool) -> bool:
        """Whether the seed affects this row's search of a `weighted` formula, or else of CNF."""
        solver = self.request.solver.load()
        if self.request.finish or not isinstance(solver, IsolatedSolver):
            return True
        if isinstance(solver, Complete):
            return solver.takes_seed(weighted)
        return not solver.deterministic

    def get_group_size(self) -> int:
        """Return how many files share batches: fewer than in `solve`, so that a kill loses less."""
        return max(1, self.request.solver.get_files_per_group() // 4)

    def compute_fingerprint(self) -> str:
        """Return a digest of the options, the checkpoint, and the user's program or module."""
        request, solver, digest = self.request, self.request.solver, hashlib.sha256()
        for path in filter(os.path.isfile, solver.list_dependencies()):
            with open(path, "rb") as stream:
                digest.update(hashlib.file_digest(stream, "sha256").digest())
        if isinstance(solver, FunctionSolverSpec):  # Its text would hold an address.
            digest.update(serialize_object(solver.function))
            solver = FunctionSolverSpec("")
        elif isinstance(solver, CheckpointSolverSpec):  # Its weights count, wherever they are.
            solver = CheckpointSolverSpec(None, solver.device)
        aug = request.aug if request.augments else AugOptions()
        normalized_request = dataclasses.replace(
            request, solver=solver, strategy=request.strategy_name, aug=aug
        )
        digest.update(ascii(normalized_request).encode())
        return digest.hexdigest()[:32]


def _suggest_row(text: str) -> str:
    """Return advice for `text`, which is not a valid row."""
    name, equals, rest = text.partition("=")
    for start, program in (("", text), (name + equals, rest)):
        if shutil.which(program):
            row = f"{start}cmd:{shlex.quote(program)} {{file}}"
            return f"to run this program, write {shlex.quote(row)}"
    return f"it must start with {', '.join([*_KINDS, *find_entry_points(SOLVER_GROUP)])}"


def _parse_request(kind: str, spec: str, shared: Request) -> Request:
    rest = spec[len(kind) + 1 :]
    if kind == "py":
        require(":" in rest, "the form is py:MODULE:CALLABLE")
        return dataclasses.replace(shared, solver=FunctionSolverSpec(rest))
    if kind == "cmd":
        require(rest.strip(), "the command is missing")
        try:
            arguments = tuple(shlex.split(rest))
        except ValueError as error:
            raise UsageError(str(error)) from None
        return dataclasses.replace(shared, solver=CommandSolverSpec(arguments))
    if not (match := _BUILT_IN.fullmatch(spec)):
        raise UsageError("the form is KIND:WORD[OPTION=VALUE,...]@CHECKPOINT")
    words, brackets, checkpoint = match[1].split(":")[1:], match[2] or "", match[3]
    require(kind == "solve" or not checkpoint, "only solve takes a checkpoint")
    solver: SolverSpec
    if kind == "solve":
        assert isinstance(shared.solver, CheckpointSolverSpec)
        path, model = checkpoint and os.path.expanduser(checkpoint), shared.solver.model
        needs_model = model and path and needs_external_model(path)
        solver = CheckpointSolverSpec(
            path, shared.solver.device, model=model if needs_model else None
        )
    elif kind == "optimize":
        method = next((word for word in words if word in METHODS), None)
        solver = MethodSolverSpec(words.pop(words.index(method))) if method else MethodSolverSpec()
    else:
        solver = BaselineSolverSpec(kind)
    if extra := words[1:] if kind in ("solve", "optimize") else words:
        raise UsageError(f"{extra[0]!r} is out of place")
    request = dataclasses.replace(shared, solver=solver, strategy=words[0] if words else None)
    return _apply_row_options(request, brackets)


def _apply_row_options(request: Request, brackets: str) -> Request:
    """Return `request` with the options in `brackets`, such as `steps=64,cr=1,unguided`."""
    preset, keywords = None, dict[str, float]()
    seen_keys = set()
    for setting in filter(None, brackets.split(",")):
        key, _, value = setting.strip().partition("=")
        key = key.replace("-", "_")
        require(key not in seen_keys, f"{key} is set twice: use one --solver for each value")
        seen_keys.add(key)
        if key in AUG_FLAGS and not value:
            flag: dict[str, Any] = {key: True}
            request = dataclasses.replace(request, aug=dataclasses.replace(request.aug, **flag))
        elif key in ("simplify", "no_simplify") and not value:
            request = dataclasses.replace(request, simplify=key == "simplify")
        elif key == "steps":
            budget = dataclasses.replace(request.budget, steps=_parse_number(int, key, value))
            request = dataclasses.replace(request, budget=budget)
        elif key == "finish":
            request = dataclasses.replace(request, finish=value)
        elif key == "model" and isinstance(request.solver, CheckpointSolverSpec):
            solver = dataclasses.replace(request.solver, model=value)
            request = dataclasses.replace(request, solver=solver)
        elif key == "preset":
            preset = value
        else:
            require(key in KEYWORDS, f"{setting!r} is not an option of a row")
            keywords[key] = _parse_number(float, key, value)
    selected = Augmentation.from_options(request.aug.augmentation, preset, **keywords)
    return dataclasses.replace(request, aug=dataclasses.replace(request.aug, augmentation=selected))


def _parse_number[Number: (int, float)](number_type: type[Number], key: str, text: str) -> Number:
    try:
        return number_type(text)
    except ValueError:
        expected = "an integer" if number_type is int else "a number"
        raise UsageError(f"{key} must be {expected}, not {text!r}") from None
