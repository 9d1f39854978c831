"""The parameters of a step, and the settings that encode them.

Each class of variables and each group of constraints has one *row* of parameters. Training and
fitting work on *settings*: numbers around 0 in which a change of 1 is large. A setting becomes a
parameter as LINK(offset + scale * setting).
"""

from typing import NamedTuple

import numpy as np

from satlpa.runtime.jit.arrays import Float32s

CLASS_COUNT = 6
"""Three levels of imbalance between a variable's signs, each with few or with many occurrences."""
HARD_GROUP_COUNT = 6
GROUP_COUNT = 2 * HARD_GROUP_COUNT
"""The groups of hard constraints (in CNF, of all clauses), and then as many of soft ones."""
ROW_COUNT = CLASS_COUNT + GROUP_COUNT
KIND_NAMES = ("variables", "required clauses", "soft clauses")
KIND_COUNT = len(KIND_NAMES)
ROW_KINDS = np.repeat(np.arange(KIND_COUNT), [CLASS_COUNT, HARD_GROUP_COUNT, HARD_GROUP_COUNT])

EXPONENTIAL, LOGISTIC, IDENTITY = range(3)


class Parameter(NamedTuple):
    """The column of a parameter in its row, and how a setting becomes its value."""

    name: str
    column: int
    offset: float
    scale: float


LINKS = np.array(
    [EXPONENTIAL, EXPONENTIAL, LOGISTIC, EXPONENTIAL, EXPONENTIAL, LOGISTIC, EXPONENTIAL]
    + [IDENTITY] * 3
)
"""The link function of each column."""
PARAMETER_COUNT = len(LINKS)
WEIGHT, GAIN, MULTIPLIER_DECAY, VIOLATION_DECAY = range(4)
STEP_SIZE, MOMENTUM, NOISE, CENTER_REGULARIZATION, POLARITY_BIAS, DAMPING = range(4, 10)
DUAL_STEP_SIZE, DUAL_MOMENTUM, SLACK = STEP_SIZE, MOMENTUM, POLARITY_BIAS
"""The row of a linear constraint uses these columns for its own parameters."""

CLAUSE_PARAMETERS = (
    Parameter("weight", WEIGHT, 0.0, 1.0),
    Parameter("gain", GAIN, -1.2, 1.5),
    Parameter("multiplier_decay", MULTIPLIER_DECAY, -6.0, 2.5),
    Parameter("violation_decay", VIOLATION_DECAY, -1.2, 2.0),
)
_MOVE_PARAMETERS = (
    Parameter("step_size", STEP_SIZE, 0.7, 1.0),
    Parameter("momentum", MOMENTUM, -1.0, 2.0),
    Parameter("noise", NOISE, -2.8, 1.5),
    Parameter("center_regularization", CENTER_REGULARIZATION, 1.8, 1.5),
    Parameter("polarity_bias", POLARITY_BIAS, 0.0, 0.7),
    Parameter("damping", DAMPING, 0.25, 0.25),
)
_LINEAR_MOVE_PARAMETERS = (
    Parameter("objective_weight", WEIGHT, -1.5, 2.0),
    Parameter("step_size", STEP_SIZE, 0.0, 1.5),
    Parameter("momentum", MOMENTUM, -1.0, 2.0),
    Parameter("noise", NOISE, -2.8, 1.5),
    Parameter("center_regularization", CENTER_REGULARIZATION, 0.0, 1.0),
    Parameter("polarity_bias", POLARITY_BIAS, 0.0, 0.3),
    Parameter("damping", DAMPING, 0.25, 0.25),
)
_LINEAR_PARAMETERS = (
    Parameter("weight", WEIGHT, -1.0, 1.5),
    Parameter("gain", GAIN, -2.2, 2.0),
    Parameter("multiplier_decay", MULTIPLIER_DECAY, -4.0, 2.5),
    Parameter("violation_decay", VIOLATION_DECAY, -1.2, 2.0),
    Parameter("dual_step_size", DUAL_STEP_SIZE, -2.0, 2.0),
    Parameter("dual_momentum", DUAL_MOMENTUM, 4.5, 2.5),
    Parameter("slack", SLACK, 0.0, 0.4),
)


class ParameterSpace:
    """The parameters of each kind of row, for clauses alone or for linear constraints."""

    def __init__(
        self, variables: tuple[Parameter, ...], constraints: tuple[Parameter, ...]
    ) -> None:
        self.by_kind = variables, constraints, constraints
        table = np.zeros((2, KIND_COUNT, PARAMETER_COUNT, 1), np.float32)
        for kind, parameters in enumerate(self.by_kind):
            for parameter in parameters:
                table[:, kind, parameter.column, 0] = parameter.offset, parameter.scale
        self.kinds, self.columns = np.nonzero(table[1, :, :, 0])
        """The kind and the column of each dimension of the space."""
        self._offsets, self._scales = table[:, ROW_KINDS]

    def compute_link_inputs(self, settings: Float32s) -> Float32s:
        """The arguments of the links, for `settings` of shape [..., rows, parameters, lanes]."""
        return self._offsets + self._scales * settings


CLAUSAL_SPACE = ParameterSpace(CLAUSE_PARAMETERS + _MOVE_PARAMETERS, CLAUSE_PARAMETERS)
"""In a row of variables, the clause parameters are those of their binary clauses."""
LINEAR_SPACE = ParameterSpace(_LINEAR_MOVE_PARAMETERS, _LINEAR_PARAMETERS)

KNOTS = np.array([0.0, 0.5, 0.9, 1.0])
"""A schedule has settings at these points of a run's progress, and interpolates linearly."""
SCHEDULE_SHAPE = len(KNOTS), ROW_COUNT, PARAMETER_COUNT
_FROM_TERMS = np.array([[1, -1, 0, 0], [1, 0, 0, 0], [1, 0.8, 1, 0], [1, 1, 1, 1]], np.float32)


def convert_to_settings(terms: Float32s) -> Float32s:
    """Convert a schedule's `terms` to its settings at the knots, along the first axis.

    The terms are its level, its slope, and what it adds by the third and by the last knot.
    """
    return (_FROM_TERMS @ terms.reshape(len(KNOTS), -1)).reshape(terms.shape)


def convert_to_terms(settings: Float32s) -> Float32s:
    """The inverse of `convert_to_settings`."""
    return np.linalg.solve(_FROM_TERMS, settings.reshape(len(KNOTS), -1)).reshape(settings.shape)
