"""Computing one problem's label within a time limit. Every answer is checked."""

import contextlib
import dataclasses
import time
from collections.abc import Callable
from typing import Any

import numpy as np

from satlpa.datasets.settings import OPTIONAL_FIELDS, LabelOptions
from satlpa.formats.labels import Label
from satlpa.formats.solution import Status, as_assignment, as_literals
from satlpa.formula import constraint_model
from satlpa.formula.combine import conjoin_formulas
from satlpa.formula.constraint_model import ConstraintModel
from satlpa.formula.formula import Formula
from satlpa.objective.cost import compute_score
from satlpa.runtime.jit.arrays import Bools
from satlpa.solvers.cdcl import pysat_adapter, sat_queries
from satlpa.solvers.cdcl.cadical import find_easy_model
from satlpa.solvers.clause_arrays import ClauseArrays
from satlpa.solvers.isolated import InvalidSolutionError, get_child_process

_NONFINAL_TIME_FRACTION = 0.5
"""Each field but the last gets this fraction of the remaining time, so that the next has some."""


class _DeadlineError(Exception):
    pass


def label_formula(
    problem: constraint_model.Problem, options: LabelOptions, known: Label | None = None
) -> Label:
    """Label `problem` as `options` ask, continuing from the `known` label.

    The core indexes `list(problem)` for a formula, and the constraints as written for a model.
    """
    known = known or Label()
    asked = tuple(name for name in OPTIONAL_FIELDS if name in options.fields or name in known.asked)
    label = dataclasses.replace(known, asked=asked)
    if any(_is_missing(label, name, problem) for name in ("status", *options.fields)):
        labeller = _Labeller(problem, label, options.time_limit)
        if known.status == Status.UNKNOWN:
            labeller.compute_field("status", 1)
        if labeller.label.status != Status.UNKNOWN:
            names = [name for name in options.fields if _is_missing(labeller.label, name, problem)]
            for name in names:
                labeller.compute_field(name, 1 if name == names[-1] else _NONFINAL_TIME_FRACTION)
        label = labeller.label
    missing = (name for name in ("status", *asked) if _is_missing(label, name, problem))
    return dataclasses.replace(label, unknown=tuple(missing))


def _is_missing(label: Label, name: str, problem: constraint_model.Problem) -> bool:
    if label.status == Status.UNKNOWN or name == "status":
        return label.status == Status.UNKNOWN
    if label.status == Status.SATISFIABLE:
        applies = name in ("backbone", "optimum")
    else:
        is_plain_cnf = isinstance(problem, Formula) and not problem.weighted
        applies = name in ("core", "minimal") or (name == "optimum" and is_plain_cnf)
    return applies and getattr(label, name) is None


