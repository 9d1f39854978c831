"""Satisfiable formulas with long chains of implications: inverting a random circuit."""

import random

from satlpa import Formula


def generate_circuit(seed: int, inputs: int, gates: int, outputs: int) -> Formula:
    """Tseitin's encoding of random AND and XOR gates, the last ones fixed to possible values."""
    rng = random.Random(seed)
    values = [None] + [rng.random() < 0.5 for _ in range(inputs)]
    clauses = []
    for out in range(inputs + 1, inputs + gates + 1):
        recent = range(max(1, out - 2 * inputs), out)
        a, b = (v * rng.choice((1, -1)) for v in rng.sample(recent, 2))
        first, second = (values[abs(literal)] == (literal > 0) for literal in (a, b))
        if rng.random() < 0.25:
            clauses += [[-a, -b, -out], [a, b, -out], [a, -b, out], [-a, b, out]]
            values.append(first != second)
        else:
            clauses += [[a, -out], [b, -out], [-a, -b, out]]
            values.append(first and second)
    clauses += [[v if values[v] else -v] for v in range(len(values) - outputs, len(values))]
    return Formula.from_clauses(clauses)
