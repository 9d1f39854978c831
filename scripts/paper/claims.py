"""The paper's claims, each as a difference over the same test formulas."""

from collections.abc import Iterator, Sequence

import numpy as np

from satlpa.benchmarking.display.tables import format_table
from satlpa.benchmarking.intervals import compute_interval
from satlpa.benchmarking.report import Report
from scripts.paper.distributions import DISTRIBUTIONS, MAIN
from scripts.paper.study import OPERATIONS, STRATEGIES, Study

_EQUIVALENCE_MARGIN = 0.1
"""A claim that two things are alike holds if the whole interval lies within this of 0."""

Claim = tuple[str, Sequence[float], bool]
"""The words, the differences, and whether they should be alike rather than negative."""


def format_claims(study: Study) -> str:
    """Each difference is the first result minus the second, so a negative one favours the first.

    The intervals are paired 95% intervals over the test formulas. The results are GINE's costs,
    except where a claim names WalkSAT (its costs) or Adam (its losses). For "go on improving", the
    first result is that at the largest τ, and the second is that at τ = 8.
    """
    rows = []
    for words, differences, alike in _compute_claims(study):
        mean, low, high = compute_interval(differences)
        if alike:
            held, failed = (
                low >= -_EQUIVALENCE_MARGIN and high <= _EQUIVALENCE_MARGIN,
                low > 0 or high < 0,
            )
        else:
            held, failed = high < 0, low > 0
        verdict = "held" if held else "did not hold" if failed else "not shown"
        rows.append([words, verdict, f"{mean:+.2f}", f"{low:+.2f} to {high:+.2f}"])
    return format_table(["claim", "verdict", "difference", "interval"], rows, "markdown", labels=2)


def _get_results(report: Report, solver: str, tau: int, field: str = "cost") -> np.ndarray:
    [entries] = report.data.values()
    return np.array(
        [getattr(report.records[solver, e.path].get_trace_entry(tau), field) for e in entries]
    )


def _compute_claims(study: Study) -> Iterator[Claim]:
    tau = study.get_restart_counts()[-1]
    for name in MAIN:
        report, where = study.bench_strategies(name), f"on {DISTRIBUTIONS[name].title} at τ = {tau}"
        satlpa_result = _get_results(report, "Augmentations, GINE", tau)
        for other in list(STRATEGIES)[1:] if name == "rand3" else ["Input Noise"]:
            verb = "beat" if name == "rand3" else "are like"
            peer_result = _get_results(report, f"{other}, GINE", tau)
            yield (
                f"Augmentations {verb} {other} {where}",
                satlpa_result - peer_result,
                name != "rand3",
            )
        if name == "rand3":
            early = _get_results(report, "Augmentations, GINE", 8)
            yield "Augmentations go on improving after τ = 8", satlpa_result - early, False
        optima = [report.get_optimum(entry).cost for entry in report.data[name]]
        walksat = _get_results(report, "WalkSAT, ours", tau)
        yield f"WalkSAT is near the optimum {where}", walksat - optima, True

    report = study.bench_operations("rand3")
    for other in [operation for operation in OPERATIONS if operation != "CR"]:
        differences = _get_results(report, "CR, GINE", tau) - _get_results(
            report, f"{other}, GINE", tau
        )
        yield f"CR alone beats {other} alone on rand3 at τ = {tau}", differences, False

    report, last = study.bench_adam(), study.get_restart_counts(32)[-1]
    first, final = (
        _get_results(report, "Augmentations, ours", at, "loss")
        - _get_results(report, "Noise, ours", at, "loss")
        for at in (0, last)
    )
    yield "With Adam, Augmentations have less loss than Noise at τ = 0", first, False
    yield f"With Adam, Noise has less loss than Augmentations at τ = {last}", -final, False

    report = study.bench_training_sets("test")
    size = max(int(name[5:]) for name in report.solvers if name.startswith("half-"))
    half, start = _get_results(report, f"half-{size}", 0), f"{size // 2} formulas with a copy each"
    yield f"{start} are like {size}", half - _get_results(report, f"original-{size}", 0), True
    yield (
        f"{start} beat {size // 2} alone",
        half - _get_results(report, f"original-{size // 2}", 0),
        False,
    )
