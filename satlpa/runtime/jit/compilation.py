"""A listener that pauses garbage collection and logs a message while numba compiles."""

import gc
import time
from typing import Any

from numba.core import event

from satlpa.common.progress import log

_NOTIFICATION_THRESHOLD_SECONDS = 2.0


class CompilationListener(event.Listener):
    """Tracks numba's nested compilations, and logs once if their total time is noticeable.

    Compilation allocates millions of objects, and garbage collection would add a seventh to its
    time.
    """

    def __init__(self) -> None:
        self.has_notified = False
        self._depth, self._seconds, self._last_event_time = 0, 0.0, 0.0
        self._was_collecting = False

    def on_start(self, _: Any) -> None:
        if self._depth == 0:
            self._was_collecting = gc.isenabled()
            gc.disable()
        self._update_depth(1)

    def on_end(self, _: Any) -> None:
        self._update_depth(-1)
        if self._depth == 0 and self._was_collecting:
            gc.enable()

    def _update_depth(self, change: int) -> None:
        now = time.perf_counter()
        self._seconds += (now - self._last_event_time) * (self._depth > 0)
        self._depth, self._last_event_time = self._depth + change, now
        if self._seconds > _NOTIFICATION_THRESHOLD_SECONDS and not self.has_notified:
            self.has_notified = True
            log.info("compiling kernels for their first use; later runs start faster")


compilation_listener = CompilationListener()
event.register("numba:compile", compilation_listener)
