"""More cores, more formulas, and the feed of augmented graphs."""

from argparse import Namespace
from pathlib import Path

import torch
from torch_geometric.loader import DataLoader

import satlpa
from scripts.benchmarks.augmentations import create_peer_equivalent, load_peer_augmenter
from scripts.measure import SATLPA, check_peer, measure_call, measure_process, print_table


def _generate_formulas(directory: Path, count: int) -> None:
    measure_process(
        *SATLPA,
        "generate",
        "rand",
        "-n",
        100,
        "-m",
        430,
        "--seed",
        0,
        "--count",
        count,
        "-o",
        directory,
    )


def run_jobs_suite(options: Namespace, temporary_directory: Path) -> None:
    _generate_formulas(temporary_directory, 1000)
    rows = []
    for command in (
        ["optimize", "--restarts", 8],
        ["solve", "--restarts", 8],
        ["solve", "--restarts", 2, "--checkpoint", "recurrent"],
    ):
        measure_process(*SATLPA, *command, temporary_directory / "rand-0000.cnf")
        one, two = (
            measure_process(*SATLPA, *command, temporary_directory, "--jobs", n).seconds
            for n in (1, 2)
        )
        rows.append([" ".join(map(str, command)), one, two, one / two])
    print_table("Seconds for 1,000 formulas", ["command", "--jobs 1", "--jobs 2", "speed-up"], rows)


def run_streaming_suite(options: Namespace, temporary_directory: Path) -> None:
    rows = []
    for count in (1000, 100_000):
        _generate_formulas(temporary_directory / str(count), count)
        output = [
            "-o",
            temporary_directory / f"{count}.safetensors",
            "--batch-size",
            32,
            "--time-limit",
            20,
        ]
        rows.append(
            [
                count,
                measure_process(
                    *SATLPA, "train", temporary_directory / str(count), *output
                ).megabytes,
            ]
        )
    print_table("Peak memory of train", ["formulas", "MB"], rows)


def run_feed_suite(options: Namespace, temporary_directory: Path) -> None:
    _generate_formulas(temporary_directory, 1000)
    transforms = {
        "satlpa, preset rand": satlpa.Augment(),
        "satlpa, the peer's work": satlpa.Augment(augmentation=create_peer_equivalent(100)),
    }
    if check_peer("contrastive-sat", options.contrastive_sat):
        apply = load_peer_augmenter(options.contrastive_sat)
        transforms["contrastive-sat"] = lambda graph: satlpa.to_graph(
            satlpa.Formula.from_clauses(apply(list(graph.formula)))
        )
    rows = []
    for name, transform in transforms.items():
        dataset = satlpa.FormulaDataset(temporary_directory, transform)
        for index in range(len(dataset)):
            dataset.get(index)
        measure_call(dataset.__getitem__, 0.01)
        alone = 1 / measure_call(lambda index: dataset[index % len(dataset)])
        sampler = torch.utils.data.RandomSampler(dataset, num_samples=10**6)
        batches = iter(DataLoader(dataset, batch_size=64, sampler=sampler, num_workers=1))
        next(batches)
        rows.append([name, alone, 64 / measure_call(lambda _: next(batches), 4)])
    print_table(
        "Augmented rand3(100, 430) graphs a second",
        ["transform", "from the data set", "from one DataLoader worker"],
        rows,
    )
