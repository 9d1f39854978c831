"""What is known about a formula, and the file that keeps such labels by the formulas' contents."""

import dataclasses
import hashlib
import operator
import os
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from satlpa.common.errors import SatlpaError, require
from satlpa.formats.solution import Status
from satlpa.formula.constraint_model import Problem
from satlpa.formula.formula import Formula
from satlpa.runtime.files.compression import COMPRESSIONS
from satlpa.runtime.files.journal import Fields, Journal
from satlpa.runtime.files.streams import Location

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Label:
    """A field is None if it was not asked for, does not apply, or is listed in `unknown`.

    With weights, all but the optimum is about the hard clauses.
    """

    status: Status = Status.UNKNOWN
    model: list[int] | None = None
    core: list[int] | None = None
    """The indices, from 0, of some clauses or constraints that have no model."""
    minimal: bool | None = None
    """True if the core needs each of its clauses."""
    backbone: list[int] | None = None
    """The literals that are true in every model."""
    optimum: int | None = None
    """The least cost."""
    optimal_assignment: list[int] | None = None
    asked: tuple[str, ...] = ()
    """Which of core, minimal, backbone and optimum were asked for."""
    unknown: tuple[str, ...] = ()
    """What was asked for, the status included, but was not found within the time limit."""

    def fields(self) -> Fields:
        """The label as a JSON object."""
        return vars(self).copy()

    def to_file_indices(self, formula: Problem) -> "Label":
        """The same, with the core's indices counting the tautologies that reading has dropped."""
        if self.core is None or not isinstance(formula, Formula) or not len(formula.tautologies):
            return self
        return dataclasses.replace(self, core=_compute_file_indices(formula)[self.core].tolist())

    def to_formula_indices(self, formula: Problem) -> "Label":
        """The inverse of `to_file_indices`."""
        if self.core is None or not isinstance(formula, Formula) or not len(formula.tautologies):
            return self
        core = np.searchsorted(_compute_file_indices(formula), self.core)
        return dataclasses.replace(self, core=core.tolist())


def _compute_file_indices(formula: Formula) -> np.ndarray:
    return np.delete(np.arange(len(formula) + len(formula.tautologies)), formula.tautologies)


def compute_label_key(formula: Problem) -> str:
    """A hash of all in `formula` that a label depends on, so not of comments or layout."""
    numbering = formula.tautologies if isinstance(formula, Formula) else formula.source_indices
    if numbering is None or not len(numbering):
        return formula.digest
    return hashlib.sha256(formula.digest.encode() + numbering.tobytes()).hexdigest()[:32]


class LabelsFile:
    """The labels at `path`, which need not exist yet. Their cores are numbered as in the files."""

    def __init__(self, path: Location) -> None:
        suffix = os.path.splitext(path)[1][1:].lower()
        require(suffix not in COMPRESSIONS, f"{path}: a labels file cannot be compressed")
        self._journal = Journal(path, "labels", "labels_version", FORMAT_VERSION)
        self.by_key: dict[str, Label] = {}
        self._key_by_file: dict[str, str] = {}
        self._is_compact = True
        for fields in self._journal.read():
            try:
                key, file = fields["key"], fields["file"]
                self._is_compact &= file not in self._key_by_file
                self._index_label(key, file, _parse_label(fields))
            except (KeyError, TypeError, ValueError):
                raise SatlpaError(f"{path}: one of its labels is damaged") from None

    @classmethod
    def open_existing(cls, path: Location) -> "LabelsFile":
        """The labels at `path`, which must exist."""
        if not os.path.isfile(path):
            raise SatlpaError(f"{path}: no such labels file: 'satlpa label -o' writes one")
        return cls(path)

    def add(self, key: str, file: str, label: Label) -> None:
        """Append `label` under `key` and `file` at once, so that it survives a kill."""
        if (
            not label.asked
            and (earlier := self.by_key.get(key))
            and "status" not in earlier.unknown
        ):
            label = earlier  # It says at least as much.
        if self._key_by_file.get(file) == key and self.by_key[key] == label:
            return
        self._is_compact &= file not in self._key_by_file and self.by_key.get(key, label) == label
        self._index_label(key, file, label)
        self._journal.append({"key": key, "file": file} | label.fields())

    def compact_file(self) -> None:
        """Leave one line for each file. The label of a file's former contents loses its name."""
        if self._journal.has_truncated_lines or not self._is_compact:
            self._journal.replace(self._iterate_records())
        self._is_compact = True

    def _iterate_records(self) -> Iterator[Fields]:
        named = set(self._key_by_file.values())
        unnamed = ((None, key) for key in self.by_key if key not in named)
        for file, key in (*self._key_by_file.items(), *unnamed):
            yield {"key": key, "file": file} | self.by_key[key].fields()

    def _index_label(self, key: str, file: str | None, label: Label) -> None:
        self.by_key[key] = label
        if file is not None:
            self._key_by_file[file] = key


_FIELD_NAMES = [field.name for field in dataclasses.fields(Label)]


def _parse_label(fields: Fields) -> Label:
    values = {name: fields[name] for name in _FIELD_NAMES}
    values["status"] = Status(values["status"])
    values["asked"], values["unknown"] = tuple(values["asked"]), tuple(values["unknown"])
    for name in ("model", "core", "backbone", "optimal_assignment"):
        values[name] = values[name] and list(map(operator.index, values[name]))
    return Label(**values)
