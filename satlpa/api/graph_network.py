"""Adapts a user's `torch.nn.Module`, from a graph batch to logits, to training and `solve`.

The module needs no code for the paper's restart strategies:

- A run's start assignment p is stored as 2p - 1 in column 2 of `x` of the variable or literal
  nodes, where `to_graph` leaves 0. `input-noise`, `chain` and `aug` use it.
- Forward hooks add the paper's layer noise to the output of each layer, for `layer-noise`.
"""

from collections.abc import Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import torch
import torch_geometric.data
from torch import Tensor, nn

from satlpa.common.arguments import get_signature
from satlpa.common.errors import UsageError, require
from satlpa.common.seeds import derive_seed
from satlpa.formula.formula import Formula
from satlpa.geometric.graph import LITERAL_CLAUSE, VARIABLE_CLAUSE, to_graph
from satlpa.neural.batch import Batch
from satlpa.neural.gine import LAYER_NOISE
from satlpa.neural.network import SolverNetwork, Start, State
from satlpa.neural.noise import compute_noise_indices, create_noise_state, get_noise_table
from satlpa.training.task import Model

_START_COLUMN = 2
_RANDOM_START_FRACTION = 0.5
"""Of the training samples. The others have no start assignment."""
_TRAINING_DEFAULTS = ("default_updates", "default_batch_size", "default_learning_rate")
"""Class attributes of the user's module that override those of `GraphNetwork`."""
_PROBE_CLAUSES = ((1, -2, 3), (-1, 4), (2, -5), (-3, -4, 5), (1, 5), (-2, 4), (3,))


def create_model_class(network_class: type, name: str) -> type[Model]:
    """Return a `Model` subclass for a user's `network_class`, whose checkpoints store `name`."""
    require(issubclass(network_class, nn.Module), f"{name} is not a subclass of torch.nn.Module")
    try:
        get_signature(network_class).bind()
    except TypeError as error:
        raise UsageError(
            f"{name} is constructed without arguments, so each needs a default: {error}"
        ) from None
    if issubclass(network_class, Model):
        return type(network_class.__name__, (network_class,), {"name": name})
    kind = getattr(network_class, "graph_kind", VARIABLE_CLAUSE)
    require(
        kind in (VARIABLE_CLAUSE, LITERAL_CLAUSE),
        f"{name}: graph_kind must be {VARIABLE_CLAUSE!r} or {LITERAL_CLAUSE!r}, not {kind!r}",
    )
    defaults = {
        key: getattr(network_class, key, getattr(GraphNetwork, key)) for key in _TRAINING_DEFAULTS
    }
    attributes = {"name": name, "network_class": network_class, "graph_kind": kind}
    return type(network_class.__name__, (GraphNetwork,), attributes | defaults)


@dataclass
class _LayerNoise:
    """The noise of one forward pass. A node's noise does not depend on the other formulas."""

    keys_by_row_count: dict[int, Tensor]
    draw_index: int

    def add_noise(self, values: Tensor) -> Tensor:
        """Perturb `values` if it has one row for each node, variable, literal or clause."""
        if (keys := self.keys_by_row_count.get(len(values))) is None:
            return values
        self.draw_index += 1
        table = get_noise_table(values.shape[1], values.device)
        noise = table.index_select(0, compute_noise_indices(keys, self.draw_index, 1)[0])
        return values.add(noise.to(values.dtype), alpha=LAYER_NOISE)


_layer_noise: ContextVar[_LayerNoise] = ContextVar("layer_noise")


def _perturb_output(layer: nn.Module, inputs: Any, output: Any) -> Any:
    is_matrix = isinstance(output, Tensor) and output.ndim == 2 and output.is_floating_point()
    noise = _layer_noise.get(None)
    return noise.add_noise(output) if noise and is_matrix else output


