"""A family's parameters, and the ranges from which they may be drawn."""

import contextlib
import math
import random
from dataclasses import dataclass
from typing import Any, NamedTuple

from satlpa.common.arguments import to_builtin_types
from satlpa.common.errors import UsageError, require


class ValueRange(NamedTuple):
    """A range with both its ends, from which each formula gets a value."""

    minimum: float
    maximum: float

    def __str__(self) -> str:
        return f"{self.minimum}:{self.maximum}"

    def draw(self, rng: random.Random) -> float:
        """A uniform value, which is whole if the ends are."""
        if isinstance(self.minimum, int) and isinstance(self.maximum, int):
            return rng.randint(self.minimum, self.maximum)
        return rng.uniform(self.minimum, self.maximum)


Value = float | str | ValueRange | None


@dataclass(frozen=True)
class Parameter:
    """A family's number or word. It must be given, unless it has a `default` or is `derived`."""

    name: str
    """Its keyword in Python, and in the family's function."""
    flags: tuple[str, ...]
    help: str
    kind: type[int] | type[float] = int
    minimum: float = 1
    maximum: float | None = None
    default: float | str | None = None
    derived: str | None = None
    """How the family derives it from the others, if it is left out. The function gets None."""
    choices: tuple[str, ...] = ()
    """If there are any, it is one of these words rather than a number."""

    @property
    def required(self) -> bool:
        """Whether it must be given."""
        return self.default is None and self.derived is None

    @property
    def allowed(self) -> str:
        """Its type and range, in words."""
        if self.choices:
            return " or ".join(self.choices)
        noun = "a whole number" if self.kind is int else "a number"
        end = "up" if self.maximum is None else f"to {self.maximum}"
        return f"{noun} from {self.minimum} {end}"

    def check_value(self, value: Any) -> Value:
        """`value` in this parameter's type, or the default in place of None.

        A number may be typed as text. A range is a pair, or text such as "10:40".
        """
        if value is None:
            return self.default
        if self.choices:
            if not isinstance(value, str) or value not in self.choices:
                raise self._create_error(value)
            return value
        ends = value.split(":") if isinstance(value, str) else value
        if not isinstance(ends, list | tuple):
            return self._parse_number(value)
        if len(ends) not in (1, 2):
            raise UsageError(f"a range of {self.name} needs two ends, such as 10:40, not {value!r}")
        span = ValueRange(self._parse_number(ends[0]), self._parse_number(ends[-1]))
        require(
            span.minimum <= span.maximum,
            f"the range of {self.name} must start at its lower end, but is {span}",
        )
        return span if span.minimum < span.maximum else span.minimum

    def _parse_number(self, value: Any) -> float:
        number = to_builtin_types({self.name: value})[self.name]
        if isinstance(value, str):
            with contextlib.suppress(ValueError):
                number = float(value)
                number = int(value)  # A float would round the largest ones.
        maximum = math.inf if self.maximum is None else self.maximum
        fits = isinstance(number, int | float) and self.minimum <= number <= maximum
        if not fits or number == math.inf or (self.kind is int and number % 1):
            raise self._create_error(value)
        return self.kind(number)

    def _create_error(self, value: Any) -> UsageError:
        return UsageError(f"{self.name} must be {self.allowed}, not {value!r}")
