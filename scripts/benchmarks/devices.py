"""`train` and `solve` on the CPU and, where there is one, on a GPU."""

import time
from argparse import Namespace
from pathlib import Path

import torch

import satlpa
from scripts.measure import print_table


def run(options: Namespace, temporary_directory: Path) -> None:
    small = [satlpa.generate("rand", n=100, m=430, seed=0, index=i) for i in range(100)]
    large = satlpa.generate("rand", n=100_000, m=420_000, seed=0)
    for index, formula in enumerate(small):
        satlpa.write(formula, temporary_directory / f"{index}.cnf")

    def train(model: str, device: str) -> None:
        satlpa.train(
            temporary_directory,
            temporary_directory / "m",
            model=model,
            updates=100,
            force=True,
            device=device,
        )

    work = {
        "train, 100 updates": train,
        "solve 100 small, 8 restarts": lambda model, device: satlpa.solve(
            small, restarts=8, checkpoint=model, device=device
        ),
        "solve one large, 64 steps": lambda model, device: satlpa.solve(
            large, restarts=0, steps=64, checkpoint=model, device=device
        ),
    }
    devices, rows = ["cpu", *["cuda"] * torch.cuda.is_available()], []
    for model in ("descent", "recurrent"):
        for device in devices:  # Load the kernels, for small formulas and for large ones.
            satlpa.solve([*small[:5], large], restarts=1, steps=2, checkpoint=model, device=device)
        for name, function in work.items():
            rows.append([model, name])
            for device in devices:
                start = time.perf_counter()
                function(model, device)
                rows[-1].append(time.perf_counter() - start)
    print_table("Seconds by device", ["model", "work", *devices], rows)
