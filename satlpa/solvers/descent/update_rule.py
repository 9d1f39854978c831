"""The update rule of the descent, which both back ends compile.

Each variable is true with a probability p. A step first moves the variables one after another, so
that each sees the new values of the earlier ones. That allows steps several times as long as
moving all at once:

    p <- p + momentum * velocity + noise * N(0, 1)
           + step_size * (force / stiffness ** damping
                          - center_regularization * (p - 1/2) + polarity_bias * balance)

For clauses, the force is minus the gradient of the multilinear loss, in which each clause is scaled
by its multiplier m. Each multiplier then follows the probability u that its clause is violated:

    m <- m + (multiplier_decay + violation_decay * violated clauses per variable) * (1 - m)
           + gain * u

A binary clause's multiplier is the mean of its two literals', and a literal's u is the sum over its
binary clauses.

A linear constraint is sum(a * f) <= b, where f is the probability that a literal is false and the
largest a is 1. Its excess is e = sum(a * f) - b. Beside its multiplier it has a dual variable y:

    force on a literal = weight * m * clamp(e + slack + a * (1 - f), 0, a) + y * a
    y <- max(0, dual_momentum * y + dual_step_size * clamp(e, -2, 2))

Every value here is a vector with one element per lane. The functions use only arithmetic,
`minimum`, `maximum`, `multiply_add` and `load_parameter`, which the CUDA back end replaces.
"""

from typing import Any

from satlpa.runtime.jit.decorators import leaf
from satlpa.runtime.jit.lanes import load, maximum, minimum, multiply_add
from satlpa.solvers.descent.parameters import (
    CENTER_REGULARIZATION,
    DUAL_MOMENTUM,
    DUAL_STEP_SIZE,
    GAIN,
    MOMENTUM,
    MULTIPLIER_DECAY,
    NOISE,
    POLARITY_BIAS,
    SLACK,
    STEP_SIZE,
    VIOLATION_DECAY,
    WEIGHT,
)

MARGIN = 1e-4
"""A probability stays this far from 0 and 1, so that a literal can be divided out of a product."""
MIN_CLAUSE_VIOLATION = 1 / 16
"""The least u of a clause that the rounded assignment violates, however long the clause is."""
MIN_LINEAR_VIOLATION = 1 / 4
MAX_EXCESS = 2.0
MAX_DECAY = 0.5
MAX_BINARY_VIOLATION = 8.0
"""The sum over a literal's binary clauses raises its multiplier only up to this value."""


@leaf
def load_parameter(row: Any, column: int) -> Any:
    """A parameter in each lane. On a CPU, `row` is a table, the row's first index and the lanes."""
    table, first_index, lanes = row
    return load(table, first_index + column, lanes)


@leaf
def clamp_probability(probability: Any) -> Any:
    """Keep `probability` at least `MARGIN` from 0 and from 1."""
    return minimum(maximum(probability, MARGIN), 1 - MARGIN)


@leaf
def update_variable(
    row: Any, probability: Any, velocity: Any, force: Any, scale: Any, balance: Any, normal: Any
) -> Any:
    """Return a variable's next probability. `scale` is 1 / stiffness ** damping."""
    bias = balance * load_parameter(row, POLARITY_BIAS)
    bias -= load_parameter(row, CENTER_REGULARIZATION) * (probability - 0.5)
    drift = probability + load_parameter(row, NOISE) * normal
    drift += load_parameter(row, MOMENTUM) * velocity
    step_size = load_parameter(row, STEP_SIZE)
    return clamp_probability(drift + step_size * bias + step_size * scale * force)


@leaf
def load_multiplier_parameters(row: Any, violation_density: Any) -> tuple[Any, Any, Any]:
    """Return a row's weight, gain and decay. `violation_density` is violations per variable."""
    decay = load_parameter(row, VIOLATION_DECAY) * violation_density
    decay = minimum(load_parameter(row, MULTIPLIER_DECAY) + decay, MAX_DECAY)
    return load_parameter(row, WEIGHT), load_parameter(row, GAIN), decay


@leaf
def update_multiplier(multiplier: Any, decay: Any, gain: Any, violation: Any) -> Any:
    """Return the next multiplier, which decays towards 1."""
    return multiplier + multiply_add(gain, violation, decay * (1 - multiplier))


@leaf
def update_clause(
    parameters: Any, clause_weight: Any, multiplier: Any, product: Any, is_violated: Any
) -> tuple[Any, Any]:
    """Return a clause's next multiplier, and its u = `product` times its weight and multiplier."""
    weight, gain, decay = parameters
    violation = maximum(product, MIN_CLAUSE_VIOLATION * is_violated)
    multiplier = update_multiplier(multiplier, decay, gain, violation)
    return multiplier, clause_weight * weight * product * multiplier


@leaf
def update_binary_clauses(
    parameters: Any, multiplier: Any, false_probability: Any, plain_sum: Any, multiplied_sum: Any
) -> tuple[Any, Any]:
    """Return a literal's next multiplier, and twice the unweighted force of its binary clauses.

    `plain_sum` adds the other literals' weighted false probabilities, and `multiplied_sum` the same
    times those literals' multipliers.
    """
    _, gain, decay = parameters
    violation = minimum(plain_sum, MAX_BINARY_VIOLATION)
    multiplier = update_multiplier(multiplier, decay, gain * false_probability, violation)
    return multiplier, multiplied_sum + multiplier * plain_sum


@leaf
def compute_linear_force(
    excess: Any, penalty: Any, dual: Any, coefficient: Any, true_probability: Any
) -> Any:
    """The force of a linear constraint towards making one of its literals true."""
    hinge = minimum(maximum(excess + coefficient * true_probability, 0), coefficient)
    return penalty * hinge + dual * coefficient


@leaf
def update_constraint(
    row: Any, parameters: Any, constraint_weight: Any, state: Any, excess: Any, is_violated: Any
) -> tuple[Any, Any, Any, Any]:
    """Return a linear constraint's next multiplier, excess plus slack, penalty and dual variable.

    `state` is its present multiplier and dual variable.
    """
    weight, gain, decay = parameters
    multiplier, dual = state
    clamped = minimum(maximum(excess, -MAX_EXCESS), MAX_EXCESS)
    violation = maximum(clamped, MIN_LINEAR_VIOLATION * is_violated)
    multiplier = update_multiplier(multiplier, decay, gain, violation)
    dual *= load_parameter(row, DUAL_MOMENTUM)
    dual = maximum(dual + constraint_weight * load_parameter(row, DUAL_STEP_SIZE) * clamped, 0)
    penalty = constraint_weight * weight * multiplier
    return multiplier, excess + load_parameter(row, SLACK), penalty, dual
