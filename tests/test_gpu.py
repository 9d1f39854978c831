"""CUDA against the CPU. `make test-gpu` runs these."""

import pytest
import torch

import satlpa
from satlpa.api.checkpoints import load_solver
from satlpa.neural.batch import Batch
from satlpa.training.checkpoint import Checkpoint

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
FORMULA = satlpa.generate("rand", n=40, m=150, seed=0)


def compute_answers(network, steps):
    batch = Batch([FORMULA, FORMULA], network.device)
    with torch.inference_mode():
        return network.run_steps(
            batch, network.create_state(batch, [None, None], [0, 1]), steps
        ).cpu()


@pytest.mark.parametrize("trained_on", ["cpu", "cuda"])
@pytest.mark.parametrize(("model", "steps"), [("recurrent", 8), ("gine", 1)])
def test_a_checkpoint_answers_alike_on_both(tmp_path, trained_on, model, steps):
    satlpa.write(FORMULA, tmp_path / "f.cnf")
    report = satlpa.train(tmp_path, tmp_path / "m", model=model, updates=5, device=trained_on)
    cpu, cuda = (
        compute_answers(load_solver(report.file, device).network, steps)
        for device in ("cpu", "cuda")
    )
    torch.testing.assert_close(cpu, cuda, atol=2e-2, rtol=0)


def test_the_step_loop_does_not_wait_for_the_device():
    network = load_solver("recurrent", "cuda").network
    batch = Batch([FORMULA, FORMULA], network.device)
    with torch.inference_mode():
        state = network.create_state(batch, [None, None], [0, 1])
        network.run_steps(batch, state, 8)
        torch.cuda.set_sync_debug_mode("error")
        try:
            assert network.run_steps(batch, state, 16).is_cuda
        finally:
            torch.cuda.set_sync_debug_mode("default")


@pytest.mark.parametrize("checkpoint", ["descent", "recurrent"])
def test_solve(checkpoint):
    easy = [satlpa.generate("rand", n=40, m=120, only="sat", seed=seed) for seed in range(5)]
    results = satlpa.solve(easy, checkpoint=checkpoint, device="cuda")
    assert [result.cost for result in results] == [0] * 5


def test_g2sat(tmp_path):
    satlpa.write(FORMULA, tmp_path / "f.cnf")
    report = satlpa.train(tmp_path, tmp_path / "m", model="g2sat", updates=5, device="cuda")
    assert satlpa.Generator(report.file, "slides", "cuda").generate(FORMULA).variables == 40


@pytest.mark.parametrize("model", ["descent", "recurrent", "gine", "g2sat"])
def test_a_seed_fixes_training_and_the_callers_generator_is_left_alone(tmp_path, model):
    satlpa.write(FORMULA, tmp_path / "f.cnf")
    before = torch.cuda.get_rng_state()
    for name in "ab":
        satlpa.train(tmp_path, tmp_path / name, model=model, updates=5, device="cuda")
    first, second = (Checkpoint.load(tmp_path / f"{name}.resume").tensors for name in "ab")
    torch.testing.assert_close(first, second, rtol=0, atol=0)
    assert torch.cuda.get_rng_state().equal(before)
