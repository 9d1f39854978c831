"""Fingerprints of the formulas that a checkpoint was trained or validated on.

They are hashes of the source keys of `analysis/sources.py`, so related formulas match too.
"""

import base64
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from satlpa.analysis.sources import compute_source_keys
from satlpa.common.seeds import derive_seed
from satlpa.formula.constraint_model import Problem
from satlpa.runtime.jit.arrays import is_in_sorted

KEY = "seen"
"""The key of the fingerprints in `Checkpoint.recipe`."""
_MAX_STORED_COUNT = 1_000_000


def compute_fingerprints(formula: Problem) -> list[int]:
    """Return the fingerprints of `formula`. Related formulas have at least one in common."""
    return [derive_seed(0, mark) for mark in compute_source_keys(formula)]


class TrainingFingerprints:
    """A set that starts with the fingerprints in `recipe`. satlpa 0.2 and earlier stored none."""

    def __init__(self, recipe: Mapping[str, Any] | None = None) -> None:
        self._sorted = np.frombuffer(base64.b64decode((recipe or {}).get(KEY, "")), "<i8")
        self._added: list[int] = []

    def add(self, values: list[int]) -> None:
        """Add the fingerprints in `values`."""
        self._added += values

    def contains_any(self, query_keys: Sequence[int]) -> bool:
        """Whether the set contains any of `query_keys`."""
        return bool(is_in_sorted(query_keys, self._get_sorted_fingerprints()).any())

    def to_base64(self) -> str:
        """Encode at most `_MAX_STORED_COUNT` fingerprints in Base64, for `Checkpoint.recipe`."""
        return base64.b64encode(
            self._get_sorted_fingerprints()[:_MAX_STORED_COUNT].astype("<i8").tobytes()
        ).decode()

    def _get_sorted_fingerprints(self) -> np.ndarray:
        if self._added:
            self._sorted, self._added = np.union1d(self._sorted, self._added), []
        return self._sorted
