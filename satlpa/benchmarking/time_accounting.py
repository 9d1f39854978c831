"""Converting a record's wall-clock times to CPU time, and applying the time limit to it."""

import dataclasses

from satlpa.benchmarking.records import Record
from satlpa.formats.solution import Status
from satlpa.search.result import TraceEntry

_NEAR_LIMIT_FRACTION = 0.8
"""A search that used this fraction of its time limit may have been stopped by it."""


def was_timed_out(record: Record, wall_time_limit: float, target: int | None) -> bool:
    """Whether `wall_time_limit` ended the run, and not a proof, its `target` cost or its budget."""
    reached_target = target is not None and record.cost is not None and record.cost <= target
    is_finished = record.proved or record.status == Status.UNSATISFIABLE or reached_target
    return not is_finished and record.seconds >= _NEAR_LIMIT_FRACTION * wall_time_limit


def subtract_waiting_time(record: Record, waiting_fraction: float) -> Record:
    """Return `record` with `waiting_fraction` of each of its times moved to `waited_seconds`."""
    adjusted = record.map_times(lambda seconds: seconds * (1 - waiting_fraction))
    return dataclasses.replace(adjusted, waited_seconds=record.seconds * waiting_fraction)


def truncate_record(record: Record, time_limit: float, weighted: bool, min_cost: int = 0) -> Record:
    """Return `record` as it was after `time_limit` seconds.

    `weighted` describes its formula, on which no cost is below `min_cost`.
    """
    if record.seconds <= time_limit:
        return record
    improvements = [(time, cost) for time, cost in record.improvements if time <= time_limit]
    cost = improvements[-1][1] if improvements else None
    trace = [point for point in record.trace if point.seconds <= time_limit]
    unfinished = record.trace[min(len(trace), len(record.trace) - 1)]
    loss = trace[-1].loss if trace else None
    trace.append(TraceEntry(unfinished.restarts, cost, loss, time_limit))
    # A proof ends a search, so this one had none in time, unless it had reached `min_cost`.
    if cost == min_cost:
        status = Status.OPTIMUM if weighted else Status.SATISFIABLE
    else:
        status = Status.SATISFIABLE if weighted and cost is not None else Status.UNKNOWN
    return dataclasses.replace(
        record,
        status=str(status),
        cost=cost,
        seconds=time_limit,
        trace=trace,
        improvements=improvements,
        proved=cost == min_cost,
    )
