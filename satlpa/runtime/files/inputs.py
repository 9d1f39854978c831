"""Expanding the paths that a user names to formula files."""

import os
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from satlpa.common.errors import SatlpaError, require
from satlpa.common.progress import log
from satlpa.runtime.files.compression import COMPRESSIONS, is_archive
from satlpa.runtime.files.streams import STANDARD_STREAM, Location

_SUFFIX = re.compile(
    rf"\.(w?cnf[+p]?|dimacs|opb|knf)(\.({'|'.join(COMPRESSIONS)}))?$", re.IGNORECASE
)
_COMPRESSED = re.compile(rf"(.*)\.({'|'.join(COMPRESSIONS)})", re.IGNORECASE)


class Input(NamedTuple):
    """A formula file's `path`, and its path `relative` to the directory that was searched."""

    path: str
    relative: str


def split_name(name: str) -> tuple[str, str]:
    """Split `name` before its formula suffix. The suffix is empty if there is none.

    >>> split_name("uf50/a.b.cnf.xz")
    ('uf50/a.b', '.cnf.xz')
    """
    match = _SUFFIX.search(name)
    return (name[: match.start()], match[0]) if match else (name, "")


def to_path_list(paths: Location | Iterable[Location]) -> list[str]:
    """Return `paths`, which is one path or an iterable of paths, as a list of strings."""
    listed = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
    named = all(isinstance(path, str | os.PathLike) for path in listed)
    require(named, "files or directories are needed here: satlpa.write saves a formula to one")
    return [os.fspath(path) for path in listed]


def find_inputs(paths: Location | Iterable[Location], warn: bool = True) -> list[Input]:
    """Expand the directories in `paths`, in sorted order. No path means standard input.

    If `warn` is set, log the archives and the compressed files of unknown content that are skipped.
    """
    inputs = []
    for path in to_path_list(paths) or [STANDARD_STREAM]:
        if path == STANDARD_STREAM:
            inputs.append(Input(path, "stdin.cnf"))
        elif os.path.isdir(path):
            inputs += [
                Input(os.path.join(path, name), name) for name in _list_formula_files(path, warn)
            ]
        else:
            inputs.append(Input(path, os.path.basename(path)))
    return inputs


def _list_formula_files(directory: str, warn: bool) -> list[str]:
    names = sorted(_walk_files(directory, (os.path.realpath(directory),)))
    formulas = [name for name in names if _SUFFIX.search(name)]
    archives = [os.path.join(directory, name) for name in names if is_archive(name)]
    if archives and not formulas:
        raise SatlpaError(f"{archives[0]}: this is an archive: unpack it first")
    if not formulas:
        raise SatlpaError(
            f"{directory}: no .cnf, .wcnf, .dimacs, .opb or .knf file in this directory"
        )
    unknown_files = [os.path.join(directory, name) for name in names if _has_unknown_content(name)]
    for paths, cause in (
        (archives, "an archive is not read: unpack it first"),
        (unknown_files, "not read, since its name has no .cnf, .wcnf, .dimacs, .opb or .knf"),
    ):
        if paths and warn:
            others = f" (and {len(paths) - 1} more)" if len(paths) > 1 else ""
            log.warning("%s%s: %s", paths[0], others, cause)
    return formulas


def _has_unknown_content(name: str) -> bool:
    """Whether `name` is compressed and has no inner suffix, unlike `f.cnf.gz` or `f.drat.gz`."""
    match = _COMPRESSED.fullmatch(name)
    return match is not None and not os.path.splitext(match[1])[1][1:].isalpha()


def _walk_files(directory: str, ancestors: tuple[str, ...], prefix: str = "") -> Iterator[str]:
    with os.scandir(directory) as entries:
        for entry in entries:
            if entry.name.startswith("."):
                continue
            if entry.is_dir():
                if (
                    real := os.path.realpath(entry.path)
                ) not in ancestors:  # A link may lead back up.
                    yield from _walk_files(
                        entry.path, (*ancestors, real), prefix + entry.name + os.sep
                    )
            else:
                yield prefix + entry.name
