"""Recovered constraints, against brute force and a complete solver."""

import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pysat.card import CardEnc, EncType
from pysat.solvers import Minisat22

import satlpa
from satlpa import Formula
from satlpa.analysis.recovery.model import recover_model
from satlpa.analysis.recovery.screening import may_have_encodings
from satlpa.objective.cost import compute_score
from scripts.cardinality_encodings import encode_model, permute_variables

ENCODINGS = "seqcounter", "totalizer", "kmtotalizer", "mtotalizer", "cardnetwrk", "sortnetwrk"
INPUT_COUNT = 6


@st.composite
def draw_literals(draw, variables, min_size, max_size):
    chosen = draw(st.permutations(variables))[: draw(st.integers(min_size, max_size))]
    return [variable * draw(st.sampled_from([1, -1])) for variable in chosen]


@st.composite
def draw_encoded_formula(draw):
    """Encodings, hard clauses and soft units. An input may be numbered after an encoding."""
    inputs, clauses, last = [1, 2, 3, 4], [], 4
    for _ in range(draw(st.integers(1, 4))):
        literals = draw(draw_literals(inputs, 3, INPUT_COUNT))
        bound = draw(st.integers(1, len(literals) - 2))
        encoding = getattr(EncType, draw(st.sampled_from(ENCODINGS)))
        encoded = CardEnc.atmost(literals, bound, last, None, encoding)
        clauses, last = clauses + encoded.clauses, max(last, encoded.nv)
        if len(inputs) < INPUT_COUNT and draw(st.booleans()):
            inputs.append(last := last + 1)
    clauses += draw(st.lists(draw_literals(inputs, 2, 3), max_size=3))
    units = draw(st.lists(draw_literals(inputs, 1, 1), max_size=4))
    weights = [None] * len(clauses) + [*range(1, len(units) + 1)] if units else None
    return Formula.from_clauses(clauses + units, weights=weights).compact()[0]


@settings(max_examples=100, deadline=None, derandomize=True)
@given(draw_encoded_formula())
def test_a_recovered_model_has_the_feasible_assignments_and_costs_of_the_original(formula):
    model = recover_model(formula)
    if model is None or model.formula.variables > INPUT_COUNT + 2:
        return
    with Minisat22(list(formula.select_required_clauses())) as solver:
        for values in itertools.product([False, True], repeat=model.formula.variables):
            assignment = np.array(values)
            score = compute_score(model.formula, assignment, model.linear)
            assumptions = np.where(assignment, 1, -1) * (model.original_indices + 1)
            is_feasible = not (score.violated_hard_count if formula.weighted else any(score))
            assert solver.solve(assumptions.tolist()) == is_feasible
            if is_feasible:
                assert compute_score(formula, model.complete_assignment(assignment)) == score


def list_constraints(linear):
    rows = np.split(linear.literals, linear.offsets[1:-1])
    return sorted(
        (sorted(row.tolist()), bound) for row, bound in zip(rows, linear.bounds, strict=True)
    )


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_every_constraint_of_a_shuffled_roster_is_recovered(encoding):
    roster = satlpa.generate("rostering", nurses=10, days=7, seed=0)
    model = recover_model(encode_model(roster, encoding, 0, weighted=False).compact()[0])
    assert model.formula.variables == roster.variables
    assert list_constraints(model.linear) == list_constraints(roster.linear)


@pytest.mark.parametrize("encoding", ENCODINGS[:3])
def test_a_single_long_constraint_above_its_inputs_is_recovered(encoding):
    cover = [[node, node % 200 + 1] for node in range(1, 201)]
    encoded = CardEnc.atmost(list(range(1, 201)), 100, 200, None, getattr(EncType, encoding))
    model = recover_model(Formula.from_clauses(cover + encoded.clauses).compact()[0])
    assert list_constraints(model.linear) == [(list(range(1, 201)), 100)]


@pytest.mark.parametrize("encoding", ENCODINGS[:3])
def test_permuted_variables_are_recovered_and_completed(encoding):
    roster = satlpa.generate("rostering", nurses=20, days=7, seed=0)
    formula = permute_variables(encode_model(roster, encoding, 0, weighted=False), 0).compact()[0]
    model = recover_model(formula)
    assert sorted(model.linear.bounds) == sorted(roster.linear.bounds)
    with Minisat22(list(formula)) as solver:
        solver.solve()
        assignment = (np.array(solver.get_model()) > 0)[model.original_indices]
    assert compute_score(model.formula, assignment, model.linear) == (0, 0)
    assert compute_score(formula, model.complete_assignment(assignment)) == (0, 0)


def test_formulas_without_encodings_fail_the_quick_test():
    gates = [[[-g, g - 1], [-g, g - 2], [g, 1 - g, 2 - g]] for g in range(3, 100, 2)]
    assert not may_have_encodings(Formula.from_clauses(itertools.chain(*gates)))
    assert not may_have_encodings(satlpa.generate("rand", k=3, n=200, m=800))
    assert not may_have_encodings(satlpa.generate("planted-color", k=3, nodes=50, degree=4))
