"""Real processes on this machine's loopback: two gloo ranks, and a Dask cluster."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from distributed import LocalCluster

from satlpa.runtime.processes.workers import map_inputs
from satlpa.training.checkpoint import Checkpoint

RANK = """
import os, sys, torch
from satlpa.cli.main import run
from satlpa.training.loop import Trainer

train = Trainer.run
def train_and_tell(self, stop):
    report = train(self, stop)
    told = [dict(self.model.named_parameters()), self._load_formulas(0)[0].digest]
    torch.save(told, f"rank{self.group.rank}.pt")
    return report
Trainer.run = train_and_tell
sys.exit(run(sys.argv[1:]))
"""


def test_two_ranks_end_with_equal_weights_and_resume(satlpa):
    def run_torchrun(*arguments):
        line = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node", "2"]
        line += [
            "--rdzv-backend",
            "c10d",
            "--rdzv-endpoint",
            "127.0.0.1:0",
            "--local-addr",
            "127.0.0.1",
        ]
        loopback = os.environ | {"GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo"}
        done = subprocess.run([*line, *arguments], capture_output=True, text=True, env=loopback)
        assert done.returncode == 0, done.stderr[-3000:]
        return json.loads(done.stdout), done.stderr

    satlpa("generate rand -n 20 -m 60 --count 20 --only sat --seed 0 -o data")
    Path("rank.py").write_text(RANK)
    options = ["train", "data", "--json", "--device", "cpu", "--batch-size", "2"]
    assert run_torchrun("rank.py", *options, "-o", "descent", "--updates", "4")[0]["updates"] == 4
    (first, one), (second, other) = (torch.load(f"rank{rank}.pt") for rank in (0, 1))
    torch.testing.assert_close(first, second, rtol=0, atol=0)
    assert one != other
    satlpa(*options, "-o", "m", "--model", "recurrent", "--updates", 1)
    before = Checkpoint.load("m.resume").tensors["weights/bias"]
    report, notes = run_torchrun("-m", "satlpa", *options, "-o", "m", "--updates", "3", "--resume")
    assert (report["updates"], notes.count("resuming at update 1")) == (3, 1)
    assert (Checkpoint.load("m.resume").tensors["weights/bias"] != before).any()


@pytest.fixture(scope="module")
def scheduler():
    settings = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with LocalCluster(host="127.0.0.1", scheduler_port=0, **settings) as cluster:
        yield cluster.scheduler_address


def test_a_cluster_gives_what_one_process_does(satlpa, scheduler):
    def run_all_commands(name, *where):
        satlpa(f"generate rand -n 20 -m 95 --count 12 --seed 1 -o {name}/a", *where)
        satlpa(f"augment {name}/a --ve 1 --seed 1 -o {name}/b", *where)
        files = [path.read_text() for path in sorted(Path(name).rglob("*.*"))]
        answers = [
            json.loads(line)["model"]
            for command in ("solve --steps 8", "optimize --steps 8")
            for line in satlpa(f"{command} {name}/b --restarts 1 --json", *where).out.splitlines()
        ]
        line = (
            f"bench {name}/b --solver walksat --steps 9 --json --no-records --optimum-time-limit 0"
        )
        costs = [json.loads(x)["optimum"] for x in satlpa(line, *where).out.splitlines()]
        return files, answers, costs

    alone = run_all_commands("alone")
    assert list(map(len, alone)) == [36, 24, 12]
    assert run_all_commands("cluster", "--scheduler", scheduler) == alone


def test_a_killed_worker_loses_nothing(tmp_path, scheduler):
    marker = str(tmp_path / "killed")

    def square(number):
        if number == 10 and not os.path.exists(marker):
            open(marker, "w").close()
            os.kill(os.getpid(), signal.SIGKILL)
        return number**2

    assert list(map_inputs(square, range(40), scheduler)) == [n**2 for n in range(40)]
    assert os.path.exists(marker)
