"""Generate, augment, solve and verify SAT formulas.

Names are imported on first use, so that nothing loads torch or numba before it needs them.
"""

import importlib
from typing import TYPE_CHECKING, Any

from satlpa.common import compatibility as _compatibility
from satlpa.common.version import __version__ as __version__

_compatibility.apply_torch_geometric_workarounds()

_EXPORTS = {
    "analysis.smoothness": ["smoothness"],
    "api.stats": ["stats"],
    "api.search": ["optimize", "solve"],
    "api.train": ["train"],
    "formats.extension": ["Extension"],
    "augmentations.pipeline": ["augment"],
    "augmentations.augmented": ["Augmented"],
    "augmentations.settings": ["Augmentation"],
    "benchmarking.bench": ["bench"],
    "benchmarking.plot": ["plot"],
    "benchmarking.table": ["table"],
    "datasets.label": ["label"],
    "datasets.split": ["split"],
    "generators.families.generation": ["generate"],
    "formula.constraint_model": ["ConstraintModel"],
    "formula.formula": ["Formula"],
    "formula.model_builder": ["ModelBuilder"],
    "formats.labels": ["Label"],
    "formats.problems": ["parse", "read", "write"],
    "formats.solution": ["Solution", "Status", "read_solution"],
    "formats.writer": ["dimacs"],
    "generators.g2sat.generator": ["Generator"],
    "formula.pysat_conversion": ["from_pysat", "to_pysat"],
    "geometric.dataset": ["FormulaDataset"],
    "geometric.transforms": ["Augment", "TwoViews"],
    "geometric.graph": ["MultilinearLoss", "to_graph"],
    "objective.loss": ["expected_cost"],
    "objective.rounding": ["round_probabilities"],
    "common.errors": ["SatlpaError"],
    "search.result": ["Result"],
    "objective.verification": ["verify"],
}
_MODULE_BY_NAME = {name: module for module, names in _EXPORTS.items() for name in names}

if TYPE_CHECKING:
    from satlpa.analysis.smoothness import smoothness as smoothness
    from satlpa.api.search import optimize as optimize
    from satlpa.api.search import solve as solve
    from satlpa.api.stats import stats as stats
    from satlpa.api.train import train as train
    from satlpa.augmentations.augmented import Augmented as Augmented
    from satlpa.augmentations.pipeline import augment as augment
    from satlpa.augmentations.settings import Augmentation as Augmentation
    from satlpa.benchmarking.bench import bench as bench
    from satlpa.benchmarking.plot import plot as plot
    from satlpa.benchmarking.table import table as table
    from satlpa.common.errors import SatlpaError as SatlpaError
    from satlpa.datasets.label import label as label
    from satlpa.datasets.split import split as split
    from satlpa.formats.extension import Extension as Extension
    from satlpa.formats.labels import Label as Label
    from satlpa.formats.problems import parse as parse
    from satlpa.formats.problems import read as read
    from satlpa.formats.problems import write as write
    from satlpa.formats.solution import Solution as Solution
    from satlpa.formats.solution import Status as Status
    from satlpa.formats.solution import read_solution as read_solution
    from satlpa.formats.writer import dimacs as dimacs
    from satlpa.formula.constraint_model import ConstraintModel as ConstraintModel
    from satlpa.formula.formula import Formula as Formula
    from satlpa.formula.model_builder import ModelBuilder as ModelBuilder
    from satlpa.formula.pysat_conversion import from_pysat as from_pysat
    from satlpa.formula.pysat_conversion import to_pysat as to_pysat
    from satlpa.generators.families.generation import generate as generate
    from satlpa.generators.g2sat.generator import Generator as Generator
    from satlpa.geometric.dataset import FormulaDataset as FormulaDataset
    from satlpa.geometric.graph import MultilinearLoss as MultilinearLoss
    from satlpa.geometric.graph import to_graph as to_graph
    from satlpa.geometric.transforms import Augment as Augment
    from satlpa.geometric.transforms import TwoViews as TwoViews
    from satlpa.objective.loss import expected_cost as expected_cost
    from satlpa.objective.rounding import round_probabilities as round_probabilities
    from satlpa.objective.verification import verify as verify
    from satlpa.search.result import Result as Result
else:
    __all__ = sorted(_MODULE_BY_NAME)

    def __getattr__(name: str) -> Any:
        if name not in _MODULE_BY_NAME:
            raise AttributeError(f"module 'satlpa' has no attribute {name!r}")
        return getattr(importlib.import_module(f"satlpa.{_MODULE_BY_NAME[name]}"), name)

    def __dir__() -> list[str]:
        return [*globals(), *_MODULE_BY_NAME]
