"""Which files hold the same problem, or one derived from it, so that a split keeps them together.

Each file has some source keys, and files that share a key have one source. A file's keys do not
depend on which other files have been read, so a large data set can be checked as it is read.
"""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from satlpa.analysis.ancestry import Originals
from satlpa.analysis.isomorphism import compute_invariant_hash
from satlpa.formats.origin import COPY_NOTE, SOURCE_NOTE, parse_origins
from satlpa.formula.constraint_model import ConstraintModel, Problem
from satlpa.formula.formula import AUGMENT_NOTE, Formula
from satlpa.formula.hashing import compute_order_free_hashes
from satlpa.formula.overlap import compute_clause_hashes
from satlpa.runtime.files.inputs import split_name

SourceKeys = frozenset[str]

_COPY_NUMBER = re.compile(r"(\.aug\d+)+$")
_MAX_CANDIDATE_COUNT = 32
"""A copy is compared, clause by clause, with at most this many files that have its name."""
_MIN_SHARED_FRACTION = 0.1
"""If a copy has less than this fraction of its clauses from any file, they may match by chance."""


def get_original_name(path: str) -> str:
    """The name in `path` without its directory, its suffix, and what `augment --copies` adds.

    >>> get_original_name("a/f.aug12.cnf"), get_original_name("b/f.cnf.xz")
    ('f', 'f')
    """
    return _COPY_NUMBER.sub("", _get_stem(path))


class Sources:
    """Finds the source keys of the files in `paths`. `load` reads one, or returns None if it fails.

    These share a key: problems that are equal up to the order of the constraints and a renaming of
    the variables, the twins of `sr`, formulas that a family drew with one seed and index, and
    derived copies with their original and with each other. A copy is traced by the comments that
    satlpa wrote, or else by its name, or else by its clauses. Where several files of its name may
    be its original, it is joined to all that its clauses do not rule out.
    """

    def __init__(self, paths: Sequence[str], load: Callable[[str], Problem | None]) -> None:
        self._paths, self._load = paths, load
        self._originals: dict[str, tuple[list[str], SourceKeys]] = {}

    def compute_keys(self, path: str, problem: Problem) -> SourceKeys:
        """The source keys of the file `path`, which holds `problem`."""
        keys = compute_source_keys(problem)
        if (invariant := compute_invariant_hash(problem)) is not None:
            keys |= {f"structure {invariant:016x}"}
        if isinstance(problem, Formula) and _is_copy(path, problem):
            return (
                keys
                if has_stated_source(problem.comments)
                else keys | self._trace_copy(path, problem)
            )
        return keys

    def _trace_copy(self, path: str, copy: Formula) -> SourceKeys:
        """The keys of the originals of `copy`, whose comments do not state its source."""
        name = get_original_name(path)
        originals, inherited = list[str](), SourceKeys()
        if len(self._paths_by_name.get(name, ())) > _MAX_CANDIDATE_COUNT:
            # `augment` keeps the names of subdirectories.
            originals, inherited = self._find_originals(_get_qualified_name(path))
        if not originals:
            originals, inherited = self._find_originals(name)
        if not originals:
            original = self._content_index.find_original(copy)
            return (SourceKeys() if original is None else compute_source_keys(original)) | {
                f"copy of {name}"
            }
        if 1 < len(originals) <= _MAX_CANDIDATE_COUNT:
            candidates = [f for f in map(self._load_original, originals) if f is not None]
            return SourceKeys().union(
                *map(compute_source_keys, _select_likely_originals(copy, candidates))
            )
        return inherited

    @cached_property
    def _paths_by_name(self) -> dict[str, list[str]]:
        """The files that are not named as copies, under "name" and under "directory/name"."""
        paths_by_name = defaultdict(list)
        for path in self._paths:
            if (name := _get_stem(path)) == get_original_name(path):
                paths_by_name[name].append(path)
                paths_by_name[_get_qualified_name(path)].append(path)
        return paths_by_name

    @cached_property
    def _content_index(self) -> Originals:
        paths = (path for path in self._paths if _get_stem(path) == get_original_name(path))
        return Originals(paths, self._load_original)

    def _load_original(self, path: str) -> Formula | None:
        formula = self._load(path)
        return formula if isinstance(formula, Formula) and not _is_copy(path, formula) else None

    def _find_originals(self, name: str) -> tuple[list[str], SourceKeys]:
        """The files with `name` that are not copies themselves, and all their keys."""
        if name not in self._originals:
            paths, keys = [], set[str]()
            for path in self._paths_by_name.get(name, ()):
                if (formula := self._load_original(path)) is not None:
                    paths.append(path)
                    keys |= compute_source_keys(formula)
            self._originals[name] = paths, SourceKeys(keys)
        return self._originals[name]


