import numpy as np
import pytest
import torch

import satlpa
from satlpa.solvers.adam import Adam
from satlpa.solvers.interface import Run


def run_adam_in_torch(formula, start, steps):
    """The paper's rule, written with autograd."""
    literals = torch.tensor(list(formula))
    logits = torch.tensor(start).logit().requires_grad_()
    optimiser, min_losses = torch.optim.Adam([logits], lr=0.01), [np.inf] * 100
    for _ in range(steps):
        p = logits.sigmoid()[literals.abs() - 1]
        loss = torch.where(literals > 0, 1 - p, p).prod(1).sum()
        min_losses.append(min(min_losses[-1], loss.item()))
        if min_losses[-101] - min_losses[-1] < 0.001:
            break
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
    return logits.detach().sigmoid().numpy(), len(min_losses) - 100


@pytest.mark.parametrize("steps", [1, 150, 10_000])
def test_it_follows_torch_and_stops_by_the_papers_rule(steps):
    formula = satlpa.generate("rand", n=12, m=50, seed=0)
    start = np.random.default_rng(0).uniform(0.1, 0.9, 12)
    expected, step_count = run_adam_in_torch(formula, start, steps)
    *_, [last] = Adam().search([Run(formula, 0, steps, start)])
    assert step_count < 10_000
    np.testing.assert_allclose(last.probabilities, expected, atol=1e-4)


def test_runs_in_lanes_end_as_they_do_alone():
    formula = satlpa.generate("rand", n=30, m=150, seed=0)
    starts = np.random.default_rng(0).uniform(0.1, 0.9, (19, 30))

    def get_final_probabilities(run_starts):
        slices = Adam().search([Run(formula, 0, 10_000, start) for start in run_starts])
        last = {tuple(c.run.start): c.probabilities for found in slices for c in found}
        return [last[tuple(start)] for start in run_starts]

    np.testing.assert_allclose(
        get_final_probabilities(starts),
        [get_final_probabilities([start])[0] for start in starts],
        atol=1e-6,
    )


def test_weights_near_the_limit_do_not_overflow():
    formula = satlpa.Formula.from_clauses([[1, 2], [-1], [-2]], weights=[None, 2**62, 2**61])
    assert satlpa.optimize(formula, method="adam", restarts=0, finish=None).cost == 2**61


def test_restarts_help_only_if_they_differ():
    formulas = [satlpa.generate("rand", n=30, m=150, seed=seed) for seed in range(8)]

    def sum_losses(strategy, restarts):
        results = satlpa.optimize(formulas, method="adam", strategy=strategy, restarts=restarts)
        assert all(result.cost <= result.loss + 1e-9 for result in results)
        return sum(result.loss for result in results)

    assert sum_losses("noop", 6) == sum_losses("noop", 0)
    assert sum_losses("noise", 6) < sum_losses("noise", 0)
    assert sum_losses("aug", 6) < sum_losses("aug", 0)
