"""The benches behind the tables. They share records, so each run of our solvers happens once."""

import json
import os
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import satlpa
from satlpa.benchmarking.report import Report
from satlpa.benchmarking.rows import Row
from scripts.paper.distributions import DISTRIBUTIONS

QUOTED = json.loads(Path(__file__).with_name("quoted.json").read_text())
RESTART_COUNTS = (0, 1, 2, 4, 8, 16, 32, 100)
WALKSAT_FLIPS = 700
STRATEGIES = {
    "Augmentations": "aug",
    "LN": "layer-noise",
    "Input Noise": "input-noise",
    "Output Noise": "output-noise",
    "Chaining": "chain",
}
OPERATIONS = ("AU", "CR", "VE", "SC")
NETWORKS = ("GINE", "recurrent")
PAPER_OPTIONS = "unguided,project-only"


@dataclass(frozen=True)
class Study:
    directory: Path
    restarts: int
    """The largest tau, which a quick run lowers."""

    def get_restart_counts(self, max_restarts: int = RESTART_COUNTS[-1]) -> list[int]:
        return [tau for tau in RESTART_COUNTS if tau <= min(max_restarts, self.restarts)]

    def bench(
        self, name: str, rows: Mapping[str, str], split: str = "test", **options: Any
    ) -> Report:
        """Run `rows` on the `split` of the distribution `name`, with the `options` of `bench`.

        Searches stop at the proved optimum, which saves time and changes no cost.
        """
        options = {
            "at": self.get_restart_counts(),
            "stop_at_optimum": True,
            "simplify": False,
        } | options
        options["reuse_all"] = os.environ.get("REUSE", "") not in ("", "0")
        records = self.directory / "records" / f"{name}.jsonl"
        report = satlpa.bench(
            {name: self.directory / "data" / name / split}, rows, records=records, **options
        )
        if faults := report.faults():
            raise satlpa.SatlpaError(f"{faults[0].file}: {faults[0].message}")
        if starved := [r for (row, _), r in report.records.items() if r.starved and row in rows]:
            raise satlpa.SatlpaError(
                f"{starved[0].file}: {starved[0].solver} was starved of CPU: try again with JOBS=1"
            )
        return report

    def get_network_row(self, network: str, name: str, strategy: str, settings: str = "") -> str:
        """Return the row for `network` with `strategy` on the distribution `name`.

        It augments as the paper does, with `settings` in place of the family's preset if given.
        """
        family = DISTRIBUTIONS[name].family
        options = f"[{PAPER_OPTIONS},{settings or f'preset={family}'}]" * (strategy == "aug")
        gine = self.directory / "models" / f"{family}.safetensors"
        return f"solve:{strategy}{options}@{gine if network == 'GINE' else network}"

    def bench_strategies(self, name: str) -> Report:
        """The bench of Tables 1, 6 and 7."""
        rows = {"WalkSAT, ours": f"walksat[steps={WALKSAT_FLIPS}]"}
        for title, strategy in STRATEGIES.items():
            rows |= {
                f"{title}, {net}": self.get_network_row(net, name, strategy) for net in NETWORKS
            }
        return self.bench(name, rows | get_user_rows())

    def bench_adam(self) -> Report:
        """The bench of Table 2. The least loss must not be cut short at the optimum."""
        rows = {
            "Noop, ours": "optimize:adam:noop",
            "Noise, ours": "optimize:adam:noise",
            "Augmentations, ours": f"optimize:adam:aug[{PAPER_OPTIONS},augment-first]",
        }
        return self.bench("rand3", rows, at=self.get_restart_counts(32), stop_at_optimum=False)

    def bench_operations(self, name: str) -> Report:
        """The bench of Table 5: one operation, every time."""
        rows = {
            f"{op}, {net}": self.get_network_row(net, name, "aug", f"preset=none,{op.lower()}=1")
            for op in OPERATIONS
            for net in NETWORKS
        }
        return self.bench(name, rows | get_user_rows())

    def bench_training_sets(self, split: str) -> Report:
        """The bench of Figure 1: one forward pass of each model."""
        models = sorted((self.directory / "models").glob("*-*.safetensors"))
        rows = {model.stem: f"solve@{model}" for model in models}
        rows["recurrent"] = "solve@recurrent"
        return self.bench("rand3", rows | get_user_rows(), split, at=[0])


def get_user_rows() -> dict[str, str]:
    """The rows in SOLVERS, which are split as a shell would."""
    rows: Sequence[Row] = [Row.parse(word) for word in shlex.split(os.environ.get("SOLVERS", ""))]
    return {row.name: row.spec for row in rows}
