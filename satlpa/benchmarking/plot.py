"""A bench as a plot."""

import os
from collections.abc import Iterable, Sequence

from satlpa.benchmarking.measures import validate_measures
from satlpa.benchmarking.plots import KINDS
from satlpa.benchmarking.plots.cactus import draw_cactus_plot
from satlpa.benchmarking.plots.curve import draw_cost_curves
from satlpa.benchmarking.plots.scatter import draw_scatter_plot
from satlpa.benchmarking.report import Report, check_row
from satlpa.common.errors import require
from satlpa.runtime.files.figures import get_image_format, save_figure
from satlpa.runtime.files.streams import Location


def plot(
    report: Report,
    path: Location,
    kind: str | None = None,
    *,
    against: str | None = None,
    measures: str | Iterable[str] = (),
) -> None:
    """Draw `report` to `path`, a PNG, PDF or SVG file. `kind` is "curve", "cactus" or "scatter".

    By default, a file whose name holds "cactus" or "scatter" gets that kind, and any other the
    curve of the cost. A scatter plot sets each row against the row `against`, by default the first,
    and shows the first of `measures`.
    """
    kind, measures = resolve_plot_kind(report.solvers, path, kind), validate_measures(measures)
    if against is not None:
        check_row(against, report.solvers)
    if kind == "scatter":
        figure = draw_scatter_plot(report, against or report.solvers[0], measures)
    else:
        figure = draw_cactus_plot(report) if kind == "cactus" else draw_cost_curves(report)
    save_figure(figure, path)


def resolve_plot_kind(rows: Sequence[str], path: Location, kind: str | None) -> str:
    """Validate and return the `kind` of the plot at `path`, for a bench with the names `rows`."""
    get_image_format(path)
    if kind is None:
        name = os.path.basename(path).lower()
        kind = next((word for word in ("cactus", "scatter") if word in name), "curve")
    require(kind in KINDS, f"a plot's kind must be one of {', '.join(KINDS)}, not {kind!r}")
    require(kind != "scatter" or len(rows) > 1, "a scatter plot needs at least two solvers")
    return kind
