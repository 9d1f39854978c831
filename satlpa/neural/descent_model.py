"""Training the descent's network. Runs give a direction for its outputs, which torch follows."""

import random
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from satlpa.analysis.recovery.model import recover_model
from satlpa.formula.constraint_model import ConstraintModel
from satlpa.formula.formula import Formula
from satlpa.runtime.jit.arrays import Float32s
from satlpa.search.recovery import RecoveredBases
from satlpa.solvers.descent.backends import build_program
from satlpa.solvers.descent.evolution import TERM_DECAY, evaluate_settings, run_generation
from satlpa.solvers.descent.features import compute_features
from satlpa.solvers.descent.network import (
    LINEAR_PREFIX,
    add_linear_network,
    compute_schedule_terms,
    get_tensor_prefix,
    get_weight_shapes,
)
from satlpa.solvers.descent.parameters import (
    CLAUSAL_SPACE,
    LINEAR_SPACE,
    ROW_KINDS,
    convert_to_settings,
)
from satlpa.solvers.descent.perturbations import create_isotropic_scale
from satlpa.solvers.descent.state import Program
from satlpa.solvers.preprocessing import create_simplified_bases
from satlpa.training.task import Model

Problem = Formula | ConstraintModel

_VALIDATION_VISITS, _MIN_FORMULA_VISITS = 1.5e8, 5e6
"""The literal visits of one validation, and the fewest that one formula gets."""
_MAX_CACHED_LITERALS = 3_000_000
_NETWORK_GAIN = 64
"""About how far the outputs move when the weights take a whole step along their gradient."""


class Sample(NamedTuple):
    """A formula as the solver would meet it, and its features."""

    program: Program
    features: Tensor
    row_weights: Tensor
    """1 / the number of used rows of each row's kind, or 0 for a row that is not used."""


class Episode(NamedTuple):
    """The variants that a search gives each formula of a batch, and the source of seeds."""

    variants: list[list[Sample]]
    rng: random.Random


