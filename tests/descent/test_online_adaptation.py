"""Lanes and restarts that do better pass on their settings."""

import numpy as np

import satlpa
from satlpa.formula.combine import conjoin_formulas
from satlpa.generators.families.weighting import make_hard, make_soft
from satlpa.search.portfolio import Portfolio
from satlpa.search.settings import Budget
from satlpa.solvers.descent import feasibility
from satlpa.solvers.descent.online_adaptation import Population
from satlpa.solvers.descent.parameters import (
    CLASS_COUNT,
    HARD_GROUP_COUNT,
    STEP_SIZE,
    VIOLATION_DECAY,
    WEIGHT,
)
from satlpa.solvers.descent.solver import Descent
from tests.descent.cases import make_settings

SCHEDULE_COUNT = 16


class FixedDescent(Descent):
    """The same values for every formula."""

    name = "descent"

    def __init__(self, adapts, **values):
        self.adapts, self._values = adapts, values

    def create_proposer(self, layout):
        return lambda lanes, _: make_settings(lanes, **self._values)


def sum_costs(solver):
    formulas = [satlpa.generate("rand", n=300, m=1050, only="sat", seed=seed) for seed in range(2)]
    portfolio = Portfolio(solver, "noop", Budget(restarts=20, steps=500))
    return sum(result.cost for result in portfolio.search(formulas))


def test_adaptation_corrects_an_oscillating_step_size():
    values = {"step_size": 12, "center_regularization": 4}
    adapted, fixed = (sum_costs(FixedDescent(adapts, **values)) for adapts in (True, False))
    assert adapted < fixed / 2


def make_population(parameter_offset=None):
    return Population(make_settings(SCHEDULE_COUNT), parameter_offset, np.random.default_rng(0))


def test_only_costly_schedules_are_replaced_and_by_elites():
    population, recent = make_population(), np.full(SCHEDULE_COUNT, 1000, np.float32)
    population.settings[:, :, STEP_SIZE] = 100 * (np.arange(SCHEDULE_COUNT) < 2)
    before = population.settings.copy()
    assert not population.replace_worst_schedules(recent)
    recent[:2] = 1
    assert population.replace_worst_schedules(recent)
    np.testing.assert_array_equal(population.settings[..., :2], before[..., :2])
    assert (population.settings[:, :, STEP_SIZE] > 90).all()


def test_the_next_run_starts_nearer_to_the_better_lanes():
    population = make_population()
    rates = population.settings[0, 0, STEP_SIZE]
    lower, higher = (
        make_population(population.compute_parameter_update(cost)).settings
        for cost in (rates, -rates)
    )
    assert (lower[0, 0, STEP_SIZE] < higher[0, 0, STEP_SIZE]).all()


def test_hard_clauses_come_first_even_if_the_values_neglect_them(monkeypatch):
    class WeakHardDescent(Descent):
        def create_proposer(self, layout):
            table = make_settings(1)
            table[:, CLASS_COUNT : CLASS_COUNT + HARD_GROUP_COUNT, WEIGHT] = -1.5
            table[:, CLASS_COUNT : CLASS_COUNT + HARD_GROUP_COUNT, VIOLATION_DECAY] = 1
            return lambda lanes, _: table.repeat(lanes, axis=3)

    hard_clauses = satlpa.generate("rand", n=200, m=600, seed=1)
    soft_clauses = satlpa.generate("rand", k=2, n=200, m=2000, seed=2)
    formula = conjoin_formulas(
        [make_hard(hard_clauses), make_soft(soft_clauses, np.ones(len(soft_clauses), np.int64))]
    )
    portfolio = Portfolio(WeakHardDescent(), "noop", Budget(restarts=3, steps=512))
    assert portfolio.search([formula])[0].cost is not None
    monkeypatch.setattr(feasibility, "_OFFSETS", {})
    assert portfolio.search([formula])[0].cost is None
