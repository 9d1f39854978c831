"""Fit a bundled network of the descent: `python -m scripts.weights.descent DIRECTORY OUTPUT`.

Each kind of formula in DIRECTORY first gets a schedule of its own, an *expert*, which is fitted
from the table of `optimize`, in two rounds of VISIT_COUNT literal visits. The network then learns
to give each formula its expert's schedule. Trained on all kinds at once, it would find only
compromises.

DIRECTORY has either formulas of clauses or models with linear constraints. OUTPUT gets the new
network for those, and the bundled one for the others. The experts are kept beside OUTPUT, so that
an interrupted run continues from them.
"""

import collections
from pathlib import Path

import click
import numpy as np
import torch

from satlpa.neural.descent_model import DescentNetwork
from satlpa.runtime.jit.arrays import Float32s
from satlpa.solvers.descent.adaptive import classify_regime, load_schedule
from satlpa.solvers.descent.features import FORMULA_FEATURES, compute_features
from satlpa.solvers.descent.network import BUNDLED_WEIGHTS, LINEAR_PREFIX, get_tensor_prefix
from satlpa.solvers.descent.parameters import convert_to_terms
from satlpa.training.checkpoint import Checkpoint
from satlpa.training.weights import create_network, to_arrays
from scripts.weights.fitting import (
    Example,
    device_option,
    directory_argument,
    fit_groups,
    load_examples,
)

_ROUND_COUNT = 2
_MIN_GROUP_SIZE = 8
"""A kind whose formulas fall into several regimes has an expert for each that has this many."""
_UPDATE_COUNT, _BATCH_SIZE, _LEARNING_RATE, _WEIGHT_DECAY = 8000, 128, 0.01, 0.01
_FEATURE_DEVIATION = 0.12
"""Noise on the features, so that an expert also serves the formulas around its own."""
_SIZE_DEVIATION = 0.4
"""More of it on the size, since users' formulas are often larger than the training set's."""


def fit_experts(
    groups: dict[str, list[Example]], visit_count: float, device: str, directory: Path
) -> dict[str, Float32s]:
    """The terms of each group's expert. Those that `directory` lacks are fitted and saved there."""
    directory.mkdir(parents=True, exist_ok=True)
    missing = {name: g for name, g in groups.items() if not (directory / f"{name}.npy").exists()}
    starts = {
        name: convert_to_terms(load_schedule(classify_regime(first.layout), first.layout.space))
        for name, (first, *_) in missing.items()
    }
    for name, terms in fit_groups(missing, visit_count, device, starts, round_count=_ROUND_COUNT):
        np.save(directory / f"{name}.npy", terms)
        click.echo(f"fitted {name}", err=True)
    return {name: np.load(directory / f"{name}.npy") for name in groups}


def imitate_experts(
    features: Float32s, targets: Float32s, prefix: str, update_count: int = _UPDATE_COUNT
) -> DescentNetwork:
    """A model whose network `prefix` maps each table of `features` close to its `targets`."""
    network, rng = create_network(DescentNetwork, 0), torch.Generator().manual_seed(0)
    adam = torch.optim.AdamW(network.parameters(), _LEARNING_RATE, weight_decay=_WEIGHT_DECAY)
    rates = torch.optim.lr_scheduler.OneCycleLR(adam, _LEARNING_RATE, total_steps=update_count)
    inputs, expected = torch.from_numpy(features), torch.from_numpy(targets)
    deviations = torch.full([inputs.shape[-1]], _FEATURE_DEVIATION)
    deviations[FORMULA_FEATURES.index("size")] = _SIZE_DEVIATION
    for _ in range(update_count):
        batch = torch.randint(len(inputs), [_BATCH_SIZE], generator=rng)
        noise = deviations * torch.randn(_BATCH_SIZE, 1, len(deviations), generator=rng)
        errors = network.compute_terms(inputs[batch] + noise, prefix) - expected[batch]
        is_used = inputs[batch].any(dim=2)[:, None, :, None]
        adam.zero_grad()
        # An absolute error picks one expert where two disagree, not a point between them.
        (errors.abs() * is_used).mean().backward()  # type: ignore[no-untyped-call]
        adam.step()
        rates.step()
    return network


@click.command(help=__doc__)
@directory_argument
@click.argument("output", type=click.Path(dir_okay=False, path_type=Path))
@click.argument("visit_count", type=click.FloatRange(1), default=1.5e10)
@device_option
def main(directory: Path, output: Path, visit_count: float, device: str) -> None:
    found = collections.defaultdict(list)
    for example in load_examples(directory):
        found[f"{example.kind}, {classify_regime(example.layout)}"].append(example)
    groups = {name: group for name, group in found.items() if len(group) >= _MIN_GROUP_SIZE}
    experts = fit_experts(groups, visit_count, device, output.with_name("experts"))
    layouts = [example.layout for group in groups.values() for example in group]
    [prefix] = set(map(get_tensor_prefix, layouts))
    targets = np.array([experts[name] for name in groups for _ in groups[name]])
    network = imitate_experts(np.array(list(map(compute_features, layouts))), targets, prefix)
    fitted = {
        name: array
        for name, array in to_arrays(network.state_dict()).items()
        if name.startswith(LINEAR_PREFIX) == bool(prefix)
    }
    notes = {
        "experts": len(groups),
        "work": visit_count,
        "formulas": len(layouts),
        "device": device,
    }
    bundled = Checkpoint.load(BUNDLED_WEIGHTS)
    recipe = bundled.recipe | {prefix + name: value for name, value in notes.items()}
    Checkpoint(network.name, network.sizes, bundled.tensors | fitted, recipe).save(output)


if __name__ == "__main__":
    main()
