"""Whether look-alikes of held-out formulas are new, as hard, and rightly labelled."""

import itertools
import re
from pathlib import Path
from statistics import fmean

from pysat.solvers import Glucose42

import satlpa
from satlpa import Formula
from satlpa.augmentations.simplify import run_simplifying_rounds
from satlpa.benchmarking.display.tables import format_table
from satlpa.benchmarking.structure_comparison import SIMILARITY_STATISTICS
from satlpa.formula.overlap import compute_copied_fraction
from satlpa.solvers.cdcl.cadical import Effort, measure_effort
from scripts.g2sat.corpus import read_formulas

METHODS = ("diverse", "g2sat")
_CONFLICT_LIMIT, _TRIVIAL_CONFLICTS = 20_000, 10


def _measure_glucose_effort(formula: Formula) -> Effort:
    """Solve `formula` with Glucose, which neither method uses."""
    with Glucose42(bootstrap_with=formula) as solver:
        solver.conf_budget(_CONFLICT_LIMIT)
        satisfiable = solver.solve_limited()
        return Effort(satisfiable, None, min(_CONFLICT_LIMIT, solver.accum_stats()["conflicts"]))


def _simplify_formula(formula: Formula) -> Formula:
    return list(run_simplifying_rounds(formula, 0))[-1].formula


def _compute_metrics(
    template: Formula, outputs: list[Formula], real: Effort
) -> list[dict[str, float]]:
    """Return a row for each of `outputs`. Its overlap is measured with the next output."""
    structure, simple, rows = vars(satlpa.stats(template)), _simplify_formula(template), []
    known = (
        measure_effort(template, _CONFLICT_LIMIT).satisfiable
        if real.satisfiable is None
        else real.satisfiable
    )
    for output, other in itertools.pairwise([*outputs, outputs[0]]):
        own, measured = _measure_glucose_effort(output), vars(satlpa.stats(output))
        merged = re.findall(r"merged (\d+)%", " ".join(output.comments))
        rows.append(
            {
                "decided": None not in (known, own.satisfiable),
                "changed": {known, own.satisfiable} == {False, True},
                "hard": 3 * own.conflicts >= real.conflicts,
                "trivial": own.conflicts <= _TRIVIAL_CONFLICTS < real.conflicts,
                "copied from the template": compute_copied_fraction(output, template),
                "the same, with both simplified": compute_copied_fraction(
                    _simplify_formula(output), simple
                ),
                "shared with another output": compute_copied_fraction(output, other),
                "merged by G2SAT": int(merged[0]) / 100 if merged else 0,
                "clauses": len(output) / len(template),
                "literals": len(output.literals) / len(template.literals),
                "variables": output.mask_used_variables().sum()
                / template.mask_used_variables().sum(),
            }
            | {
                name: abs(measured[name] / structure[name] - 1)
                for name in SIMILARITY_STATISTICS
                if structure[name]
            }
        )
    return rows


def _format_column(rows: list[dict[str, float]]) -> dict[str, str]:
    def get_values(name: str) -> list[float]:
        return [row[name] for row in rows if name in row]

    changed_count, decided_count = sum(get_values("changed")), sum(get_values("decided"))
    cells = {
        "Outputs": str(len(rows)),
        "Changed labels, of those decided": f"{changed_count} of {decided_count}",
        "With a third of the template's conflicts or more": f"{fmean(get_values('hard')):.0%}",
        "Newly trivial": str(sum(get_values("trivial"))),
    }
    for name in [name for name in rows[0] if " " in name]:
        cells[f"Clauses {name}"] = f"{fmean(get_values(name)):.0%} ({max(get_values(name)):.0%})"
    for name in ("clauses", "literals", "variables"):
        cells[f"Size in {name}"] = f"{min(get_values(name)):.2f} to {max(get_values(name)):.2f}"
    return cells | {
        f"Error in {name}": f"{fmean(get_values(name)):.1%}" for name in SIMILARITY_STATISTICS
    }


def evaluate_look_alikes(directory: Path) -> str:
    rows: dict[str, list[dict[str, float]]] = {method: [] for method in METHODS}
    generated = {method: read_formulas(directory / method / "held-out") for method in METHODS}
    for name, template in read_formulas(directory / "real" / "held-out").items():
        real, pattern = _measure_glucose_effort(template), rf"{re.escape(name)}(-|\.aug)\d+"
        for method in METHODS:
            outputs = [
                output for key, output in generated[method].items() if re.fullmatch(pattern, key)
            ]
            rows[method] += _compute_metrics(template, outputs, real)
    columns = [_format_column(rows[method]) for method in METHODS]
    cells = [[name, *(column[name] for column in columns)] for name in columns[0]]
    return (
        f"Conflicts are those of Glucose 4.2, up to {_CONFLICT_LIMIT:,}. A formula is newly "
        f"trivial if it takes at most {_TRIVIAL_CONFLICTS} and its template takes more. Shares of "
        "clauses are means, with the largest in brackets.\n\n"
        + format_table(["", *METHODS], cells, "markdown")
    )
