"""Linear models for the training set that `generate` does not offer.

They add precedence, big-M and covering constraints, products, and integers in binary.
"""

import itertools
import random

import numpy as np

import satlpa
from satlpa import ConstraintModel, ModelBuilder
from satlpa.formula.normalization import AT_LEAST
from satlpa.generators.families.linear.blocks import build_model, constrain_rows, draw_subsets


def generate_random_cardinality(
    seed: int, n: int, ratio: float, k: int, at_least: int
) -> ConstraintModel:
    """`ratio` * `n` constraints that each need `at_least` of `k` uniformly random literals."""
    rng, count = np.random.default_rng(seed), round(ratio * n)
    literals = (1 + draw_subsets(rng, count, k, n)) * rng.choice([-1, 1], (count, k))
    return build_model([constrain_rows(literals, AT_LEAST, at_least)], None, n)


def generate_without_objective(family: str, seed: int, **parameters: float) -> ConstraintModel:
    """The constraints of a model of `family`."""
    model = satlpa.generate(family, seed=seed, **parameters)
    return ConstraintModel(model.formula.select_required_clauses(), model.linear)


def generate_mining(seed: int, blocks: int, periods: int) -> ConstraintModel:
    """Extract valuable blocks early, after those above them, within each period's capacities."""
    rng, builder = random.Random(seed), ModelBuilder()
    done = [[builder.add_variable() for _ in range(periods)] for _ in range(blocks)]
    for block, own in enumerate(done):
        for earlier, later in itertools.pairwise(own):
            builder.add_clause([~earlier, later])
        for above in rng.sample(range(max(0, block - 30), block), 3 * (block > 10)):
            for variable, required in zip(own, done[above], strict=True):
                builder.add_clause([~variable, required])
    for _ in range(2):
        sizes = [rng.randint(5, 30) for _ in done]
        totals = [
            sum(size * own[t] for size, own in zip(sizes, done, strict=True))
            for t in range(periods)
        ]
        for before, after in itertools.pairwise([0, *totals]):
            builder.add_constraint(after - before <= sum(sizes) // (periods + 3))
    builder.minimize(sum(round(rng.gauss(-20, 60)) * (sum(own) + 2 * own[-1]) for own in done))
    return builder.build()


def generate_transport(seed: int, sources: int, sinks: int) -> ConstraintModel:
    """Fixed-charge transport, with each flow in five bits."""
    rng, builder = np.random.default_rng(seed), ModelBuilder()
    demands = rng.integers(5, 30, sinks).tolist()
    supplies = rng.multinomial(sum(demands), [1 / sources] * sources).tolist()
    flows, costs = {}, []
    for i, j in itertools.product(range(sources), range(sinks)):
        flows[i, j], is_open = _add_integer(builder, 5), builder.add_variable()
        builder.add_constraint(flows[i, j] <= min(supplies[i], demands[j]) * is_open)
        costs.append(int(rng.integers(1, 10)) * flows[i, j] + int(rng.integers(80, 250)) * is_open)
    for i, supply in enumerate(supplies):
        builder.add_constraint(sum(flows[i, j] for j in range(sinks)) == supply)
    for j, demand in enumerate(demands):
        builder.add_constraint(sum(flows[i, j] for i in range(sources)) == demand)
    builder.minimize(sum(costs))
    return builder.build()


def generate_multicover(seed: int, sets: int, elements: int, max_weight: int) -> ConstraintModel:
    """Cover each element one to four times, at the least cost."""
    rng, builder = random.Random(seed), ModelBuilder()
    chosen = [builder.add_variable() for _ in range(sets)]
    for _ in range(elements):
        builder.add_constraint(sum(rng.sample(chosen, rng.randint(8, 40))) >= rng.randint(1, 4))
    builder.minimize(sum(rng.randint(1, max_weight) * variable for variable in chosen))
    return builder.build()


def generate_quadratic_assignment(seed: int, n: int) -> ConstraintModel:
    """Put `n` facilities at `n` sites, with a variable for each product in the objective."""
    rng, builder, costs = random.Random(seed), ModelBuilder(), []
    rows = [[builder.add_variable() for _ in range(n)] for _ in range(n)]
    for line in [*rows, *zip(*rows, strict=True)]:
        builder.add_constraint(sum(line) == 1)
    distances = {pair: rng.randint(1, 8) for pair in itertools.permutations(range(n), 2)}
    for first, second in rng.sample(list(itertools.combinations(rows, 2)), 2 * n):
        flow = rng.randint(1, 8)
        for (i, j), distance in distances.items():
            builder.add_clause([~first[i], ~second[j], product := builder.add_variable()])
            costs.append(flow * distance * product)
    builder.minimize(sum(costs))
    return builder.build()


def generate_makespan(seed: int, jobs: int, machines: int) -> ConstraintModel:
    """Give jobs to unrelated machines, so that the last one ends early."""
    rng, builder = random.Random(seed), ModelBuilder()
    rows = [[builder.add_variable() for _ in range(machines)] for _ in range(jobs)]
    makespan = _add_integer(builder, 11)
    for row in rows:
        builder.add_constraint(sum(row) == 1)
    for column in zip(*rows, strict=True):
        builder.add_constraint(sum(rng.randint(10, 100) * job for job in column) <= makespan)
    builder.minimize(makespan)
    return builder.build()


def _add_integer(builder: ModelBuilder, bit_count: int) -> object:
    return sum((1 << bit) * builder.add_variable() for bit in range(bit_count))
