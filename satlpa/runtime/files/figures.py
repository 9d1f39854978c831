"""Creating and saving plots, and escaping user-supplied text in them."""

import os
import warnings
from typing import TYPE_CHECKING

from satlpa.common.errors import escape_control_characters, require
from satlpa.common.progress import log
from satlpa.runtime.files.streams import Location, open_output

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FORMATS = ("png", "svg", "pdf")


def get_image_format(path: Location) -> str:
    """Return the image format that the suffix of `path` selects."""
    suffix = os.path.splitext(path)[1].lower()[1:]
    require(suffix in FORMATS, f"{os.fspath(path)}: a plot must be one of {', '.join(FORMATS)}")
    return suffix


def create_figure(width: float, height: float) -> "Figure":
    """Return a figure of `width` by `height` inches, which needs no display."""
    from matplotlib.figure import Figure

    return Figure((width, height), layout="constrained")


def escape_label(text: str) -> str:
    """Escape `text`, so that matplotlib neither parses it as math nor omits it from a legend."""
    text = escape_control_characters(text).replace("$", r"\$")
    return f" {text}" if text.startswith("_") else text


def save_figure(figure: "Figure", path: Location) -> None:
    """Write `figure` to `path` atomically."""
    from matplotlib import rc_context

    # Publishers refuse the Type 3 fonts that a PDF has by default.
    with rc_context({"pdf.fonttype": 42}), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        with open_output(path) as stream:
            figure.savefig(stream, format=get_image_format(path), dpi=130)
    # matplotlib warns once for each character that it cannot draw.
    for message in dict.fromkeys(
        "the font lacks some characters of the names" if "Glyph" in text else text
        for text in (str(w.message) for w in caught if w.category is UserWarning)
    ):
        log.warning(
            "%s: %s", escape_control_characters(os.fspath(path)), escape_control_characters(message)
        )
