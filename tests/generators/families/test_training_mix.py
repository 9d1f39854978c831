from random import Random

import pytest

import satlpa
from scripts.weights import mix
from scripts.weights.kinds.encoding import Encoding
from tests import naive


@pytest.mark.parametrize("kind", mix.KINDS)
def test_a_kind_repeats_and_survives_being_written(kind):
    make = mix.KINDS[kind]
    formula = make(Random(1))
    assert formula == make(Random(1)) == satlpa.parse(satlpa.dimacs(formula))


@pytest.mark.parametrize("ladder", [False, True])
def test_exactly_one_allows_each_literal_alone(ladder):
    cnf = Encoding(ladder)
    cnf.add_exactly_one([cnf.add_variable() for _ in range(7)])
    models = {tuple(model[:7]) for model in naive.iterate_models(cnf.build_formula(), 1000)}
    assert models == {tuple(i == j for j in range(7)) for i in range(7)}


def test_a_file_is_named_for_its_kind(tmp_path):
    mix.main([str(tmp_path / "mix"), "3", "7"], standalone_mode=False)
    for index, path in zip(range(3), sorted((tmp_path / "mix").iterdir()), strict=True):
        kind, formula = mix.draw(7, index)
        assert (path.stem, satlpa.read(path)) == (f"{index:04d}-{kind}", formula)
