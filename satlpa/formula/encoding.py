"""Encoding linear constraints as clauses, with python-sat's encoders.

Constraints with equal coefficients and bounds share one template, which is encoded once and then
instantiated for all of them in a few array operations.
"""

import itertools
import math
from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from satlpa.common.limits import check_size
from satlpa.formula.combine import conjoin_formulas
from satlpa.formula.formula import Formula
from satlpa.formula.linear import LinearConstraints
from satlpa.runtime.jit.arrays import Int64s, compute_offsets

_CLAUSE_BUDGET = 3_000_000
"""Encodings that propagate well are chosen while the whole result stays near this size."""
_MAX_PAIRWISE_LENGTH = 6
_MAX_COUNTER_WIDTH = 4
"""Above this many columns, a modulo totalizer is smaller than a sequential counter."""


class Encoding(NamedTuple):
    """Clauses, and for each the index of the linear constraint that it encodes."""

    formula: Formula
    constraint_indices: Int64s


def encode_constraints(
    linear: LinearConstraints, variables: int, weighted: bool, poll: Callable[[], object] = bool
) -> Encoding:
    """Encode `linear`, and number the auxiliary variables from `variables + 1`.

    If `weighted`, the clauses are hard, and each soft constraint has a relaxation variable whose
    soft unit clause carries its weight. Otherwise the result is plain CNF. `poll` is called
    before each template, and may raise an exception to abort.
    """
    no_weights = np.empty(0, np.uint64) if weighted else None
    parts = [
        Formula.from_trusted_arrays(
            variables, np.empty(0, np.int32), np.zeros(1, np.int64), no_weights
        )
    ]
    indices = [np.empty(0, np.int64)]
    clause_count = literal_count = 0
    for (coefficients, bound, is_hard), group in _group_constraints(linear).items():
        poll()
        length, members = len(coefficients), np.array(group)
        clauses = _encode_template(coefficients, bound, _CLAUSE_BUDGET / len(linear.literals))
        width = max(length, max(map(abs, itertools.chain.from_iterable(clauses)), default=0))
        if not is_hard:
            width += 1
            clauses = [*([*clause, width] for clause in clauses), [-width]]
        template = Formula.from_clauses(clauses)
        first_auxiliary, variables = variables + 1, variables + len(group) * (width - length)
        clause_count += len(group) * len(template)
        literal_count += len(group) * len(template.literals)
        check_size(variables, clause_count, literal_count)
        inputs = linear.literals[linear.offsets[members, None] + np.arange(length)]
        auxiliaries = np.arange(first_auxiliary, variables + 1, dtype=np.int32)
        substitution = np.hstack([inputs, auxiliaries.reshape(len(group), width - length)])
        literals = substitution[:, np.abs(template.literals) - 1] * np.sign(template.literals)
        offsets = compute_offsets(np.tile(template.lengths, len(group)))
        weights = hard = None
        if weighted:
            weights, hard = np.zeros(len(offsets) - 1, np.uint64), np.ones(len(offsets) - 1, bool)
            if not is_hard:
                units = slice(len(template) - 1, None, len(template))
                weights[units], hard[units] = linear.weights[members], False
        parts.append(
            Formula.from_trusted_arrays(variables, literals.ravel(), offsets, weights, hard)
        )
        indices.append(np.repeat(members, len(template)))
    return Encoding(conjoin_formulas(parts), np.concatenate(indices))


def estimate_clause_count(linear: LinearConstraints) -> int:
    """Roughly how many clauses `encode_constraints` gives for `linear`, without encoding it."""
    if not len(linear.literals):
        return linear.constraint_count
    clauses_per_term = _CLAUSE_BUDGET / len(linear.literals)
    return sum(
        len(group) * _choose_encoder(coefficients, bound, clauses_per_term)[1]
        for (coefficients, bound, _), group in _group_constraints(linear).items()
    )


def _group_constraints(
    linear: LinearConstraints,
) -> dict[tuple[tuple[int, ...], int, bool], list[int]]:
    """The indices of the constraints, by their coefficients, bound and hardness."""
    groups = defaultdict(list)
    coefficients = linear.coefficients.tolist()
    spans = itertools.pairwise(linear.offsets.tolist())
    rows = zip(spans, linear.bounds.tolist(), linear.hard.tolist(), strict=True)
    for index, ((begin, end), bound, is_hard) in enumerate(rows):
        groups[tuple(coefficients[begin:end]), bound, is_hard].append(index)
    return groups


def _encode_template(
    coefficients: tuple[int, ...], bound: int, clauses_per_term: float
) -> list[list[int]]:
    """Clauses for sum(coefficients[i] * x(i + 1)) <= bound. Auxiliaries follow those variables."""
    degree = sum(coefficients) - bound
    if bound < 0 or degree <= 0:
        return [[]] if bound < 0 else []
    # A literal that satisfies the constraint by being false, as in a big-M term, is a condition.
    conditions = [-variable for variable, a in enumerate(coefficients, 1) if a >= degree]
    terms = {variable: a for variable, a in enumerate(coefficients, 1) if a < degree}
    bound = sum(terms.values()) - degree
    if bound < 0:
        return [conditions]
    clauses = [[-variable] for variable, a in terms.items() if a > bound]
    terms = {variable: a for variable, a in terms.items() if a <= bound}
    if sum(terms.values()) > bound:
        clauses += _run_encoder(terms, bound, len(coefficients), clauses_per_term)
    return [clause + conditions for clause in clauses] if conditions else clauses


def _run_encoder(
    terms: dict[int, int], bound: int, last_variable: int, clauses_per_term: float
) -> list[list[int]]:
    """Encode `terms`, which maps variables to coefficients, with auxiliaries after the last."""
    divisor = math.gcd(*terms.values())
    coefficients, bound = tuple(a // divisor for a in terms.values()), bound // divisor
    name = _choose_encoder(coefficients, bound, clauses_per_term)[0]
    if max(coefficients) == 1:
        import pycard
        from pysat.card import EncType

        # `CardEnc.atmost` makes this call with a flag that leaves SIGINT blocked after a Ctrl-C.
        return pycard.encode_atmost(list(terms), bound, last_variable, getattr(EncType, name), 0)[0]
    from pysat import pb

    encoding = getattr(pb.EncType, name)
    return pb.PBEnc.atmost(list(terms), coefficients, bound, last_variable, None, encoding).clauses


def _choose_encoder(
    coefficients: tuple[int, ...], bound: int, clauses_per_term: float
) -> tuple[str, int]:
    """The name of python-sat's encoder for a constraint, and an estimate of its clause count."""
    length, total = len(coefficients), sum(coefficients)
    width = max(1, min(bound, total - bound))
    if total == length:
        if bound == 1 and length <= _MAX_PAIRWISE_LENGTH:
            return "pairwise", length * (length - 1) // 2
        if width <= _MAX_COUNTER_WIDTH:
            return "seqcounter", length * (2 * width + 1)
        return "kmtotalizer", length * (4 + 2 * math.isqrt(max(bound, 0)))
    bit_count = sum(a.bit_count() for a in coefficients)
    diagram_size = 2 * length * min(width, 1 << min(length // 2, 62))
    watchdog_size = bit_count * (length + 8)
    name, size = min(("bdd", diagram_size), ("watchdog", watchdog_size), key=lambda pair: pair[1])
    adder_size = 14 * bit_count
    return (
        (name, size)
        if size <= max(adder_size, length * clauses_per_term)
        else ("adder", adder_size)
    )
