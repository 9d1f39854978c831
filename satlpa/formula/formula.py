"""The one representation of a formula."""

from __future__ import annotations

import hashlib
import itertools
import re
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from satlpa.common.errors import SatlpaError, UsageError, require
from satlpa.common.limits import MAX_TOTAL_WEIGHT, MAX_WEIGHT, check_size
from satlpa.formula import indexing
from satlpa.runtime.jit.arrays import Bools, Float64s, Int32s, Int64s, UInt64s

AUGMENT_NOTE = "satlpa augment"
"""How the comment starts that records an augmentation."""

NOTHING_CHANGED = "nothing changed"
"""What that comment says after its colon if the formula stayed as it was."""
ONLY_SHUFFLED = "shuffled"

_CHANGED_BY_AUGMENT = re.compile(
    rf"{AUGMENT_NOTE}(, seed -?\d+)?: (?!{NOTHING_CHANGED}|{ONLY_SHUFFLED})"
)

NEEDS_CLAUSES = (
    "this needs clauses: encode it with 'satlpa convert --to cnf', "
    "or '--to wcnf' if there is an objective (in Python, ConstraintModel.to_cnf)"
)

Comments = tuple[str, ...] | Callable[[], tuple[str, ...]]
"""A formula's comments, or a function that computes them when they are first read."""


class Occurrences(NamedTuple):
    """The literal with code c is in the clauses `clauses[starts[c]:starts[c + 1]]`."""

    starts: Int32s
    clauses: Int32s


