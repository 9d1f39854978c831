"""Generalised assignment: give each job to an agent within its capacity, at the least cost."""

import numpy as np

from satlpa.common.limits import check_size
from satlpa.formula.constraint_model import ConstraintModel
from satlpa.formula.normalization import AT_MOST, EQUAL
from satlpa.generators.families.graphs import create_variable_block
from satlpa.generators.families.linear.blocks import (
    build_model,
    constrain_rows,
    create_objective,
)


def generate_assignment(
    seed: int, agents: int, jobs_per_agent: int, capacity: float
) -> ConstraintModel:
    """Variable j * agents + a + 1 says that agent a does job j.

    A job costs less where it takes more capacity, as in type D of Chu and Beasley (1997). The
    capacities suffice if each job goes where it takes least, so the model is feasible.

    Args:
        seed: The seed of all random choices.
        agents: The number of agents.
        jobs_per_agent: The number of jobs, divided by `agents`.
        capacity: Each agent's capacity, as a fraction of its load under a random assignment.
    """
    job_count = agents * jobs_per_agent
    check_size(job_count * agents, literals=2 * job_count * agents)
    rng, assigned = np.random.default_rng(seed), create_variable_block(job_count, agents)
    sizes = rng.integers(1, 101, assigned.shape)
    costs = 111 - sizes + rng.integers(-10, 11, assigned.shape)
    hidden_loads = np.bincount(sizes.argmin(axis=1), sizes.min(axis=1), agents)
    capacities = np.maximum(capacity * sizes.sum(axis=0) / agents, hidden_loads)
    blocks = [
        constrain_rows(assigned, EQUAL, 1),
        constrain_rows(assigned.T, AT_MOST, capacities, sizes.T),
    ]
    return build_model(blocks, create_objective((assigned, costs)))
