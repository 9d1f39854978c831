"""Figure 1: training on original formulas, against half of them with an augmented copy each."""

from satlpa.benchmarking.display.tables import format_table
from satlpa.runtime.files.figures import create_figure, escape_label, save_figure
from scripts.paper.study import Study

_TITLE_BY_SPLIT = {
    "test": "tested on original formulas",
    "test-augmented": "tested on originals and copies",
}
_LABEL_BY_KIND = {"original": "GINE, all original", "half": "GINE, half augmented"}


def format_figure1(study: Study) -> str:
    """Mean violated clauses after one run on rand3(100, 430), by training set.

    The first test is on the test set. The second is on the test set together with one augmented
    copy of each of its formulas. The paper gives no numbers for this plot.
    """
    figure = create_figure(10, 3.4)
    costs = {}
    for axis, (split, title) in zip(
        figure.subplots(1, 2, sharey=True), _TITLE_BY_SPLIT.items(), strict=True
    ):
        lines = study.bench_training_sets(split).lines()
        costs[title] = {x.solver: x.cost for x in lines if x.answered == x.formulas}
        costs[title]["optimum"] = lines[0].optimum
        others = dict(costs[title])
        sizes = sorted(int(name[5:]) for name in others if name.startswith("half-"))
        for kind, name in _LABEL_BY_KIND.items():
            curve = [others.pop(f"{kind}-{size}") for size in sizes]
            axis.plot(list(map(str, sizes)), curve, marker="o", label=name)
        for i, (name, cost) in enumerate(others.items()):
            axis.axhline(cost, color=f"C{2 + i}", linestyle="--", label=escape_label(name))
        axis.set(title=title, xlabel="training formulas in all", ylabel="mean violated clauses")
        axis.label_outer()
        axis.grid(alpha=0.25)
    axis.set_ylim(bottom=0)
    axis.legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)
    save_figure(figure, study.directory / "figure1.png")
    names = [f"{kind}-{size}" for size in sizes for kind in _LABEL_BY_KIND] + list(others)
    rows = [[n, *(f"{c[n]:.2f}" if n in c else "-" for c in costs.values())] for n in names]
    return "![Figure 1](figure1.png)\n\n" + format_table(["", *costs], rows, "markdown")