@dataclass(eq=False)
class Group:
    """The indices of the files of one source, and all their source keys."""

    files: list[int] = field(default_factory=list)
    source_keys: set[str] = field(default_factory=set)


class Groups:
    """Collects files into groups, which merge when a file shares keys with several of them.

    >>> groups = Groups()
    >>> for index, keys in enumerate(["a", "b", "c", "ac"]):
    ...     groups.add(index, frozenset(keys))
    >>> [sorted(group.files) for group in groups.list_groups()]
    [[0, 2, 3], [1]]
    """

    def __init__(self) -> None:
        self._groups: set[Group] = set()
        self._group_by_key: dict[str, Group] = {}

    def add(self, file_index: int, keys: SourceKeys) -> None:
        """Put `file_index` with the files that have any of `keys`."""
        related = {self._group_by_key[key] for key in keys if key in self._group_by_key}
        largest = max(related, key=lambda group: len(group.files), default=Group())
        for group in (related - {largest}) | {Group([file_index], set(keys))}:
            largest.files += group.files
            largest.source_keys |= group.source_keys
            self._group_by_key.update(dict.fromkeys(group.source_keys, largest))
        self._groups -= related
        self._groups.add(largest)

    def list_groups(self) -> list[Group]:
        """The groups, in the order of their first files."""
        return sorted(self._groups, key=lambda group: min(group.files))

    def get_sizes(self) -> list[int]:
        """The number of files of each group, in no particular order."""
        return [len(group.files) for group in self._groups]


def compute_source_keys(problem: Problem) -> SourceKeys:
    """The source keys of `problem` that need no other file: from its clauses and its comments.

    The key of twins ignores the signs in the last clause, which is where those of `sr` differ.
    """
    full_hash, twin_hash = _compute_hashes(problem)
    stated_keys = _parse_stated_keys(problem.comments)
    return SourceKeys([f"clauses {full_hash}", f"twins {twin_hash}", *stated_keys])


def format_copy_note(original: Problem) -> str:
    """The comment that ties a derived formula to `original`."""
    return f"{COPY_NOTE} {_compute_hashes(original)[0]}"


def format_source_notes(original: Problem) -> list[str]:
    """Comments that tie a formula to `original` and to the sources that that one states."""
    stated_keys = dict.fromkeys(_parse_stated_keys(original.comments))
    return [*(f"{SOURCE_NOTE} {key}" for key in stated_keys), format_copy_note(original)]


def has_stated_source(comments: Sequence[str]) -> bool:
    """Whether a copy that inherits `comments` can be traced by them."""
    return bool(_parse_stated_keys(comments))


def _get_stem(path: str) -> str:
    return split_name(os.path.basename(path))[0]


def _get_qualified_name(path: str) -> str:
    return f"{os.path.basename(os.path.dirname(path))}/{get_original_name(path)}"


def _is_copy(path: str, formula: Formula) -> bool:
    has_note = any(comment.startswith(AUGMENT_NOTE) for comment in formula.comments)
    return has_note or _get_stem(path) != get_original_name(path)


def _compute_hashes(problem: Problem) -> list[str]:
    if isinstance(problem, ConstraintModel):
        return [problem.digest[:16]] * 2
    weights = problem.weights
    if weights is None or (weights == 1).all():  # `--maxsat` does not make it another formula.
        weights = np.empty(0, np.uint64)
    hashes = compute_order_free_hashes(problem.literals, problem.offsets, weights)
    return [f"{signed % 2**64:016x}" for signed in hashes]


def _parse_stated_keys(comments: Sequence[str]) -> list[str]:
    """A key for each original that `comments` name, and for the draw of `generate`.

    The parameters of the draw do not count. With one seed and index, a formula of 400 clauses is
    the start of the one with 430, and a sparse graph is a subgraph of the denser one.
    """
    notes = (text.rpartition(" ") for text in comments)
    keys = [f"clauses {original}" for prefix, _, original in notes if prefix == COPY_NOTE]
    keys += [text[len(SOURCE_NOTE) + 1 :] for text in comments if text.startswith(SOURCE_NOTE)]
    for family, seed, index, only in parse_origins(comments):
        if family != "g2sat":  # Its comment leaves out the template.
            in_pairs = only == "balanced" or (family == "sr" and not only)
            keys.append(f"draw {family} {seed} {index // 2 if in_pairs else index}")
    return keys


def _select_likely_originals(copy: Formula, candidates: list[Formula]) -> list[Formula]:
    """`candidates` without those that share far fewer clauses with `copy` than another one."""
    clauses = compute_clause_hashes(copy)
    counts = [np.isin(clauses, compute_clause_hashes(candidate)).sum() for candidate in candidates]
    max_count = max(counts, default=0)
    if max_count < _MIN_SHARED_FRACTION * len(copy):
        return candidates
    return [f for f, count in zip(candidates, counts, strict=True) if 2 * count >= max_count]
