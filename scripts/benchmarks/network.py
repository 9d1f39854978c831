"""The recurrent network's steps per second with its kernels, against eager torch."""

import time
from argparse import Namespace
from pathlib import Path

import torch

import satlpa
from satlpa.api.checkpoints import load_solver
from satlpa.neural.batch import Batch
from satlpa.training.devices import configure_torch
from scripts.measure import print_table


def run_suite(options: Namespace, temporary_directory: Path) -> None:
    network, rows = load_solver("recurrent", "cpu").network.requires_grad_(False), []
    for n in (1000, 100_000):
        batch = Batch([satlpa.generate("rand", n=n, m=round(4.2 * n), seed=0)], network.device)
        rates, steps = [], 32 + 400_000 // n
        # With gradients on, the network takes its torch form. No weight needs one, so none is kept.
        for mode in (torch.inference_mode, torch.enable_grad):
            with configure_torch(), mode():
                state = network.create_state(batch, [None], [0])
                network.run_steps(batch, state, 8)
                start = time.perf_counter()
                network.run_steps(batch, state, steps)
                rates.append(steps / (time.perf_counter() - start))
        rows.append([n, *rates, rates[0] / rates[1]])
    print_table(
        "Recurrent network, steps per second", ["variables", "satlpa", "eager torch", "ratio"], rows
    )
