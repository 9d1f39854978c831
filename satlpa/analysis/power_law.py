"""The exponent of a discrete power law, as Clauset, Shalizi and Newman (2009) fit it."""

import numpy as np

from satlpa.runtime.jit.arrays import Int64s

_EXPONENTS = np.arange(1.01, 20, 0.01)
_MAX_CUTOFF_COUNT = 50
_MIN_TAIL_FRACTION = 0.1


def fit_exponent(values: Int64s) -> float | None:
    """The maximum-likelihood exponent of `values`, at the cutoff with the least KS distance.

    A tail must hold a tenth of the values. With fewer than two distinct values there is no fit.
    """
    from scipy.special import zeta

    sizes, counts = np.unique(values[values > 0], return_counts=True)
    fits = []
    for cutoff in range(min(len(sizes) - 1, _MAX_CUTOFF_COUNT)):
        tail, weights = sizes[cutoff:], counts[cutoff:] / counts[cutoff:].sum()
        if counts[cutoff:].sum() < _MIN_TAIL_FRACTION * counts.sum():
            break
        likelihoods = -_EXPONENTS * (weights @ np.log(tail)) - np.log(zeta(_EXPONENTS, tail[0]))
        alpha = _EXPONENTS[likelihoods.argmax()]
        above = zeta(alpha, tail + 1) / zeta(alpha, tail[0])
        fits.append((np.abs(1 - weights.cumsum() - above).max(), alpha))
    return round(float(min(fits)[1]), 2) if fits else None