class GraphNetwork(SolverNetwork):
    """One step is one forward pass of `network_class`, from the output of the previous step."""

    network_class: ClassVar[type[nn.Module]]
    graph_kind: ClassVar[str]
    default_updates = 2000
    default_batch_size = 8
    default_learning_rate = 3e-3
    updates_per_episode = 2
    """The second update starts from the output of the first, as a restart of `chain` does."""
    validation_steps = 1

    def __init__(self) -> None:
        super().__init__()
        self.sizes, self.network = {}, self.network_class()
        require(
            any(parameter.requires_grad for parameter in self.network.parameters()),
            f"{self.name} has no trainable parameters: keep its layers in attributes or in a "
            "torch.nn.ModuleList",
        )
        for layer in self.network.modules():
            if list(layer.parameters(recurse=False)) and not list(layer.children()):
                layer.register_forward_hook(_perturb_output)
        # This pass initialises lazy layers, and reports a wrong output before any file is written.
        probe = Formula.from_clauses(_PROBE_CLAUSES)
        with torch.enable_grad():
            self.eval()(self.create_episode([probe, probe], 0))
        self.train()

    def state_dict(self, *arguments: Any, **keywords: Any) -> Any:
        """Use the keys of the user's module, so that it can load a checkpoint directly."""
        return self.network.state_dict(*arguments, **keywords)

    def load_state_dict(self, *arguments: Any, **keywords: Any) -> Any:
        """Load the result of `state_dict`."""
        return self.network.load_state_dict(*arguments, **keywords)

    def get_default_steps(self, formula: Formula) -> int:
        return 1

    def create_state(self, batch: Batch, starts: Sequence[Start], seeds: Sequence[int]) -> State:
        probabilities = [
            np.full(formula.variables, 0.5) if start is None else start
            for formula, start in zip(batch.formulas, starts, strict=True)
        ]
        start = batch.to_tensor(np.concatenate(probabilities).astype(np.float32))
        return State({"start": start, **create_noise_state(batch, seeds)})

    def run_steps(self, batch: Batch, state: State, steps: int) -> Tensor:
        return torch.stack([self._run_step(batch, state).sigmoid() for _ in range(steps)])

    def create_episode(self, formulas: Sequence[Formula], seed: int) -> tuple[Batch, State]:
        batch, rng = Batch(formulas, self.device), np.random.default_rng(seed)
        starts = [
            rng.random(formula.variables).round() if rng.random() < _RANDOM_START_FRACTION else None
            for formula in formulas
        ]
        seeds = [derive_seed(seed, index) for index in range(len(formulas))]
        return batch, self.create_state(batch, starts, seeds)

    def forward(self, episode: tuple[Batch, State]) -> Tensor:
        """Return the mean expected cost of the episode's next step: the paper's equation 4."""
        batch, state = episode
        return batch.compute_expected_costs(self._run_step(batch, state)[:, None]).mean()

    def _run_step(self, batch: Batch, state: State) -> Tensor:
        """Return one logit for each variable, and make its probability the next step's start."""
        graphs = torch_geometric.data.Batch.from_data_list(
            [to_graph(formula, self.graph_kind) for formula in batch.formulas]
        ).to(batch.device)
        is_clause, keys = graphs.x[:, 1] > 0, state.variables["keys"]
        signs, literal_keys = 2 * state.variables["start"] - 1, torch.stack([keys, 3 * keys], 1)
        by_literal = self.graph_kind == LITERAL_CLAUSE
        graphs.x[~is_clause, _START_COLUMN] = (
            torch.stack([signs, -signs], 1).flatten() if by_literal else signs
        )
        node_keys = _derive_node_keys(
            graphs, is_clause, literal_keys.flatten() if by_literal else keys
        )
        rows = (node_keys[is_clause], literal_keys.flatten(), keys, node_keys)
        noise = _LayerNoise({len(each): each for each in rows}, state.step << 10)
        devices = [batch.device] if batch.device.type == "cuda" else []
        token = _layer_noise.set(noise)
        try:
            # The module's own random numbers, such as dropout, also follow from the runs' seeds.
            with torch.random.fork_rng(devices):
                seed = derive_seed(int(keys.sum()), state.step)
                torch.default_generator.manual_seed(seed)
                for device in devices:
                    torch.cuda.default_generators[device.index].manual_seed(seed)
                output = self.network(graphs)
        finally:
            _layer_noise.reset(token)
        logits = noise.add_noise(self._select_logits(output, is_clause, len(keys))[:, None])[:, 0]
        state.variables["start"] = logits.detach().sigmoid().nan_to_num(0.5)
        state.step += 1
        return logits

    def _select_logits(self, output: Any, is_clause: Tensor, variable_count: int) -> Tensor:
        """Check the module's `output`, and reduce it to one logit for each variable."""
        counts = {"node": len(is_clause), "variable": variable_count}
        if self.graph_kind == LITERAL_CLAUSE:
            counts["literal"] = 2 * variable_count
        shapes = [shape for count in counts.values() for shape in ((count,), (count, 1))]
        if not (isinstance(output, Tensor) and output.shape in shapes):
            actual = (
                f"shape {list(output.shape)}"
                if isinstance(output, Tensor)
                else type(output).__name__
            )
            expected = " or ".join(f"for each {unit} [{count}]" for unit, count in counts.items())
            raise UsageError(f"{self.name} returned {actual}, expected one logit {expected}")
        needs_gradient = torch.is_grad_enabled() and not torch.is_inference_mode_enabled()
        require(
            output.requires_grad or not needs_gradient,
            f"{self.name} returned a {output.dtype} tensor without a gradient, expected logits "
            "that are neither detached nor rounded",
        )
        logits = output.flatten().float()
        if len(logits) == len(is_clause):
            logits = logits[~is_clause]
        return logits if len(logits) == variable_count else logits[::2] - logits[1::2]


def _derive_node_keys(graphs: Any, is_clause: Tensor, keys: Tensor) -> Tensor:
    """Extend the noise `keys` of the variable or literal nodes to all nodes of `graphs`."""
    node_keys = torch.zeros_like(graphs.batch).masked_scatter(~is_clause, keys)
    # A clause's key is the sum of its neighbours' keys.
    source, target = graphs.edge_index
    return node_keys.index_add(0, target, node_keys[source])
