"""The formulas and checkpoints that the suites `calls` and `commands` use."""

import re
from argparse import Namespace
from pathlib import Path

import numpy as np

import satlpa
from satlpa import Formula
from satlpa.formula.combine import conjoin_formulas
from satlpa.runtime.files.inputs import find_inputs, split_name
from scripts.circuits import generate_circuit

SIZES = (100, 3000, 30_000)
"""Variables: small, usual, and ten times that."""


def generate_random(n: int) -> Formula:
    return satlpa.generate("rand", n=n, m=round(4.5 * n), seed=0)


def generate_structured(n: int) -> Formula:
    return generate_circuit(0, n // 10, n - n // 10, n // 10)


def generate_weighted(n: int) -> Formula:
    """Hard random 3-SAT that is easy to satisfy, under soft clauses of one and two literals."""
    shapes = (3, 3 * n), (2, 2 * n), (1, n // 2)
    whole = conjoin_formulas([satlpa.generate("rand", k=k, n=n, m=m, seed=0) for k, m in shapes])
    weights = np.random.default_rng(0).integers(1, 1000, len(whole)).astype(np.uint64)
    hard = whole.lengths == 3
    return Formula.from_trusted_arrays(n, whole.literals, whole.offsets, weights * ~hard, hard)


def generate_long(n: int) -> Formula:
    """Random 3-SAT, with three clauses over a tenth of the variables and many of 50 literals."""
    longer = [
        satlpa.generate("rand", k=k, n=n, m=m, seed=0) for k, m in ((n // 10, 3), (50, n // 10))
    ]
    return conjoin_formulas([generate_random(n), *longer])


def create_formulas(options: Namespace) -> dict[str, Formula]:
    """A small random formula, each kind at the two larger sizes, and a real one if there is one."""
    cases = [(generate_random, SIZES[0])]
    cases += [
        (kind, n)
        for kind in (generate_random, generate_structured, generate_weighted, generate_long)
        for n in SIZES[1:]
    ]
    return {
        f"{kind.__name__.removeprefix('generate_')} {n:,}": kind(n) for kind, n in cases
    } | load_industrial_formula(options)


def select_rows(rows: dict, options: Namespace) -> dict:
    """The rows whose names match `--only`."""
    return {name: row for name, row in rows.items() if re.search(options.only, name)}


def load_industrial_formula(options: Namespace) -> dict[str, Formula]:
    """The largest formula of `--industrial` under its name, if that is given."""
    entries = find_inputs(options.industrial) if options.industrial else []
    named = [(split_name(entry.relative)[0], satlpa.read(entry.path)) for entry in entries]
    return dict(sorted(named, key=lambda pair: len(pair[1]))[-1:])


def train_checkpoint(model: str, temporary_directory: Path) -> str:
    """A model after a few updates, which is as fast as a trained one."""
    satlpa.write(generate_circuit(0, 30, 300, 20), file := temporary_directory / "training.cnf")
    return satlpa.train(
        file, temporary_directory / f"{model}.safetensors", model=model, updates=30
    ).file
