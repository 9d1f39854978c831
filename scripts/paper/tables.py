"""Tables 1 to 7, as Markdown."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from satlpa import Augmentation
from satlpa.benchmarking.display.tables import format_table
from satlpa.benchmarking.report import Report
from satlpa.benchmarking.summary import Line
from scripts.paper.distributions import ADDITIONAL, DISTRIBUTIONS, MAIN
from scripts.paper.study import NETWORKS, OPERATIONS, QUOTED, WALKSAT_FLIPS, Study, get_user_rows

_GRID = ("au", "sc", "cr", "ve")
_GRID_STEPS = 5


def _format_cost(line: Line) -> str:
    if line.answered < line.formulas:
        return "-"
    return f"{line.cost:.2f} ± {line.deviation or 0:.2f}"


def _create_rows(
    report: Report,
    quoted: Mapping[str, Sequence[float]],
    cell: Callable[[Line], str] = _format_cost,
    form: str = "{:.2f}",
) -> list[list[str]]:
    """Each method's quoted row and then ours; then the rows of other solvers."""
    lines = report.lines()
    satlpa_result = {s: [cell(line) for line in lines if line.solver == s] for s in report.solvers}
    rows = []
    for method, figures in quoted.items():
        rows.append([method, "paper (quoted)", *map(form.format, figures[: len(report.restarts)])])
        for solver in [solver for solver in satlpa_result if solver.startswith(f"{method}, ")]:
            rows.append(["", solver.partition(", ")[2], *satlpa_result.pop(solver)])
    return rows + [[solver, "", *cells] for solver, cells in satlpa_result.items()]


def _create_optimum_row(report: Report) -> list[str]:
    line = report.lines()[0]
    label = "Optimum" if line.optimum_proved else "Best known"
    return [label, "RC2", *[f"{line.optimum:.2f}"] * len(report.restarts)]


def _format_section(name: str, report: Report, rows: list[list[str]]) -> str:
    header = [DISTRIBUTIONS[name].title, "", *(f"τ = {tau}" for tau in report.restarts)]
    return format_table(header, rows, "markdown", labels=2)


def _format_sections(
    names: Sequence[str], bench: Callable[[str], Report], quoted: Mapping[str, Mapping]
) -> str:
    reports = {name: bench(name) for name in names}
    return "\n".join(
        _format_section(
            name, report, [*_create_rows(report, quoted[name]), _create_optimum_row(report)]
        )
        for name, report in reports.items()
    )


def format_table1(study: Study) -> str:
    """Mean violated clauses ± their deviation, by strategy."""
    note = f"WalkSAT has {WALKSAT_FLIPS} flips a run, at noise 0.5.\n\n"
    return note + _format_sections(MAIN, study.bench_strategies, QUOTED["costs"])


def format_table2(study: Study) -> str:
    """Adam's least loss before rounding. The other rows are costs, for scale."""
    report = study.bench_adam()
    others = {
        f"Augmentations, {net}": study.get_network_row(net, "rand3", "aug") for net in NETWORKS
    }
    lines = study.bench("rand3", others | get_user_rows()).lines()
    rows = _create_rows(report, QUOTED["losses"], lambda line: f"{line.loss:.2f}")
    for solver in others | get_user_rows():
        cells = [
            _format_cost(x) for x in lines if x.solver == solver and x.restarts in report.restarts
        ]
        rows.append([solver, "cost", *cells])
    return _format_section("rand3", report, [*rows, _create_optimum_row(report)])


def format_table3(study: Study) -> str:
    """The operations' probabilities that a local grid search finds at τ = 4, on a tuning set.

    No other table uses the probabilities that are found here.
    """
    rows = []
    for name in MAIN:
        preset = Augmentation.preset(DISTRIBUTIONS[name].family)
        quoted = [f"{getattr(preset, operation):.1f}" for operation in _GRID]
        rows.append([DISTRIBUTIONS[name].title, "paper (quoted)", *quoted, "", ""])
        for network in NETWORKS:
            point, line = _run_grid_search(study, name, network)
            figures = [f"{step / _GRID_STEPS:.1f}" for step in point]
            rows.append(["", network, *figures, f"{line.cost:.2f}", f"{line.optimum:.2f}"])
        if get_user_rows():
            for line in study.bench(
                name, get_user_rows(), "tuning", at=study.get_restart_counts(4)[-1:]
            ).lines():
                rows.append(["", line.solver, *["-"] * len(_GRID), _format_cost(line), ""])
    return format_table(
        ["", "", *map(str.upper, _GRID), "cost", "optimum"], rows, "markdown", labels=2
    )


