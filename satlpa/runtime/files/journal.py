"""An append-only JSON Lines file, from which interrupted work can resume."""

import json
import os
from collections.abc import Iterable, Iterator
from typing import Any

from satlpa.common.errors import SatlpaError
from satlpa.runtime.files.streams import Location, name_output_errors, open_output

Fields = dict[str, Any]


class Journal:
    """The file at `path`. Every line starts with the field `version_key`, set to `version`.

    `contents` is the plural noun for the lines in error messages.
    """

    def __init__(self, path: Location, contents: str, version_key: str, version: int) -> None:
        self._path, self._contents = path, contents
        self._version_key, self._version = version_key, version
        self._separator = b""
        self.has_truncated_lines = False

    def read(self) -> Iterator[Fields]:
        """Yield the stored objects. A line that was truncated by a kill is skipped."""
        if not os.path.isfile(self._path):
            return
        with open(self._path, "rb") as stream:
            for line in stream:
                self._separator = b"" if line.endswith(b"\n") else b"\n"
                if (fields := self._parse_line(line)) is not None:
                    yield fields
                else:
                    self.has_truncated_lines = True

    def append(self, fields: Fields) -> None:
        """Append `fields` as one line. `read` must have been called first."""
        with name_output_errors(self._path):
            if not os.path.exists(self._path):
                os.makedirs(os.path.dirname(self._path) or ".", exist_ok=True)
            with open(self._path, "ab") as stream:
                stream.write(self._separator + self._encode_line(fields))
        self._separator = b""

    def replace(self, objects: Iterable[Fields]) -> None:
        """Atomically replace the file's content with `objects`."""
        with open_output(self._path, compress=False) as stream:
            stream.writelines(map(self._encode_line, objects))
        self._separator, self.has_truncated_lines = b"", False

    def _encode_line(self, fields: Fields) -> bytes:
        return json.dumps({self._version_key: self._version} | fields).encode() + b"\n"

    def _parse_line(self, line: bytes) -> Fields | None:
        try:
            fields = json.loads(line)
        except ValueError:
            start = f'{{"{self._version_key}": '.encode()
            if line.startswith(start[: len(line.strip())]):
                return None
            fields = None
        version = fields.pop(self._version_key, None) if isinstance(fields, dict) else None
        if not isinstance(version, int):
            raise SatlpaError(f"{self._path}: not a file of {self._contents}")
        if version > self._version:
            raise SatlpaError(f"{self._path}: its {self._contents} need a newer satlpa")
        return fields
