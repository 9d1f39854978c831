"""Splitting files into training, validation and test sets, with related formulas in one set."""

import os
import random
import shutil
from collections.abc import Iterable
from typing import NamedTuple

from satlpa.analysis.sources import Groups, Sources
from satlpa.common.errors import SatlpaError, require
from satlpa.common.progress import open_progress_bar
from satlpa.common.seeds import derive_seed
from satlpa.datasets.settings import SplitFractions
from satlpa.formats.labels import Label, LabelsFile, compute_label_key
from satlpa.formats.reader import read_problem
from satlpa.formula.constraint_model import ConstraintModel
from satlpa.generators.families.selection import get_generated_status
from satlpa.runtime.files.inputs import Input, find_inputs, to_path_list
from satlpa.runtime.files.streams import STANDARD_STREAM, Location, name_output_errors
from satlpa.runtime.files.temporary_files import create_temporary_directory


class Split(NamedTuple):
    """The files of each set."""

    train: list[str]
    validation: list[str]
    test: list[str]


class _Source(NamedTuple):
    """Files that must stay together. The split is stratified by `kind`."""

    kind: tuple[str, ...]
    files: list[int]


def split(
    paths: Location | Iterable[Location],
    output: Location | None = None,
    *,
    validation: float = SplitFractions.validation,
    test: float = SplitFractions.test,
    labels: Location | None = None,
    seed: int = 0,
    format: str | None = None,
) -> Split:
    """Split files so that duplicates, twins and augmented copies are all in one set.

    Args:
        paths: Files or directories.
        output: A directory to copy the files into, under train, validation and test. The result
            then names the copies.
        validation: The fraction of the files for the validation set.
        test: The fraction of the files for the test set.
        labels: A labels file, whose statuses stratify the split.
        seed: The seed of the assignment to sets.
        format: As for `satlpa.read`.
    """
    fractions, inputs = SplitFractions(validation, test), _find_distinct_inputs(to_path_list(paths))
    if output is not None:
        _check_output(os.fspath(output))
    known = {} if labels is None else LabelsFile.open_existing(labels).by_key
    sources = _group_sources([entry.path for entry in inputs], known, format)
    subsets = [
        [inputs[file] for file in files] for files in _assign_sources(sources, fractions, seed)
    ]
    if output is None:
        return Split(*([entry.path for entry in subset] for subset in subsets))
    return _copy_sets(subsets, os.fspath(output))


def _find_distinct_inputs(paths: list[str]) -> list[Input]:
    """Each file once. Those from several paths are named from their common directory down."""
    inputs = list({os.path.abspath(entry.path): entry for entry in find_inputs(paths)}.values())
    require(
        STANDARD_STREAM not in (entry.path for entry in inputs),
        "a split needs files or directories",
    )
    if len(paths) == 1:
        return inputs
    common = os.path.commonpath([os.path.dirname(os.path.abspath(e.path)) for e in inputs])
    return [Input(entry.path, os.path.relpath(entry.path, common)) for entry in inputs]


def _check_output(output: str) -> None:
    """The files of an earlier split would be in the wrong sets of this one."""
    require(output != STANDARD_STREAM, f"output must be a directory, not {STANDARD_STREAM!r}")
    if os.path.exists(output) and not os.path.isdir(output):
        raise SatlpaError(f"{output}: this names a file, and a directory is needed")
    for name in Split._fields:
        if os.path.lexists(directory := os.path.join(output, name)):
            raise SatlpaError(f"{directory} exists: remove that split, or name another directory")


def _group_sources(paths: list[str], labels: dict[str, Label], format: str | None) -> list[_Source]:
    """A source's kind is the directories and statuses of its files, as far as those are known."""
    sources, groups, kinds = (
        Sources(paths, lambda path: read_problem(path, format, False)),
        Groups(),
        [],
    )
    with open_progress_bar(len(paths), "file") as advance:
        for index, path in enumerate(paths):
            formula = read_problem(path, format)
            groups.add(index, sources.compute_keys(path, formula))
            label = labels.get(compute_label_key(formula)) if labels else None
            clauses = formula.formula if isinstance(formula, ConstraintModel) else formula
            status = label.status if label else get_generated_status(clauses)
            kinds.append(f"{os.path.dirname(path)} {status}")
            advance(1)
    return [
        _Source(tuple(sorted({kinds[f] for f in g.files})), g.files) for g in groups.list_groups()
    ]


def _assign_sources(
    sources: list[_Source], fractions: SplitFractions, seed: int
) -> list[list[int]]:
    """Kind by kind, assign each of `sources` to the set that is furthest below its fraction."""
    target_fractions = [
        1 - fractions.validation - fractions.test,
        fractions.validation,
        fractions.test,
    ]
    in_use = [subset for subset, fraction in enumerate(target_fractions) if fraction]
    if len(sources) < len(in_use):
        raise SatlpaError(
            f"these files are {len(sources)} unrelated formula(s) and their relatives, "
            f"which is too few for {len(in_use)} sets"
        )
    rng = random.Random(derive_seed(seed, "split"))
    kinds = sorted({source.kind for source in sources})
    ranks = dict(zip(kinds, rng.sample(range(len(kinds)), len(kinds)), strict=True))
    ordered = sorted(rng.sample(sources, len(sources)), key=lambda source: ranks[source.kind])
    subsets: list[list[int]] = [[] for _ in target_fractions]
    for assigned_count, source in enumerate(ordered):
        empty = [subset for subset in in_use if not subsets[subset]]
        eligible = empty if len(empty) == len(ordered) - assigned_count else in_use
        half = len(source.files) / 2
        subsets[min(eligible, key=lambda s: (len(subsets[s]) + half) / target_fractions[s])] += (
            source.files
        )
    return [sorted(subset) for subset in subsets]


def _copy_sets(subsets: list[list[Input]], output: str) -> Split:
    """The directories appear once all files are copied."""
    os.makedirs(output, exist_ok=True)
    with name_output_errors(output), create_temporary_directory(output) as temporary_directory:
        for name, subset in zip(Split._fields, subsets, strict=True):
            for entry in subset:
                (target := temporary_directory / name / entry.relative).parent.mkdir(
                    parents=True, exist_ok=True
                )
                shutil.copyfile(entry.path, target)
        for directory in list(temporary_directory.iterdir()):
            directory.rename(os.path.join(output, directory.name))
    copies = zip(Split._fields, subsets, strict=True)
    return Split(*([os.path.join(output, n, e.relative) for e in subset] for n, subset in copies))
