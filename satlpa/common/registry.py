"""Lists of solvers, strategies, augmentations, models and families, by name.

A registry holds what the command line must know of each entry, and says where its code is. That
code is imported only when it is used, so `--help` stays quick.
"""

import functools
import importlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NoReturn

from satlpa.common.errors import UsageError


@functools.cache
def import_target(target: str) -> Any:
    """Import and return the object that `target`, in the form `module:name`, refers to."""
    module, _, name = target.partition(":")
    return getattr(importlib.import_module(module), name)


@dataclass(frozen=True)
class Entry:
    """One entry of a registry. Subclasses add their own fields."""

    target: str
    """The class or function, as `module:name`."""

    def load(self) -> Any:
        """Import the class or function."""
        return import_target(self.target)


class Registry[Kind: Entry](dict[str, Kind]):
    """Entries by name. An unknown name raises a `UsageError` that lists the valid names."""

    def __init__(self, noun: str, entries: Mapping[str, Kind]) -> None:
        super().__init__(entries)
        self.noun = noun

    def check(self, name: str) -> None:
        """Raise `UsageError` if `name` is not registered."""
        if name not in self:
            self.__missing__(name)

    def __missing__(self, name: str) -> NoReturn:
        raise UsageError(f"the {self.noun} must be one of {', '.join(self)}, not {name!r}")

    def filter_entries(self, noun: str, predicate: Callable[[Kind], bool]) -> "Registry[Kind]":
        """Return the entries that satisfy `predicate`. Error messages call them `noun`."""
        return Registry(noun, {name: entry for name, entry in self.items() if predicate(entry)})
