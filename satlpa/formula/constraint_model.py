"""A problem with cardinality or pseudo-Boolean constraints beside its clauses."""

from __future__ import annotations

import dataclasses
import hashlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from satlpa.common.errors import SatlpaError, require
from satlpa.common.limits import MAX_TOTAL_WEIGHT, check_size
from satlpa.formula.combine import conjoin_formulas
from satlpa.formula.encoding import encode_constraints
from satlpa.formula.formula import Formula, as_formula, is_pysat_formula
from satlpa.formula.linear import LinearConstraints
from satlpa.formula.normalization import (
    Objective,
    WrittenConstraints,
    normalize_constraints,
    normalize_objective,
)
from satlpa.runtime.jit.arrays import Int64s, get_read_only_view


@dataclass(frozen=True, eq=False, repr=False)
class ConstraintModel:
    """Immutable clauses and linear constraints over the same variables.

    Without an objective or a soft constraint, `formula` is plain CNF and all of `linear` is hard.
    Otherwise `formula` is weighted, and has the objective as soft unit clauses.
    """

    formula: Formula
    """The clauses. Its variable count and its comments are those of the model."""
    linear: LinearConstraints
    """The constraints that are not clauses."""
    cost_offset: int = 0
    """The objective as written is the weight of the violated soft constraints plus this."""
    names: tuple[str, ...] | None = None
    """The name of each variable from index 0, or None if variable i is `xi`."""
    file_format: str = "opb"
    """"opb", "knf", "cnf+" or "wcnf+": how the model and the answers to it are written."""
    source_indices: Int64s | None = None
    """For each clause and then each linear constraint, its index among the constraints as they
    were written, or -1 for a term of the objective. None if that is the order here."""

    def __post_init__(self) -> None:
        linear = LinearConstraints(*(get_read_only_view(np.asarray(a)) for a in self.linear))
        vars(self).update(linear=linear, cost_offset=int(self.cost_offset))
        largest = int(np.abs(linear.literals).max(initial=0))
        require(
            largest <= self.variables,
            f"linear has variable {largest}, but formula.variables={self.variables}",
        )
        require(
            self.weighted or (linear.hard.all() and not self.cost_offset),
            "soft linear constraints and a cost_offset need a weighted formula",
        )
        if self.names is not None:
            require(
                len(self.names) == self.variables,
                f"names has length {len(self.names)}, expected variables={self.variables}",
            )
        if self.soft_total > MAX_TOTAL_WEIGHT:
            raise SatlpaError("the soft weights sum to more than the limit of 2^64 - 2")

    @classmethod
    def from_written(
        cls,
        constraints: WrittenConstraints,
        objective: Objective | None = None,
        variables: int = 0,
        names: Sequence[str] | None = None,
        file_format: str = "opb",
    ) -> ConstraintModel:
        """Normalise constraints with any relations and signs, and move clauses into `formula`.

        Args:
            constraints: The constraints, clauses included.
            objective: The sum to minimise. Without it or a soft constraint, `formula` is plain.
            variables: The least number of variables.
            names: The name of each variable.
            file_format: The value of the field of that name.
        """
        for part in (constraints, objective):
            if part is not None:
                variables = max(variables, int(np.abs(part.literals).max(initial=0)))
        check_size(variables, len(constraints.bounds), len(constraints.literals))
        normalized, is_clause, sources = normalize_constraints(constraints, variables)
        clauses, linear = normalized.select(is_clause), normalized.select(~is_clause)
        formula = Formula.from_trusted_arrays(variables, -clauses.literals, clauses.offsets)
        cost_offset = 0
        if objective is not None or not constraints.hard.all():
            arrays = formula.literals, formula.offsets, clauses.weights, clauses.hard
            formula = Formula.from_trusted_arrays(variables, *arrays)
        if objective is not None:
            literals, costs, cost_offset = normalize_objective(objective, variables)
            offsets = np.arange(len(literals) + 1, dtype=np.int64)
            units = Formula.from_trusted_arrays(
                variables, -literals, offsets, costs.astype(np.uint64)
            )
            formula = conjoin_formulas([formula, units])
        objective_sources = np.full(len(formula) - clauses.constraint_count, -1)
        sources = np.concatenate([sources[is_clause], objective_sources, sources[~is_clause]])
        names = None if names is None else tuple(names)
        return cls(formula, linear, cost_offset, names, file_format, sources)

    def __reduce__(self) -> tuple[Any, ...]:
        return ConstraintModel, tuple(getattr(self, f.name) for f in dataclasses.fields(self))

    def __len__(self) -> int:
        return len(self.formula) + self.linear.constraint_count

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ConstraintModel) and self.digest == other.digest

    def __hash__(self) -> int:
        return hash(self.digest)

    def __repr__(self) -> str:
        return (
            f"<{'weighted ' * self.weighted}ConstraintModel: {self.variables} variables, "
            f"{len(self.formula)} clauses, {self.linear.constraint_count} linear constraints>"
        )

    @property
    def variables(self) -> int:
        """The number of variables."""
        return self.formula.variables

    @property
    def weighted(self) -> bool:
        """Whether this is an optimisation problem rather than a decision problem."""
        return self.formula.weighted

    @property
    def comments(self) -> tuple[str, ...]:
        """The text of each comment line."""
        return self.formula.comments

    @cached_property
    def soft_total(self) -> int:
        """The cost of violating every soft constraint. Without weights, each constraint costs 1."""
        if not self.weighted:
            return len(self)
        soft_weights = self.linear.weights[~self.linear.hard]
        return self.formula.soft_total + sum(soft_weights.tolist())

    @cached_property
    def digest(self) -> str:
        """A fingerprint of everything but the names, the comments and the file format."""
        counts = self.cost_offset, self.linear.constraint_count
        digest = hashlib.sha256(self.formula.digest.encode() + b" %d %d " % counts)
        for array in self.linear:
            digest.update(np.ascontiguousarray(array).data)
        return digest.hexdigest()[:32]

    def with_comments(self, comments: Iterable[str]) -> ConstraintModel:
        """The same model with `comments` in place of its own."""
        return dataclasses.replace(self, formula=self.formula.with_comments(comments))

    def get_source_indices(self, indices: Int64s) -> list[int]:
        """The sorted, distinct `source_indices` of the constraints with these `indices`."""
        sources = indices if self.source_indices is None else self.source_indices[indices]
        return np.unique(sources).tolist()

    def get_name(self, variable: int) -> str:
        """The name of `variable`, which counts from 1."""
        return self.names[variable - 1] if self.names else f"x{variable}"

    def get_values(self, solution: Any) -> dict[str, bool]:
        """Each variable's truth value by name. `solution` is a result or a list of literals."""
        values = getattr(solution, "assignment", solution)
        require(values is not None, "the solution has no assignment")
        require(
            len(values) >= self.variables,
            f"solution has {len(values)} values, expected at least variables={self.variables}",
        )
        return {self.get_name(i + 1): bool(values[i] > 0) for i in range(self.variables)}

    def to_cnf(self, poll: Callable[[], object] = bool) -> Formula:
        """An equivalent formula: WCNF if the model is weighted, and plain CNF otherwise.

        The model's variables keep their numbers and its clauses come first. An assignment to them
        is feasible exactly if it extends to the auxiliary variables, and the cheapest extension
        has the same cost, without `cost_offset`. The result is not cached. `poll` is called
        now and then, and may raise an exception to abort.
        """
        return self.encode_with_sources(poll)[0]

    def encode_with_sources(self, poll: Callable[[], object] = bool) -> tuple[Formula, Int64s]:
        """`to_cnf(poll)`, and for each of its clauses its entry of `source_indices`."""
        encoding = encode_constraints(self.linear, self.variables, self.weighted, poll)
        clause_count = len(self.formula)
        indices = np.append(np.arange(clause_count), clause_count + encoding.constraint_indices)
        sources = indices if self.source_indices is None else self.source_indices[indices]
        return conjoin_formulas([self.formula, encoding.formula]), sources


Problem = Formula | ConstraintModel


def count_literals(problem: Problem) -> int:
    """The total length of the clauses and the linear constraints of `problem`."""
    if isinstance(problem, ConstraintModel):
        return len(problem.formula.literals) + len(problem.linear.literals)
    return len(problem.literals)


def as_problem(value: Any) -> Problem:
    """The formula or constraint model that a public function was given as `value`."""
    if is_pysat_formula(value):
        from satlpa.formula.pysat_conversion import from_pysat

        return from_pysat(value)
    return value if isinstance(value, ConstraintModel) else as_formula(value)


def is_problem(value: Any) -> bool:
    """Whether `value` is one problem for `as_problem`. PySAT's, like `Formula`, are iterable."""
    return isinstance(value, Formula | ConstraintModel) or is_pysat_formula(value)
