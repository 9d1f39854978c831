"""Restoring an encoder's numbering, for a formula whose variables were permuted.

Two variables are *neighbors* if they share a clause. An auxiliary variable has one definition and
one use, so the neighbors of each of its literals are connected within its own neighborhood. An
input of several constraints has a literal for which that fails. Without the inputs, the formula
has one connected component per encoding.
"""

from typing import NamedTuple

import numpy as np

from satlpa.analysis.recovery.screening import MAX_ENCODING_CLAUSE_LENGTH
from satlpa.formula.formula import Formula
from satlpa.formula.indexing import encode_literal
from satlpa.runtime.jit.allocation import empty, zeros
from satlpa.runtime.jit.arrays import Bools, Int8s, Int32s, Int64s
from satlpa.runtime.jit.decorators import kernel, leaf, leaf_kernel

_SAMPLE_SIZE, _MIN_AUXILIARY_FRACTION = 64, 0.6
_SAMPLE_PASSES, _CLASSIFICATION_PASSES, _MIN_WORK_LIMIT = 1, 400, 100_000
"""The work limits, in passes over all literals, and what is added to both."""
_OTHER, _NEIGHBOR, _TARGET = range(3)


class _Graph(NamedTuple):
    """The literal with code c has `neighbors[starts[c]:starts[c + 1]]`, with repetitions."""

    starts: Int64s
    neighbors: Int32s
    is_excluded: Bools
    """Whether each variable is in a long or soft clause. Such clauses give no neighbors."""


def find_encoder_order(formula: Formula) -> Int64s | None:
    """Return the variable indices of `formula`, inputs first and then encoding by encoding.

    Return None if too few variables look auxiliary. A sample decides that first.
    """
    arrays = formula.literals, formula.offsets, formula.hard
    graph = _Graph(*_build_graph(*arrays, formula.weighted, formula.variables))
    marks, queue = np.zeros(formula.variables + 1, np.int8), np.empty(formula.variables, np.int32)
    all_variables = np.arange(1, formula.variables + 1, dtype=np.int32)
    sample = all_variables[:: 1 + formula.variables // _SAMPLE_SIZE].copy()
    is_auxiliary = np.zeros(formula.variables + 1, np.bool_)
    for variables, passes in (sample, _SAMPLE_PASSES), (all_variables, _CLASSIFICATION_PASSES):
        work_limit = _MIN_WORK_LIMIT + passes * len(formula.literals)
        count = _classify_variables(graph, variables, work_limit, marks, queue, is_auxiliary)
        if count < _MIN_AUXILIARY_FRACTION * len(variables):
            return None
    inputs = np.flatnonzero(~is_auxiliary[1:])
    _list_components(graph, is_auxiliary, queue)
    return np.concatenate([inputs, queue[:count][::-1] - 1])


@kernel
def _build_graph(
    literals: Int32s, offsets: Int64s, hard: Bools, weighted: bool, variable_count: int
) -> tuple[Int64s, Int32s, Bools]:
    starts = zeros(2 * variable_count + 2, np.int64)
    is_excluded, is_used = zeros(variable_count + 1, np.bool_), empty(len(hard), np.bool_)
    for clause in range(len(hard)):
        begin, end = offsets[clause], offsets[clause + 1]
        is_used[clause] = end - begin <= MAX_ENCODING_CLAUSE_LENGTH and hard[clause] >= weighted
        for index in range(begin, end):
            if is_used[clause]:
                starts[encode_literal(literals[index]) + 2] += end - begin - 1
            else:
                is_excluded[abs(literals[index])] = True
    for index in range(2, len(starts)):
        starts[index] += starts[index - 1]
    neighbors = empty(starts[-1], np.int32)
    for clause in range(len(hard)):
        begin, end = offsets[clause], offsets[clause + is_used[clause]]
        for index in range(begin, end):
            slot = encode_literal(literals[index]) + 1
            for other in range(begin, end):
                if other != index:
                    neighbors[starts[slot]] = abs(literals[other])
                    starts[slot] += 1
    return starts[:-1], neighbors, is_excluded


@leaf
def _get_slice(graph: _Graph, variable: int) -> slice:
    """The part of `graph.neighbors` for both literals of `variable`."""
    return slice(graph.starts[2 * variable - 2], graph.starts[2 * variable])


@leaf_kernel
def _classify_variables(
    graph: _Graph,
    variables: Int32s,
    work_limit: int,
    marks: Int8s,
    stack: Int32s,
    is_auxiliary: Bools,
) -> int:
    """Set `is_auxiliary` for `variables`, and return how many are. Stop at `work_limit` visits."""
    auxiliary_count = 0
    for variable in variables:
        is_connected = work_limit > 0 and not graph.is_excluded[variable]
        for slot in range(2 * variable - 2, 2 * variable):
            targets = graph.neighbors[graph.starts[slot] : graph.starts[slot + 1]]
            if is_connected and len(targets) > 1:
                for neighbor in graph.neighbors[_get_slice(graph, variable)]:
                    marks[neighbor] = _NEIGHBOR
                visit_count, is_connected = _connect_targets(graph, targets, marks, stack)
                for neighbor in graph.neighbors[_get_slice(graph, variable)]:
                    marks[neighbor] = _OTHER
                work_limit -= visit_count
        is_auxiliary[variable] = is_connected
        auxiliary_count += is_connected
    return auxiliary_count


@leaf
def _connect_targets(
    graph: _Graph, targets: Int32s, marks: Int8s, stack: Int32s
) -> tuple[int, bool]:
    """Return the visits of a search, and whether the marked variables connect all `targets`."""
    remaining_count = -1
    for target in targets:
        remaining_count += marks[target] != _TARGET
        marks[target] = _TARGET
    stack[0], marks[targets[0]], depth, visit_count = targets[0], _OTHER, 1, 0
    while depth and remaining_count:
        depth -= 1
        for neighbor in graph.neighbors[_get_slice(graph, stack[depth])]:
            visit_count += 1
            if marks[neighbor] != _OTHER:
                remaining_count -= marks[neighbor] == _TARGET
                marks[neighbor], stack[depth] = _OTHER, neighbor
                depth += 1
    return visit_count, not remaining_count


@leaf_kernel
def _list_components(graph: _Graph, is_unlisted: Bools, queue: Int32s) -> None:
    """Write the variables with `is_unlisted` to `queue` in breadth-first order, and clear that."""
    read_count, write_count = 0, 0
    for root in range(1, len(is_unlisted)):
        if is_unlisted[root]:
            is_unlisted[root], queue[write_count] = False, root
            write_count += 1
        while read_count < write_count:
            for neighbor in graph.neighbors[_get_slice(graph, queue[read_count])]:
                if is_unlisted[neighbor]:
                    is_unlisted[neighbor], queue[write_count] = False, neighbor
                    write_count += 1
            read_count += 1
