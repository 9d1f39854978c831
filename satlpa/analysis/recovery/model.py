"""The model that is recovered from a formula, and the completion of its assignments.

Recovery tests each constraint on samples and proves nothing. So only incomplete searches may use
the model, and each of their assignments has to be completed and recounted on the original.
"""

import functools
import math
from dataclasses import dataclass

import numpy as np

from satlpa.analysis.recovery.circuit import Circuit, Workspace, evaluate_circuit
from satlpa.analysis.recovery.numbering import find_encoder_order
from satlpa.analysis.recovery.ranges import Encodings, SortedClauses, SweepState, find_encodings
from satlpa.analysis.recovery.screening import may_have_encodings
from satlpa.formula.combine import conjoin_formulas
from satlpa.formula.formula import Formula
from satlpa.formula.indexing import renumber_literals
from satlpa.formula.linear import LinearConstraints
from satlpa.runtime.jit.allocation import empty, zeros
from satlpa.runtime.jit.arrays import Bools, Int32s, Int64s, compute_offsets, get_read_only_view
from satlpa.runtime.jit.decorators import kernel
from satlpa.runtime.jit.random import create_rng

_SECONDS_PER_LITERAL, _PERMUTED_TIME_FACTOR = 1.2e-7, 8
_MIN_ENCODING_FRACTION = 0.2
"""Clauses are slower beside linear constraints, so recovery must remove this share of literals."""
_MAX_PAIRS_PER_CLAUSE = 8
"""Plain CNF with only at-most-one constraints is solved best as binary clauses, up to this size."""


@dataclass(frozen=True, eq=False)
class RecoveredModel:
    """The clauses of `original` outside its encodings, and the constraints that replace those."""

    original: Formula
    formula: Formula
    linear: LinearConstraints | None
    """None if the constraints are in `formula`, as binary clauses."""
    original_indices: Int64s
    """The index in `original` of each variable of `formula` and `linear`."""
    circuit: Circuit
    """The encodings, in the variables of `original`."""

    def complete_assignment(self, assignment: Bools) -> Bools:
        """Extend `assignment`, which is to the variables of `formula`, to those of `original`."""
        values = np.zeros(self.original.variables + 1, np.uint64)
        values[self.original_indices + 1] = assignment
        evaluate_circuit(self.circuit, 0, len(self.circuit.order), values)
        return (values[1:] & np.uint64(1)).astype(np.bool_)


def recover_model(formula: Formula, time_limit: float = math.inf) -> RecoveredModel | None:
    """Replace the cardinality encodings among the hard clauses of `formula`, if that is worthwhile.

    Return None otherwise. Without weights, all clauses count as hard. Recovery cannot be preempted,
    so an attempt is skipped if its estimated seconds exceed `time_limit`.
    """
    seconds = _SECONDS_PER_LITERAL * len(formula.literals)
    if seconds > time_limit or not may_have_encodings(formula):
        return None
    model = _recover_in_order(formula)
    if model is None and _PERMUTED_TIME_FACTOR * seconds <= time_limit:
        return _recover_permuted(formula)
    return model


@functools.cache
def load_recovery_kernels() -> None:
    """Compile or load the kernels that `recover_model` and its result use."""
    sequential_counter = [[-1, 4], [-2, 5], [-4, 5], [-2, -4], [-3, -5], [1, 2, 3]]
    trial = Formula.from_clauses(sequential_counter)
    find_encoder_order(trial)
    if model := _recover_in_order(trial):
        model.complete_assignment(np.zeros(model.formula.variables, np.bool_))


def _recover_permuted(formula: Formula) -> RecoveredModel | None:
    """`recover_model` for a `formula` whose variables are no longer in the encoder's order."""
    if (order := find_encoder_order(formula)) is None:
        return None
    old_numbers = np.append(0, order + 1).astype(np.int32)
    new_numbers = np.empty_like(old_numbers)
    new_numbers[old_numbers] = np.arange(len(old_numbers))
    if (model := _recover_in_order(_renumber_formula(formula, new_numbers, len(order)))) is None:
        return None
    literals, offsets, heads, clause_order = model.circuit
    literals = renumber_literals(get_read_only_view(literals), old_numbers)
    circuit = Circuit(literals, offsets, old_numbers[heads], clause_order)
    indices = order[model.original_indices]
    return RecoveredModel(formula, model.formula, model.linear, indices, circuit)


def _renumber_formula(formula: Formula, numbers: Int32s, variable_count: int) -> Formula:
    arrays = (
        renumber_literals(formula.literals, numbers),
        formula.offsets,
        formula.weights,
        formula.hard,
    )
    return Formula.from_trusted_arrays(variable_count, *arrays)


