"""The comparison that `train` ends with."""

import dataclasses
import logging

import pytest

import satlpa
from satlpa.api.comparison import SolverMetrics, compare_solvers
from satlpa.cli.comparison_table import print_comparison
from satlpa.training.checkpoint import Checkpoint
from satlpa.training.registry import MODELS


def test_identical_weights_have_identical_metrics():
    new, starting = (Checkpoint.load_weights(MODELS["descent"].bundled) for _ in range(2))
    formulas = [satlpa.Formula.from_clauses([[1, 2], [-1, 2], [1, -2]])]
    rows = compare_solvers(new, starting, False, formulas, 6, "cpu", lambda: True)
    assert rows[0].satisfied == 1  # PAR-2 is then a measured time.
    assert dataclasses.replace(rows[0], solver="starting weights") == rows[1]


@pytest.mark.parametrize(
    ("costs", "par2_seconds", "expected"),
    [
        ((3, 4, 2), (2, 2, 2), "optimize beat the new weights"),
        ((None, 4, 2), (2, 2, 2), "starting weights and optimize beat the new weights"),
        ((0, 0, 0), (0.5, 0.5, 0.1), "optimize beat the new weights"),
        ((0, 0, 0), (0.5, 0.5, 0.49), ""),
        ((2, 4, None), (2, 2, 2), ""),
        ((None, None, None), (2, 2, 2), "every solver had runs without a feasible assignment"),
    ],
)
def test_the_conclusion_follows_from_the_rows(caplog, costs, par2_seconds, expected):
    names = "new weights", "starting weights", "optimize"
    rows = [
        SolverMetrics(name, 4, 1.0, float(cost == 0), float(cost is not None), cost, par2)
        for name, cost, par2 in zip(names, costs, par2_seconds, strict=True)
    ]
    with caplog.at_level(logging.INFO, "satlpa"):
        print_comparison(rows, "held-out", "m")
    assert "".join(caplog.messages[5:6]).partition(" in ")[0] == expected
