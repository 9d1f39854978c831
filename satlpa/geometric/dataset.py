"""A data set over formula files, with their labels."""

from collections.abc import Callable, Iterable
from typing import Any

from torch_geometric.data import Data, Dataset

from satlpa.common.errors import SatlpaError
from satlpa.common.progress import log
from satlpa.formats.labels import Label, LabelsFile, compute_label_key
from satlpa.formats.reader import read_formula
from satlpa.formats.solution import Status
from satlpa.formula.cache import FormulaCache
from satlpa.formula.formula import Formula
from satlpa.geometric.graph import VARIABLE_CLAUSE, check_kind, compute_graph_attributes, to_graph
from satlpa.geometric.labels import LabelledGraph, create_label_tensors
from satlpa.geometric.transforms import Augment
from satlpa.runtime.files.inputs import find_inputs
from satlpa.runtime.files.streams import Location


class FormulaDataset(Dataset):
    """Graphs of formula files, which are read on demand.

    Args:
        paths: Files or directories.
        transform: Applied to each graph when it is loaded, such as `Augment`.
        format: The value of `--format`. None detects it for each file.
        kind: As in `to_graph`.
        labels: A file from `satlpa label`. With it, each graph is a `LabelledGraph`.
        partly_labelled: Give NaN labels to a formula that `labels` lacks, and raise no error.
    """

    def __init__(
        self,
        paths: Location | Iterable[Location],
        transform: Callable[[Data], Any] | None = None,
        format: str | None = None,
        *,
        kind: str = VARIABLE_CLAUSE,
        labels: Location | None = None,
        partly_labelled: bool = False,
    ) -> None:
        super().__init__(transform=transform)
        check_kind(kind)
        self.paths = [entry.path for entry in find_inputs(paths)]
        self._format, self._kind, self._cache = format, kind, FormulaCache[Formula]()
        self._labels = None if labels is None else LabelsFile.open_existing(labels).by_key
        self._default_label = Label() if partly_labelled else None
        stored_labels = (self._labels or {}).values()
        self._optional_fields = {name for label in stored_labels for name in label.asked}
        if undecided_count := sum(label.status == Status.UNKNOWN for label in stored_labels):
            log.warning("%s: %d formulas are undecided, so their y is NaN", labels, undecided_count)

    def len(self) -> int:
        """The number of files."""
        return len(self.paths)

    def get(self, idx: int) -> Data:
        """Return the graph of the file with index `idx`, before the transform."""
        formula, kind = self._load_formula(idx), self._kind
        if self._labels is None:
            return to_graph(formula, kind)
        if (label := self._labels.get(compute_label_key(formula), self._default_label)) is None:
            raise SatlpaError(
                f"{self.paths[idx]}: the labels file has no label for this formula, which may have "
                "changed: run 'satlpa label' again, or give partly_labelled=True"
            )
        tensors = create_label_tensors(
            formula, kind, label.to_formula_indices(formula), self._optional_fields
        )
        return LabelledGraph(**compute_graph_attributes(formula, kind), **tensors)

    def __getitem__(self, idx: Any) -> Any:
        # Building only the augmented graph saves time, unless a subclass adds to either step.
        is_unmodified = type(self).get is FormulaDataset.get and type(self.transform) is Augment
        if is_unmodified and self._labels is None and isinstance(idx, int):
            return self.transform.create_graph(self._load_formula(self.indices()[idx]), self._kind)
        return super().__getitem__(idx)

    def _load_formula(self, idx: int) -> Formula:
        return self._cache.get(self.paths[idx], lambda: read_formula(self.paths[idx], self._format))
