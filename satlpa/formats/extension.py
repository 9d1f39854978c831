"""The extension stack, which turns a model of an augmented formula into one of the original.

It is CaDiCaL's (Järvisalo, Heule and Biere, "Inprocessing rules"): each entry is a clause and a
witness, newest first. Going down the stack, wherever a clause is false its witness is made true.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from satlpa.common.errors import SatlpaError
from satlpa.formats.scanner import Scanner, Stop
from satlpa.formats.solution import to_truth_values
from satlpa.formats.text_input import LineChunks
from satlpa.formats.writer import format_clause_lines
from satlpa.formula.formula import Formula
from satlpa.runtime.files.streams import Location, open_input, open_output
from satlpa.runtime.jit.arrays import Bools, Int32s, compute_offsets
from satlpa.runtime.jit.decorators import inline, leaf_kernel


@dataclass(frozen=True, eq=False)
class Extension:
    """The numbers of a map file, in its order: clause, 0, witness, 0, and so on."""

    entries: Int32s = field(default_factory=lambda: np.empty(0, np.int32))

    @classmethod
    def from_pushes(cls, stack: Int32s) -> Extension:
        """Wrap the `stack` that a kernel has recorded."""
        return cls(stack[::-1].copy())

    @classmethod
    def from_units(cls, literals: Int32s) -> Extension:
        """The stack that makes each of `literals` true."""
        entries = np.zeros(4 * len(literals), np.int32)
        entries[::2] = np.repeat(literals[::-1], 2)
        return cls(entries)

    @classmethod
    def from_clauses(cls, clauses: Formula, witnesses: Int32s) -> Extension:
        """The stack that goes through `clauses` in order, each with its entry of `witnesses`."""
        tails = np.zeros((len(clauses), 3), np.int32)
        tails[:, 1] = witnesses
        return cls(np.insert(clauses.literals, np.repeat(clauses.offsets[1:], 3), tails.ravel()))

    @classmethod
    def chain(cls, stacks: Sequence[Extension]) -> Extension:
        """The stack that goes through `stacks`, one after another."""
        entries = [stack.entries for stack in stacks if stack]
        return cls(np.concatenate(entries)) if entries else cls()

    @classmethod
    def read(cls, path: Location) -> Extension:
        """Read the map at `path`, which satlpa or `cadical -e` wrote."""
        scanner = Scanner(1, weighted=False)
        with open_input(path) as stream:
            for chunk in LineChunks(stream):
                if scanner.feed(chunk)[0] != Stop.END:
                    raise SatlpaError(f"line {scanner.line}: not a map ('clause 0 witness 0')")
            if scanner.is_clause_open or scanner.clause_count % 2:
                raise SatlpaError("the map is truncated: each line is 'clause 0 witness 0'")
        literals, offsets, _ = scanner.get_arrays()
        return cls(np.insert(literals, offsets[1:], 0))

    def __bool__(self) -> bool:
        return len(self.entries) > 0

    def write(self, path: Location) -> None:
        """Write a map file to `path`."""
        ends = np.flatnonzero(self.entries == 0)[1::2]
        with open_output(path) as stream:
            sizes = np.diff(ends, prepend=-1) - 1
            for chunk in format_clause_lines(np.delete(self.entries, ends), compute_offsets(sizes)):
                stream.write(chunk)

    def then(self, later: Extension) -> Extension:
        """The stack after the result has been augmented again, with the stack `later`."""
        return Extension.chain([later, self])

    def lift(self, assignment: ArrayLike, variables: int) -> Bools:
        """Lift `assignment` to the original's `variables`. Those that it omits start false."""
        assignment = to_truth_values(assignment)
        size = max(variables, len(assignment), int(np.abs(self.entries).max(initial=0)))
        values = np.zeros(size, np.bool_)
        values[: len(assignment)] = assignment
        if self:
            _lift_assignment(self.entries, values)
        return values[:variables]


@inline
def push_clause(stack: Int32s, top: int, witness: int, clause: Int32s) -> int:
    """Record `clause` and `witness` backwards, in len(clause) + 3 entries. Return the new top."""
    stack[top], stack[top + 1], stack[top + 2] = 0, witness, 0
    for i in range(len(clause)):
        stack[top + 3 + i] = clause[len(clause) - 1 - i]
    return top + 3 + len(clause)


@leaf_kernel
def _lift_assignment(entries: Int32s, values: Bools) -> None:
    in_witness = satisfied = False
    for literal in entries:
        if literal == 0:
            satisfied &= not in_witness
            in_witness = not in_witness
        elif not in_witness:
            satisfied |= values[abs(literal) - 1] == (literal > 0)
        elif not satisfied:
            values[abs(literal) - 1] = literal > 0
