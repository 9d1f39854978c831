"""The line on a terminal that shows the cost, the lower bound and the time of a running search."""

import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from satlpa.search.state import SearchState

_MIN_SECONDS = 0.3
"""A search that ends sooner shows no line."""
_ERASE_LINE = "\r\x1b[K"


class StatusLine:
    """Writes to standard error, and only if that is a terminal."""

    def __init__(self) -> None:
        self.state: SearchState | None = None
        """The search to show, once it has begun."""
        self._is_enabled, self._text = sys.stderr.isatty(), ""

    def draw_line(self, cost: int | None) -> None:
        """Show `cost`, which is None without a feasible assignment, with the figures of `state`."""
        if not self._is_enabled or self.state is None or self.state.seconds < _MIN_SECONDS:
            return
        bound = self.state.written_lower_bound
        text = "no feasible assignment yet" if cost is None else f"cost {cost}"
        text += "" if bound is None else f", lower bound {bound}"
        self._replace_text(f"{text}, {self.state.seconds:.1f} s")

    def erase_line(self) -> None:
        """Remove the line, so that other output can take its row."""
        self._replace_text("")

    def _replace_text(self, text: str) -> None:
        if text != self._text:
            self._text = text
            sys.stderr.write(_ERASE_LINE + text)
            sys.stderr.flush()
