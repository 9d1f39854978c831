"""From the checkpoint of a solver network to a solver."""

from satlpa.neural.solver import NetworkSolver
from satlpa.training.checkpoint import Checkpoint
from satlpa.training.devices import choose_device
from satlpa.training.weights import load_network


def create_network_solver(saved: Checkpoint, device: str) -> NetworkSolver:
    """Return a solver for the `SolverNetwork` of the checkpoint `saved`, on the named `device`."""
    return NetworkSolver(load_network(saved, saved.entry.load()).to(choose_device(device)))