class _Labeller:
    """Fills in `label` for `problem` within `time_limit` seconds. A model is encoded first."""

    def __init__(self, problem: constraint_model.Problem, label: Label, time_limit: float) -> None:
        self.label, self._problem = label, problem
        self._final_deadline = self._deadline = time.monotonic() + time_limit
        if isinstance(problem, ConstraintModel):
            self._formula, self._source_indices = problem.encode_with_sources()
        else:
            self._formula, self._source_indices = problem, np.arange(len(problem))
        self._is_required = self._formula.hard | (not problem.weighted)
        self._constraints = self._formula.select_required_clauses()

    def compute_field(self, name: str, time_fraction: float) -> None:
        """Try to compute the field `name`, in `time_fraction` of the remaining time."""
        now = time.monotonic()
        self._deadline = now + time_fraction * (self._final_deadline - now)
        methods = {
            "status": self._compute_status,
            "core": self._compute_core,
            "minimal": self._minimize_core,
            "backbone": self._compute_backbone,
            "optimum": self._compute_optimum,
        }
        with contextlib.suppress(_DeadlineError):
            methods[name]()

    def _compute_status(self) -> None:
        values = self._find_model(self._constraints)
        if values is None:
            self._update_label(status=Status.UNSATISFIABLE)
            return
        values = values[: self._problem.variables]
        violated_hard_count, cost = compute_score(self._problem, values)
        if violated_hard_count if self._problem.weighted else cost:
            raise InvalidSolutionError("the solver's model violates a clause")
        self._update_label(status=Status.SATISFIABLE, model=as_literals(values).tolist())

    def _compute_core(self) -> None:
        self._store_core(sat_queries.find_core, self._is_required)

    def _minimize_core(self) -> None:
        if self.label.core is None:
            self._compute_core()
        if isinstance(self._problem, Formula):
            self._store_core(sat_queries.minimize_core, self._mask_clauses(self.label.core))
        else:  # A minimal core of the encoding need not be one of the constraints.
            for index in list(self.label.core or ()):
                if index in (self.label.core or ()):
                    others = self._mask_clauses(self.label.core) & (self._source_indices != index)
                    if not self._has_model(others):
                        self._store_core(sat_queries.find_core, others)
        self._update_label(minimal=True)

    def _compute_backbone(self) -> None:
        model, variables = self.label.model or [], self._problem.variables
        if self._formula.variables > variables:
            units = Formula.from_clauses([literal] for literal in model)
            extended = self._run_query(
                sat_queries.find_model, conjoin_formulas([self._constraints, units])
            )
            model = as_literals(as_assignment(extended, self._formula.variables)).tolist()
        backbone = self._run_query(sat_queries.find_backbone, self._constraints, model, variables)
        self._update_label(backbone=backbone)

    def _compute_optimum(self) -> None:
        problem = self._problem
        if self.label.model is not None and not problem.weighted:
            self._update_label(optimum=0, optimal_assignment=self.label.model)
            return
        optimum = self._call_in_child(
            pysat_adapter.find_optimum, ClauseArrays.from_formula(self._formula)
        )
        values = as_assignment(optimum or [], problem.variables)
        violated_hard_count, cost = compute_score(problem, values)
        if violated_hard_count:
            raise InvalidSolutionError("the solver's optimum violates a hard clause")
        cost += problem.cost_offset if isinstance(problem, ConstraintModel) else 0
        literals = as_literals(values).tolist()
        self._update_label(optimum=cost, optimal_assignment=literals)
        if problem.weighted:
            self._update_label(model=literals)

    def _store_core(self, query: Callable[..., list[int]], candidates: Bools) -> None:
        """Run `query` for a core within the mask `candidates`, and have a new solver refute it."""
        clauses = self._run_query(query, self._formula.select(candidates))
        core = np.unique(self._source_indices[candidates][clauses]).tolist()
        if self._has_model(self._mask_clauses(core)):
            raise InvalidSolutionError("the solver's core has a model")
        self._update_label(core=core)

    def _has_model(self, clauses: Bools) -> bool:
        return self._run_query(sat_queries.find_model, self._formula.select(clauses)) is not None

    def _find_model(self, formula: Formula) -> Bools | None:
        """Run local search beside CDCL, unless `formula` is decided at once."""
        with contextlib.suppress(sat_queries.ConflictLimitError):
            return find_easy_model(formula)
        from satlpa.api.search import optimize

        start = time.monotonic()
        result: Any = optimize(formula, finish="cdcl", time_limit=self._get_remaining_seconds())
        self._final_deadline += time.monotonic() - start - result.seconds  # Exclude compilation.
        if result.status == Status.UNKNOWN:
            raise _DeadlineError
        return result.assignment if result.status == Status.SATISFIABLE else None

    def _run_query(self, query: Callable[..., Any], formula: Formula, *arguments: object) -> Any:
        self._get_remaining_seconds()
        clauses = ClauseArrays.from_formula(formula)
        with contextlib.suppress(sat_queries.ConflictLimitError):
            return sat_queries.run_bounded_query(query, clauses, *arguments)
        return self._call_in_child(query, clauses, *arguments)

    def _call_in_child(self, function: Callable[..., Any], *arguments: object) -> Any:
        self._get_remaining_seconds()
        with contextlib.closing(get_child_process().iterate_call(function, *arguments)) as polls:
            try:
                while self._get_remaining_seconds():
                    next(polls)
            except StopIteration as end:
                return end.value

    def _get_remaining_seconds(self) -> float:
        """The seconds until the current field's deadline. Raise if it has passed."""
        if (seconds := self._deadline - time.monotonic()) <= 0:
            raise _DeadlineError
        return seconds

    def _mask_clauses(self, core: Any) -> Bools:
        """The mask of the clauses that come from the constraints with the indices `core`."""
        return np.isin(self._source_indices, core) & self._is_required

    def _update_label(self, **fields: Any) -> None:
        self.label = dataclasses.replace(self.label, **fields)