def _run_grid_search(study: Study, name: str, network: str) -> tuple[tuple[int, ...], Line]:
    """From SC = CR = 1 and AU = VE = 0, move one probability by 0.2 while that lowers the cost."""

    def evaluate_point(point: tuple[int, ...]) -> Line:
        settings = ",".join(
            f"{op}={step / _GRID_STEPS}" for op, step in zip(_GRID, point, strict=True)
        )
        row = study.get_network_row(network, name, "aug", settings)
        return study.bench(
            name, {"point": row}, "tuning", at=study.get_restart_counts(4)[-1:]
        ).lines()[0]

    point = (0, _GRID_STEPS, _GRID_STEPS, 0)
    best = evaluate_point(point)
    while best.excess:
        moves = np.vstack([np.eye(len(_GRID), dtype=int), -np.eye(len(_GRID), dtype=int)]) + point
        near = {
            tuple(p): evaluate_point(p)
            for p in moves.tolist()
            if min(p) >= 0 and max(p) <= _GRID_STEPS
        }
        better = min(near, key=lambda p: near[p].cost)
        if near[better].cost >= best.cost:
            break
        point, best = better, near[better]
    return point, best


def format_table4(study: Study) -> str:
    """The share of satisfiable formulas, ± a 95% interval, and the share with a model found."""
    rows = []
    for name, distribution in DISTRIBUTIONS.items():
        options = {"at": [0], "stop_at_optimum": False, "optimum_time_limit": 0}
        survey = study.bench(name, {"Lingeling": "lingeling"}, "survey", **options).lines()[0]
        margin = 1.96 * (survey.satisfied * (1 - survey.satisfied) / survey.formulas) ** 0.5
        solvers = {"Lingeling": "lingeling"}
        solvers |= {
            net: study.get_network_row(net, name, "aug") for net in NETWORKS
        } | get_user_rows()
        lines = study.bench(name, solvers).lines()
        shares = [
            f"{line.satisfied:.0%}"
            for line in lines
            if line.restarts == study.get_restart_counts()[-1]
        ]
        quoted = f"{QUOTED['satisfiable'][name]}%"
        rows.append([distribution.title, quoted, f"{survey.satisfied:.0%} ± {margin:.0%}", *shares])
    header = ["", "paper (quoted)", f"Lingeling, {survey.formulas} formulas"]
    return format_table([*header, *(f"{solver}, test set" for solver in solvers)], rows, "markdown")


def format_table5(study: Study) -> str:
    """Mean violated clauses with one operation alone. The paper had 25 formulas here."""
    quoted = {name: {op: QUOTED["operations"][name][op] for op in OPERATIONS} for name in MAIN}
    return _format_sections(MAIN, study.bench_operations, quoted)


def format_table6(study: Study) -> str:
    """Table 1 on two distributions that no GINE network was trained on.

    On domset4(12, 0.2), GINE is the network that was trained on domset3(15, 0.3). On
    kclique3(20, 0.05), it is the one that was trained on kclique3(15, 0.2).
    """
    return _format_sections(ADDITIONAL, study.bench_strategies, QUOTED["costs"])


def format_table7(study: Study) -> str:
    """The share of formulas that are satisfied, in the runs of Tables 1 and 6."""
    sections = []
    for name in DISTRIBUTIONS:
        report = study.bench_strategies(name)
        rows = _create_rows(
            report, QUOTED["satisfied"][name], lambda x: f"{x.satisfied:.0%}", "{:.0f}%"
        )
        share = np.mean([report.get_optimum(entry).cost == 0 for entry in report.data[name]])
        rows.append([*_create_optimum_row(report)[:2], *[f"{share:.0%}"] * len(report.restarts)])
        sections.append(_format_section(name, report, rows))
    return "\n".join(sections)
