"""Weighted problems as applications pose them. With sizes given, they are test formulas too."""

from random import Random

import numpy as np

from satlpa import Formula
from satlpa.formula.combine import conjoin_formulas
from satlpa.generators.families.graphs import create_clauses, create_variable_block
from satlpa.generators.families.weighting import draw_weights, make_hard, make_soft
from scripts.circuits import generate_circuit
from scripts.weights.kinds.drawing import draw_from_family, draw_seed, draw_size


def draw_clique(rng: Random, nodes: int = 0) -> Formula:
    """The heaviest clique of a dense graph, which is an independent set of its complement."""
    nodes, missing = nodes or draw_size(rng, 150, 500), rng.choice([0.1, 0.2, 0.35, 0.5])
    max_weight = rng.choice([1, 1, 10, 200])
    return draw_from_family(rng, "independent-set", nodes=nodes, p=missing, max_weight=max_weight)


def draw_warehouses(rng: Random, sites: int = 0) -> Formula:
    """Open warehouses and serve each customer from one, at the least cost of both together."""
    sites = sites or draw_size(rng, 20, 70)
    customers, array_rng = round(sites * rng.uniform(1, 3)), np.random.default_rng(draw_seed(rng))
    if rng.random() < 0.5:  # Distances on a map.
        offsets = array_rng.random((customers, 1, 2)) - array_rng.random((sites, 2))
        supplying = 1 + 1000 * np.linalg.norm(offsets, axis=2)
    else:
        supplying = array_rng.uniform(*rng.choice([(1, 1000), (1000, 2000)]), (customers, sites))
    opening = array_rng.uniform(1, 2, sites) * draw_size(rng, 300, 5000)
    variables = create_variable_block(1 + customers, sites)
    is_open, serves = variables[0], variables[1:]
    only_if_open = np.stack([-serves, np.broadcast_to(is_open, serves.shape)], axis=2)
    costs = np.concatenate([opening, supplying.ravel()]).astype(np.int64)
    constraints = [
        make_hard(create_clauses(serves)),
        make_hard(create_clauses(only_if_open.reshape(-1, 2))),
    ]
    return conjoin_formulas(
        [*constraints, make_soft(create_clauses(-variables.reshape(-1, 1)), costs)]
    )


def draw_circuit_goals(rng: Random, inputs: int = 0) -> Formula:
    """A random circuit whose last outputs are fixed, with soft values for other gates."""
    inputs = inputs or draw_size(rng, 80, 400)
    constraints = generate_circuit(
        draw_seed(rng), inputs, round(inputs * rng.uniform(4, 10)), inputs // 8
    )
    gates = rng.sample(
        range(1, constraints.variables + 1), constraints.variables // rng.randint(2, 6)
    )
    soft_clauses = Formula.from_clauses([gate * rng.choice((1, -1))] for gate in gates)
    weights = draw_weights(draw_seed(rng), len(gates), rng.choice([1, 10, 1000]))
    return conjoin_formulas([make_hard(constraints), make_soft(soft_clauses, weights)])