class DescentNetwork(Model):
    """Reads a formula's structure once, and sets the schedule of the descent's parameters."""

    name = "descent"
    default_updates = 1000
    default_batch_size = 3
    default_learning_rate = 0.25
    adam_betas, adam_epsilon = (0.2, 0.99), 1.0
    """These make Adam a plain gradient descent, which keeps the proportions of a direction."""
    gpu_batch_factor = 1
    updates_per_episode = 2
    prefers_cpu = starts_from_bundled = accepts_linear = True

    def __init__(self, hidden: int = 96) -> None:
        super().__init__()
        self.sizes = {"hidden": hidden}
        for name, shape in get_weight_shapes(hidden).items():
            deviation = 0.4 if name.endswith("to_hidden") else 0.0
            self.register_parameter(name, torch.nn.Parameter(deviation * torch.randn(shape)))
        for prefix, space in ("", CLAUSAL_SPACE), (LINEAR_PREFIX, LINEAR_SPACE):
            matrix = torch.from_numpy(create_isotropic_scale(space))
            self.register_buffer(f"{prefix}perturbation_shape", matrix)
        self._samples: dict[tuple[str, str], list[Sample]] = {}
        self._remaining_capacity = _MAX_CACHED_LITERALS

    def complete_tensors(self, tensors: dict[str, Any]) -> dict[str, Any]:
        return {name: torch.as_tensor(value) for name, value in add_linear_network(tensors).items()}

    def create_episode(self, formulas: Sequence[Problem], seed: int) -> Episode:
        variants = [self._get_variants(each, str(self.device), len(formulas)) for each in formulas]
        return Episode(variants, random.Random(seed))

    def forward(self, episode: Episode) -> Tensor:
        """A loss whose value is the runs' score, and whose gradient leads to their better lanes."""
        seeds = [episode.rng.getrandbits(62) for _ in episode.variants]
        samples = [own[seed % len(own)] for own, seed in zip(episode.variants, seeds, strict=True)]
        all_terms = list(map(self._compute_terms, samples))
        matrices = [
            self.get_buffer(f"{get_tensor_prefix(sample.program.layout)}perturbation_shape")
            for sample in samples
        ]
        programs = [sample.program for sample in samples]
        arguments = programs, map(_to_array, all_terms), map(_to_array, matrices), seeds
        if self.device.type == "cpu":
            generations = list(map(run_generation, *arguments))
        else:  # Each run has a part of the GPU.
            with ThreadPoolExecutor(len(samples)) as pool:
                generations = list(pool.map(run_generation, *arguments))

        losses, decay = [], torch.tensor(TERM_DECAY, device=self.device)
        for sample, terms, matrix, generation in zip(
            samples, all_terms, matrices, generations, strict=True
        ):
            matrix += torch.from_numpy(generation.scale_update).to(matrix)
            change = (decay / 2 * terms - torch.from_numpy(generation.direction).to(terms)) * terms
            surrogate = (change * sample.row_weights[:, None]).sum() / _NETWORK_GAIN
            losses.append(generation.score + surrogate - surrogate.detach())
        # Distributed training needs a gradient for each weight, also those of an unused network.
        return torch.stack(losses).mean() + 0 * sum(weight.sum() for weight in self.parameters())

    def validate(self, formulas: Sequence[Problem], seed: int) -> float:
        """The mean of `evaluate_settings` on the CPU: about log10 of the steps to a model."""
        samples, visit_count = [], 0.0
        for formula in formulas:
            samples.append(self._get_variants(formula, "cpu", 1)[0])
            visit_count += max(_MIN_FORMULA_VISITS, 64 * samples[-1].program.layout.literal_count)
            if visit_count >= _VALIDATION_VISITS:
                break
        scores = [
            evaluate_settings(
                sample.program,
                convert_to_settings(_to_array(self._compute_terms(sample))),
                _VALIDATION_VISITS / len(samples),
                seed,
            )
            for sample in samples
        ]
        return float(np.mean(scores))

    def compute_terms(self, features: Tensor, prefix: str) -> Tensor:
        """The schedule's terms for a table of `features` or a batch, by the network `prefix`."""
        return compute_schedule_terms(dict(self.named_parameters()), prefix, features, torch.tanh)

    def _compute_terms(self, sample: Sample) -> Tensor:
        return self.compute_terms(sample.features, get_tensor_prefix(sample.program.layout))

    def _get_variants(self, problem: Problem, device: str, concurrent_count: int) -> list[Sample]:
        """The variants of a formula's first runs, among which one may occur several times."""
        if (samples := self._samples.get((problem.digest, device))) is not None:
            return samples
        if isinstance(problem, ConstraintModel):
            formulas, linear = (
                [problem.formula],
                problem.linear if len(problem.linear.hard) else None,
            )
        else:
            model = recover_model(problem.compact()[0])
            bases = RecoveredBases(model, 0) if model else create_simplified_bases(problem, 0)
            linear = model.linear if model else None
            variants = (bases.get_variant(restart).formula for restart in range(4))
            formulas = [variant if variant.variables else problem for variant in variants]
        by_formula = {
            formula: self._create_sample(build_program(formula, linear, device, concurrent_count))
            for formula in dict.fromkeys(formulas)
        }
        samples = [by_formula[formula] for formula in formulas]
        literal_count = sum(sample.program.layout.literal_count for sample in by_formula.values())
        self._remaining_capacity -= 2000 + literal_count
        if self._remaining_capacity > 0:
            self._samples[problem.digest, device] = samples
        return samples

    def _create_sample(self, program: Program) -> Sample:
        features = compute_features(program.layout)
        is_used = features.any(axis=1)
        row_weights = np.float32(is_used / np.bincount(ROW_KINDS, is_used).clip(1)[ROW_KINDS])
        return Sample(
            program, *(torch.tensor(a, device=self.device) for a in (features, row_weights))
        )


def _to_array(tensor: Tensor) -> Float32s:
    return tensor.detach().cpu().numpy().copy()
