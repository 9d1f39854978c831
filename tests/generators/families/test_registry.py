import inspect
import pydoc
from pathlib import Path

import pytest

import satlpa as library
from satlpa.cli import generate as cli
from satlpa.generators.families.entry import FamilyEntry
from satlpa.generators.families.parameters import Parameter
from satlpa.generators.families.registry import FAMILIES


def generate_toy(seed, width):
    """The soft clauses always contradict each other, and the hard ones do for odd seeds."""
    clauses = [[1], [-1], [2], [-2 if seed % 2 else width]]
    return library.Formula.from_clauses(clauses, weights=[1, 2, None, None])


@pytest.fixture
def toy_family(monkeypatch):
    width = Parameter("width", ("-w",), "The last variable.", minimum=3, maximum=9, default=5)
    entry = FamilyEntry(f"{__name__}:generate_toy", "A toy.", "-w 4", (width,), weighted=True)
    monkeypatch.setitem(FAMILIES, "toy", entry)
    monkeypatch.setitem(cli.generate.commands, "toy", cli.create_family_command("toy"))


@pytest.mark.parametrize("only", ["sat", "unsat"])
def test_a_weighted_family_is_a_function_and_an_entry(satlpa, toy_family, only):
    assert satlpa(f"generate toy --count 6 --only {only} --seed 0 -o d").code == 0
    for index in range(6):
        formula = library.read(f"d/toy-000{index}.wcnf")
        assert formula == library.generate("toy", only=only, seed=0, index=index)
        assert list(formula)[-1] == ([5] if only == "sat" else [-2])
    assert "from 3 to 9" in satlpa("generate toy -w 10").err


@pytest.mark.parametrize("name", FAMILIES)
def test_an_entry_agrees_with_its_function(satlpa, name):
    entry = FAMILIES[name]
    _seed, *taken = inspect.signature(entry.load()).parameters.values()
    listed = {p.name for p in entry.parameters} | ({"satisfiable"} if entry.has_twins else set())
    assert {p.name for p in taken} == listed - {"ratio"}
    assert all(p.default is p.empty for p in taken)
    assert satlpa(f"generate {name} {entry.example} --seed 0 --count 1 -o d").code == 0
    (file,) = Path("d").iterdir()
    assert library.read(file).weighted == entry.weighted


@pytest.mark.parametrize(
    ("family", "keywords", "message"),
    [
        ("rnd", {}, "one of rand, domset"),
        ("rand", {}, "rand needs n"),
        ("kcolor", {"nodes": 5, "p": None}, "kcolor needs p"),
        ("kcolor", {"node": 5, "p": 0.5}, "no option node: did you mean nodes"),
        ("sr", {"n": 5, "sead": None}, "did you mean seed"),
        ("rand", {"n": 5, "m": 5, "k": 2.5}, "k must be a whole number from 1 up, not 2.5"),
        ("rand", {"n": "five", "m": 5}, "n must be a whole number from 1 up, not 'five'"),
        ("domset", {"nodes": 5, "p": float("nan")}, "p must be a number from 0 to 1, not nan"),
        ("ps", {"n": 50, "m": 5, "temperature": 11}, "temperature must be .* to 10, not 11"),
    ],
)
def test_python_names_a_bad_parameter(family, keywords, message):
    with pytest.raises(library.SatlpaError, match=message):
        library.generate(family, **keywords)


def test_the_command_names_a_missing_option(satlpa):
    assert "Missing option '-n'" in satlpa("generate rand -m 5").err


def test_help_shows_the_parameters():
    text = pydoc.render_doc(library.generate)
    assert all(f"{name}: {entry.summary}" in text for name, entry in FAMILIES.items())
    assert "modularity: The modularity of the VIG. (a number from 0 to 1; default 0.8)" in text
