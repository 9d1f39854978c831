"""Keeping some formulas in memory, so that small data sets are read once and large ones stream."""

from collections.abc import Callable

from satlpa.formula.constraint_model import Problem, count_literals

_CAPACITY_BYTES = 32 << 20


class FormulaCache[Value: Problem]:
    """Holds the first formulas that fit. Under shuffled epochs, evicting would gain nothing."""

    def __init__(self) -> None:
        self._formulas: dict[str, Value] = {}
        self._remaining_bytes = _CAPACITY_BYTES

    def get(self, name: str, load: Callable[[], Value]) -> Value:
        """The formula cached under `name`, or else the result of `load`."""
        if (formula := self._formulas.get(name)) is None:
            formula = load()
            size = 2000 + 12 * count_literals(formula) + 17 * len(formula) + 8 * formula.variables
            if size <= self._remaining_bytes:
                self._formulas[name], self._remaining_bytes = formula, self._remaining_bytes - size
        return formula
