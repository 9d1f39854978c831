"""The validation split, which keeps held-out formulas and their relatives out of training."""

import random
from collections.abc import Callable, Sequence
from typing import NamedTuple

from satlpa.analysis.sources import Groups, Sources, get_original_name
from satlpa.common.seeds import derive_seed
from satlpa.formula.constraint_model import Problem, count_literals

MAX_VALIDATION_COUNT = 100
_READ_LIMIT_LITERALS, _FILE_OVERHEAD_LITERALS = 30_000_000, 10_000
"""The limit on reading before training starts (3,000 files at most), once enough are held out."""


class Split(NamedTuple):
    """The indices of the training inputs and of the validation inputs."""

    training: list[int]
    validation: list[int]
    held_out: bool
    """False if there was nothing to hold out, so that validation uses training formulas."""
    is_held_out: Callable[[str, Problem], bool] = lambda path, formula: False
    """Whether a training input, given its path and formula, has a held-out source."""


def split_by_source(
    paths: Sequence[str], load: Callable[[str], Problem | None], fraction: float, seed: int
) -> Split:
    """Hold out `fraction` of the sources of `paths`. Of a large data set, `load` reads a sample."""
    rng, sources, groups = random.Random(derive_seed(seed, "split")), Sources(paths, load), Groups()
    literals_read = 0
    for read_count, index in enumerate(
        rng.sample(range(len(paths)), len(paths)) if fraction else (), 1
    ):
        formula = load(paths[index])
        if formula is None or not count_literals(formula):
            continue
        groups.add(index, sources.compute_keys(paths[index], formula))
        literals_read += _FILE_OVERHEAD_LITERALS + count_literals(formula)
        if literals_read > _READ_LIMIT_LITERALS:
            sizes = groups.get_sizes()
            # The Good-Turing estimate: new sources are as frequent as those with only one file.
            expected = len(sizes) + sizes.count(1) * (len(paths) - read_count) / read_count
            if len(sizes) > (count := _compute_validation_count(fraction, expected)):
                break
    else:
        count = _compute_feasible_count(fraction, len(groups.get_sizes()))
    chosen = rng.sample(groups.list_groups(), count)
    marks = {mark for group in chosen for mark in group.source_keys}
    split = _create_split(len(paths), {index for group in chosen for index in group.files}, rng)
    if not split.held_out:
        return split
    return split._replace(
        is_held_out=lambda *file: not marks.isdisjoint(sources.compute_keys(*file))
    )


def split_by_name(names: Sequence[str], fraction: float, seed: int) -> Split:
    """Hold out `fraction` of the `names`, as satlpa 0.2 did. Only its resumed runs use this."""
    rng, sources = (
        random.Random(derive_seed(seed, "split")),
        sorted(set(map(get_original_name, names))),
    )
    chosen = set(rng.sample(sources, _compute_feasible_count(fraction, len(sources))))
    held_out = {index for index, name in enumerate(names) if get_original_name(name) in chosen}
    return _create_split(len(names), held_out, rng)


def _compute_validation_count(fraction: float, source_count: float) -> int:
    return min(MAX_VALIDATION_COUNT, max(fraction > 0, round(fraction * source_count)))


def _compute_feasible_count(fraction: float, source_count: int) -> int:
    """Return the number of sources to hold out, so that at least one remains for training."""
    return min(_compute_validation_count(fraction, source_count), max(0, source_count - 1))


def _create_split(input_count: int, held_out: set[int], rng: random.Random) -> Split:
    training = [index for index in range(input_count) if index not in held_out]
    candidates = sorted(held_out) or training
    validation = sorted(rng.sample(candidates, min(len(candidates), MAX_VALIDATION_COUNT)))
    return Split(training, validation, bool(held_out))
