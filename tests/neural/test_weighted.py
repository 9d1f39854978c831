import numpy as np
import pytest
import torch

import satlpa
from satlpa import Formula
from satlpa.api.checkpoints import load_solver
from satlpa.formula.combine import build_disjoint_union
from satlpa.generators.families.graphs import draw_erdos_renyi
from satlpa.generators.families.independent_set import encode_independent_set
from satlpa.generators.families.weighting import draw_weights
from satlpa.neural.batch import Batch
from satlpa.objective.rounding import round_answer, round_union


def solve_recurrent(formula, steps):
    return satlpa.solve(
        formula, checkpoint="recurrent", device="cpu", restarts=1, steps=steps, simplify=False
    )


def generate_clauses(rng, variables, count, length):
    chosen = [rng.choice(variables, length, replace=False) + 1 for _ in range(count)]
    return (chosen * rng.choice([-1, 1], (count, length))).tolist()


def generate_partial_maxsat(variables, hard, units):
    rng = np.random.default_rng(0)
    clauses = generate_clauses(rng, variables, hard, 3) + generate_clauses(rng, variables, units, 1)
    return Formula.from_clauses(clauses, weights=[None] * hard + [1] * units)


def compute_greedy_weight(graph, weights):
    """Keep taking the node with the most weight for each node that it rules out."""
    rules_out = np.eye(graph.nodes, dtype=bool)
    u, v = graph.edges.T
    rules_out[u, v] = rules_out[v, u] = True
    free, total = np.ones(graph.nodes, bool), 0
    while free.any():
        node = np.argmax(free * weights / rules_out[:, free].sum(1).clip(1))
        total += weights[node]
        free &= ~rules_out[node]
    return total


@pytest.mark.parametrize(("p", "max_weight"), [(0.05, 100), (0.05, 1), (0.15, 100)])
def test_an_independent_set_is_about_as_heavy_as_a_greedy_one(p, max_weight):
    graph, weights = draw_erdos_renyi(0, 200, p), draw_weights(0, 200, max_weight)
    cost = solve_recurrent(encode_independent_set(graph, weights), steps=128).cost
    assert weights.sum() - cost >= 0.9 * compute_greedy_weight(graph, weights)


@pytest.mark.parametrize(("variables", "hard", "units"), [(200, 760, 5000), (600, 2280, 600)])
def test_many_soft_units_do_not_outvote_the_hard_clauses(variables, hard, units):
    assert (
        solve_recurrent(generate_partial_maxsat(variables, hard, units), steps=384).cost is not None
    )


def test_slight_doubt_about_a_hard_clause_does_not_overrule_a_soft_one():
    formula = Formula.from_clauses([[-1, -2], [1], [2], [3]], weights=[None, 5, 1, 1000])
    union, answer = build_disjoint_union([formula]), np.array([0.99, 0.01, 0.99])
    assert round_union(union, answer)[1].tolist() == [5]
    assignment, costs = round_answer(union, answer)
    assert (assignment.tolist(), costs.tolist()) == ([True, False, True], [1])


def test_sharpening_makes_no_answer_worse_and_leaves_plain_formulas_alone():
    rng = np.random.default_rng(0)
    plain = Formula.from_clauses(generate_clauses(rng, 20, 200, 3))
    union = build_disjoint_union([plain, generate_partial_maxsat(20, 60, 40)])
    for answer in rng.random((30, 40)):
        before, after = round_union(union, answer), round_answer(union, answer)
        assert (after[1] <= before[1]).all()
        assert (after[0][:20] == before[0][:20]).all()


def test_only_the_weights_of_a_formula_that_breaks_hard_clauses_shrink():
    network = load_solver("recurrent", "cpu").network
    plain = Formula.from_clauses([[1], [-1]])
    feasible = Formula.from_clauses([[1], [-1]], weights=[None, 1])
    infeasible = Formula.from_clauses([[1], [-1], [1]], weights=[None, None, 1])
    batch = Batch([plain, feasible, infeasible], network.device)
    with torch.inference_mode():
        state = network.create_state(batch, [None] * 3, [0, 1, 2])
        network.run_steps(batch, state, 16)
    assert state.clauses["weights"].tolist() == [1, 1, 2, 1, 1, 1, 0.25]
