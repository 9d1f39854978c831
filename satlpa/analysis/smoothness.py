"""How smooth the multilinear loss is: the paper's bounds, and the Hessian's measured norm."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from satlpa.common.errors import require
from satlpa.common.seeds import derive_seed
from satlpa.formula.formula import Formula, as_formula
from satlpa.objective.derivatives import multiply_by_hessian
from satlpa.objective.loss import as_probabilities
from satlpa.runtime.jit.arrays import Float64s, Int64s

_MAX_ITERATIONS = 300
_TOLERANCE = 1e-9


@dataclass(frozen=True)
class Smoothness:
    """`hessian_norm <= L <= degree_bound`. In a weighted formula, a clause counts its penalty."""

    L: int
    """The largest sum over a variable's clauses of their lengths less one (theorem 2.1)."""
    attained_by: list[int]
    """The variables with that sum."""
    degree_bound: int
    """The longest clause's length less one, times the largest degree (corollary E.2)."""
    hessian_norm: float
    """The largest spectral norm at the points that were measured."""


def smoothness(
    formula: Formula, at: ArrayLike | None = None, corners: int = 0, seed: int = 0
) -> Smoothness:
    """Bound the Hessian of the multilinear loss, and measure its spectral norm.

    Args:
        formula: The formula whose loss is measured.
        at: A probability for each variable. By default, 0.5 everywhere.
        corners: The number of random 0/1 points to measure at as well.
        seed: The seed of those points and of the iteration's start vectors.

    >>> result = smoothness(Formula.from_clauses([[1, 2, 3], [-1, 2]]))
    >>> result.L, result.attained_by, result.degree_bound
    (3, [1, 2], 4)
    """
    require(corners >= 0, f"corners must not be negative, got {corners}")
    formula = as_formula(formula)
    compact, original_indices = formula.compact()
    lengths = compact.lengths
    sums, degrees = (_sum_per_variable(compact, factor) for factor in (lengths - 1, 1))
    largest = sums.max(initial=0)
    rng = np.random.default_rng(derive_seed(seed, "smoothness"))
    point = (
        np.full(len(original_indices), 0.5)
        if at is None
        else as_probabilities(formula, at)[original_indices]
    )
    norm = 0.0
    for _ in range(1 + corners if largest else 0):
        multiply = partial(
            multiply_by_hessian, compact.literals, compact.offsets, compact.penalties, point
        )
        norm = max(
            norm, _compute_spectral_norm(multiply, rng.standard_normal(len(original_indices)))
        )
        point = rng.random(len(original_indices)).round()
    return Smoothness(
        int(largest),
        (original_indices[sums == largest] + 1).tolist(),
        int(lengths.max(initial=1) - 1) * int(degrees.max(initial=0)),
        float(f"{norm:.10g}"),
    )


def _sum_per_variable(formula: Formula, factors: Int64s | int) -> NDArray[Any]:
    """The exact sum over each variable's clauses of their penalties times `factors`."""
    penalties: NDArray[Any] = formula.penalties
    if formula.weights is not None and np.abs(penalties * factors).sum() >= 2**53:
        penalties = formula.weights.astype(object)
        penalties[formula.hard] = formula.soft_total + 1
    sums = np.zeros(formula.variables, penalties.dtype)
    np.add.at(sums, np.abs(formula.literals) - 1, np.repeat(penalties * factors, formula.lengths))
    return sums


def _compute_dot_product(a: Float64s, b: Float64s) -> float:
    """Not by BLAS, whose threads cost more than they gain here."""
    return float(np.einsum("i,i", a, b))


def _compute_spectral_norm(multiply: Callable[[Float64s], Float64s], start: Float64s) -> float:
    """The largest absolute eigenvalue of the symmetric matrix that `multiply` applies.

    This is Lanczos's iteration. It builds a small tridiagonal matrix, one row at a time, whose
    extreme eigenvalues approach those of the large one from the inside.

    SciPy's `eigsh` also finds the eigenvector, so it keeps a basis and makes each new vector
    orthogonal to it. The eigenvalue alone needs just the last two vectors. For the same ten digits
    at 30,000 variables, `eigsh` takes two to three times the CPU time, and it is slow to import.
    """
    vector, previous = start / _compute_dot_product(start, start) ** 0.5, np.zeros_like(start)
    diagonal: list[float] = []
    off_diagonal = [0.0]
    estimate = 0.0
    for iteration in range(1, _MAX_ITERATIONS + 1):
        residual = multiply(vector) - off_diagonal[-1] * previous
        diagonal.append(_compute_dot_product(residual, vector))
        residual -= diagonal[-1] * vector
        size = _compute_dot_product(residual, residual) ** 0.5
        # If the residual vanishes, there is no new direction, and the estimate is exact.
        vanished = size <= 1e-8 * max(abs(diagonal[-1]), *off_diagonal)
        exhausted = vanished or iteration == _MAX_ITERATIONS
        if exhausted or iteration % 10 == 0:
            eigenvalues = np.linalg.eigvalsh(np.diag(diagonal) + np.diag(off_diagonal[1:], -1))
            estimate, last = float(np.abs(eigenvalues).max()), estimate
            if exhausted or estimate - last <= _TOLERANCE * estimate:
                break
        off_diagonal.append(size)
        vector, previous = residual / size, vector
    return estimate
