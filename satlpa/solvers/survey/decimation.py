"""Fixing the variables with the most biased surveys, and simplifying the formula."""

import numpy as np

from satlpa.formula.formula import Formula
from satlpa.runtime.jit.arrays import Bools, Int8s
from satlpa.runtime.jit.prefetch import PREFETCH_DISTANCE
from satlpa.solvers.survey import propagation
from satlpa.solvers.survey.propagation import UNASSIGNED


class Decimation:
    """`formula` under the partial assignment `values`, with its surveys. It proves nothing."""

    def __init__(self, formula: Formula, values: Int8s, rng: np.random.Generator) -> None:
        self.values = values
        self._codes = np.concatenate([formula.codes, np.zeros(PREFETCH_DISTANCE, np.int32)])
        self._offsets = formula.offsets.astype(np.int32)
        # The surveys of long clauses are small.
        largest = np.float32(2 ** (3 - max(3, len(formula.literals) / max(1, len(formula)))))
        self._slacks = 1 - np.float32(0.6) * largest * rng.random(len(formula.literals), np.float32)
        self._freedom = propagation.compute_freedoms(self._codes, self._slacks, formula.variables)
        self._propagate_units()

    @property
    def literal_count(self) -> int:
        """The number of literals that are left."""
        return int(self._offsets[-1])

    def update_surveys(self) -> tuple[float, float]:
        """Update every survey. Return their mean change and their mean."""
        return propagation.update_surveys(self._codes, self._offsets, self._slacks, self._freedom)

    def compute_complexity(self) -> float:
        """Return the log of the number of clusters, for each variable of the whole formula."""
        arrays = self._codes, self._offsets, self._slacks, self._freedom
        return propagation.compute_complexity(*arrays) / len(self.values)

    def fix_variables(self, count: int) -> None:
        """Fix up to `count` unassigned variables: those with the largest bias."""
        variables = np.flatnonzero(self.values == UNASSIGNED)
        true, false = self._freedom[2 * variables], self._freedom[2 * variables + 1]
        bias = (false - true) / (true + false - true * false)
        if count < len(variables):
            most_biased = np.argpartition(-np.abs(bias), count)[:count]
            variables, bias = variables[most_biased], bias[most_biased]
        self.values[variables] = bias < 0
        self._propagate_units()

    def get_assignment(self) -> Bools:
        """Return the fixed values, and for each other variable the sign of its bias."""
        preferred_values = self._freedom[::2] < self._freedom[1::2]
        return np.where(self.values == UNASSIGNED, preferred_values, self.values == 0)

    def get_residual_formula(self) -> Formula:
        """Return the clauses that are left, in the whole formula's numbering."""
        codes = self._codes[: self.literal_count]
        literals = ((codes >> 1) + 1) * (1 - 2 * (codes & 1))
        return Formula.from_trusted_arrays(
            len(self.values), literals, self._offsets.astype(np.int64)
        )

    def _propagate_units(self) -> None:
        fixed = 1
        while fixed:
            arrays = self._codes, self._offsets, self._slacks, self._freedom
            clauses, fixed = propagation.reduce_clauses(*arrays, self.values)
            self._offsets = self._offsets[: clauses + 1]
