"""Helpers for the operations that remove literals from clauses and add new clauses.

Their kernels work on a copy of the literals, in which a 0 marks a removed literal. They
collect new clauses in one list, each followed by a 0.
"""

import numpy as np

from satlpa.augmentations.operation import Change
from satlpa.formats.extension import Extension
from satlpa.formula.combine import conjoin_formulas
from satlpa.formula.formula import Formula
from satlpa.runtime.jit.allocation import empty, zeros
from satlpa.runtime.jit.arrays import Bools, Int32s, Int64s, compute_offsets
from satlpa.runtime.jit.decorators import inline, kernel, leaf
from satlpa.runtime.jit.prefetch import prefetch

_PREFETCH_STRIDE = 4


def parse_clause_list(variables: int, clauses: Int32s) -> Formula:
    """The formula of a list in which each clause ends in 0."""
    ends = np.flatnonzero(clauses == 0)
    offsets = np.concatenate([[0], ends - np.arange(len(ends))])
    return Formula.from_trusted_arrays(variables, clauses[clauses != 0], offsets)


def remove_zero_literals(formula: Formula, literals: Int32s) -> Formula:
    """`formula` with `literals` in place of its own, without those that are 0."""
    offsets = compute_offsets(literals != 0)[formula.offsets]
    return Formula.from_trusted_arrays(formula.variables, literals[literals != 0], offsets)


def create_definition_change(kept: Formula, added: Int32s, new_variables: Int32s) -> Change:
    """The change to the clauses `kept`, followed by those in the list `added`.

    Eliminating `new_variables` must restore the old formula. A model of the result is then
    one of the old formula unchanged, so the map needs no entry. No clause may have two of the
    new variables. So a model of the old formula becomes one of the new just as elimination lifts a
    model: where a clause is false, its new literal is made true.
    """
    result = conjoin_formulas([kept, parse_clause_list(int(new_variables.max(initial=0)), added)])
    is_new = np.zeros(result.variables + 1, np.bool_)
    is_new[new_variables] = True
    witnesses = result.literals[is_new[np.abs(result.literals)]]
    repair = Extension.from_clauses(
        result.select(~result.mask_clauses_within(~is_new[1:])), witnesses
    )
    return Change(result, len(new_variables), repair=repair)


@leaf
def prefetch_clauses(
    order: Int32s,
    order_index: int,
    literals: Int32s,
    offsets: Int64s,
    starts: Int32s,
    lists: Int32s,
) -> None:
    """Prefetch the clauses soon after `order[order_index]`, and their variables' occurrences.

    Each load depends on the one before, so each is made for a nearer clause.
    """
    if order_index + 4 * _PREFETCH_STRIDE >= len(order):
        return
    prefetch(offsets, order[order_index + 4 * _PREFETCH_STRIDE])
    prefetch(literals, offsets[order[order_index + 3 * _PREFETCH_STRIDE]])
    later, sooner = order[order_index + 2 * _PREFETCH_STRIDE], order[order_index + _PREFETCH_STRIDE]
    for i in range(offsets[later], offsets[later + 1]):
        prefetch(starts, 2 * abs(literals[i]) - 2)
    for i in range(offsets[sooner], offsets[sooner + 1]):
        prefetch(lists, starts[max(0, 2 * abs(literals[i]) - 2)])
        prefetch(lists, starts[2 * abs(literals[i])] - 1)


@kernel
def compute_signatures(literals: Int32s, offsets: Int64s, clauses: Int32s) -> Int32s:
    """For each of `clauses`, the `get_signature_bit` of all its variables."""
    each = zeros(len(offsets) - 1, np.int32)
    for c in range(len(each)):
        for i in range(offsets[c], offsets[c + 1]):
            each[c] |= get_signature_bit(literals[i])
    chosen = empty(len(clauses), np.int32)
    for i, c in enumerate(clauses):
        chosen[i] = each[c]
    return chosen


@inline
def get_signature_bit(literal: int) -> int:
    """A bit for its variable, shared by many. A clause that lacks the bit lacks the variable."""
    return 1 << abs(literal) % 31


@inline
def contains_literal(clause: Int32s, literal: int) -> bool:
    """Whether `literal` is in `clause`."""
    found = False
    for member in clause:
        found |= member == literal
    return found


@inline
def are_equal_except(
    first: Int32s, skip: int, second: Int32s, other_skip: int, marks: Bools
) -> bool:
    """Whether `first` without `skip` equals `second` without `other_skip`. 0 skips nothing.

    `marks` has a False for each literal, at its own index even if negative, before and after.
    """
    for literal in first:
        marks[literal] = literal != skip
    is_same = len(first) == len(second)
    for literal in second:
        is_same &= literal == other_skip or marks[literal]
    for literal in first:
        marks[literal] = False
    return is_same
