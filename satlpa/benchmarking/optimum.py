"""The least cost over all runs on one formula, and the claims that it refutes."""

from collections.abc import Sequence
from typing import NamedTuple

from satlpa.benchmarking.records import Record
from satlpa.formats.solution import Status


class Optimum(NamedTuple):
    """The least cost that anything reached, and whether it is proved to be the least."""

    cost: int | None
    proved: bool


def compute_optimum(records: Sequence[Record], weighted: bool, min_cost: int) -> Optimum:
    """Return the best of `records`, the runs on one formula, which may be `weighted`.

    No cost is below `min_cost`. A user's solver is not trusted with proofs.
    """
    cost = min((record.cost for record in records if record.cost is not None), default=None)
    if cost == min_cost:
        return Optimum(cost, True)
    trusted = [record for record in records if not record.solver.startswith(("cmd:", "py:"))]
    refuted = any(record.status == Status.UNSATISFIABLE for record in trusted)
    proved = any(record.proved and record.cost == cost for record in trusted)
    return Optimum(cost, proved or (refuted and cost == (None if weighted else 1)))


def is_refuted(record: Record, best: int | None, weighted: bool) -> bool:
    """Whether an assignment of cost `best` disproves the claim in `record`.

    `weighted` describes the formula.
    """
    if best is None:
        return False
    if record.status == Status.UNSATISFIABLE and (weighted or best == 0):
        return True
    return record.proved and record.cost is not None and best < record.cost


def compute_evaluation_score(cost: int | None, best: int) -> float:
    """Return the MaxSAT Evaluation's score (`best` + 1) / (`cost` + 1), or 0 for no answer.

    >>> compute_evaluation_score(9, best=4), compute_evaluation_score(None, best=4)
    (0.5, 0.0)
    """
    return 0.0 if cost is None else (best + 1) / (cost + 1)
