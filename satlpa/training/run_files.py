"""The three files of a run: its checkpoint, its resume file and its log."""

import os
from collections.abc import Iterable

from satlpa.runtime.files.streams import open_output
from satlpa.training.checkpoint import Checkpoint


class RunFiles:
    """Writes the files of the checkpoint `output`. Existing ones need `allow_overwrite` first."""

    def __init__(self, output: str) -> None:
        self.checkpoint, self.resume, self.log = output, f"{output}.resume", f"{output}.log.csv"
        self.preserves_previous_run = os.path.exists(output)
        """Whether the files still hold an earlier run, so that `write` does nothing."""
        self._last_written: Checkpoint | None = None

    def allow_overwrite(self) -> None:
        """Let `write` overwrite the files of an earlier run."""
        self.preserves_previous_run = False

    def write(
        self, best: Checkpoint | None, state: Checkpoint, curve: Iterable[dict[str, float]]
    ) -> None:
        """Write `best`, `curve` and `state`, in that order: `state` refers to `best` on disk."""
        if self.preserves_previous_run:
            return
        if best is not None and best is not self._last_written:
            best.save(self.checkpoint)
            self._last_written = best
        with open_output(self.log) as stream:
            stream.write(b"update,seconds,loss,validation\n")
            for row in curve:
                stream.write(b"%d,%.1f,%.6g,%.6g\n" % tuple(row.values()))
        state.save(self.resume)
