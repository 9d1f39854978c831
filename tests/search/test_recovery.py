"""Searches on the constraints that are recovered from their encodings."""

import numpy as np
import pytest
from pysat.card import CardEnc, EncType

import satlpa
from satlpa import Formula, Status
from satlpa.analysis.recovery.model import recover_model
from satlpa.search import recovery
from scripts.cardinality_encodings import encode_model


def create_roster(weighted):
    model = satlpa.generate("rostering", nurses=8, days=14, seed=1)
    return encode_model(model, "totalizer", 0, weighted)


def test_the_descent_solves_an_encoded_roster_only_with_recovery():
    formula, options = create_roster(weighted=False), {"restarts": 0, "steps": 300, "finish": None}
    assert satlpa.solve(formula, **options).status == Status.SATISFIABLE
    assert satlpa.solve(formula, simplify=False, **options).status == Status.UNKNOWN


@pytest.mark.parametrize("bound_change", [-2, 2])
def test_a_wrong_model_gives_no_wrong_answer_or_proof(monkeypatch, bound_change):
    builder = satlpa.generate("planted-cardinality", n=8, m=1, k=8, at_least=4, seed=0)
    encoded = encode_model(builder, "seqcounter", 0, weighted=False)
    units = [[literal] for literal in builder.linear.literals.tolist()]
    weights = [None] * len(encoded) + [1] * len(units)
    formula = Formula.from_clauses([*encoded, *units], weights=weights)
    model = recover_model(formula)
    vars(model)["linear"] = model.linear._replace(bounds=model.linear.bounds + bound_change)
    model.linear.bounds.setflags(write=False)
    monkeypatch.setattr(recovery, "recover_model", lambda *_: model)
    result = satlpa.solve(formula, finish="cdcl")
    assert (result.status, result.cost) == (Status.OPTIMUM, 4)
    assert np.isin(np.ravel(units), result.model).sum() == 4


def test_at_most_one_encodings_become_binary_clauses_that_are_simplified():
    cells = np.arange(1, 37).reshape(6, 6)
    clauses, last = [[1], *cells.tolist()], 36
    for line in [*cells.tolist(), *cells.T.tolist()]:
        encoded = CardEnc.atmost(line, 1, last, None, EncType.seqcounter)
        clauses, last = clauses + encoded.clauses, encoded.nv
    formula = Formula.from_clauses(clauses)
    model = recover_model(formula)
    assert (model.linear, len(model.formula)) == (None, 7 + 12 * 15)
    assert recovery.RecoveredBases(model, 0).get_variant(0).formula.variables <= 25
    assert satlpa.solve(formula, finish=None).status == Status.SATISFIABLE


def test_training_samples_are_of_the_recovered_model():
    from satlpa.neural.descent_model import DescentNetwork

    [samples] = DescentNetwork().create_episode([create_roster(weighted=True)], 0).variants
    assert all(len(sample.program.layout.order) == 8 * 14 * 3 for sample in samples)
    assert all(sample.program.layout.linear is not None for sample in samples)
