import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import satlpa
from satlpa import augment, expected_cost, smoothness
from tests import naive

POINTS = st.lists(st.sampled_from([0, 0.5, 1]) | st.floats(0, 1), min_size=8, max_size=8)


def compute_dense_hessian(formula, p):
    """The loss is multilinear, so differences between 0 and 1 are exact derivatives."""
    hessian = np.zeros((formula.variables, formula.variables))
    for i, j in itertools.permutations(range(formula.variables), 2):
        for a, b in itertools.product((0, 1), repeat=2):
            point = np.array(p, float)
            point[[i, j]] = a, b
            hessian[i, j] += (-1) ** (a + b) * expected_cost(formula, point)
    return hessian


@given(naive.draw_formulas(), POINTS)
def test_theorem_2_1_and_corollary_e_2(formula, p):
    p = p[: formula.variables]
    result = smoothness(formula, at=p)
    exact = np.linalg.norm(compute_dense_hessian(formula, p), 2)
    sums = [sum(len(c) - 1 for c in formula if v in map(abs, c)) for v in range(1, 9)]
    assert result.hessian_norm == pytest.approx(exact, abs=1e-6)
    assert exact - 1e-9 <= result.L == max(sums) <= result.degree_bound
    assert all(sums[v - 1] == result.L for v in result.attained_by)


@given(naive.draw_formulas(), st.integers(0, 99))
def test_corollary_3_1(formula, seed):
    au, sc, cr = (
        smoothness(augment(formula, seed=seed, preset="none", **{name: 1}).formula).L
        for name in ("au", "sc", "cr")
    )
    assert sc <= smoothness(formula).L <= min(au, cr)


def test_the_norm_converges_on_a_larger_formula():
    formula = satlpa.generate("rand", n=400, m=1500, k=2, seed=0)
    hessian = np.zeros((400, 400))
    for a, b in formula:
        hessian[[abs(a) - 1, abs(b) - 1], [abs(b) - 1, abs(a) - 1]] += np.sign(a * b)
    assert smoothness(formula).hessian_norm == pytest.approx(np.linalg.norm(hessian, 2))


def test_bounds_are_exact_under_huge_weights():
    formula = satlpa.Formula.from_clauses(
        [[1, 2, 3], [1, 2], [-1, 3]], weights=[2**62 + 1, 3, None]
    )
    result, hard = smoothness(formula), 2**62 + 5
    assert (result.L, result.attained_by) == (2 * (2**62 + 1) + 3 + hard, [1])
    assert result.degree_bound == 2 * (2**62 + 1 + 3 + hard)


def test_corners_can_only_raise_the_norm():
    formula = satlpa.generate("rand", n=50, m=210, seed=0)
    assert smoothness(formula).hessian_norm < smoothness(formula, corners=5).hessian_norm
