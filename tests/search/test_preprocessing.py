import pytest

import satlpa
from satlpa.solvers.preprocessing import create_simplified_bases
from scripts.circuits import generate_circuit

CIRCUIT = generate_circuit(0, 20, 200, 10)
RANDOM = satlpa.generate("rand", n=200, m=850, seed=0)


def list_variants(formula, **options):
    created = create_simplified_bases(formula, 0, **options)
    return [created.get_variant(restart) for restart in range(4)]


def test_restarts_take_what_simplifying_leaves_only_where_it_pays():
    assert [base.is_original for base in list_variants(CIRCUIT)] == [False, False, True, False]
    assert list_variants(CIRCUIT)[0].formula.variables < CIRCUIT.variables / 2
    slightly = list_variants(satlpa.Formula.from_clauses([*RANDOM, [1]]))
    assert [base.is_original for base in slightly] == [True, False] * 2
    assert [base.is_original for base in list_variants(RANDOM)] == [True] * 4
    assert [base.is_original for base in list_variants(CIRCUIT, time_limit=1e-9)] == [True] * 4


@pytest.mark.parametrize(
    "row", ["solve:chain", "optimize", "optimize:adam", "walksat", "annealing"]
)
def test_every_solver_gains_from_it_unless_it_is_turned_off(tmp_path, row):
    satlpa.write(generate_circuit(0, 200, 600, 20), tmp_path / "f.cnf")
    rows = {"with": row, "without": f"{row}[no-simplify]"}
    report = satlpa.bench({"d": tmp_path}, rows, restarts=0, steps=1, optimum_time_limit=0)
    assert report.costs("d", "with") < report.costs("d", "without")


@pytest.mark.parametrize("options", [{}, {"method": "adam", "strategy": "noop"}])
def test_it_does_not_raise_the_cost_of_an_unsatisfiable_formula(options):
    formula = satlpa.generate("rand", k=2, n=200, m=400, seed=0)
    with_it, without = (satlpa.optimize(formula, simplify=s, **options).cost for s in (True, False))
    assert 0 < with_it <= without


def test_the_loss_and_the_credit_are_those_of_the_original():
    result = satlpa.optimize(generate_circuit(0, 100, 1200, 100), restarts=1)
    assert result.cost <= result.loss < result.cost + 30
    assert satlpa.optimize(satlpa.Formula.from_clauses([[1], [-1, 2]])).found_by == "simplifying"


def test_without_unit_clauses_it_waits_for_a_first_run_to_fail(monkeypatch):
    colouring = satlpa.generate("kcolor", nodes=60, p=0.03, seed=0)
    assert not list_variants(colouring)[1].is_original
    satlpa.optimize(CIRCUIT, restarts=0)
    monkeypatch.setattr("satlpa.solvers.preprocessing.run_simplifying_rounds", None)
    assert satlpa.optimize(colouring).cost == 0
