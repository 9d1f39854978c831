"""Reading OPB, KNF, and PySAT's CNF+ and WCNF+ as a `ConstraintModel`."""

import re

import numpy as np

from satlpa.common.errors import SatlpaError
from satlpa.common.limits import MAX_VARIABLES, check_size
from satlpa.formats.header import Header, describe_invalid_weight, quote_input
from satlpa.formats.linear_scanner import (
    CLAUSE,
    OBJECTIVE,
    ScanBuffers,
    ScanError,
    scan_extended_dimacs,
    scan_opb,
)
from satlpa.formats.markers import extract_markers
from satlpa.formats.scanner import Scanner, extract_lines, split_hard_weights
from satlpa.formats.text_input import TextInput, decode_comment
from satlpa.formula.constraint_model import ConstraintModel
from satlpa.formula.normalization import AT_LEAST, Objective, WrittenConstraints
from satlpa.runtime.jit.arrays import Int32s, Int64s, compute_offsets

_OPB_HEADER = re.compile(r"#variable=\s*(\d{1,20})\s+#constraint=\s*(\d{1,20})")
_TOKEN = re.compile(rb"\S{0,100}")


def read_opb(source: TextInput, text: bytes) -> ConstraintModel:
    """Read `text`, which is all of `source`, as linear OPB.

    A variable `xi` has the number i. Other names follow the largest such number, in the order of
    their first occurrence.
    """
    text += b"\n"
    buffers = _scan_text(text, Header("opb"), line_number=1)
    comments = list(map(decode_comment, extract_lines(text, buffers.comment_starts)))
    header = Header("opb")
    if match := next(filter(None, map(_OPB_HEADER.match, comments)), None):
        header = Header("opb", int(match[1]), int(match[2]))
        check_size(header.variables)
    elif not len(buffers.bounds):
        raise SatlpaError("the input has no constraint and no objective: it is empty or truncated")
    names = _number_names(text, buffers.literals, buffers.names)
    largest_variable = len(names) if names else int(np.abs(buffers.literals).max(initial=0))
    is_objective = buffers.relations == OBJECTIVE
    if is_objective.sum() > 1:
        raise SatlpaError(f"there are {is_objective.sum()} objectives, expected at most one 'min:'")
    source.check_counts(header, int((~is_objective).sum()), 0 if names else largest_variable)
    lengths = np.diff(buffers.offsets)
    is_term = np.repeat(is_objective, lengths)
    objective = None
    if is_objective.any():
        constant = -int(buffers.bounds[is_objective][0])
        objective = Objective(buffers.literals[is_term], buffers.coefficients[is_term], constant)
    constraints = WrittenConstraints(
        buffers.literals[~is_term],
        buffers.coefficients[~is_term],
        compute_offsets(lengths[~is_objective]),
        buffers.relations[~is_objective],
        buffers.bounds[~is_objective],
        *split_hard_weights(buffers.weights[~is_objective], None),
    )
    variables = len(names) if names else header.variables
    model = ConstraintModel.from_written(constraints, objective, variables, names)
    return model.with_comments(text for text in comments if not _OPB_HEADER.match(text))


def read_extended_dimacs(
    source: TextInput,
    header: Header,
    comments: list[str],
    line_number: int,
    text: bytes,
    earlier_clauses: Scanner | None = None,
) -> ConstraintModel:
    """Read KNF, CNF+ or WCNF+.

    Args:
        source: The input.
        header: What the input declares, or what was inferred.
        comments: The comments before `text`.
        line_number: The number of the first line of `text`.
        text: The rest of the input.
        earlier_clauses: The clauses before `text`, if the input began like WCNF.
    """
    text += b"\n"
    buffers = _scan_text(text, header, line_number)
    comments = [*comments, *map(decode_comment, extract_lines(text, buffers.comment_starts))]
    markers = extract_markers(comments)
    markers.check_complete()
    literals, coefficients, offsets, relations, bounds, weights = buffers[:6]
    if earlier_clauses is not None:
        first_literals, first_offsets, first_weights = earlier_clauses.get_arrays()
        literals, weights = np.append(first_literals, literals), np.append(first_weights, weights)
        offsets = np.append(first_offsets[:-1], offsets + len(first_literals))
        coefficients = np.pad(coefficients, (len(first_literals), 0), constant_values=1)
        relations = np.pad(relations, (len(first_weights), 0), constant_values=CLAUSE)
        bounds = np.pad(bounds, (len(first_weights), 0), constant_values=1)
    largest_variable = int(np.abs(literals).max(initial=0))
    source.check_counts(header, len(bounds), largest_variable, markers.start_count > 0)
    weights, hard = split_hard_weights(weights, header.top)
    is_clause = relations == CLAUSE
    if not (hard | is_clause).all():
        index = int(np.argmin(hard | is_clause))
        raise SatlpaError(
            f"constraint {index + 1} has weight {weights[index]}, but a cardinality constraint of "
            "WCNF+ is always hard: write 'h' or the header's top weight"
        )
    is_empty = np.diff(offsets) == 0
    if not header.weighted and len(bounds) != header.clause_count and (is_empty & is_clause).any():
        raise SatlpaError("a lone 0, and no constraint count says whether it is an empty clause")
    relations[is_clause] = AT_LEAST
    model = ConstraintModel.from_written(
        WrittenConstraints(literals, coefficients, offsets, relations, bounds, weights, hard),
        Objective.create_empty() if header.weighted else None,
        header.variables,
        file_format=header.file_format,
    )
    return model.with_comments(markers.other_comments)


