"""What the readers of all formats share: chunks of lines, the options, and the header's counts."""

import codecs
from collections.abc import Iterator
from typing import IO

from satlpa.common.errors import SatlpaError, require
from satlpa.formats.header import Header

_CHUNK_BYTES = 1 << 20
_FORMATS = ("cnf", "wcnf", "opb", "knf")
_FLAGS = ("maxsat", "ignore-clause-count")


class LineChunks(Iterator[bytes]):
    """A stream's whole lines, about a megabyte at a time. Each chunk ends in a line feed."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        self.ends_mid_line = False
        """Whether the end of the stream has been read, and had no line break."""

    def __next__(self) -> bytes:
        if not (chunk := self._stream.read(_CHUNK_BYTES)):
            raise StopIteration
        chunk = (chunk + self._stream.readline()).removeprefix(codecs.BOM_UTF8)
        self.ends_mid_line = not chunk.endswith((b"\n", b"\r"))
        return chunk if chunk.endswith(b"\n") else chunk + b"\n"


class TextInput:
    """One input while it is read.

    Args:
        stream: The decompressed bytes.
        format: A format, "maxsat" and "ignore-clause-count", each optional, joined by "+".
        suffix_format: The format that the file's name suggests, if any.
    """

    def __init__(self, stream: IO[bytes], format: str | None, suffix_format: str | None) -> None:
        parts = [] if format is None else format.split("+")
        formats = [part for part in parts if part not in _FLAGS]
        require(
            len(formats) <= 1 and all(part in _FORMATS for part in formats),
            f"format must join one of {', '.join(_FORMATS)} and any of {', '.join(_FLAGS)} "
            f"with '+', not {format!r}",
        )
        self.chunks = LineChunks(stream)
        self.given_format = formats[0] if formats else None
        self.suffix_format = suffix_format
        self.as_maxsat, self.ignores_count = (flag in parts for flag in _FLAGS)
        self.warnings: list[str] = []
        """What is irregular but harmless."""

    def check_counts(
        self, header: Header, count: int, largest_variable: int, is_known_complete: bool = False
    ) -> None:
        """Compare the `count` of constraints read and the `largest_variable` with `header`.

        Too few constraints are an error, unless `is_known_complete` or the user has said so.
        """
        if header.clause_count is None:
            return
        noun = "clauses" if header.file_format in ("cnf", "wcnf") else "constraints"
        message = f"the header promises {header.clause_count} {noun} and the file holds {count}"
        if count < header.clause_count and not (is_known_complete or self.ignores_count):
            raise SatlpaError(
                f"{message}: the input is truncated, or else give --ignore-clause-count "
                "(in Python, format='ignore-clause-count')"
            )
        if count != header.clause_count and not self.ignores_count:
            self.warnings.append(message)
        if largest_variable > header.variables:
            message = f"variable {largest_variable} is above the header's {header.variables}"
            self.warnings.append(message)


def decode_comment(line: bytes) -> str:
    """The text of the comment `line`, without its first character."""
    return line[1:].strip().decode(errors="surrogateescape")
