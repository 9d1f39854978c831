"""The statistics by which generated formulas are compared with real ones."""

from dataclasses import dataclass

import numpy as np

from satlpa.analysis.clustering import compute_clustering
from satlpa.analysis.communities import find_communities
from satlpa.analysis.power_law import fit_exponent
from satlpa.common.seeds import derive_seed
from satlpa.formats.solution import Status
from satlpa.formula.formula import Formula
from satlpa.formula.views import VIEWS, build_graph


@dataclass(frozen=True)
class Stats:
    """A statistic that a formula does not define is None."""

    variables: int
    clauses: int
    literals: int
    mean_length: float | None
    vig_clustering: float | None
    vig_modularity: float | None
    lig_modularity: float | None
    vcg_modularity: float | None
    lcg_modularity: float | None
    alpha_v: float | None
    """The power-law exponent of the variables' occurrences."""
    alpha_c: float | None
    """That of the clauses' lengths."""
    clause_lengths: dict[int, int]
    """How many clauses have each length."""
    status: Status | None = None
    conflicts: int | None = None
    """The conflicts that CaDiCaL took to find the status, or its limit if that is unknown."""


def compute_structure_stats(formula: Formula, seed: int) -> Stats:
    """The statistics of `formula` that need no solver. `seed` fixes the community detection."""
    compact, modularities, mean_clustering = formula.compact()[0], [], None
    for name in VIEWS:
        edges = build_graph(compact, name)
        modularities.append(find_communities(edges, derive_seed(seed, name)).modularity)
        if name == "vig" and edges.nodes:
            mean_clustering = compute_clustering(edges).mean()
    measurements = [
        formula.lengths.mean() if len(formula) else None,
        mean_clustering,
        *modularities,
        fit_exponent(np.bincount(np.abs(compact.literals))),
        fit_exponent(formula.lengths),
    ]
    lengths, counts = np.unique(formula.lengths, return_counts=True)
    return Stats(
        formula.variables,
        len(formula),
        len(formula.literals),
        *(
            None if measurement is None else round(float(measurement), 6)
            for measurement in measurements
        ),  # type: ignore[arg-type]
        clause_lengths=dict(zip(lengths.tolist(), counts.tolist(), strict=True)),  # type: ignore[misc]
    )
