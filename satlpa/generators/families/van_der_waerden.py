"""Two-colouring the numbers 1 to n without a long arithmetic progression in either colour."""

import numpy as np

from satlpa.common.limits import check_size
from satlpa.formula.combine import conjoin_formulas
from satlpa.formula.formula import Formula
from satlpa.generators.families.graphs import create_clauses


def generate_van_der_waerden(seed: int, n: int, first_length: int, second_length: int) -> Formula:
    """Forbid `first_length` equally spaced false variables, and `second_length` true ones.

    Variable i is the number i, up to `n`. The formula does not depend on `seed`.
    """
    first_count, second_count = (_count_progressions(n, k) for k in (first_length, second_length))
    literal_count = first_count * first_length + second_count * second_length
    check_size(n, first_count + second_count, literal_count)
    parts = [Formula.from_clauses([], n)]
    for length, sign in ((first_length, 1), (second_length, -1)):
        for stride in range(1, (n - 1) // (length - 1) + 1):
            starts = np.arange(1, n - (length - 1) * stride + 1, dtype=np.int32)
            terms = starts[:, None] + stride * np.arange(length, dtype=np.int32)
            parts.append(create_clauses(sign * terms))
    return conjoin_formulas(parts)


def _count_progressions(n: int, length: int) -> int:
    max_stride = (n - 1) // (length - 1)
    return n * max_stride - (length - 1) * max_stride * (max_stride + 1) // 2
