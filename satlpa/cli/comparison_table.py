"""The table that `satlpa train` prints last, and the conclusion that follows from it."""

import shlex
from collections.abc import Sequence
from typing import TYPE_CHECKING

from satlpa.common.progress import log

if TYPE_CHECKING:
    from satlpa.api.comparison import SolverMetrics

_MIN_PAR2_RATIO = 1.1
"""At equal cost, a smaller ratio of PAR-2 times is treated as timing noise."""


def print_comparison(rows: Sequence["SolverMetrics"], formula_kind: str, checkpoint: str) -> None:
    """Log the `rows` of `compare_solvers` as a table, and advice if the new weights did not win.

    `formula_kind` is "held-out" or "training". `checkpoint` is the path of the new weights.
    """
    new, starting, optimize = rows
    log.info(
        "runs on %s formulas: %d each, of at most %g s", formula_kind, new.runs, new.time_limit
    )
    template = "{:16}  {:>15}" + "  {:>9}  {:>9}" * any(row.satisfied for row in rows)
    log.info("%s", template.format("solver", "mean cost", "satisfied", "PAR-2 (s)"))
    for row in rows:
        cells = _format_cost(row), f"{row.satisfied:.0%}", f"{row.par2:.4f}"
        log.info("%s", template.format(row.solver, *cells))

    longer_comparison = (
        f"satlpa bench PATHS --solver {shlex.quote(f'solve@{checkpoint}')} --solver optimize "
        "--time-limit 10"
    )
    if all(row.cost is None for row in rows):
        log.info(
            "every solver had runs without a feasible assignment in %g s, so no cost can be "
            "compared: train on smaller formulas, or allow more time with: %s",
            new.time_limit,
            longer_comparison,
        )
        if not any(row.answered for row in rows):
            log.info("satlpa solve --finish cdcl shows whether a formula is feasible at all")
    elif winners := [row.solver for row in (starting, optimize) if _is_better(row, new)]:
        log.info(
            "%s beat the new weights in these short runs: train for longer, or check with: %s",
            " and ".join(winners),
            longer_comparison,
        )


def _format_cost(row: "SolverMetrics") -> str:
    if row.cost is not None:
        return f"{row.cost:.2f}"
    feasible_count = round(row.answered * row.runs)
    return f"{feasible_count}/{row.runs} feasible" if feasible_count else "infeasible"


def _is_better(row: "SolverMetrics", other: "SolverMetrics") -> bool:
    """Compare by feasible runs, then by satisfied runs, then by cost, and then by PAR-2."""

    def get_sort_key(metrics: "SolverMetrics") -> tuple[float, ...]:
        return -metrics.answered, -metrics.satisfied, metrics.cost or 0

    if get_sort_key(row) != get_sort_key(other):
        return get_sort_key(row) < get_sort_key(other)
    return row.par2 * _MIN_PAR2_RATIO < other.par2
