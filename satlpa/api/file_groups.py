"""Searching many files: small ones form groups that share batches."""

import os
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from satlpa.formats.reader import read_problem
from satlpa.formula.constraint_model import Problem
from satlpa.runtime.processes.workers import Failure, Jobs, call_or_fail, map_inputs
from satlpa.search.result import Result

Searcher = Callable[[Sequence[Problem]], list[Result]]

_BYTES_PER_FILE = 26_000
"""A group holds fewer files if they are larger than this on average."""


def group_paths(paths: Sequence[str], max_group_size: int) -> Iterator[list[str]]:
    """Yield consecutive `paths`, up to `max_group_size` at a time, whatever the worker count."""
    group: list[str] = []
    total_bytes = 0
    for path in paths:
        size = os.path.getsize(path) if os.path.isfile(path) else 0
        if group and (
            len(group) == max_group_size or total_bytes + size > max_group_size * _BYTES_PER_FILE
        ):
            yield group
            group, total_bytes = [], 0
        group.append(path)
        total_bytes += size
    if group:
        yield group


def search_files(
    searcher: Searcher,
    paths: Sequence[str],
    max_group_size: int,
    format: str | None,
    jobs: Jobs,
    stop: Callable[[], bool],
) -> Iterator[tuple[str, Result | Failure]]:
    """Yield each file with its result, in order.

    Args:
        searcher: Searches one group of problems.
        paths: The files.
        max_group_size: The largest number of files in a group.
        format: As for `read`.
        jobs: Where the groups are searched.
        stop: Polled after each group.
    """
    groups = list(group_paths(paths, max_group_size))
    outcomes = map_inputs(partial(_search_group, searcher, format), groups, jobs, unit="batch")
    for group, results in zip(groups, outcomes, strict=True):
        if isinstance(results, Failure):
            results = [Failure(f"{path}: {results.message}") for path in group]
        yield from zip(group, results, strict=True)
        if stop():
            return


def _search_group(
    searcher: Searcher, format: str | None, paths: list[str]
) -> list[Result | Failure]:
    loaded = [call_or_fail(partial(read_problem, format=format), path) for path in paths]
    results = iter(searcher([entry for entry in loaded if not isinstance(entry, Failure)]))
    return [entry if isinstance(entry, Failure) else next(results) for entry in loaded]
