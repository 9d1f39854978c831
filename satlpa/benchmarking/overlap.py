"""Finding the formulas of a bench that a row's checkpoint was trained on."""

import os
from collections.abc import Mapping, Sequence

from satlpa.api.checkpoints import resolve_checkpoint_path
from satlpa.api.choices import CheckpointSolverSpec
from satlpa.benchmarking.rows import Row
from satlpa.benchmarking.runner import Entry
from satlpa.common.progress import log
from satlpa.training.checkpoint import Checkpoint
from satlpa.training.seen import TrainingFingerprints

Overlaps = dict[tuple[str, str], list[str]]
"""By the row's name and the data set's, the files that are not held out from that row."""


def find_overlaps(rows: Sequence[Row], sets: Mapping[str, Sequence[Entry]]) -> Overlaps:
    """Log and return the files in `sets` that the checkpoints of `rows` were trained on."""
    overlaps = {}
    for row in rows:
        if not isinstance(solver := row.request.solver, CheckpointSolverSpec):
            continue
        seen = TrainingFingerprints(
            Checkpoint.load_weights(resolve_checkpoint_path(solver.checkpoint, solver.model)).recipe
        )
        for data, entries in sets.items():
            if files := [entry.path for entry in entries if seen.contains_any(entry.fingerprints)]:
                overlaps[row.name, data] = files
                # Unless it is a path, a name such as "4 files" would read as part of the text.
                where = data if os.path.isdir(data) else f"the data set {data!r}"
                log.warning(
                    "the checkpoint of the row %r was trained on %d of the %d formulas of %s "
                    "(such as %s), or on relatives of them, so its results there may look too good",
                    *(row.name, len(files), len(entries), where, files[0]),
                )
    return overlaps
