import numpy as np
import pytest
import torch
from hypothesis import given

import satlpa
from satlpa.api.checkpoints import load_solver
from satlpa.neural import recurrent
from satlpa.neural.batch import Batch
from satlpa.neural.gating import WIDTH, apply_gate, apply_gate_compiled
from satlpa.neural.hidden import (
    HIDDEN_WIDTH,
    MirroredLayer,
    apply_hidden_layer,
    apply_hidden_layer_compiled,
)
from satlpa.neural.messages import (
    FEATURE_COUNT,
    QUERY_COUNT,
    compute_messages,
    compute_messages_compiled,
)
from satlpa.training.registry import MODELS
from tests import naive

CPU = torch.device("cpu")


def compute_answers(network, formulas, seeds, steps=4):
    batch = Batch(formulas, CPU)
    with torch.inference_mode():
        return network.run_steps(
            batch, network.create_state(batch, [None] * len(seeds), seeds), steps
        )


@given(naive.draw_formulas() | naive.draw_weighted_formulas())
def test_the_message_kernel_is_the_torch_form(formula):
    torch.manual_seed(0)
    batch = Batch([formula, formula], CPU)
    logits, extra = 5 * torch.randn(2 * QUERY_COUNT, batch.variables), torch.rand(2 * len(formula))
    expected = compute_messages(batch, logits, extra, 0.9, 0.4)
    actual = compute_messages_compiled(batch, logits, extra.clone(), 0.9, 0.4)
    torch.testing.assert_close(actual[:2], expected[:2], rtol=1e-4, atol=1e-5)


@pytest.mark.parametrize("variables", [1, 2, 7])
def test_the_hidden_kernel_is_the_torch_form(variables):
    torch.manual_seed(0)
    weights = torch.randn(2, WIDTH, HIDDEN_WIDTH), torch.randn(3, 2, QUERY_COUNT, HIDDEN_WIDTH)
    layer = MirroredLayer.from_parameters(*weights, torch.randn(HIDDEN_WIDTH))
    inputs = torch.randn(variables, 2 * WIDTH), torch.randn(variables, 2 * FEATURE_COUNT)
    torch.testing.assert_close(
        apply_hidden_layer_compiled(layer, *inputs), apply_hidden_layer(layer, *inputs)
    )


def test_the_gating_kernel_is_the_torch_form():
    torch.manual_seed(0)
    memory, output = torch.randn(50, 2 * WIDTH), torch.randn(100, 2 * WIDTH) ** 3 * 9
    rest = torch.randn(2 * WIDTH), torch.randint(1024, (50,)), 0.1
    expected = apply_gate(memory, output, *rest)
    torch.testing.assert_close(apply_gate_compiled(memory, output, *rest), expected)


@given(naive.draw_formulas())
def test_the_torch_loss_and_its_gradient_are_the_multilinear_ones(formula):
    torch.manual_seed(0)
    logits = torch.randn(formula.variables, requires_grad=True)
    loss = Batch([formula], CPU).compute_expected_costs(logits[:, None]).sum()
    loss.backward()
    p = logits.detach().sigmoid().double().numpy()
    assert loss.item() == pytest.approx(satlpa.expected_cost(formula, p), rel=1e-4)
    endpoint_costs = [satlpa.expected_cost(formula, [value, *p[1:]]) for value in (0, 1)]
    assert logits.grad[0].item() == pytest.approx(
        (endpoint_costs[1] - endpoint_costs[0]) * p[0] * (1 - p[0]), abs=1e-4
    )


def test_negating_every_variable_negates_the_answer():
    torch.manual_seed(0)
    network = recurrent.Recurrent(noise=0)
    formula = satlpa.generate("rand", n=30, m=120, seed=0)
    negated = satlpa.Formula(-formula.literals, formula.offsets)
    p, q = compute_answers(network, [formula], [0]), compute_answers(network, [negated], [0])
    assert p[-1].std() > 1e-3
    torch.testing.assert_close(p, 1 - q)


def test_a_run_depends_on_its_seed_and_not_on_its_batch_or_tiles(monkeypatch):
    network = load_solver("recurrent", "cpu").network
    first, second = (satlpa.generate("rand", n=40, m=170, seed=seed) for seed in (0, 1))
    alone = compute_answers(network, [second], [7])
    assert not np.allclose(alone, compute_answers(network, [second], [8]), atol=1e-2)
    monkeypatch.setattr(recurrent, "TILE_ROWS", 16)
    batched = compute_answers(network, [first, second], [3, 7])
    torch.testing.assert_close(batched[:, 40:], alone, atol=1e-3, rtol=0)


def test_the_bundled_weights_are_small_and_trained():
    assert MODELS["recurrent"].bundled.stat().st_size < 2_000_000
    formulas = [satlpa.generate("rand", n=60, m=250, only="sat", seed=s) for s in range(30)]
    results = satlpa.solve(formulas, checkpoint="recurrent", restarts=0)
    assert sum(result.cost == 0 for result in results) >= 27
