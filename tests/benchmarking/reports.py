"""Reports with made-up runs, so that every figure is known in advance."""

from satlpa.benchmarking.records import Record
from satlpa.benchmarking.report import Report
from satlpa.benchmarking.runner import Entry
from satlpa.search.result import TraceEntry

TIME_LIMIT = 10.0


def make_record(cost=0, seconds=1.0, **fields):
    """A run that ends at this cost. Without a cost, it claims that the formula is unsatisfiable."""
    status = {0: "SATISFIABLE", None: "UNSATISFIABLE"}.get(cost, "UNKNOWN")
    improvements = [] if cost is None else [(seconds, cost)]
    trace = [TraceEntry(0, cost, None, seconds)]
    return Record("", "", "", status, cost, seconds, trace, improvements, cost == 0, **fields)


def make_report(data, weighted=False):
    """`data[data set][solver]` has a list for each formula, with a run for each seed."""
    entries, runs = {}, {}
    for name, solvers in data.items():
        for solver, formulas in solvers.items():
            entries[name] = [Entry(f"{name}/{i}", "", weighted) for i in range(len(formulas))]
            runs |= {(solver, f"{name}/{i}"): records for i, records in enumerate(formulas)}
    seeds = range(max(map(len, runs.values())))
    return Report(entries, list(solvers), [None], TIME_LIMIT, runs, seeds=seeds)