class Formula:
    """An immutable CNF formula, or a weighted one with hard and soft clauses.

    Clause c is `literals[offsets[c]:offsets[c + 1]]`. Construction drops tautologies and repeated
    literals, and keeps repeated clauses. `weights` is None for plain CNF; otherwise it has an
    entry per clause, which is 0 where `hard` is set. `wcnf_header` says that a weighted formula is
    written with a `p wcnf` line, as it was read, rather than in the format of 2022.

    >>> formula = Formula.from_clauses([[1, -2, 1], [2], [3, -3]])
    >>> formula.variables, list(formula)
    (3, [[1, -2], [2]])
    """

    variables: int
    literals: Int32s
    offsets: Int64s
    weights: UInt64s | None
    hard: Bools
    comment_source: Comments
    wcnf_header: bool
    tautologies: Int64s = np.empty(0, np.int64)
    """The indices of the dropped tautologies among the clauses that this was read or built from."""

    def __new__(
        cls,
        literals: ArrayLike,
        offsets: ArrayLike,
        variables: int = 0,
        weights: Iterable[int | None] | None = None,
    ) -> Formula:
        """Check and copy the flat `literals` and `offsets`. See `from_clauses` for the others."""
        flat, ends = np.asarray(literals), np.array(offsets, np.int64)
        require(
            flat.size == 0 or flat.dtype.kind in "iu",
            f"literals must be integers, not {flat.dtype}",
        )
        require(flat.ndim == 1 and flat.all(), "literals must be a flat array without zeros")
        require(
            len(ends) and ends[0] == 0 and ends[-1] == len(flat) and (np.diff(ends) >= 0).all(),
            "offsets must rise from 0 to the number of literals",
        )
        variables = max(int(variables), int(flat.max(initial=0)), -int(flat.min(initial=0)))
        check_size(variables, len(ends) - 1, len(flat))
        if weights is None:
            return cls.from_raw_arrays(variables, flat.astype(np.int32), ends)
        weights = list(weights)
        soft = [0 if weight is None else to_integer(weight, "weights") for weight in weights]
        require(
            len(soft) == len(ends) - 1,
            f"weights has length {len(soft)}, expected one weight per clause ({len(ends) - 1})",
        )
        for weight in (min(soft, default=0), max(soft, default=0)):
            require(0 <= weight <= MAX_WEIGHT, f"weight {weight} is out of range 0 to 2^63 - 1")
        hard = np.array([weight is None for weight in weights], np.bool_)
        return cls.from_raw_arrays(
            variables, flat.astype(np.int32), ends, np.array(soft, np.uint64), hard
        )

    @classmethod
    def from_clauses(
        cls,
        clauses: Iterable[Iterable[int]],
        variables: int = 0,
        weights: Iterable[int | None] | None = None,
    ) -> Formula:
        """Build a formula from clauses.

        Args:
            clauses: Lists, or any other iterables, of non-zero signed integers.
            variables: The least number of variables.
            weights: An entry per clause, None for a hard one. Without it, the formula is plain CNF.
        """
        literals: list[int] = []
        offsets = [0]
        for clause in clauses:
            try:
                members = iter(clause)
            except TypeError:
                raise UsageError(f"a clause must be a list of literals, not {clause!r}") from None
            literals.extend(members)
            offsets.append(len(literals))
        return cls(literals, offsets, variables, weights)

    @classmethod
    def from_raw_arrays(
        cls,
        variables: int,
        literals: Int32s,
        offsets: Int64s,
        weights: UInt64s | None = None,
        hard: Bools | None = None,
    ) -> Formula:
        """Take over arrays that are in range but may hold tautologies and repeated literals."""
        kept = indexing.normalise_clauses(literals, offsets, variables)
        offsets = offsets[: np.count_nonzero(kept) + 1]
        if weights is not None and hard is not None:
            weights, hard = weights[kept], hard[kept]
        formula = cls.from_trusted_arrays(
            variables, literals[: offsets[-1]], offsets, weights, hard
        )
        if formula.soft_total > MAX_TOTAL_WEIGHT:
            raise SatlpaError("the soft weights sum to more than the limit of 2^64 - 2")
        return formula._with_tautologies(np.flatnonzero(~kept))

    @classmethod
    def from_trusted_arrays(
        cls,
        variables: int,
        literals: Int32s,
        offsets: Int64s,
        weights: UInt64s | None = None,
        hard: Bools | None = None,
        comments: Comments = (),
        wcnf_header: bool = False,
    ) -> Formula:
        """Take over arrays in which no clause names a variable twice. Nothing is checked."""
        formula = object.__new__(cls)
        if hard is None:
            hard = np.zeros(len(offsets) - 1, np.bool_)
        vars(formula).update(
            variables=int(variables),
            literals=_freeze_array(literals),
            offsets=_freeze_array(offsets),
            weights=None if weights is None else _freeze_array(weights),
            hard=_freeze_array(hard),
            comment_source=comments,
            wcnf_header=wcnf_header,
        )
        return formula

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("a Formula is immutable")

    def __reduce__(self) -> tuple[Any, ...]:
        arguments = *self._get_arrays(), self.comment_source, self.wcnf_header
        state = {"tautologies": self.tautologies} if len(self.tautologies) else None
        return Formula.from_trusted_arrays, arguments, state

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __iter__(self) -> Iterator[list[int]]:
        for first in range(0, len(self), 1 << 16):
            ends = self.offsets[first : first + (1 << 16) + 1]
            flat = self.literals[ends[0] : ends[-1]].tolist()
            yield from (flat[a:b] for a, b in itertools.pairwise((ends - ends[0]).tolist()))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Formula) and self.digest == other.digest

    def __hash__(self) -> int:
        return hash(self.digest)

    def __repr__(self) -> str:
        kind = "weighted " if self.weighted else ""
        return f"<{kind}Formula: {self.variables} variables, {len(self)} clauses>"

    @property
    def weighted(self) -> bool:
        """Whether this is a MaxSAT instance rather than plain CNF."""
        return self.weights is not None

    @property
    def lengths(self) -> Int64s:
        """The number of literals in each clause."""
        return self.offsets[1:] - self.offsets[:-1]

    @cached_property
    def comments(self) -> tuple[str, ...]:
        """The text of each comment line, without its `c`."""
        return self.comment_source() if callable(self.comment_source) else self.comment_source

    @cached_property
    def codes(self) -> Int32s:
        """Each literal's index in a table: x1, not x1, x2, not x2, ..."""
        return _freeze_array((2 * np.abs(self.literals) - 2 + (self.literals < 0)).astype(np.int32))

    @cached_property
    def occurrences(self) -> Occurrences:
        """The clauses of each literal."""
        arrays = indexing.index_occurrences(self.literals, self.offsets, self.variables)
        return Occurrences(*map(_freeze_array, arrays))

    @cached_property
    def digest(self) -> str:
        """A fingerprint of everything but the comments and the file format."""
        digest = hashlib.sha256(b"%d %d " % (self.variables, len(self)))
        digest.update(self.literals.data)
        digest.update(self.offsets.data)
        if self.weights is not None:
            digest.update(b"w" + self.weights.tobytes() + self.hard.tobytes())
        return digest.hexdigest()[:32]

    @cached_property
    def soft_total(self) -> int:
        """The exact cost of violating every clause that is not hard."""
        if self.weights is None:
            return len(self)
        high, low = np.divmod(self.weights, np.uint64(1 << 32))
        return (int(high.sum()) << 32) + int(low.sum())

    @cached_property
    def penalties(self) -> Float64s:
        """What violating each clause costs. A hard clause outweighs all the soft ones."""
        if self.weights is None:
            return _freeze_array(np.ones(len(self)))
        return _freeze_array(
            np.where(self.hard, float(self.soft_total + 1), self.weights.astype(float))
        )

    def with_comments(self, comments: Iterable[str] | Comments) -> Formula:
        """The same formula with `comments` in place of its own."""
        source = comments if callable(comments) else tuple(comments)
        same = Formula.from_trusted_arrays(*self._get_arrays(), source, self.wcnf_header)
        return same._with_tautologies(self.tautologies)

    def with_wcnf_header(self, header: bool = True) -> Formula:
        """The same formula, written with a `p wcnf` line if `header`, and else with `h` lines."""
        same = Formula.from_trusted_arrays(
            *self._get_arrays(), self.comment_source, header and self.weighted
        )
        return same._with_tautologies(self.tautologies)

    def as_maxsat(self) -> Formula:
        """Plain CNF as soft clauses of weight 1. A weighted formula stays as it is.

        CNF whose comments say that `augment` changed it is refused, since its costs have changed.
        """
        if self.weighted:
            return self
        if any(map(_CHANGED_BY_AUGMENT.match, self.comments)):
            raise SatlpaError(
                "this formula was augmented as plain CNF, which does not keep the MaxSAT optimum: "
                "give the original to 'augment --maxsat' (in Python, call as_maxsat before augment)"
            )
        weights = np.ones(len(self), np.uint64)
        return Formula.from_trusted_arrays(
            self.variables, self.literals, self.offsets, weights, self.hard, self.comments
        )

    def select(self, keep: Bools) -> Formula:
        """The clauses for which the mask `keep` is true."""
        literals, offsets = indexing.select_clauses(self.literals, self.offsets, keep)
        weights = None if self.weights is None else self.weights[keep]
        return Formula.from_trusted_arrays(
            self.variables, literals, offsets, weights, self.hard[keep], (), self.wcnf_header
        )

    def select_required_clauses(self) -> Formula:
        """What must be satisfied, as plain CNF: the hard clauses, or without weights, all."""
        if not self.weighted:
            return self
        hard = self.select(self.hard)
        return Formula.from_trusted_arrays(hard.variables, hard.literals, hard.offsets)

    def mask_used_variables(self) -> Bools:
        """For each variable, from index 0, whether a clause names it."""
        return indexing.find_used_variables(self.literals, self.variables)

    def mask_clauses_within(self, variables: Bools) -> Bools:
        """For each clause, whether all its variables are in the mask `variables`."""
        outside = np.zeros(len(self.literals) + 1, np.int32)
        np.cumsum(~variables[np.abs(self.literals) - 1], out=outside[1:])
        return outside[self.offsets[1:]] == outside[self.offsets[:-1]]

    def compact(self) -> tuple[Formula, Int64s]:
        """Renumber so that every variable occurs. Also return each one's original index."""
        original_indices = np.flatnonzero(self.mask_used_variables())
        if len(original_indices) == self.variables:
            return self, original_indices
        numbers = np.zeros(self.variables + 1, np.int32)
        numbers[original_indices + 1] = np.arange(1, len(original_indices) + 1)
        literals = indexing.renumber_literals(self.literals, numbers)
        arrays = literals, self.offsets, self.weights, self.hard
        return Formula.from_trusted_arrays(
            len(original_indices), *arrays, wcnf_header=self.wcnf_header
        ), original_indices

    def _with_tautologies(self, indices: Int64s) -> Formula:
        vars(self)["tautologies"] = indices
        return self

    def _get_arrays(self) -> tuple[int, Int32s, Int64s, UInt64s | None, Bools]:
        return self.variables, self.literals, self.offsets, self.weights, self.hard


