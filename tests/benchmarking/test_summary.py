"""Means, intervals and paired comparisons, and the tables that show them."""

import json
import re

import numpy as np
import pytest

import satlpa
from satlpa.benchmarking.intervals import compute_interval
from tests.benchmarking.reports import make_record, make_report


def make_cost_report(weighted=False, **solvers):
    runs = {
        name: [list(map(make_record, seeds)) for seeds in costs] for name, costs in solvers.items()
    }
    return make_report({"d": runs}, weighted)


@pytest.mark.parametrize("count", [3, 40, 600])
def test_an_interval_covers_the_true_mean_95_times_in_100(count):
    intervals = map(compute_interval, np.random.default_rng(count).normal(size=(600, count)))
    assert 0.92 < np.mean([low < 0 < high for _, low, high in intervals]) < 0.98


def test_seeds_are_not_counted_as_more_formulas():
    once = make_cost_report(a=[[11], [13], [18]]).line("d", "a")
    often = make_cost_report(a=[[10, 12] * 9, [12, 14] * 9, [17, 19] * 9]).line("d", "a")
    assert often.get_estimate("cost") == once.get_estimate("cost") == compute_interval([11, 13, 18])


def test_one_formula_has_an_interval_over_its_seeds():
    report = make_cost_report(a=[[11, 13, 18]], unseeded=[[12]])
    assert report.line("d", "a").get_estimate("cost") == compute_interval([11, 13, 18])
    assert report.line("d", "unseeded").get_estimate("cost") == (12, None, None)
    assert report.compare("d", "a", "unseeded", "cost")[:6] == (
        *compute_interval([-1, 1, 6]),
        1,
        0,
        2,
    )
    assert "over seeds" in satlpa.table(report)


def test_pairs_show_a_gain_that_the_spread_of_the_formulas_hides():
    costs = range(100, 900, 100)
    report = make_cost_report(a=[[c - 1, c - 2 - c // 500] for c in costs], b=[[c] for c in costs])
    assert report.line("d", "a").cost_high > report.line("d", "b").cost
    found = report.compare("d", "a", "b", "cost")
    assert found.low < found.difference == -1.75 < found.high < 0
    assert (found.better, found.same, found.worse, found.p) == (8, 0, 0, pytest.approx(2 / 2**8))
    a, b = json.loads(satlpa.table(report, "json", against="b"))
    assert (a["cost_paired_high"], b["cost_paired_high"]) == (found.high, None)


def test_answering_only_the_satisfiable_formulas_gives_no_mean_cost():
    report = make_cost_report(local=[[0], [2]], complete=[[0], [None]])
    line = report.line("d", "complete")
    assert (line.cost, line.answered, line.solved) == (None, 1, 1)
    assert report.compare("d", "complete", "local", "cost") is None


def test_the_score_is_against_the_best_of_all_seeds_and_skips_infeasible_formulas():
    report = make_cost_report(True, a=[[4, 9], [1, 1], [None, None]], b=[[19], [None], [None]])
    a, b = report.lines()
    assert (a.score, a.cost, a.optimum) == ((0.75 + 1) / 2, 3.75, 2.5)
    assert (b.score, b.cost) == (0.25 / 2, None)
    assert make_cost_report(a=[[1]]).line("d", "a").score is None


def test_a_starved_run_is_ranked_and_the_table_says_so():
    report = make_report(
        {
            "d": {
                "a": [[make_record(), make_record(1, starved=True)]],
                "b": [[make_record(), make_record()]],
            }
        }
    )
    assert (report.line("d", "a").solved, report.compare("d", "a", "b", "solved").worse) == (0.5, 1)
    assert "approximate: 1 of 4 runs" in satlpa.table(report, compact=True)


def test_the_compact_table_groups_columns_and_marks_the_best():
    first = {"[a]": [[make_record(0, 0.0001234)]], "b--c": [[make_record(0, 0.5)]]}
    second = {"[a]": [[make_record(1)]], "b--c": [[make_record(0, 2)]]}
    report = make_report({"x_1": first, "y&z": second})
    text, markdown, latex = (
        re.sub(" +", " ", satlpa.table(report, style, compact=True))
        for style in ("text", "markdown", "latex")
    )
    assert "[a] 100% 0.000123* 0% 20.0\n" in text
    assert "| b--c | 100% | 0.500 | **100%** | **2.00** |" in markdown
    assert r"& \multicolumn{2}{c}{x\_1} & \multicolumn{2}{c}{y\&z} \\" in latex
    assert r"\cmidrule(lr){2-3} \cmidrule(lr){4-5}" in latex
    assert r"{[}a] & 100\% & \textbf{0.000123} &" in latex
    assert "b-{}-c" in latex


def test_a_value_without_a_rival_is_not_the_best_and_the_dash_is_explained():
    lonely, whole = (
        satlpa.table(make_cost_report(a=[[2]], b=[[cost]]), compact=True, measures="cost")
        for cost in (None, 3)
    )
    assert ("*" in lonely, "A dash means" in lonely) == (False, True)
    assert ("2.00*" in whole, "A dash means" in whole) == (True, False)
