"""A minute of `train` on small formulas of a family, tested on larger ones beside the peers."""

import hashlib
import shutil
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import NamedTuple

import satlpa
from satlpa import Formula
from satlpa.api.checkpoints import resolve_checkpoint_path
from scripts.measure import check_peer, print_table
from scripts.studies.families import GENERATED
from scripts.studies.race import (
    Results,
    collect_runs,
    create_learned_runner,
    create_peer_runners,
    format_cost_gap,
    format_par2,
    run_interleaved,
    sample_files,
)
from scripts.studies.runners import create_satlpa_runner

SECONDS = 1.0
TRAINING_COUNT, CNF_COUNT, WEIGHTED_COUNT = 60, 15, 4
"""A weighted formula uses up its time limit, so fewer of those are tested."""


class Task(NamedTuple):
    name: str
    title: str
    training: list[Formula]
    test: list[Formula]


def generate_tasks(options: Namespace) -> Iterator[Task]:
    for name in options.families:
        if name in GENERATED:
            title, draw, (small, *larger) = GENERATED[name]
            training = [draw(Random(f"{name} training {i}"), small) for i in range(TRAINING_COUNT)]
            count = options.count or (WEIGHTED_COUNT if training[0].weighted else CNF_COUNT)
            for size in larger:
                test = [draw(Random(f"{name} test {i}"), size) for i in range(count)]
                yield Task(name, title.format(small, size), training, test)
        elif check_peer("flat colouring formulas", options.flat and options.flat[0]):
            training, test = (
                [satlpa.read(file.path) for file in sample_files(directory, count)]
                for directory, count in zip(options.flat, (None, options.count), strict=True)
            )
            yield Task(name, " to ".join(Path(f).name for f in options.flat), training, test)


def train_checkpoint(task: Task, options: Namespace, temporary_directory: Path) -> Path:
    """The checkpoint, which is reused for the same formulas, starting weights and training time."""
    start, seconds = Path(resolve_checkpoint_path(options.checkpoint)), options.training_seconds
    digests = "".join(formula.digest for formula in task.training)
    key = hashlib.sha256(start.read_bytes() + digests.encode()).hexdigest()[:8]
    kept = options.models / f"{task.name}-{seconds:g}s-{key}.safetensors"
    if kept.exists():
        print(f"\n({kept} is reused. Delete it to train again.)")
        return kept
    directory, temporary_path = temporary_directory / task.name, temporary_directory / kept.name
    for index, formula in enumerate(task.training):
        satlpa.write(formula, directory / f"{index}.{'wcnf' if formula.weighted else 'cnf'}")
    satlpa.train(directory, temporary_path, init=start, time_limit=seconds, device="cpu")
    kept.parent.mkdir(parents=True, exist_ok=True)
    return shutil.move(temporary_path, kept)


def format_cost_gaps(results: list[Results]) -> list[str]:
    """For each solver, the mean cost above the least that any run reached on the formula."""
    best = []
    for result in results:
        costs = [run.cost for runs in result.values() for run in runs if run.cost is not None]
        best += [min(costs, default=0)] * len(result["trained"])
    return [format_cost_gap(collect_runs(name, results), best) for name in results[0]]


def run(options: Namespace, temporary_directory: Path) -> None:
    limit = options.seconds or SECONDS
    for task in generate_tasks(options):
        weighted = task.test[0].weighted
        peer_names = ["spb"] if weighted else ["yalsat", "tassat", "probsat", "kissat"]
        runners = {
            "trained": create_learned_runner(train_checkpoint(task, options, temporary_directory)),
            "starting weights" if options.checkpoint else "bundled": create_learned_runner(
                options.checkpoint
            ),
            "optimize": create_satlpa_runner(satlpa.optimize),
            **create_peer_runners(options, temporary_directory, *peer_names),
        }
        results = run_interleaved(runners, task.test, limit, options.seeds)
        if weighted:
            figure, cells = "mean cost above the best seen", format_cost_gaps(results)
        else:
            figure = "PAR-2 in seconds (runs solved)"
            cells = [format_par2(collect_runs(name, results), limit) for name in runners]
        title = f"Trained for {options.training_seconds:g} s, tested at {limit:g} s: {figure}"
        print_table(
            title,
            ["family", "runs", *runners],
            [[task.title, len(results) * options.seeds, *cells]],
        )
