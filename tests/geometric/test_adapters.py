import subprocess
import sys
from pathlib import Path

import pytest
import torch
from hypothesis import given
from pysat.examples.rc2 import RC2
from torch_geometric.data import Batch
from torch_geometric.loader import DataLoader

import satlpa
from tests import naive


@given(naive.draw_formulas(), naive.draw_formulas())
def test_the_loss_module_is_the_expected_cost(first, second):
    graphs = Batch.from_data_list([satlpa.to_graph(first), satlpa.to_graph(second)])
    logits = torch.linspace(-2, 3, graphs.num_nodes)
    of_variables = logits[graphs.x[:, 0] > 0]
    parts = of_variables.sigmoid().split([first.variables, second.variables])
    expected = [
        satlpa.expected_cost(f, p.numpy()) for f, p in zip((first, second), parts, strict=True)
    ]
    for given_logits in (logits, of_variables):
        losses = satlpa.MultilinearLoss("none")(given_logits, graphs)
        assert losses.tolist() == pytest.approx(expected, rel=1e-4)


def test_workers_and_epochs_draw_distinct_augmentations(tmp_path):
    formula = satlpa.generate("rand", n=30, m=120, seed=0)
    for index in range(4):
        satlpa.write(formula, tmp_path / f"{index}.cnf")

    def load_two_epochs():
        torch.manual_seed(0)
        dataset = satlpa.FormulaDataset(tmp_path, satlpa.Augment(ve=1))
        loader = DataLoader(dataset, num_workers=2, persistent_workers=True)
        return [graphs.formula[0] for _ in range(2) for graphs in loader]

    samples = load_two_epochs()
    assert len({formula, *samples}) == 9
    assert samples == load_two_epochs()


@given(naive.draw_formulas() | naive.draw_weighted_formulas())
def test_pysat_round_trip(formula):
    restored = satlpa.from_pysat(satlpa.to_pysat(formula))
    assert (restored.variables, restored.weighted) == (formula.variables, formula.weighted)
    assert all(
        naive.compute_cost(restored, x) == naive.compute_cost(formula, x)
        for x in naive.iterate_assignments(restored.variables)
    )


def test_rc2_takes_the_converted_formula():
    formula = satlpa.Formula.from_clauses([[1, 2], [-1], [-2]], weights=[None, 3, 5])
    with RC2(satlpa.to_pysat(formula)) as solver:
        assert (solver.compute(), solver.cost) == ([1, -2], 3)


def test_the_example_runs(tmp_path):
    script = Path(__file__).parents[2] / "examples" / "own_model.py"
    done = subprocess.run(
        [sys.executable, script, "2"], cwd=tmp_path, capture_output=True, text=True
    )
    rows = [line.split() for line in done.stdout.splitlines() if line.startswith("rand3")]
    costs = {(row[2], int(row[3])): float(row[4]) for row in rows}
    assert len(costs) == 5 * 4, done.stderr
    assert costs["input-noise", 16] < costs["input-noise", 0] < 170 / 8
