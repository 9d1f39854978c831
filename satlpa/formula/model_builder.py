"""Building a `ConstraintModel` from named variables and Python's arithmetic operators."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from satlpa.common.errors import UsageError, require
from satlpa.common.limits import MAX_WEIGHT
from satlpa.formula.constraint_model import ConstraintModel
from satlpa.formula.formula import to_integer
from satlpa.formula.normalization import (
    AT_LEAST,
    AT_MOST,
    EQUAL,
    Objective,
    WrittenConstraints,
    to_coefficient_array,
)


class Expression:
    """A linear expression over literals, with integer coefficients.

    It is a tree of scaled operands, so that `sum` of n terms takes linear time.
    """

    __slots__ = ("operands",)

    def __init__(self, *operands: tuple[int, Expression | None]) -> None:
        """Each of `operands` is a factor and an expression, or a constant and None."""
        self.operands = operands

    def __add__(self, other: Expression | int) -> Expression:
        return Expression((1, self), _scale_operand(1, other))

    __radd__ = __add__

    def __sub__(self, other: Expression | int) -> Expression:
        return Expression((1, self), _scale_operand(-1, other))

    def __rsub__(self, other: int) -> Expression:
        return Expression((-1, self), _scale_operand(1, other))

    def __neg__(self) -> Expression:
        return Expression((-1, self))

    def __mul__(self, factor: int) -> Expression:
        require(not isinstance(factor, Expression), "a product of variables is not linear")
        return Expression((to_integer(factor, "coefficients"), self))

    __rmul__ = __mul__

    def __le__(self, other: Expression | int) -> Comparison:
        return Comparison(self - other, AT_MOST)

    def __ge__(self, other: Expression | int) -> Comparison:
        return Comparison(self - other, AT_LEAST)

    def __lt__(self, other: Expression | int) -> Comparison:
        return self + 1 <= other

    def __gt__(self, other: Expression | int) -> Comparison:
        return self - 1 >= other

    def __eq__(self, other: Any) -> Comparison:  # type: ignore[override]
        return Comparison(self - other, EQUAL)

    def __ne__(self, other: Any) -> Any:
        raise UsageError("'!=' is not linear: for two literals, write x + y == 1")

    def __bool__(self) -> bool:
        raise UsageError("an expression has no truth value: write ~x for 'not x'")

    __hash__ = object.__hash__


class Literal(Expression):
    """A variable of `builder`, or with a negative `number` its negation. It counts 1 if true."""

    __slots__ = ("builder", "number")

    def __init__(self, builder: ModelBuilder, number: int) -> None:
        self.builder, self.number = builder, number

    def __invert__(self) -> Literal:
        return Literal(self.builder, -self.number)

    def __int__(self) -> int:
        return self.number

    def __repr__(self) -> str:
        return f"<Literal {self.number}>"


class Comparison(NamedTuple):
    """The constraint that `expression` is at most, equal to or at least 0, as `relation` says."""

    expression: Expression
    relation: int

    def __bool__(self) -> bool:
        raise UsageError("a constraint has no truth value: write a <= x <= b as two constraints")


class ModelBuilder:
    """Collects variables, constraints and an objective for a `ConstraintModel`.

    >>> builder = ModelBuilder()
    >>> tent, stove, rope = map(builder.add_variable, ["tent", "stove", "rope"])
    >>> builder.add_constraint(4 * tent + 3 * stove + 2 * rope <= 5)
    >>> builder.add_clause([~stove, rope])
    >>> builder.minimize(-5 * tent - 4 * stove - 2 * rope)
    >>> builder.build()
    <weighted ConstraintModel: 3 variables, 4 clauses, 1 linear constraints>
    """

    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}
        self._literals: list[int] = []
        self._coefficients: list[int] = []
        self._offsets = [0]
        self._relations: list[int] = []
        self._bounds: list[int] = []
        self._weights: list[int | None] = []
        self._objective: Objective | None = None

    def add_variable(self, name: str | None = None) -> Literal:
        """Add the next variable, numbered from 1. `name` must be new, and defaults to `xi`."""
        number = len(self._numbers) + 1
        name = f"x{number}" if name is None else name
        require(isinstance(name, str) and name, f"name must be a non-empty string, not {name!r}")
        require(name not in self._numbers, f"there is already a variable with name={name!r}")
        self._numbers[name] = number
        return Literal(self, number)

    def add_constraint(self, constraint: Comparison | bool, weight: int | None = None) -> None:
        """Add a linear constraint.

        Args:
            constraint: A comparison of expressions, such as `x + 2 * ~y <= 2`. A comparison of
                empty sums, which Python evaluates to a bool, is taken too.
            weight: The cost of violating it. None makes it hard.
        """
        if isinstance(constraint, bool | np.bool_):
            constraint = Expression() >= int(not constraint)
        require(
            isinstance(constraint, Comparison),
            f"constraint must be a comparison such as x + y <= 1, not {type(constraint).__name__}",
        )
        if weight is not None:
            weight = to_integer(weight, "weights")
            require(0 <= weight <= MAX_WEIGHT, f"weight={weight} is not within 0 to 2^63 - 1")
        literals, coefficients, constant = self._flatten_expression(constraint.expression)
        self._literals += literals
        self._coefficients += coefficients
        self._offsets.append(len(self._literals))
        self._relations.append(constraint.relation)
        self._bounds.append(-constant)
        self._weights.append(weight)

    def add_clause(self, literals: Iterable[Literal], weight: int | None = None) -> None:
        """Require one of `literals` to be true, at a cost of `weight` or, if None, as hard."""
        self.add_constraint(Expression(*(_scale_operand(1, x) for x in literals)) >= 1, weight)

    def minimize(self, objective: Expression | int) -> None:
        """Set the linear `objective`, to which the weights of violated constraints are added."""
        expression = Expression(_scale_operand(1, objective))
        literals, coefficients, constant = self._flatten_expression(expression)
        self._objective = Objective(
            np.array(literals, np.int32), to_coefficient_array(coefficients), constant
        )

    def build(self) -> ConstraintModel:
        """The model as it stands. The builder can be extended and built again."""
        constraints = WrittenConstraints(
            np.array(self._literals, np.int32),
            to_coefficient_array(self._coefficients),
            np.array(self._offsets, np.int64),
            np.array(self._relations, np.int8),
            to_coefficient_array(self._bounds),
            np.array([weight or 0 for weight in self._weights], np.uint64),
            np.array([weight is None for weight in self._weights], np.bool_),
        )
        is_named = any(name != f"x{number}" for name, number in self._numbers.items())
        names = list(self._numbers) if is_named else None
        return ConstraintModel.from_written(constraints, self._objective, len(self._numbers), names)

    def _flatten_expression(self, expression: Expression) -> tuple[list[int], list[int], int]:
        """The literals, coefficients and constant of `expression`, from left to right."""
        literals, coefficients, constant = [], [], 0
        stack: list[tuple[int, Expression | None]] = [(1, expression)]
        while stack:
            factor, node = stack.pop()
            if node is None:
                constant += factor
            elif isinstance(node, Literal):
                require(node.builder is self, "a variable belongs to another ModelBuilder")
                literals.append(node.number)
                coefficients.append(factor)
            else:
                stack += [(factor * scale, operand) for scale, operand in reversed(node.operands)]
        return literals, coefficients, constant


def _scale_operand(factor: int, operand: Expression | int) -> tuple[int, Expression | None]:
    if isinstance(operand, Expression):
        return factor, operand
    return factor * to_integer(operand, "constants"), None
