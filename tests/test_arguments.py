"""The Python functions take what people really pass, or say what they need."""

import inspect

import numpy as np
import pytest

import satlpa

FORMULA = satlpa.generate("rand", n=50, m=150, seed=1)


@pytest.mark.parametrize(
    "name",
    ["augment", "dimacs", "optimize", "smoothness", "solve", "stats", "to_graph", "to_pysat"],
)
@pytest.mark.parametrize("value", ["f.cnf", [[1, 2], [-1]]])
def test_what_is_no_formula_is_named(name, value):
    with pytest.raises(satlpa.SatlpaError, match="a Formula is needed"):
        getattr(satlpa, name)(value)


def test_a_model_is_lifted_and_verified_in_any_spelling():
    augmented = satlpa.augment(FORMULA, ve=1, seed=1)
    result = satlpa.optimize(augmented.formula)
    for answer in (result.model, result.assignment, result.assignment.astype(int)):
        assert satlpa.verify(FORMULA, augmented.lift(answer)).cost == 0
        assert satlpa.verify(FORMULA, answer, augmented).cost == 0
    with pytest.raises(satlpa.SatlpaError, match="signed literals"):
        augmented.lift(np.full(50, 0.3))


def test_numbers_from_numpy_and_whole_floats(tmp_path):
    assert satlpa.generate("rand", n=np.int32(50), m=3.0 * 50, seed=np.int64(1)) == FORMULA
    with pytest.raises(satlpa.SatlpaError, match="whole number"):
        satlpa.generate("rand", n=50, m=150.5)
    satlpa.write(FORMULA, file := tmp_path / "f.cnf")
    options = {"updates": np.int64(1), "learning_rate": np.float32(1e-3), "ve": np.float32(1)}
    assert satlpa.train(file, tmp_path / "m", **options).updates == 1
    report = satlpa.bench(file, "walksat", restarts=np.int64(1), optimum_time_limit=0)
    assert report.costs(str(file), "walksat") == [0]


@pytest.mark.parametrize(
    ("name", "arguments"),
    [("solve", [FORMULA]), ("optimize", [FORMULA]), ("bench", ["d", []]), ("train", ["d", "m"])],
)
def test_keywords_are_spelt_out_and_a_misspelt_one_is_named(name, arguments):
    function = getattr(satlpa, name)
    parameters = inspect.signature(function).parameters
    assert {"time_limit", "seed", "preset", "ve_share"} <= set(parameters)
    assert not any(each.kind == each.VAR_KEYWORD for each in parameters.values())
    with pytest.raises(satlpa.SatlpaError, match="no option timelimit: did you mean time_limit"):
        function(*arguments, timelimit=1)
