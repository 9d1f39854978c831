"""Importing code from outside satlpa: a user's module, or an installed package's entry point."""

import importlib.util
import os
import sys
from types import ModuleType

from satlpa.common.errors import SatlpaError
from satlpa.common.seeds import derive_seed

MODEL_GROUP, SOLVER_GROUP = "satlpa.models", "satlpa.solvers"
"""The entry point groups."""
PYTHON_PREFIX = "py:"
"""Marks a `module:name` target in a command-line option."""


def find_entry_points(group: str) -> dict[str, str]:
    """Map the name of each entry point in `group` to its `module:name`, without importing it."""
    from importlib.metadata import entry_points

    return {point.name: f"{point.module}:{point.attr}" for point in entry_points(group=group)}


def load_module(name: str) -> ModuleType:
    """Import the module `name`, which is a path if it ends in `.py`.

    The working directory, or the directory of that path, is appended to `sys.path`.
    """
    path = os.path.abspath(name)
    directory = os.path.dirname(path) if name.endswith(".py") else os.getcwd()
    if directory not in sys.path:
        sys.path.append(directory)
    try:
        return _load_file(path) if name.endswith(".py") else importlib.import_module(name)
    except Exception as error:
        raise SatlpaError(f"cannot load {name}: {type(error).__name__}: {error}") from None


def _load_file(path: str) -> ModuleType:
    key = f"satlpa_plugin_{derive_seed(0, path):x}"  # Two files may have the same name.
    if key not in sys.modules:
        spec = importlib.util.spec_from_file_location(key, path)
        assert spec and spec.loader
        sys.modules[key] = importlib.util.module_from_spec(spec)
        try:
            spec.loader.exec_module(sys.modules[key])
        except BaseException:
            del sys.modules[key]
            raise
    return sys.modules[key]
