"""A formula's structure and, on request, its hardness."""

import dataclasses

from satlpa.analysis.statistics import Stats, compute_structure_stats
from satlpa.common.errors import require
from satlpa.common.limits import DEFAULT_CONFLICTS, MAX_CONFLICTS
from satlpa.formula.formula import Formula, as_formula
from satlpa.solvers.cdcl.cadical import measure_effort


def stats(
    formula: Formula, seed: int = 0, *, hardness: bool = False, conflicts: int = DEFAULT_CONFLICTS
) -> Stats:
    """Measure the structure of a formula and, on request, its hardness.

    Args:
        formula: The formula.
        seed: The seed of Louvain's method, whose result varies by about 1%.
        hardness: Whether CaDiCaL works on the formula, or on its hard clauses.
        conflicts: CaDiCaL's conflict limit.

    >>> stats(Formula.from_clauses([[1, 2, 3], [3, 4]])).vig_clustering
    0.583333
    """
    require(
        1 <= conflicts <= MAX_CONFLICTS,
        f"conflicts must be from 1 to {MAX_CONFLICTS:,}, but is {conflicts}",
    )
    figures = compute_structure_stats(as_formula(formula), seed)
    if not hardness:
        return figures
    outcome = measure_effort(formula.select_required_clauses().compact()[0], int(conflicts))
    return dataclasses.replace(figures, status=outcome.status, conflicts=outcome.conflicts)
