"""What the plots draw, and that their labels can be read."""

import itertools

import numpy as np
import pytest

import satlpa
from satlpa.benchmarking.display.axes import set_time_axis
from satlpa.benchmarking.display.panels import Panels, wrap_label
from satlpa.benchmarking.plots.cactus import draw_cactus_plot
from satlpa.benchmarking.plots.curve import draw_cost_curves
from satlpa.benchmarking.plots.scatter import draw_scatter_plot
from tests.benchmarking.reports import make_record, make_report

SEEDED = [[make_record(0, 1), make_record(0, 3)], [make_record(0, 2), make_record(4, 8)]]
REPORT = make_report({"d": {"a": SEEDED, "$b_$": [[make_record(0, 0.5)], [make_record(0, 5)]]}})


def test_a_cactus_counts_each_run_as_a_share_of_its_formula():
    seeded, once = draw_cactus_plot(REPORT).axes[0].lines
    assert seeded.get_xydata().tolist() == [[0.5, 1], [1, 2], [1.5, 3]]
    assert once.get_xydata().tolist() == [[1, 0.5], [2, 5]]


def test_a_scatter_has_the_medians_and_puts_failures_beyond_them():
    [axis] = draw_scatter_plot(REPORT, "$b_$", []).axes
    solved, failed = axis.collections[0].get_offsets().tolist()
    assert solved == [0.5, 2]
    assert failed[0] == 5 < failed[1] < axis.get_ylim()[1]


def test_a_curve_ends_at_the_mean_cost():
    assert draw_cost_curves(REPORT).axes[0].lines[0].get_xydata()[-1].tolist() == [8, 1]


def test_a_single_answer_is_a_single_point():
    report = make_report({"d": {str(i): [[make_record(7, 0.001 * 1.1**i)]] for i in range(12)}})
    assert {
        cost for line in draw_cost_curves(report).axes[0].lines for cost in line.get_ydata()
    } == {7}


@pytest.mark.parametrize("kind", ["curve", "cactus", "scatter"])
def test_names_stay_text_even_when_there_is_nothing_to_draw(tmp_path, kind):
    failed = [[make_record(None, starved=True)]]
    satlpa.plot(make_report({r"$\d$": {"_a": failed, "$b_$": failed}}), tmp_path / "p.svg", kind)
    assert "$b_$" in (tmp_path / "p.svg").read_text()


def test_time_labels_do_not_overprint():
    panels = Panels(1, 1, square=True)
    [axis] = panels.axes
    for low, decades in itertools.product((2e-6, 1.7e-4, 6e-3), (0, 0.4, 0.7, 1, 1.5, 2, 4, 8)):
        set_time_axis(axis, "x", [low, low * 10**decades])
        labels = [label for label in axis.get_xticklabels(which="both") if label.get_text()]
        edges = [label.get_window_extent().intervalx for label in labels]
        assert len(labels) >= 2 and (np.diff(np.ravel(edges)) > 0).all(), (low, decades)


def test_a_long_name_is_broken_between_words():
    assert wrap_label("/home/ada/formulas/satlib/flat100") == "/home/ada/formulas/satlib/\nflat100"
    deep = wrap_label("/".join(["formulas"] * 20) + "/flat100").split("\n")
    assert (len(deep), deep[0][-2:], deep[-1]) == (3, "/…", "formulas/formulas/flat100")
    assert wrap_label("a" * 99) == f"{'a' * 15}…{'a' * 15}"
