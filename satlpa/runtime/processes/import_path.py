"""Keeping files in the working directory from shadowing the modules of a child process."""

import os
import sys
from importlib.machinery import PathFinder


def get_import_path() -> list[str]:
    """Return `sys.path` for a child, with any entry for the working directory moved to the end.

    The order stays if a module that this process has from there would be replaced by another.
    """
    entries, directory = [os.path.abspath(entry) for entry in sys.path], os.getcwd()
    local = [entry for entry in entries if os.path.realpath(entry) == directory]
    others = [entry for entry in entries if entry not in local]
    for name, module in sys.modules.copy().items() if local else ():
        file = getattr(module, "__dict__", {}).get("__file__")
        files = [f"{entry}/{name}{end}" for entry in local for end in (".py", "/__init__.py")]
        if file in files and PathFinder.find_spec(name, others):
            return entries
    return others + local
