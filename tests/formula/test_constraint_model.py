import pickle

import numpy as np
import pytest
from hypothesis import given, settings

from satlpa.common.errors import SatlpaError
from satlpa.formula import encoding
from satlpa.formula.model_builder import ModelBuilder
from tests.formula.linear_cases import (
    Case,
    build_model,
    compute_encoded_costs,
    compute_expected_costs,
    compute_model_costs,
    draw_cases,
)


@given(draw_cases())
@settings(max_examples=200)
def test_model_and_encoding_have_the_costs_as_written(case):
    model, expected = build_model(case), compute_expected_costs(case)
    assert compute_model_costs(model) == expected
    assert compute_encoded_costs(model.to_cnf(), case.variables, model.cost_offset) == expected


@pytest.mark.parametrize("encoder", ["bdd", "watchdog", "adder", "seqcounter", "kmtotalizer"])
def test_each_encoder_is_exact(encoder, monkeypatch):
    monkeypatch.setattr(encoding, "_choose_encoder", lambda *_: (encoder, 0))
    rng = np.random.default_rng(1)
    for limit in [1] if encoder in ("seqcounter", "kmtotalizer") else [20, (2**63 - 1) // 7]:
        coefficients = rng.integers(limit // 2 + 1, limit + 1, 7).tolist()
        terms = list(zip(coefficients, range(1, 8), strict=True))
        for length in range(1, 7):
            case = Case(7, [(terms, "<=", sum(coefficients[:length]), 5)], None)
            formula = build_model(case).to_cnf()
            assert compute_encoded_costs(formula, 7, 0) == compute_expected_costs(case)


def test_constraints_that_are_clauses_go_into_the_formula():
    builder = ModelBuilder()
    a, b, c = map(builder.add_variable, "abc")
    builder.add_constraint(5 * a + 7 * b >= 3)
    builder.add_constraint(a <= c)
    builder.add_constraint(b + c == 0)
    builder.add_constraint(2 * a + 2 * b + 2 * c <= 3)
    model = builder.build()
    assert list(model.formula) == [[1, 2], [-1, 3], [-2], [-3]] and not model.weighted
    assert (model.linear.coefficients.tolist(), model.linear.bounds.tolist()) == ([1, 1, 1], [1])
    assert model.source_indices.tolist() == [0, 1, 2, 2, 3]
    copy = pickle.loads(pickle.dumps(model))
    assert copy == model and copy.names == ("a", "b", "c")
    assert not copy.linear.bounds.flags.writeable


def test_builder_refuses_what_is_not_linear_or_too_large():
    builder = ModelBuilder()
    a, b = map(builder.add_variable, "ab")
    for action, message in [
        (lambda: a * b, "not linear"),
        (lambda: 0.5 * a, "whole numbers"),
        (lambda: 0 <= a + b <= 1, "two constraints"),
        (lambda: builder.add_variable("a"), "already"),
        (lambda: ModelBuilder().add_clause([a]), "another ModelBuilder"),
    ]:
        with pytest.raises(SatlpaError, match=message):
            action()
    builder.add_constraint(2**62 * a - 2**62 * b >= 1)
    with pytest.raises(SatlpaError, match=r"constraint 1: .* 2\^63 - 1"):
        builder.build()