def _scan_text(text: bytes, header: Header, line_number: int) -> ScanBuffers:
    """The filled parts of the buffers for `text`, whose first line has `line_number`."""
    is_opb, data = header.file_format == "opb", np.frombuffer(text, np.uint8)
    buffers = ScanBuffers.allocate(text, is_opb)
    error, position, row_count, name_count, comment_count = (
        scan_opb(data, buffers)
        if is_opb
        else scan_extended_dimacs(data, header.weighted, header.file_format == "knf", buffers)
    )
    if error:
        end = min(position, len(text.rstrip()))
        line_number += text.count(b"\n", 0, end) or text.count(b"\r", 0, end)
        message = _describe_error(ScanError(error), text, position, header.file_format)
        raise SatlpaError(f"line {line_number}: {message}")
    term_count = buffers.offsets[row_count]
    check_size(clauses=row_count, literals=term_count)
    sizes = term_count, term_count, row_count + 1, *[row_count] * 3, name_count, comment_count
    return ScanBuffers(*(np.asarray(a)[:size] for a, size in zip(buffers, sizes, strict=True)))


def _describe_error(error: ScanError, text: bytes, position: int, file_format: str) -> str:
    token = next(_TOKEN.finditer(text, position))[0]
    quoted = quote_input(token) if token else "the end of the line"
    is_opb = file_format == "opb"
    if error == ScanError.LARGE_NUMBER:
        return f"{quoted} is beyond the limit of 2^63 - 1 for a coefficient, bound or weight"
    if error == ScanError.LARGE_VARIABLE:
        return f"{quoted} is above the limit of {MAX_VARIABLES:,} variables"
    if error == ScanError.FRACTION:
        return f"{quoted} is not a whole number in plain digits: scale the numbers to integers"
    if error == ScanError.NONLINEAR:
        return f"{quoted} makes a product of variables: non-linear terms are not supported"
    if error == ScanError.INNER_ZERO:
        return "a 0 inside the constraint: variables start at 1, and a line has one constraint"
    if error == ScanError.WEIGHT and token != b"p":
        return describe_invalid_weight(token)
    if token.lower().startswith(b"max") and error == ScanError.KEYWORD:
        return "OPB only minimises: write 'min:', and negate the objective's coefficients"
    if is_opb and token.lower().startswith((b"soft", b"[")):
        return "this is WBO, whose soft constraints are not supported"
    if error == ScanError.KEYWORD:
        return f"{quoted} is not a keyword of linear OPB, expected 'min:'"
    if token == b"p":
        return "a second header: one formula per file"
    if error == ScanError.BOUND:
        expected = "an integer bound"
    elif error == ScanError.TERM:
        expected = "a term such as '+2 x1', or >=, = or <=" if is_opb else "a literal"
    else:
        expected = "';'" if is_opb else "a final 0" + ", or <= and a bound" * (file_format != "knf")
    if not text[position + len(token) :].strip():
        return (
            f"expected {expected}, found {quoted} at the end of the input, which may be truncated"
        )
    return f"expected {expected}, found {quoted}"


def _number_names(text: bytes, literals: Int32s, named_terms: Int64s) -> list[str] | None:
    """Number the variables of `named_terms` within `literals`. Return all names, if any has one."""
    if not len(named_terms):
        return None
    indices, starts, ends = named_terms.T
    signs, literals[indices] = literals[indices], 0
    largest_variable = int(np.abs(literals).max())
    numbers: dict[bytes, int] = {}
    spans = zip(starts.tolist(), ends.tolist(), strict=True)
    ranks = np.array([numbers.setdefault(text[start:end], len(numbers)) for start, end in spans])
    literals[indices] = signs * (largest_variable + 1 + ranks)
    names = [name.decode(errors="surrogateescape") for name in numbers]
    for name in names:
        if name.split() != [name] or "\u200b" in name or "\ufeff" in name:
            raise SatlpaError(f"the name {name[:30]!a} holds an invisible character: retype it")
    return [f"x{number}" for number in range(1, largest_variable + 1)] + names