def _recover_in_order(formula: Formula) -> RecoveredModel | None:
    """`recover_model` for a `formula` that has each encoding's auxiliary variables in a row."""
    clauses, highest_variables = _sort_clauses(formula)
    table, inputs = _find_encodings(clauses)
    firsts, lasts, bounds, input_counts = table.T
    begins, ends = clauses.circuit.offsets[clauses.starts[np.stack([firsts, lasts + 1])]]
    if (ends - begins).sum() < _MIN_ENCODING_FRACTION * len(formula.literals):
        return None
    changes = np.zeros(formula.variables + 2, np.int8)
    changes[firsts] += 1
    changes[lasts + 1] -= 1
    is_auxiliary = changes.cumsum(dtype=np.int8)[:-1].astype(np.bool_)
    original_indices = np.flatnonzero(~is_auxiliary[1:])
    numbers = (~is_auxiliary).cumsum(dtype=np.int32) - 1
    kept = formula.select(~is_auxiliary[highest_variables])
    linear = LinearConstraints(
        renumber_literals(get_read_only_view(inputs), numbers),
        np.ones(len(inputs), np.int64),
        compute_offsets(input_counts),
        bounds.copy(),
        np.zeros(len(bounds), np.uint64),
        np.ones(len(bounds), np.bool_),
    )
    order = clauses.circuit.order[np.repeat(is_auxiliary, np.diff(clauses.starts))]
    circuit = clauses.circuit._replace(order=order)
    residual = _renumber_formula(kept, numbers, len(original_indices))
    pair_count = (input_counts * (input_counts - 1) // 2).sum()
    is_at_most_one = not formula.weighted and (bounds == 1).all()
    if is_at_most_one and pair_count <= _MAX_PAIRS_PER_CLAUSE * len(formula):
        residual = conjoin_formulas([residual, _encode_pairwise(linear, residual.variables)])
        return RecoveredModel(formula, residual, None, original_indices, circuit)
    linear = LinearConstraints(*(get_read_only_view(np.asarray(array)) for array in linear))
    return RecoveredModel(formula, residual, linear, original_indices, circuit)


def _encode_pairwise(linear: LinearConstraints, variable_count: int) -> Formula:
    """Binary clauses for the at-most-one constraints `linear`, on `variable_count` variables."""
    lengths, blocks = np.diff(linear.offsets), []
    for length in np.unique(lengths).tolist():
        pairs = np.stack(np.triu_indices(length, 1), axis=1).ravel()
        blocks.append(
            -linear.literals[linear.offsets[:-1][lengths == length, None] + pairs].ravel()
        )
    literals = np.concatenate(blocks)
    offsets = np.arange(0, len(literals) + 1, 2)
    return Formula.from_trusted_arrays(variable_count, literals, offsets)


def _sort_clauses(formula: Formula) -> tuple[SortedClauses, Int32s]:
    """Sort the clauses of `formula` by their highest variables, and also return those."""
    literals, offsets, starts, highest_neighbors, highest_variables = _sort_by_highest_variable(
        formula.literals, formula.offsets, formula.hard, formula.weighted, formula.variables
    )
    circuit = Circuit(literals, offsets, *np.zeros((2, len(formula)), np.int32))
    return SortedClauses(circuit, starts, highest_neighbors), highest_variables


def _find_encodings(clauses: SortedClauses) -> Encodings:
    """Allocate the arrays of `find_encodings`, and return the part of its output that it filled."""
    size, circuit = len(clauses.starts), clauses.circuit
    positive_counts, first_clauses, stack, candidates = np.zeros((4, size), np.int32)
    visit_states, signs, is_seen = np.zeros((3, size), np.int8)
    values, next_clauses = np.zeros(size, np.uint64), np.empty_like(circuit.order)
    workspace = Workspace(values, positive_counts, first_clauses, next_clauses, visit_states, stack)
    state = SweepState(signs, is_seen, candidates, create_rng(0), np.zeros(1, np.int64))
    output = Encodings(np.empty((size, 4), np.int64), np.empty_like(circuit.literals))
    table = output.table[: find_encodings(clauses, state, workspace, output)]
    return Encodings(table, output.inputs[: table[:, 3].sum()])


@kernel
def _sort_by_highest_variable(
    literals: Int32s, offsets: Int64s, hard: Bools, weighted: bool, variable_count: int
) -> tuple[Int32s, Int64s, Int32s, Int32s, Int32s]:
    """Return the sorted literals and offsets, `starts`, `highest_neighbors` and the sort keys."""
    keys, highest_neighbors = empty(len(hard), np.int32), zeros(variable_count + 1, np.int32)
    starts, literal_starts = (
        zeros(variable_count + 3, np.int32),
        zeros(variable_count + 3, np.int64),
    )
    for clause in range(len(hard)):
        begin, end, key = offsets[clause], offsets[clause + 1], 0
        for index in range(begin, end):
            key = max(key, abs(literals[index]))
        neighbor = variable_count + 1 if weighted and not hard[clause] else key
        for index in range(begin, end):
            variable = abs(literals[index])
            highest_neighbors[variable] = max(highest_neighbors[variable], neighbor)
        keys[clause] = key
        starts[key + 2] += 1
        literal_starts[key + 2] += end - begin
    for key in range(2, len(starts)):
        starts[key] += starts[key - 1]
        literal_starts[key] += literal_starts[key - 1]
    sorted_literals, sorted_offsets = empty(len(literals), np.int32), zeros(len(offsets), np.int64)
    for clause, key in enumerate(keys):
        for index in range(offsets[clause], offsets[clause + 1]):
            sorted_literals[literal_starts[key + 1]] = literals[index]
            literal_starts[key + 1] += 1
        starts[key + 1] += 1
        sorted_offsets[starts[key + 1]] = literal_starts[key + 1]
    return sorted_literals, sorted_offsets, starts[:-1], highest_neighbors, keys
