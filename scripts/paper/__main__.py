"""Write one part of the results: `python -m scripts.paper PART DIRECTORY RESTARTS`."""

import inspect
import sys
from pathlib import Path

from satlpa import SatlpaError
from satlpa.benchmarking.display.tables import save_table
from scripts.paper import claims, figure, tables
from scripts.paper.study import Study

part, directory, restarts = sys.argv[1:]
format_part = getattr({"claims": claims, "figure1": figure}.get(part, tables), f"format_{part}")
try:
    body = format_part(Study(Path(directory), int(restarts)))
except SatlpaError as error:
    sys.exit(f"{part}: {error}")
title = part.capitalize() if part == "claims" else f"{part[:-1].capitalize()} {part[-1]}"
save_table(
    f"## {title}\n\n{inspect.getdoc(format_part)}\n\n{body}\n", Path(directory, f"{part}.md")
)
