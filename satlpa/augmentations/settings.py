"""The settings of an augmentation. It imports nothing heavy, for `--help`."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from satlpa.augmentations.registry import OPERATIONS
from satlpa.common.arguments import check_keywords, restrict_keywords, to_builtin_types
from satlpa.common.errors import require

_SOFT = {"mm": 1.0, "mr": 1.0, "ms": 1.0}
_WALK = dict.fromkeys(("ve", "sc", "st", "be", "xd", "va", "gd"), 1.0) | {"sp": 0.2, "ba": 0.2}
_WALK_SHARES = {
    "ve": 0.02,
    "be": 0.02,
    "xd": 0.03,
    "va": 0.015,
    "gd": 0.005,
    "sp": 0.002,
    "ba": 0.005,
}
_WALK_SHARES = {
    f"{name}_share": share for name, share in (_WALK_SHARES | {"mr": 0.02, "ms": 0.02}).items()
}
PRESETS: dict[str, dict[str, float]] = {
    "rand": {"ve": 0.2, "cr": 1.0, "sc": 1.0} | _SOFT,
    "domset": {"ve": 0.4, "sc": 1.0} | _SOFT,
    "kclique": {"cr": 0.2, "sc": 1.0} | _SOFT,
    "diverse": _WALK | _SOFT | _WALK_SHARES | {"rounds": 200, "max_growth": 1.2, "renew": 0.75},
    "none": {},
}
"""The first three are the rows of the paper's Table 3, which has no soft clauses."""
DEFAULT_PRESET = "rand"

GROWTH_ALLOWANCE = 64
"""Literals that a formula may gain beyond `max_growth`, so that a tiny one can change at all."""

_OPERATION_DEFAULTS = dict.fromkeys(OPERATIONS, 0.0) | {
    f"{name}_share": operation.share for name, operation in OPERATIONS.items()
}
_OPERATION_DEFAULTS["renew"] = 0.0
KEYWORDS = (*_OPERATION_DEFAULTS, "rounds", "max_growth")
"""All that `Augmentation` takes."""


def declare_operation_keywords[**Parameters, Value](
    function: Callable[Parameters, Value],
) -> Callable[Parameters, Value]:
    """Declare a function's `**operations`: each operation's probability and its share."""
    return restrict_keywords(function, list(_OPERATION_DEFAULTS))


@dataclass(frozen=True, init=False)
class Augmentation:
    """The probability that each operation runs in a round, and the share that it then works on.

    Each operation has two keywords, which are also attributes, such as `ve` and `ve_share`. The
    result has at most `max_growth` times the input's literals, plus `GROWTH_ALLOWANCE`.

    With `renew` above 0, the rounds are a walk away from the input, which ends once that share of
    the clauses is new. VE then takes old variables first, and new variables take their numbers.

    >>> Augmentation.preset("none", ve=1).ve
    1
    """

    operations: tuple[tuple[str, float], ...]
    rounds: int
    max_growth: float

    @declare_operation_keywords
    def __init__(
        self,
        operations: Iterable[tuple[str, float]] = (),
        *,
        rounds: int = 1,
        max_growth: float = 3.0,
        **changes: float,
    ) -> None:
        values = _OPERATION_DEFAULTS | dict(operations) | changes
        for name, value in values.items():
            meaning = "is a probability," if name in OPERATIONS else "must be"
            require(0 <= value <= 1, f"{name} {meaning} from 0 to 1, not {value}")
        require(rounds >= 0, f"rounds must not be negative, but is {rounds}")
        require(1 <= max_growth <= 100, f"max_growth must be from 1 to 100, not {max_growth}")
        vars(self).update(
            values, operations=(*values.items(),), rounds=rounds, max_growth=max_growth
        )

    def get_probability(self, operation: str) -> float:
        """The probability that `operation` runs in a round."""
        return getattr(self, operation)

    def get_share(self, operation: str) -> float:
        """The fraction that `operation` works on when it runs."""
        return getattr(self, f"{operation}_share")

    @property
    def renewal(self) -> float:
        """The share of new clauses at which a walk ends, or 0 if this is no walk."""
        return dict(self.operations)["renew"]

    def to_keywords(self) -> dict[str, Any]:
        """The arguments that build these settings."""
        return dict(self.operations, rounds=self.rounds, max_growth=self.max_growth)

    def replace(self, **changes: float) -> "Augmentation":
        """The same settings, with the keywords in `changes` replaced."""
        check_keywords("Augmentation", changes, KEYWORDS)
        return Augmentation(**self.to_keywords() | to_builtin_types(changes))

    def force_operations(self) -> "Augmentation":
        """The same settings, with each positive probability raised to 1."""
        return self.replace(**{name: 1.0 for name in OPERATIONS if self.get_probability(name)})

    @classmethod
    def preset(cls, name: str = DEFAULT_PRESET, **overrides: float) -> "Augmentation":
        """The preset `name`, with the keywords in `overrides` replaced."""
        require(name in PRESETS, f"the preset must be one of {', '.join(PRESETS)}, not {name!r}")
        return cls().replace(**PRESETS[name] | overrides)

    @classmethod
    def from_options(
        cls, base: "Augmentation | None", preset: str | None, **keywords: float | None
    ) -> "Augmentation | None":
        """The requested settings, or None if there are none. `keywords` that are None are ignored.

        The keywords override the preset, or else `base`, or else the default preset.
        """
        changes = {name: value for name, value in keywords.items() if value is not None}
        if preset or (changes and base is None):
            base = cls.preset(preset or DEFAULT_PRESET)
        return base.replace(**changes) if base and changes else base
