"""Writing a `ConstraintModel` as OPB, KNF, CNF+ or WCNF+.

The model must fit its format, as `conversion.convert_problem` ensures.
"""

import itertools
from collections.abc import Iterator

import numpy as np

from satlpa.common.errors import SatlpaError
from satlpa.formats.markers import END_MARKER, format_start_marker
from satlpa.formats.writer import format_clause_lines, format_comments
from satlpa.formula.constraint_model import ConstraintModel
from satlpa.formula.formula import Formula
from satlpa.formula.linear import LinearConstraints
from satlpa.formula.normalization import COEFFICIENT_LIMIT_MESSAGE, MAX_COEFFICIENT_SUM

_ROWS_PER_CHUNK = 1 << 12


def format_model(model: ConstraintModel) -> Iterator[bytes]:
    """The text of `model` in its `file_format`, in chunks."""
    if model.file_format == "opb":
        return _format_opb(model)
    return _format_knf(model) if model.file_format == "knf" else _format_cnf_plus(model)


def _format_opb(model: ConstraintModel) -> Iterator[bytes]:
    """The competition's strictest form: only `>=`, no `~`, no constant and no empty sum."""
    formula, clauses = model.formula, _convert_clauses(model.formula.select_required_clauses())
    variables, count = max(1, model.variables), len(clauses.bounds) + len(model.linear.bounds)
    objective, last_row = [], b"" if count else b"+1 x1 >= 0 ;\n"
    if formula.weights is not None:
        literals, constant = formula.select(~formula.hard).literals.tolist(), model.cost_offset
        for literal, weight in zip(literals, formula.weights[~formula.hard].tolist(), strict=True):
            objective.append((weight if literal < 0 else -weight, abs(literal)))
            constant += weight * (literal > 0)
        if constant:  # It is the coefficient of a variable that is always true.
            variables += 1
            objective.append((constant, variables))
            last_row = b"+1 x%d >= 1 ;\n" % variables
        if sum(abs(coefficient) for coefficient, _ in objective) > MAX_COEFFICIENT_SUM:
            raise SatlpaError(f"the objective as OPB: {COEFFICIENT_LIMIT_MESSAGE}")
    yield b"* #variable= %d #constraint= %d\n" % (variables, count + bool(last_row))
    yield format_comments(model.comments, "*")
    if model.weighted:
        yield b"min: %s;\n" % b"".join(b"%+d x%d " % term for term in objective or [(0, 1)])
    for linear in (clauses, model.linear):
        for chunk in _iterate_rows(linear):
            yield b"".join(itertools.starmap(_format_opb_row, chunk))
    yield last_row


def _format_opb_row(literals: list[int], coefficients: list[int], bound: int) -> bytes:
    """An at-most constraint, multiplied by -1 and with 1 - x for each negated variable."""
    terms = []
    for literal, coefficient in zip(literals, coefficients, strict=True):
        terms.append(b"%+d x%d " % (coefficient if literal < 0 else -coefficient, abs(literal)))
        bound -= coefficient * (literal < 0)
    return b"%s>= %d ;\n" % (b"".join(terms) or b"+0 x1 ", -bound)


def _format_knf(model: ConstraintModel) -> Iterator[bytes]:
    yield format_comments(model.comments)
    yield b"p knf %d %d\n" % (model.variables, len(model))
    yield from format_clause_lines(model.formula.literals, model.formula.offsets)
    linear = model.linear
    degrees = np.maximum(np.diff(linear.offsets) - linear.bounds, 0).astype(np.uint64)
    for chunk in format_clause_lines(-linear.literals, linear.offsets, degrees):
        yield b"k " + chunk[:-1].replace(b"\n", b"\nk ") + b"\n"


def _format_cnf_plus(model: ConstraintModel) -> Iterator[bytes]:
    formula, file_format = model.formula, model.file_format
    yield format_comments([format_start_marker(file_format, model.variables), *model.comments])
    header, prefix, weights = (
        b"p %s %d %d" % (file_format.encode(), model.variables, len(model)),
        b"",
        None,
    )
    if formula.weights is not None:
        top = formula.soft_total + 1
        header, prefix = header + b" %d" % top, b"%d " % top
        weights = np.where(formula.hard, np.uint64(top), formula.weights)
    yield header + b"\n"
    yield from format_clause_lines(formula.literals, formula.offsets, weights)
    for chunk in _iterate_rows(model.linear):
        rows = []
        for literals, coefficients, bound in chunk:
            if max(coefficients, default=1) == 1:
                terms = b"%d " * len(literals) % tuple(literals)
            else:
                pairs = zip(coefficients, literals, strict=True)
                terms = b"w " + b"".join(b"%d*%d " % pair for pair in pairs)
            rows.append(b"%s%s<= %d\n" % (prefix, terms, bound))
        yield b"".join(rows)
    yield format_comments([END_MARKER])


def _convert_clauses(clauses: Formula) -> LinearConstraints:
    """Each of `clauses` as a hard constraint on its negated literals."""
    return LinearConstraints(
        -clauses.literals,
        np.broadcast_to(np.int64(1), len(clauses.literals)),
        clauses.offsets,
        clauses.lengths - 1,
        np.zeros(len(clauses), np.uint64),
        np.ones(len(clauses), np.bool_),
    )


def _iterate_rows(linear: LinearConstraints) -> Iterator[list[tuple[list[int], list[int], int]]]:
    """The literals, coefficients and bound of each constraint, a chunk at a time."""
    for first in range(0, linear.constraint_count, _ROWS_PER_CHUNK):
        offsets = linear.offsets[first : first + _ROWS_PER_CHUNK + 1]
        terms = slice(offsets[0], offsets[-1])
        literals, coefficients = (
            linear.literals[terms].tolist(),
            linear.coefficients[terms].tolist(),
        )
        spans = itertools.pairwise((offsets - offsets[0]).tolist())
        bounds = linear.bounds[first : first + _ROWS_PER_CHUNK].tolist()
        yield [
            (literals[start:end], coefficients[start:end], bound)
            for (start, end), bound in zip(spans, bounds, strict=True)
        ]
