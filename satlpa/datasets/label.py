"""Labelling formulas and files, and resuming from a labels file."""

import functools
import os
import uuid
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple, cast

from satlpa.common.errors import SatlpaError, add_error_context, require
from satlpa.common.progress import log
from satlpa.datasets.labelling import label_formula
from satlpa.datasets.settings import LabelOptions
from satlpa.formats.labels import Label, LabelsFile, compute_label_key
from satlpa.formats.reader import read_problem
from satlpa.formula.constraint_model import Problem, as_problem, is_problem
from satlpa.runtime.files.inputs import find_inputs
from satlpa.runtime.files.outputs import check_outputs
from satlpa.runtime.files.streams import STANDARD_STREAM, Location, get_display_name
from satlpa.runtime.processes.workers import Failure, Jobs, map_inputs


class LabelledFile(NamedTuple):
    """A file's label, and whether all of it came from the labels file."""

    file: str
    key: str
    label: Label
    reused: bool


def label(
    formulas: Problem | Location | Iterable[Location],
    output: Location | None = None,
    *,
    core: bool = False,
    minimal: bool = False,
    backbone: bool = False,
    optimum: bool = False,
    time_limit: float = LabelOptions.time_limit,
    format: str | None = None,
    jobs: Jobs = 1,
) -> Any:
    """A `Label` for one problem or, for paths, a dictionary from each file to its label.

    Args:
        formulas: A formula, a constraint model, or files and directories.
        output: A labels file to resume from and add to.
        core: Find an unsatisfiable subset, as indices into the file or the given problem.
        minimal: Make that core minimal.
        backbone: Find the literals that are true in every model.
        optimum: Find the least cost, and an assignment that has it.
        time_limit: The seconds for each formula.
        format: As for `satlpa.read`.
        jobs: The number of processes, or the address of a Dask scheduler.

    >>> from satlpa import Formula
    >>> label(Formula.from_clauses([[1], [2], [-1]]), minimal=True).core
    [0, 2]
    """
    label_options = LabelOptions(core, minimal, backbone, optimum, time_limit)
    if is_problem(formulas):
        require(output is None, "a labels file is for files: satlpa.write saves a formula to one")
        return label_formula(as_problem(formulas), label_options)
    outcomes = list(label_files(cast(Location, formulas), output, label_options, format, jobs))
    for outcome in outcomes:
        if isinstance(outcome, Failure):
            raise SatlpaError(outcome.message)
    return {each.file: each.label for each in outcomes if isinstance(each, LabelledFile)}


def label_files(
    paths: Location | Iterable[Location],
    output: Location | None,
    label_options: LabelOptions,
    format: str | None,
    jobs: Jobs,
) -> Iterator[LabelledFile | Failure]:
    """Yield each file's label, in order, once it is stored in the labels file `output`."""
    inputs = find_inputs(paths)
    require(output != STANDARD_STREAM, "labels need a file of their own: --json prints them")
    check_outputs(inputs, output)
    stored = None if output is None else _LabelsFileKey(os.fspath(output), uuid.uuid4().hex)
    store = stored and _open_labels_file(stored)
    work = functools.partial(_label_file, label_options, format, stored)
    summaries = []
    try:
        for outcome in map_inputs(work, [entry.path for entry in inputs], jobs):
            if isinstance(outcome, LabelledFile):
                summaries.append((outcome.label.status, outcome.label.unknown, outcome.reused))
                if store:
                    store.add(outcome.key, outcome.file, outcome.label)
            yield outcome
    finally:
        _open_labels_file.cache_clear()
    if store:
        store.compact_file()
    _log_summary(summaries, label_options, store is not None)


class _LabelsFileKey(NamedTuple):
    """A labels file, which each process reads once for each command."""

    path: str
    command: str


@functools.lru_cache(maxsize=1)
def _open_labels_file(stored: _LabelsFileKey) -> LabelsFile:
    return LabelsFile(stored.path)


def _label_file(
    label_options: LabelOptions, format: str | None, stored: _LabelsFileKey | None, path: str
) -> LabelledFile:
    formula = read_problem(path, format)
    key = compute_label_key(formula)
    known = stored and _open_labels_file(stored).by_key.get(key)
    with add_error_context(get_display_name(path)):
        found = label_formula(formula, label_options, known and known.to_formula_indices(formula))
    found = found.to_file_indices(formula)
    return LabelledFile(path, key, found, found == known and not found.unknown)


def _log_summary(
    summaries: Sequence[tuple[str, tuple[str, ...], bool]],
    label_options: LabelOptions,
    stored: bool,
) -> None:
    if stored:
        statuses = [status.lower() for status, _, _ in summaries]
        counts = ", ".join(f"{statuses.count(s)} {s}" for s in sorted(set(statuses)))
        log.info(
            "%s; reused %d of %d",
            counts or "no labels",
            sum(r for *_, r in summaries),
            len(summaries),
        )
    asked = {"status", *label_options.fields}
    if missing_fields := [
        asked.intersection(names) for _, names, _ in summaries if asked.intersection(names)
    ]:
        message = "%d of %d labels lack something after %g s (%s): raise --time-limit"
        names = ", ".join(sorted(set[str]().union(*missing_fields)))
        log.warning(message, len(missing_fields), len(summaries), label_options.time_limit, names)
