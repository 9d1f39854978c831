"""Printing one line per input, and checking for outputs of earlier runs."""

import json
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from satlpa.common.errors import SatlpaError
from satlpa.common.progress import log
from satlpa.runtime.processes.workers import Failure

_NUMBERED_NAME = re.compile(r"(.*(?:-(?=\d{4})|\.aug))\d+\.(?:cnf|wcnf|dimacs|map)(?:\.\w+)*", re.I)
"""A name from `generate --count` or `augment --copies`. The group is what its series shares."""
_HEADER_BYTE_COUNT = 4096


def print_line(text: str) -> None:
    """Print `text` and flush, so that the next stage of a pipeline can read it at once."""
    sys.stdout.write(text + "\n")
    sys.stdout.flush()


def print_json(record: dict[str, Any]) -> None:
    """Print `record` as one line of JSON."""
    print_line(json.dumps(record))


def report_outcomes[Value](
    outcomes: Iterable[Value | Failure], show: Callable[[Value], object]
) -> int:
    """Pass each result in `outcomes` to `show`, log each failure, and return the exit code."""
    exit_code = 0
    for outcome in outcomes:
        if isinstance(outcome, Failure):
            log.error("%s", outcome.message)
            exit_code = 1
        else:
            show(outcome)
    return exit_code


def is_directory(output: str | None) -> bool:
    """Whether `output`, the value of `-o`, is a directory or ends with a path separator."""
    return output is not None and (output.endswith(os.sep) or os.path.isdir(output))


def check_targets(targets: Iterable[str], force: bool) -> None:
    """Raise `SatlpaError` if a path in `targets` is repeated, or exists without `force`."""
    seen = set()
    for target in targets:
        if target in seen:
            raise SatlpaError(f"two inputs would both be written to {target}")
        if not force and os.path.lexists(target):
            raise SatlpaError(f"{target} exists: use --force to replace it")
        seen.add(target)


def annotate_stale_targets[Value](
    outcomes: Iterable[Value | Failure], targets: Iterable[str]
) -> Iterator[Value | Failure]:
    """Yield `outcomes`. A failure says so if its path in `targets` still holds an old file."""
    for outcome, target in zip(outcomes, targets, strict=True):
        if isinstance(outcome, Failure) and os.path.isfile(target):
            directory = os.path.dirname(target) or os.curdir
            yield Failure(f"{outcome.message} (files of an earlier run remain in {directory})")
        else:
            yield outcome


def check_directory_status(
    directory: str, targets: Sequence[str], only: str | None, force: bool
) -> None:
    """Check that the formulas in `directory`, other than `targets`, match `--only only`.

    A mismatch is an error with `force`. Otherwise it is a warning, since a mix may be intended.
    """
    from satlpa.runtime.files.inputs import split_name

    if only is None or not os.path.isdir(directory):
        return
    names = (name for name in os.listdir(directory) if split_name(name)[1] and name[0] != ".")
    for path in sorted({os.path.join(directory, name) for name in names}.difference(targets)):
        if os.path.isfile(path) and not _has_only_comment(only, path):
            cause = f"{path} would stay among these formulas, but was not made with --only {only}"
            if force:
                raise SatlpaError(f"{cause}: remove such files, or name another directory")
            log.warning("%s", cause)
            return


def _has_only_comment(only: str, path: str) -> bool:
    """Whether the file `path` starts with the comment of `generate --only only`."""
    from satlpa.runtime.files.streams import open_input

    try:
        with open_input(path) as stream:
            header = stream.read(_HEADER_BYTE_COUNT)
    except SatlpaError:
        return False
    comment = rf"^c satlpa generate .*, only {only}\s*$"
    return re.search(comment.encode(), header, re.MULTILINE) is not None


def check_no_leftovers(targets: Iterable[str]) -> None:
    """Raise `SatlpaError` if old files of the same numbered series as `targets` would remain."""

    def get_series(name: str) -> str | None:
        match = _NUMBERED_NAME.fullmatch(name)
        return match[1] if match else None

    names_by_directory: dict[str, set[str]] = {}
    for directory, name in map(os.path.split, targets):
        names_by_directory.setdefault(directory, set()).add(name)
    for directory, names in names_by_directory.items():
        own_series = set(map(get_series, names)) - {None}
        present = os.listdir(directory) if os.path.isdir(directory) else []
        if leftover_names := [
            name for name in present if name not in names and get_series(name) in own_series
        ]:
            others = f" and {len(leftover_names) - 1} more" if len(leftover_names) > 1 else ""
            raise SatlpaError(
                f"{os.path.join(directory, min(leftover_names))}{others} would be left from an "
                "earlier run: remove that run's files, or name another directory"
            )
