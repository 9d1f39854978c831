"""A copy under any name is traced to its original, and a family's formulas stay apart."""

import itertools
import random

import pytest

from satlpa import Formula, augment, generate
from satlpa.analysis.sources import Groups, Sources


def encode_latin_square(seed, n=6):
    def get_variable(row, column, value):
        return (row * n + column) * n + value + 1

    clauses, pairs = [], list(itertools.product(range(n), repeat=2))
    for (a, b), rotation in itertools.product(pairs, range(3)):
        line = [get_variable(*[a, b, c, a, b][rotation : rotation + 3]) for c in range(n)]
        clauses += [line, *([-x, -y] for x, y in itertools.combinations(line, 2))]
    given = random.Random(seed).sample(pairs, 8)  # With fewer, some are isomorphic.
    return Formula.from_clauses(clauses + [[get_variable(r, c, (r + c) % n)] for r, c in given])


FAMILIES = {
    "rand": lambda seed: generate("rand", n=30, m=120, seed=seed),
    "kclique": lambda seed: generate("kclique", k=3, nodes=12, p=0.3, seed=seed),
    "domset": lambda seed: generate("domset", k=3, nodes=12, p=0.3, seed=seed),
    "latin": encode_latin_square,
}


def group_formulas(formulas):
    paths = [f"{index}.cnf" for index in range(len(formulas))]
    sources, found = Sources(paths, dict(zip(paths, formulas, strict=True)).get), Groups()
    for index, formula in enumerate(formulas):
        found.add(index, sources.compute_keys(paths[index], formula))
    return [sorted(group.files) for group in found.list_groups()]


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize(
    "options", [{"preset": "rand"}, {"up": 1, "pl": 1, "au": 1, "ve": 1, "cr": 1, "sc": 1}], ids=str
)
def test_a_copy_joins_its_original_and_no_other_of_the_family(family, options):
    originals = [FAMILIES[family](seed).with_comments([]) for seed in range(20)]
    copies = [augment(formula, seed=1, **options).formula for formula in originals]
    assert group_formulas(originals + copies) == [[i, i + 20] for i in range(20)]
    assert len(group_formulas(originals[:10] + copies[10:])) == 20


@pytest.mark.parametrize("weights", [None, range(1, 41)])
def test_the_order_of_clauses_and_literals_does_not_matter(weights):
    clauses = list(generate("rand", n=10, m=40, seed=0))
    reordered = [clause[::-1] for clause in clauses[::-1]]
    formulas = [
        Formula.from_clauses(clauses, weights=weights),
        Formula.from_clauses(reordered, weights=weights and weights[::-1]),
        Formula.from_clauses(reordered, weights=range(1, 41)),
    ]
    assert group_formulas(formulas) == [[0, 1], [2]]
