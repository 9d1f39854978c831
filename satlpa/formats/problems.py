"""The public functions that read and write formulas and constraint models in any format."""

import io
from collections.abc import Iterator

from satlpa.formats.conversion import convert_problem
from satlpa.formats.linear_writer import format_model
from satlpa.formats.reader import get_suffix_format, read_problem, read_stream
from satlpa.formats.writer import format_dimacs
from satlpa.formula.constraint_model import ConstraintModel, Problem, as_problem
from satlpa.runtime.files.streams import Location, open_output


def read(path: Location, format: str | None = None, warn: bool = True) -> Problem:
    """Read CNF or WCNF as a `Formula`, and OPB, KNF, CNF+ or WCNF+ as a `ConstraintModel`.

    Args:
        path: A file, which may be compressed, or "-" for standard input.
        format: "cnf", "wcnf", "opb" or "knf", needed only where neither the content nor the name
            tells. "maxsat" reads CNF as soft clauses of weight 1, and "ignore-clause-count"
            accepts fewer clauses than the header promises. Join several with "+".
        warn: Whether to log what is irregular but harmless.
    """
    return read_problem(path, format, warn)


def parse(text: str | bytes, format: str | None = None) -> Problem:
    r"""Read a formula or a constraint model from `text`, with the `format` of `read`.

    >>> list(parse("p cnf 2 2\n1 -2 0\n2 0\n"))
    [[1, -2], [2]]
    >>> parse("min: -1 a +2 b ;\n+1 a +1 b +1 c <= 1 ;\n")
    <weighted ConstraintModel: 3 variables, 2 clauses, 1 linear constraints>
    """
    data = text.encode(errors="surrogateescape") if isinstance(text, str) else text
    return read_stream(io.BytesIO(data), "the text", format, None)


def write(formula: Problem, path: Location, format: str | None = None) -> None:
    """Write a formula or a constraint model.

    Args:
        formula: What to write.
        path: A file, compressed if its name says so, or "-" for standard output.
        format: "cnf", "wcnf", "opb", "knf", "cnf+" or "wcnf+" converts to that format. By default
            the suffix of `path` decides, but never between CNF and WCNF for a `Formula`. Without
            a known suffix, the format stays.
    """
    problem = as_problem(formula)
    is_model, suffix_format = isinstance(problem, ConstraintModel), get_suffix_format(path)
    if format is None and (is_model or suffix_format not in ("cnf", "wcnf")):
        format = suffix_format
    chunks = format_problem(problem, format)
    with open_output(path) as stream:
        stream.writelines(chunks)


def format_problem(problem: Problem, file_format: str | None = None) -> Iterator[bytes]:
    """The text of `problem`, in chunks, converted to `file_format` if that is given."""
    if file_format is None and isinstance(problem, ConstraintModel):
        file_format = problem.file_format
    if file_format is not None:
        problem = convert_problem(problem, file_format)
    return format_model(problem) if isinstance(problem, ConstraintModel) else format_dimacs(problem)
