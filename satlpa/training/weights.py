"""Constructing torch networks, and converting their weights to and from a checkpoint's arrays."""

from collections.abc import Callable, Mapping
from typing import Any

import torch

from satlpa.common.arguments import get_signature
from satlpa.common.errors import SatlpaError
from satlpa.common.seeds import derive_seed
from satlpa.training.checkpoint import Arrays, Checkpoint
from satlpa.training.devices import configure_torch
from satlpa.training.task import Model


def to_arrays(tensors: Mapping[str, torch.Tensor]) -> Arrays:
    """Copy `tensors` to NumPy arrays that share no memory with them."""
    return {name: tensor.detach().cpu().numpy().copy() for name, tensor in tensors.items()}


def to_tensors(arrays: Arrays) -> dict[str, torch.Tensor]:
    """Copy `arrays` to CPU tensors."""
    return {name: torch.tensor(array, device="cpu") for name, array in arrays.items()}


def create_network[Module: torch.nn.Module](
    architecture: Callable[..., Module], seed: int, **sizes: Any
) -> Module:
    """Return `architecture(**sizes)`, initialised from `seed`. torch's RNG state is preserved."""
    with torch.random.fork_rng(devices=[]):
        # `torch.manual_seed` would also seed every GPU.
        torch.default_generator.manual_seed(derive_seed(seed, "weights"))
        return architecture(**sizes).float()


def load_network[Module: torch.nn.Module](
    saved: Checkpoint, architecture: Callable[..., Module]
) -> Module:
    """Construct `architecture` with the sizes of the checkpoint `saved`, and load its weights."""
    check_sizes(saved, architecture)
    with configure_torch():
        network = create_network(architecture, 0, **saved.sizes)
    load_tensors(network, saved, to_tensors(saved.tensors))
    return network


def check_sizes(saved: Checkpoint, architecture: Callable[..., torch.nn.Module]) -> None:
    """Raise an error if `saved.sizes` are not valid arguments of `architecture`."""
    parameters = get_signature(architecture).parameters
    for name, value in saved.sizes.items():
        if name not in parameters:
            raise _create_mismatch_error(saved, f"it has no size {name!r}")
        default = parameters[name].default
        if (type(default) is int and not (type(value) is int and value > 0)) or (
            type(default) is float and type(value) not in (int, float)
        ):
            raise _create_mismatch_error(saved, f"the size {name}={value!r} is invalid")


def load_tensors(
    network: torch.nn.Module, saved: Checkpoint, tensors: Mapping[str, torch.Tensor]
) -> None:
    """Load `tensors`, which come from `saved`, after comparing their shapes with `network`'s."""
    if isinstance(network, Model):
        tensors = network.complete_tensors(dict(tensors))
    expected, actual = (
        {name: f"of shape {list(tensor.shape)}" for name, tensor in state.items()}
        for state in (network.state_dict(), tensors)
    )
    for name in expected | actual:
        if expected.get(name) != actual.get(name):
            raise _create_mismatch_error(
                saved,
                f"{name} is {actual.get(name, 'absent')} in the file "
                f"and {expected.get(name, 'absent')} in the model",
            )
    network.load_state_dict(tensors)


def _create_mismatch_error(saved: Checkpoint, cause: str) -> SatlpaError:
    return SatlpaError(f"{saved.source}: its weights do not fit {saved.model}: {cause}")
