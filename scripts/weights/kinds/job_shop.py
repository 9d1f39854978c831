"""Job shop scheduling in the order encoding, with a horizon that is barely long enough."""

from itertools import combinations, count, pairwise
from random import Random
from typing import NamedTuple

import numpy as np

from satlpa import Formula
from satlpa.formula.combine import conjoin_formulas
from satlpa.generators.families.graphs import create_clauses, create_variable_block
from satlpa.solvers.cdcl.cadical import measure_effort

_CONFLICT_LIMIT = 500
"""A horizon that CaDiCaL cannot decide with this many conflicts counts as too short."""


class _Task(NamedTuple):
    job: int
    machine: int
    duration: int


def draw_job_shop(rng: Random) -> Formula:
    """Each job visits every machine once, in an order of its own."""
    jobs, machines, max_duration = rng.randint(6, 10), rng.randint(4, 6), rng.randint(5, 9)
    tasks = [
        _Task(job, machine, rng.randint(1, max_duration))
        for job in range(jobs)
        for machine in rng.sample(range(machines), machines)
    ]
    job, machine, duration = np.array(tasks).T
    busiest = int(max(np.bincount(job, duration).max(), np.bincount(machine, duration).max()))
    formulas = (_encode_schedule(tasks, horizon) for horizon in count(busiest, 2))
    return next(
        formula for formula in formulas if measure_effort(formula, _CONFLICT_LIMIT).satisfiable
    )


def _encode_schedule(tasks: list[_Task], horizon: int) -> Formula:
    """`late[i, t]`: task i starts at time t or later."""
    late = create_variable_block(len(tasks), horizon + 1)

    def encode_precedence(i: int, j: int, *unless: int) -> Formula:
        """Task j starts after task i has ended, unless one of these literals is true."""
        duration = tasks[i].duration
        columns = *map(np.int32, unless), -late[i, :-duration], late[j, duration:]
        return create_clauses(np.stack(np.broadcast_arrays(*columns), axis=1))

    too_late = [late[i, horizon - task.duration + 1] for i, task in enumerate(tasks)]
    parts = [
        create_clauses(late[:, :1]),
        create_clauses(-np.array(too_late)[:, None]),
        create_clauses(np.stack([-late[:, 1:], late[:, :-1]], axis=-1).reshape(-1, 2)),
    ]
    indices, unused = range(len(tasks)), count(late.size + 1)
    parts += [encode_precedence(i, j) for i, j in pairwise(indices) if tasks[i].job == tasks[j].job]
    for i, j in combinations(indices, 2):
        if tasks[i].machine == tasks[j].machine:
            i_first, j_first = next(unused), next(unused)
            either = create_clauses(np.array([[i_first, j_first]], np.int32))
            parts += [either, encode_precedence(i, j, -i_first), encode_precedence(j, i, -j_first)]
    return conjoin_formulas(parts)
