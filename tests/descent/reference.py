"""The step of the descent in plain NumPy, written from the equations of the update rule."""

import numpy as np

from satlpa.solvers.descent.parameters import CLASS_COUNT, EXPONENTIAL, KNOTS, LINKS, LOGISTIC

WEIGHT, GAIN, DECAY, VIOLATION_DECAY, STEP, MOMENTUM, NOISE, CENTER, BIAS, DAMPING = range(10)


class ReferenceDescent:
    """`settings` has one schedule per lane, and `probabilities` the shape [variables, lanes]."""

    def __init__(self, layout, settings, probabilities, progress):
        self.layout, self.inputs = layout, layout.space.compute_link_inputs(settings)
        self.p, self.step_count = probabilities.astype(float), 0
        clauses, lane_count = layout.clauses, probabilities.shape[1]
        self.members = np.split(clauses.literals[: clauses.offsets[-1]], clauses.offsets[1:])[:-1]
        if layout.linear:
            self.coefficients = np.split(layout.linear.coefficients, clauses.offsets[1:])[:-1]
        self.rows = CLASS_COUNT + np.repeat(range(12), np.diff(clauses.group_starts))
        self.velocity, self.density = np.zeros_like(self.p), np.zeros(lane_count)
        self.literal_multipliers = np.ones((2 * len(self.p), lane_count))
        self.multipliers = np.ones((len(self.members), lane_count))
        self.duals, self.penalties, self.slacks = np.zeros((3, *self.multipliers.shape))
        self.evaluate_schedule(progress)
        damping = self.values[layout.variables.classes, DAMPING]
        self.scales = np.exp(-layout.variables.log_stiffness[:, None] * damping)
        self.update_constraints()

    def evaluate_schedule(self, progress):
        weights = [np.interp(progress, KNOTS, row) for row in np.eye(len(KNOTS))]
        inputs, links = np.tensordot(weights, self.inputs, 1), LINKS[:, None]
        choices = [np.exp(inputs), 1 / (1 + np.exp(-inputs))]
        self.values = np.select([links == EXPONENTIAL, links == LOGISTIC], choices, inputs)

    def get_false(self, codes):
        codes = np.asarray(codes)
        return np.where(codes[..., None] & 1, self.p[codes >> 1], 1 - self.p[codes >> 1])

    def update_multiplier(self, multiplier, row, violation):
        decay = np.minimum(row[DECAY] + row[VIOLATION_DECAY] * self.density, 0.5)
        return multiplier + decay * (1 - multiplier) + row[GAIN] * violation

    def compute_excess(self, c):
        total = self.coefficients[c] @ self.get_false(self.members[c])
        return total - self.layout.linear.bounds[c, 0]

    def compute_force(self, code, row):
        """Towards making the literal true. It also updates the literal's multiplier."""
        force, false, binary = 0, self.get_false(code), self.layout.binary
        for c, members in enumerate(self.members):
            if code in members and self.layout.linear:
                a = self.coefficients[c][members == code]
                hinge = np.clip(self.compute_excess(c) + self.slacks[c] + a * (1 - false), 0, a)
                force += self.penalties[c] * hinge + self.duals[c] * a
            elif code in members:
                force += self.penalties[c] * self.get_false(members[members != code]).prod(axis=0)
        entries = slice(*binary.starts[[2 * code, 2 * code + 2]])
        others = binary.other_literals[entries]
        terms = binary.terms[entries, :1] * self.get_false(others)
        violation = false * np.minimum(terms.sum(axis=0), 8)
        own = self.update_multiplier(self.literal_multipliers[code], row, violation)
        self.literal_multipliers[code] = own
        return force + row[WEIGHT] * (terms * (own + self.literal_multipliers[others]) / 2).sum(0)

    def update_constraints(self):
        """Return each lane's cost and its number of violated constraints."""
        totals, linear = np.zeros((2, self.p.shape[1])), self.layout.linear
        for c, members in enumerate(self.members):
            row, false = self.values[self.rows[c]], self.get_false(members)
            weight, cost = self.layout.clauses.terms[c]
            if linear:
                is_violated = self.coefficients[c] @ (false >= 0.5) > linear.bounds[c, 0] + 1e-4
                excess = self.compute_excess(c).clip(-2, 2)
                violation, self.slacks[c] = np.maximum(excess, is_violated / 4), row[BIAS]
                self.duals[c] = (row[MOMENTUM] * self.duals[c] + weight * row[STEP] * excess).clip(
                    0
                )
            else:
                is_violated = (false >= 0.5).all(axis=0)
                violation = np.maximum(false.prod(axis=0), is_violated / 16)
            self.multipliers[c] = self.update_multiplier(self.multipliers[c], row, violation)
            self.penalties[c] = weight * row[WEIGHT] * self.multipliers[c]
            totals += np.outer([cost, 1], is_violated)
        return totals

    def take_step(self, normals):
        """Take a step with the noise `normals`, and return each lane's cost."""
        (classes, balance, _), linear, binary = (
            self.layout.variables,
            self.layout.linear,
            self.layout.binary,
        )
        for v, row in enumerate(self.values[classes]):
            force = self.compute_force(2 * v, row) - self.compute_force(2 * v + 1, row)
            if linear:
                force += linear.objective[v, 0] * row[WEIGHT]
            push = self.scales[v] * force - row[CENTER] * (self.p[v] - 0.5) + row[BIAS] * balance[v]
            move = row[MOMENTUM] * self.velocity[v] + row[NOISE] * normals[v] + row[STEP] * push
            moved = np.clip(self.p[v] + move, 1e-4, 1 - 1e-4)
            self.velocity[v], self.p[v] = moved - self.p[v], moved
        cost, violated = self.update_constraints()
        owners = np.repeat(range(2 * len(self.p)), np.diff(binary.starts[::2]))
        others = binary.other_literals[: len(owners)]
        is_violated = (self.get_false(owners) >= 0.5) & (self.get_false(others) >= 0.5)
        cost += binary.terms[:, 1] @ is_violated / 2
        if linear:
            cost += linear.objective[:, 1] @ (self.p > 0.5) + linear.objective[:, 2] @ (
                self.p <= 0.5
            )
        self.density = (violated + is_violated.sum(axis=0) / 2) / len(self.p)
        self.step_count += 1
        return cost
