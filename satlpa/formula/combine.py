"""Several formulas as one: over shared variables, or over disjoint ones as a batch."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from satlpa.formula.formula import Formula
from satlpa.runtime.jit.arrays import Int64s, compute_offsets


class DisjointUnion(NamedTuple):
    """Formulas on disjoint variables. Part i owns the variables and clauses from bound i on."""

    formula: Formula
    variable_bounds: Int64s
    clause_bounds: Int64s


def conjoin_formulas(formulas: Sequence[Formula]) -> Formula:
    """All clauses of `formulas`, in order. Beside weighted ones, a plain one's weigh 1."""
    if len(formulas) == 1:
        return formulas[0]
    starts = compute_offsets([len(part.literals) for part in formulas])
    ends = [part.offsets[1:] + start for part, start in zip(formulas, starts, strict=False)]
    weights = None
    if any(part.weighted for part in formulas):
        weights = np.concatenate(
            [np.ones(len(f), np.uint64) if f.weights is None else f.weights for f in formulas]
        )
    return Formula.from_trusted_arrays(
        max(part.variables for part in formulas),
        np.concatenate([part.literals for part in formulas]),
        np.concatenate([starts[:1], *ends]),
        weights,
        np.concatenate([part.hard for part in formulas]),
        wcnf_header=any(part.wcnf_header for part in formulas),
    )


def build_disjoint_union(formulas: Sequence[Formula]) -> DisjointUnion:
    """Join `formulas`, with the variables of each numbered after those of the one before."""
    variable_bounds = compute_offsets([part.variables for part in formulas])
    combined = conjoin_formulas(formulas)
    if len(formulas) > 1:
        sizes = [len(part.literals) for part in formulas]
        shifts = np.repeat(variable_bounds[:-1].astype(np.int32), sizes)
        literals = np.where(combined.literals > 0, shifts, -shifts) + combined.literals
        combined = Formula.from_trusted_arrays(
            variable_bounds[-1], literals, combined.offsets, combined.weights, combined.hard
        ).with_wcnf_header(combined.wcnf_header)
    return DisjointUnion(
        combined, variable_bounds, compute_offsets([len(part) for part in formulas])
    )
