"""Write one experiment's results: `python -m scripts.g2sat EXPERIMENT DIRECTORY`."""

import sys
from pathlib import Path

from satlpa.benchmarking.display.tables import save_table
from scripts.g2sat.likeness import compare_structure
from scripts.g2sat.look_alikes import evaluate_look_alikes
from scripts.g2sat.uses import measure_training_gain, rank_solvers

experiment, directory = sys.argv[1], Path(sys.argv[2])
experiments = {
    "stats": compare_structure,
    "hardness": evaluate_look_alikes,
    "solvers": rank_solvers,
    "boost": measure_training_gain,
}
save_table(experiments[experiment](directory), directory / f"{experiment}.md")