def is_pysat_formula(value: Any) -> bool:
    """Whether `value` is of one of PySAT's formula classes. PySAT is not imported for this."""
    return any(base.__module__ == "pysat.formula" for base in type(value).__mro__)


def as_formula(value: Any) -> Formula:
    """The clauses that a public function was given as `value`: a `Formula`, `CNF` or `WCNF`."""
    if is_pysat_formula(value):
        from satlpa.formula.pysat_conversion import from_pysat

        value = from_pysat(value)
    if hasattr(value, "to_cnf"):
        raise UsageError(f"the formula has linear constraints, but {NEEDS_CLAUSES}")
    if not isinstance(value, Formula):
        raise UsageError(
            f"a Formula is needed, not {type(value).__name__}: take one from satlpa.read, "
            "Formula.from_clauses, PySAT, or the .formula of an augmentation"
        )
    return value


def to_integer(value: Any, description: str) -> int:
    """`value` as an int if it is a whole number. `description` names such values in the error."""
    try:
        if int(value) == value:
            return int(value)
    except (TypeError, ValueError, OverflowError):
        pass
    raise UsageError(f"{description} must be whole numbers, not {value!r}")


def _freeze_array(array: NDArray[Any]) -> NDArray[Any]:
    array.setflags(write=False)
    return array
