"""Finding the inputs of a circuit from its outputs."""

from itertools import combinations, product
from random import Random

from satlpa import Formula
from scripts.circuits import generate_circuit
from scripts.weights.kinds.drawing import draw_seed, draw_size
from scripts.weights.kinds.encoding import Encoding


def draw_random_gates(rng: Random) -> Formula:
    inputs = draw_size(rng, 110, 280)
    gates, outputs = round(inputs * rng.uniform(7, 12)), round(inputs * rng.uniform(0.5, 1))
    return generate_circuit(draw_seed(rng), inputs, gates, outputs)


def draw_adders(rng: Random) -> Formula:
    """Find binary numbers, given the sums that ripple-carry adders make of some pairs of them."""
    cnf, bits, count = Encoding(), rng.randint(12, 24), rng.randint(14, 26)
    numbers = [[cnf.add_variable() for _ in range(bits)] for _ in range(count)]
    values = [rng.getrandbits(bits) for _ in range(count)]
    for i, j in rng.sample(
        list(combinations(range(count), 2)), round(count * rng.uniform(0.7, 1.1))
    ):
        carry = cnf.add_variable()
        cnf.add_clause(-carry)
        outputs = []
        for a, b in zip(numbers[i], numbers[j], strict=True):
            digit, carry = _add_full_adder(cnf, a, b, carry)
            outputs.append(digit)
        total = values[i] + values[j]
        cnf.add_clauses(
            [x if total >> index & 1 else -x] for index, x in enumerate([*outputs, carry])
        )
    return cnf.build_formula()


def _add_full_adder(cnf: Encoding, *inputs: int) -> tuple[int, int]:
    """New variables for the parity and the majority of three inputs."""
    parity, majority = cnf.add_variable(), cnf.add_variable()
    for values in product([False, True], repeat=3):
        differs = [-x if value else x for x, value in zip(inputs, values, strict=True)]
        cnf.add_clause(*differs, parity if sum(values) % 2 else -parity)
    for a, b in combinations(inputs, 2):
        cnf.add_clauses([(-a, -b, majority), (a, b, -majority)])
    return parity, majority
