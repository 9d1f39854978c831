"""Fit the table of `optimize`: `python -m scripts.weights.constants DIRECTORY [VISIT_COUNT]`.

Each regime's schedule is fitted to the formulas of that regime in DIRECTORY, for VISIT_COUNT
literal visits. All rows of a kind agree. The result replaces those regimes in `adaptive.json`.
"""

import collections
import json
import re
from pathlib import Path

import click
import numpy as np

from satlpa.runtime.jit.arrays import Float32s
from satlpa.solvers.descent.adaptive import TABLE, classify_regime
from satlpa.solvers.descent.parameters import (
    KIND_COUNT,
    KIND_NAMES,
    ROW_KINDS,
    ParameterSpace,
    convert_to_settings,
)
from scripts.weights.fitting import device_option, directory_argument, fit_groups, load_examples

_SAME_KIND = np.float32(ROW_KINDS[:, None] == ROW_KINDS)
_FIRST_ROWS = np.searchsorted(ROW_KINDS, range(KIND_COUNT))


def _name_settings(settings: Float32s, space: ParameterSpace) -> dict[str, dict[str, list[float]]]:
    return {
        KIND_NAMES[kind]: {
            name: [round(value, 2) for value in settings[:, kind, column].tolist()]
            for name, column, _, _ in parameters
        }
        for kind, parameters in enumerate(space.by_kind)
    }


@click.command(help=__doc__)
@directory_argument
@click.argument("visit_count", type=click.FloatRange(1), default=1.2e10)
@device_option
def main(directory: Path, visit_count: float, device: str) -> None:
    groups, table = collections.defaultdict(list), json.loads(TABLE.read_text())
    for example in load_examples(directory):
        groups[classify_regime(example.layout)].append(example)
    tying = _SAME_KIND / _SAME_KIND.sum(axis=1, keepdims=True)
    for name, terms in fit_groups(groups, visit_count, device, tying=tying):
        settings = convert_to_settings(terms[:, _FIRST_ROWS])
        table[name] = _name_settings(settings, groups[name][0].layout.space)
    text = json.dumps(dict(sorted(table.items())), indent=2)
    TABLE.write_text(re.sub(r"\[[^]]*\]", lambda m: json.dumps(json.loads(m[0])), text) + "\n")


if __name__ == "__main__":
    main()
