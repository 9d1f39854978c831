"""Sums in a fixed order, and that no model uses an operation that is unrepeatable on CUDA."""

import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch_geometric.data import Batch

import satlpa
from satlpa.generators.g2sat.model import G2Sat
from satlpa.neural.gine import Gine
from satlpa.neural.recurrent import Recurrent
from satlpa.training import sparse
from satlpa.training.sparse import Partition

FORMULAS = [satlpa.generate("rand", n=20, m=70, seed=seed) for seed in range(4)]
# From the documentation of torch.use_deterministic_algorithms. The gradients of indexing, gather,
# index_select and repeat_interleave are made of these.
NONDETERMINISTIC = (
    *("index_add", "index_copy", "index_put", "index_reduce", "put", "scatter", "cumsum"),
    *("bincount", "histc", "median", "nll_loss", "convolution", "embedding_dense_backward"),
)


class Recording(TorchDispatchMode):
    def __init__(self):
        super().__init__()
        self.names = set()

    def __torch_dispatch__(self, function, types, args=(), kwargs=None):
        self.names.add(function.__name__.lstrip("_"))
        return function(*args, **kwargs or {})

    def get_nondeterministic(self):
        return {name for name in self.names if name.startswith(NONDETERMINISTIC)}


@pytest.fixture(params=["as on a CPU", "as on a GPU"])
def each_code_path(request, monkeypatch):
    if request.param == "as on a GPU":
        monkeypatch.setattr(sparse, "_CHUNK_LENGTH", 4)
        monkeypatch.setattr(sparse, "_is_on_host", lambda _: False)


@pytest.mark.parametrize("owners", [[], [4], [3, 0, 3, 1, 3, 3, 3, 0, 3, 3, 3, 1]])
@pytest.mark.parametrize("shape", [(), (2,)])
def test_sums_and_their_gradients(each_code_path, owners, shape):
    owners, rng = torch.tensor(owners, dtype=torch.int64), torch.Generator().manual_seed(0)
    values = torch.rand(len(owners), *shape, generator=rng).double().requires_grad_()
    partition, expected = Partition(owners, 5), values.new_zeros(5, *shape)
    torch.testing.assert_close(partition.sum(values), expected.index_add(0, owners, values))
    for check in (torch.autograd.gradcheck, torch.autograd.gradgradcheck):
        assert check(lambda x: partition.spread(partition.sum(x) ** 2), values)


def test_means_and_their_gradient(each_code_path):
    partition = Partition(torch.tensor([2, 0, 2]), 3)
    values = torch.tensor([[1.0], [2.0], [4.0]]).double().requires_grad_()
    assert partition.average(values).tolist() == [[2.5], [2], [2.5]]
    assert torch.autograd.gradcheck(partition.average, values)


@pytest.mark.parametrize("shape", [(2,), (2, 3)])
def test_an_owner_out_of_range_is_rejected(shape):
    with pytest.raises(IndexError):
        Partition(torch.tensor([0, 2]), 2).sum(torch.ones(shape))


def test_the_recording_sees_the_backward_pass():
    picked = torch.ones(2, requires_grad=True).index_select(0, torch.tensor([0, 0]))
    with Recording() as recording:
        picked.sum().backward()
    assert recording.get_nondeterministic()


@pytest.mark.parametrize("build", [Recurrent, lambda: Gine(blocks=2), G2Sat])
def test_models_are_repeatable(each_code_path, build):
    model = build()
    with Recording() as recording:
        model(model.create_episode(FORMULAS, 0)).backward()
    assert not recording.get_nondeterministic()


@pytest.mark.parametrize("per_variable", [False, True])
def test_the_loss_module_is_repeatable(each_code_path, per_variable):
    graphs = Batch.from_data_list([satlpa.to_graph(formula) for formula in FORMULAS])
    logits = torch.zeros(80 if per_variable else graphs.num_nodes, requires_grad=True)
    with Recording() as recording:
        satlpa.MultilinearLoss()(logits, graphs).backward()
    assert not recording.get_nondeterministic()
