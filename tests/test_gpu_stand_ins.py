"""What can be shown of the GPU path without a GPU."""

import numpy as np
import pytest
import torch
from torch.overrides import TorchFunctionMode

import satlpa
from satlpa.api.checkpoints import get_group_size
from satlpa.neural.batch import Batch
from satlpa.neural.recurrent import Recurrent
from satlpa.training import sizing, sparse
from satlpa.training.devices import configure_torch
from satlpa.training.optimiser import Optimiser
from satlpa.training.registry import MODELS

FORMULAS = [satlpa.generate("rand", n=40, m=220, seed=seed) for seed in range(6)]


class ForbidHostReads(TorchFunctionMode):
    """Fails on whatever would make the host wait for a GPU."""

    def __torch_function__(self, function, types, args=(), kwargs=None):
        reading = ("item", "tolist", "numpy", "nonzero", "__bool__", "__int__", "__float__")
        assert getattr(function, "__name__", "") not in reading
        return function(*args, **kwargs or {})


@pytest.mark.parametrize("model", ["recurrent", "gine"])
def test_steps_run_on_a_device_that_has_no_values_to_read(model):
    network = MODELS[model].load()().to("meta")
    batch, starts = Batch(FORMULAS[:2], network.device), [np.full(40, 0.5)] * 2
    network((batch, network.create_state(batch, starts, [0, 1]))).backward()
    with torch.inference_mode():
        answers = network.run_steps(batch, network.create_state(batch, starts, [0, 1]), 8)
    assert (answers.is_meta, answers.shape[1]) == (True, 80)


def test_an_update_reads_nothing_back_and_skips_a_nan(monkeypatch):
    monkeypatch.setattr(sparse, "_is_on_host", lambda _: False)
    network = MODELS["recurrent"].load()()
    optimiser, episode = Optimiser(network, 0.1), network.create_episode(FORMULAS[:2], 0)
    with ForbidHostReads():
        optimiser.step(loss := network(episode), 0, 0.0)
        before = network.bias.clone()
        optimiser.step(network(episode) * torch.nan, 1, 0.0)
    assert before.any()
    assert network.bias.equal(before)
    assert (optimiser.get_failure_count(), optimiser.pop_mean_loss()) == (1, loss.item())


def test_a_training_batch_fits_the_memory(monkeypatch):
    network, sizes = MODELS["recurrent"].load()(), []
    for megabytes in (0, 3, 5, 10_000):
        monkeypatch.setattr(sizing, "_CPU_BYTES", megabytes << 20)
        sizes.append(sizing.fit_batch_size(network, FORMULAS[0]))
    assert 1 == sizes[0] < sizes[1] < sizes[2] < sizes[3] == network.default_batch_size


def test_a_failed_allocation_is_a_memory_error():
    with pytest.raises(MemoryError), configure_torch():
        torch.empty(1 << 60, dtype=torch.uint8)


def test_a_group_of_files_is_solved_in_a_few_batches(monkeypatch):
    batch_sizes, create_state = [], Recurrent.create_state

    def record_size(network, batch, starts, seeds):
        batch_sizes.append(sum(formula.variables == 100 for formula in batch.formulas))
        return create_state(network, batch, starts, seeds)

    monkeypatch.setattr(Recurrent, "create_state", record_size)
    count = get_group_size("recurrent", "cpu")
    formulas = [satlpa.generate("rand", n=100, m=430, seed=seed) for seed in range(count)]
    options = dict(restarts=0, steps=2, simplify=False, finish="none")
    satlpa.solve(formulas, checkpoint="recurrent", device="cpu", **options)
    assert sum(batch_sizes) == count
    assert count / 3 < max(batch_sizes) < count
