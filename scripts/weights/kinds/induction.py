"""Boolean function induction: find a DNF of so many terms that agrees with some examples."""

from random import Random

from satlpa import Formula
from scripts.weights.kinds.drawing import draw_size
from scripts.weights.kinds.encoding import Encoding


def draw_induction(rng: Random) -> Formula:
    """The examples are labelled by a hidden DNF, which has no more terms than are allowed."""
    inputs, hidden_terms = draw_size(rng, 10, 28), rng.randint(5, 10)
    terms = hidden_terms + rng.choice([0, 0, 0, 1, 4])
    width = hidden_terms.bit_length()  # This makes about half of the examples positive.
    hidden = [
        {v: rng.random() < 0.5 for v in rng.sample(range(inputs), width + rng.randint(-1, 1))}
        for _ in range(hidden_terms)
    ]
    cnf = Encoding()
    # `allows[t][v][value]`: term t can be true while input v has this value.
    allows = [
        [(cnf.add_variable(), cnf.add_variable()) for _ in range(inputs)] for _ in range(terms)
    ]
    cnf.add_clauses(either for term in allows for either in term)
    for _ in range(draw_size(rng, 120, 300)):
        example = [rng.random() < 0.5 for _ in range(inputs)]
        needs = [[term[v][value] for v, value in enumerate(example)] for term in allows]
        if any(all(example[v] == value for v, value in term.items()) for term in hidden):
            accepts = [cnf.add_variable() for _ in range(terms)]
            cnf.add_clause(*accepts)
            cnf.add_clauses((-accepts[t], need) for t in range(terms) for need in needs[t])
        else:
            cnf.add_clauses([-need for need in term] for term in needs)
    return cnf.build_formula()
