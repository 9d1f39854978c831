"""Finding the ranges of auxiliary variables that encode one cardinality constraint each.

An encoder numbers its auxiliary variables consecutively, above its inputs, and no other clause
names them. With the clauses sorted by their highest variable, an encoding is therefore one slice.
A sweep extends a range downwards until a *gap*, where the next variable shares no clause with it,
and tests the slice there. Each input of an encoding occurs in it with one sign only.
"""

from typing import NamedTuple

from satlpa.analysis.recovery.circuit import Circuit, Workspace, build_circuit, find_bound
from satlpa.runtime.jit.arrays import Int8s, Int32s, Int64s, UInt64s
from satlpa.runtime.jit.decorators import leaf, leaf_kernel

_POSITIVE, _NEGATIVE, _BOTH_SIGNS = 1, 2, 3
_GAP_FACTOR, _GAP_MARGIN = 4, 512
"""Within an encoding, a gap is at most this factor times the range so far, plus this margin."""
_MAX_FINAL_TESTS = 8
_INITIAL_PASSES, _PASSES_PER_RECOVERED_LITERAL = 4, 40
"""The work limit, in passes over all literals and over those of the encodings that were found."""


class SortedClauses(NamedTuple):
    """`circuit` has the clauses whose highest variable is v from `starts[v]` to `starts[v + 1]`."""

    circuit: Circuit
    starts: Int32s
    highest_neighbors: Int32s
    """The highest variable that shares a clause with each, or more if it cannot be auxiliary."""


class Encodings(NamedTuple):
    """The output. Row i of `table` is: first variable, last variable, bound, input count."""

    table: Int64s
    inputs: Int32s
    """The literals that the constraints count, concatenated."""


class SweepState(NamedTuple):
    """Temporary arrays of the sweep, with an entry per variable."""

    signs: Int8s
    """How each variable occurs in the current slice. All zero between sweeps."""
    is_seen: Int8s
    """The inputs that the current test has collected."""
    candidates: Int32s
    """The lower ends at which every variable below the range had one sign."""
    rng: UInt64s
    work: Int64s
    """One counter: the literal visits that remain."""


@leaf_kernel
def find_encodings(
    clauses: SortedClauses, state: SweepState, workspace: Workspace, output: Encodings
) -> int:
    """Write the encodings among `clauses` to `output`, from the last, and return their number."""
    offsets, starts = clauses.circuit.offsets, clauses.starts
    encoding_count, input_total, last = 0, 0, len(starts) - 2
    state.work[0] = _INITIAL_PASSES * offsets[-1] + 10_000
    while last > 0 and state.work[0] > 0:
        row = output.table[encoding_count]
        is_closed = clauses.highest_neighbors[last] <= last
        if is_closed and _find_encoding(
            clauses, last, state, workspace, row, output.inputs[input_total:]
        ):
            literal_count = offsets[starts[last + 1]] - offsets[starts[row[0]]]
            state.work[0] += _PASSES_PER_RECOVERED_LITERAL * literal_count
            encoding_count, input_total, last = encoding_count + 1, input_total + row[3], row[0]
        last -= 1
    return encoding_count


@leaf_kernel
def _find_encoding(
    clauses: SortedClauses,
    last: int,
    state: SweepState,
    workspace: Workspace,
    row: Int64s,
    inputs: Int32s,
) -> bool:
    """Look for an encoding that ends at variable `last`, and write it to `row` and `inputs`."""
    literals, offsets, starts = clauses.circuit.literals, clauses.circuit.offsets, clauses.starts
    signs, end = state.signs, offsets[starts[last + 1]]
    first, next_neighbor, mixed_count, candidate_count = last + 1, last, 0, 0
    min_first, passed_first = 1, 0
    while first > min_first and clauses.highest_neighbors[first - 1] <= last:
        first -= 1
        mixed_count -= signs[first] == _BOTH_SIGNS
        for literal in literals[offsets[starts[first]] : offsets[starts[first + 1]]]:
            previous = signs[abs(literal)]
            signs[abs(literal)] |= _POSITIVE if literal > 0 else _NEGATIVE
            is_mixed = signs[abs(literal)] == _BOTH_SIGNS and abs(literal) < first
            mixed_count += is_mixed and previous != _BOTH_SIGNS
        if first > next_neighbor:  # Still in a gap.
            continue
        state.candidates[candidate_count] = first
        candidate_count += not mixed_count
        reach = _GAP_FACTOR * (last + 1 - first)
        lowest, next_neighbor = max(min_first, first - reach - _GAP_MARGIN), first - 1
        while next_neighbor >= lowest and not signs[next_neighbor]:
            next_neighbor -= 1
        if next_neighbor < lowest or clauses.highest_neighbors[next_neighbor] > last:
            break
        if state.work[0] <= 0:
            break
        is_testable = next_neighbor < first - 1 and not mixed_count and not passed_first
        if is_testable and _test_range(clauses, first, last, state, workspace, row, inputs):
            # A part of a small encoding can be a constraint too, so look a little further.
            min_first, passed_first, candidate_count = max(1, first - reach), first, 0
    for literal in literals[offsets[starts[first]] : end]:
        signs[abs(literal)] = 0
    state.work[0] -= end - offsets[starts[first]]
    # Directly above an input, no gap stops the sweep, so it may have gone too far.
    for index in range(candidate_count - 1, max(0, candidate_count - _MAX_FINAL_TESTS) - 1, -1):
        if _test_range(clauses, state.candidates[index], last, state, workspace, row, inputs):
            return True
    return passed_first > 0 and _test_range(
        clauses, passed_first, last, state, workspace, row, inputs
    )


@leaf_kernel
def _test_range(
    clauses: SortedClauses,
    first: int,
    last: int,
    state: SweepState,
    workspace: Workspace,
    row: Int64s,
    inputs: Int32s,
) -> bool:
    """Return whether the variables `first` to `last` encode a constraint, and write it if so."""
    circuit, begin, end = clauses.circuit, clauses.starts[first], clauses.starts[last + 1]
    literals = circuit.literals[circuit.offsets[begin] : circuit.offsets[end]]
    state.work[0] -= len(literals)
    input_count = _collect_inputs(literals, first, state.is_seen, inputs)
    if input_count < 2 or not build_circuit(circuit, begin, end, first, last, workspace):
        return False
    bound = find_bound(
        circuit, begin, end, first, last, inputs[:input_count], workspace.values, state.rng
    )
    row[0], row[1], row[2], row[3] = first, last, bound, input_count
    return bound > 0


@leaf
def _collect_inputs(literals: Int32s, first: int, is_seen: Int8s, inputs: Int32s) -> int:
    """Write the negation of each distinct literal below `first` to `inputs`. Return the count."""
    input_count = 0
    for literal in literals:
        if abs(literal) < first and not is_seen[abs(literal)]:
            is_seen[abs(literal)], inputs[input_count] = 1, -literal
            input_count += 1
    for literal in inputs[:input_count]:
        is_seen[abs(literal)] = 0
    return input_count
