"""What networks compute on fixed inputs. The JSON files have these values from earlier releases."""

from pathlib import Path

import numpy as np
import torch

import satlpa
from satlpa.generators.g2sat.features import FEATURE_COUNT
from satlpa.neural.batch import Batch
from satlpa.solvers.descent.clause_layout import build_layout

FORMULA = satlpa.read(Path(__file__).with_name("f.cnf"))


@torch.inference_mode()
def soft_outputs(network, steps):
    """The last answers of two runs: one from nothing, and one from a given start."""
    batch = Batch([FORMULA, FORMULA], network.device)
    state = network.create_state(batch, [None, np.linspace(0, 1, FORMULA.variables)], [1, 2])
    return network.run_steps(batch, state, steps)[-1].numpy()


@torch.inference_mode()
def pair_scores(scorer):
    """The scores of twelve candidates with made-up features."""
    features = (
        np.sin(np.arange(12 * FEATURE_COUNT) ** 2).astype(np.float32).reshape(1, 12, FEATURE_COUNT)
    )
    return scorer(np.zeros((1, 12), np.int32), features)[0].numpy()


@torch.inference_mode()
def slides_scores(sage):
    """The scores of merging the first clause node with each other, when they differ in size."""
    nodes = np.sqrt(np.arange(len(FORMULA.codes))).astype(np.int64)
    embeddings = sage(FORMULA.codes, nodes)
    return (embeddings[1:] @ embeddings[0]).numpy()


def compute_descent_settings(solver):
    """The settings that a descent's network gives the first lane, at the first knot."""
    propose = solver.create_proposer(build_layout(FORMULA))
    return propose(2, np.random.default_rng(0))[0, :, :, 0]
