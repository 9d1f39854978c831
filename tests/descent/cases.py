"""Formulas and settings for the descent's tests, which do not depend on any fitted number."""

import numpy as np

from satlpa import Formula
from satlpa.formula.linear import LinearConstraints
from satlpa.solvers.descent.network import get_weight_shapes
from satlpa.solvers.descent.parameters import (
    CLAUSAL_SPACE,
    EXPONENTIAL,
    IDENTITY,
    LINEAR_SPACE,
    LINKS,
    LOGISTIC,
    PARAMETER_COUNT,
    SCHEDULE_SHAPE,
)
from satlpa.solvers.descent.perturbations import create_isotropic_scale
from satlpa.training.checkpoint import Checkpoint

WORKING_VALUES = {
    "weight": 1.0,
    "gain": 0.3,
    "multiplier_decay": 0.0025,
    "violation_decay": 0.3,
    "step_size": 2.0,
    "momentum": 0.27,
    "noise": 0.06,
    "center_regularization": 0.3,
    "polarity_bias": 0.0,
    "damping": 0.25,
}
"""Parameters under which the descent solves easy random 3-SAT."""
NEGLIGIBLE = 1e-25
_INVERSE_LINKS = {EXPONENTIAL: np.log, LOGISTIC: lambda x: np.log(x / (1 - x)), IDENTITY: float}


def make_settings(schedule_count, deviation=0.0, **changed):
    """Clausal settings for these values, with random offsets of `deviation` on the link inputs."""
    values = WORKING_VALUES | changed
    inputs = deviation * np.random.default_rng(0).standard_normal((*SCHEDULE_SHAPE, schedule_count))
    for name, column, offset, scale in CLAUSAL_SPACE.by_kind[0]:
        inputs[:, :, column] += _INVERSE_LINKS[LINKS[column]](values[name]) - offset
        inputs[:, :, column] /= scale
    return inputs.astype(np.float32)


def write_checkpoint(path, **changed):
    """Save a network that gives every formula of clauses these values."""
    tensors = {name: np.zeros(shape, np.float32) for name, shape in get_weight_shapes(2).items()}
    tensors["terms_bias"][:, :PARAMETER_COUNT] = make_settings(1, **changed)[0, 0, :, 0]
    tensors["perturbation_shape"] = create_isotropic_scale(CLAUSAL_SPACE)
    tensors["linear_perturbation_shape"] = create_isotropic_scale(LINEAR_SPACE)
    Checkpoint("descent", {"hidden": 2}, tensors).save(path)
    return path


def make_formula(hard, soft=None, variable_count=30):
    """Each argument maps a length to a number of clauses. Without `soft`, it is plain CNF."""
    rng = np.random.default_rng(0)

    def draw_clauses(counts):
        # Skewed signs and degrees put variables into every class.
        frequencies, positive = rng.dirichlet([2] * variable_count), rng.random(variable_count)
        for length in np.repeat(list(counts), list(counts.values())):
            members = rng.choice(variable_count, length, replace=False, p=frequencies)
            yield (members + 1) * np.where(rng.random(length) < positive[members], 1, -1)

    hard_clauses = list(draw_clauses(hard))
    if soft is None:
        return Formula.from_clauses(hard_clauses, variable_count)
    soft_clauses = list(draw_clauses(soft))
    weights = [None] * len(hard_clauses) + rng.integers(1, 10, len(soft_clauses)).tolist()
    return Formula.from_clauses(hard_clauses + soft_clauses, variable_count, weights)


def make_linear(count, soft_count=0, variable_count=30):
    """Alternately cardinality and general constraints, of which the last `soft_count` are soft."""
    rng = np.random.default_rng(1)
    lengths = rng.integers(3, 22, count)
    members = [rng.choice(variable_count, length, replace=False) + 1 for length in lengths]
    literals = np.concatenate(members) * rng.choice([-1, 1], lengths.sum())
    coefficients = [rng.integers(1, 9 if c % 2 else 2, length) for c, length in enumerate(lengths)]
    bounds = np.array([rng.integers(1, own.sum() - 1) for own in coefficients])
    hard = np.arange(count) < count - soft_count
    weights = np.where(hard, 0, rng.integers(1, 10, count)).astype(np.uint64)
    arrays = literals.astype(np.int32), np.concatenate(coefficients), np.append(0, lengths.cumsum())
    return LinearConstraints(*arrays, bounds, weights, hard)


_EVERY_LENGTH = {1: 4, 3: 30, 4: 8, 5: 8, 8: 5, 13: 3}
FORMULAS = {
    "ternary": make_formula({3: 200}),
    "binary": make_formula({2: 90}),
    "every length": make_formula(_EVERY_LENGTH | {2: 50}),
    "hard binary": make_formula({2: 25, 3: 10, 7: 3}, _EVERY_LENGTH | {1: 20, 2: 10}),
    "soft binary": make_formula({1: 1, 2: 8, 3: 10, 12: 2}, {1: 10, 2: 80, 3: 10}),
}
"""Between them, these reach every group of clauses and both kinds of binary clauses."""
PROBLEMS = {name: (formula, None) for name, formula in FORMULAS.items()} | {
    "hard linear": (make_formula({2: 10, 3: 10}), make_linear(16)),
    "soft linear": (make_formula({2: 10, 5: 4}, {1: 30, 3: 5}), make_linear(24, 8)),
}
