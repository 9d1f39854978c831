"""The paper's network (appendix C): blocks of GINE and linear layers, with SiLU.

Each block takes d soft assignments and gives d back, with Gaussian noise in between. The first
ones come from a given assignment, or else from random-walk encodings. The paper states no sizes.
Here the graph has a node per literal and per clause, an edge's attribute is learned for its
direction, and the blocks share their weights but for a bias, so that depth is cheap to train.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.utils.checkpoint import checkpoint
from torch_geometric.nn import GINEConv

from satlpa.common.seeds import derive_seed
from satlpa.formula.formula import Formula
from satlpa.neural.batch import Batch
from satlpa.neural.hidden import mirror_weights
from satlpa.neural.network import SolverNetwork, Start, State
from satlpa.neural.noise import create_noise_state, draw_noise_indices, get_noise_table
from satlpa.neural.walks import WALK_LENGTH_COUNT, compute_return_probabilities

LAYER_NOISE = 0.01
"""The deviation of the paper's N(0, 1e-4), read as a variance."""
_BACKPROPAGATION_BLOCKS = 12
"""The gradient goes back through this many blocks at most. Through more, it explodes."""
CHECKPOINTING_MIN_CLAUSES = 10_000
"""Beyond this, the backward pass computes each block again, instead of storing all 36."""
TILE_ROWS = 2048
"""Rows that a CPU works on at a time at inference, so that what it computes stays in its cache."""


def _apply_by_tiles(function: Callable[..., Tensor], first: Tensor, *others: Tensor) -> Tensor:
    """Apply the row-wise `function` to `first` and `others`. Inference may overwrite `first`."""
    if not torch.is_inference_mode_enabled() or not first.is_cpu or len(first) <= 2 * TILE_ROWS:
        return function(first, *others)
    for tiles in zip(*(tensor.split(TILE_ROWS) for tensor in (first, *others)), strict=True):
        tiles[0].copy_(function(*tiles))
    return first


class _RowLayers(nn.Sequential):
    def forward(self, input: Tensor) -> Tensor:
        return _apply_by_tiles(super().forward, input)


class OneTypeGINEConv(GINEConv):
    """GINE over edges that all have one attribute, given as the sparse product that sums them.

    A node then sends the same message down every edge, so no tensor per edge is needed.
    """

    def propagate(
        self, edge_index: Callable[[Tensor], Tensor], size: Any = None, **inputs: Any
    ) -> Tensor:
        """Sum the messages of `GINEConv.message`."""
        message = partial(self.message, edge_attr=inputs["edge_attr"])
        return edge_index(_apply_by_tiles(message, inputs["x"][0]))


class Gine(SolverNetwork):
    """One forward pass from an assignment, or none, to an assignment."""

    name = "gine"
    default_updates = 3000
    default_batch_size = 4
    default_learning_rate = 3e-3
    validation_steps = 1

    def __init__(self, blocks: int = 36, assignments: int = 8, hidden: int = 32) -> None:
        super().__init__()
        self.sizes = dict(blocks=blocks, assignments=assignments, hidden=hidden)
        self.from_walks = nn.Linear(WALK_LENGTH_COUNT, assignments, bias=False)
        self.from_start = nn.Parameter(torch.ones(assignments))
        self.lift = nn.Linear(assignments, hidden)
        self.edges = nn.Parameter(torch.zeros(2, hidden))
        self.to_clauses = OneTypeGINEConv(_RowLayers(nn.Linear(hidden, hidden), nn.SiLU()))
        self.to_literals = OneTypeGINEConv(nn.Identity())
        self.own = nn.Linear(hidden + assignments, hidden, bias=False)
        self.complement = nn.Linear(hidden + assignments, hidden, bias=False)
        self.block_bias = nn.Parameter(torch.zeros(2, hidden))
        self.project = nn.Linear(hidden, assignments, bias=False)
        nn.init.normal_(self.project.weight, std=0.02)
        self.keep = nn.Parameter(torch.full((assignments,), 2.0))
        self.readout = nn.Parameter(torch.eye(assignments)[0] + torch.eye(assignments)[-1] / 2)

    def get_default_steps(self, formula: Formula) -> int:
        """A step is a whole forward pass. A further one starts from the output of the last."""
        return 1

    def create_state(self, batch: Batch, starts: Sequence[Start], seeds: Sequence[int]) -> State:
        """Return the start assignments, with NaN and random-walk encodings where there is none."""
        given = [
            np.full(formula.variables, np.nan) if start is None else start
            for formula, start in zip(batch.formulas, starts, strict=True)
        ]
        variables = create_noise_state(batch, seeds)
        variables["start"] = batch.to_tensor(np.concatenate(given).astype(np.float32))
        if any(start is None for start in starts):
            variables["walks"] = compute_return_probabilities(batch).view(
                batch.variables, 2, WALK_LENGTH_COUNT
            )
        return State(variables)

    def run_steps(self, batch: Batch, state: State, steps: int) -> Tensor:
        """Return the output of each of `steps` forward passes."""
        answers = []
        for _ in range(steps):
            answers.append(self._run_blocks(batch, state)[-1].sigmoid())
            state.variables["start"] = answers[-1]
            state.variables.pop("walks", None)
        return torch.stack(answers)

    def create_episode(self, formulas: Sequence[Formula], seed: int) -> tuple[Batch, State]:
        """Start one in four `formulas` from a random assignment, to train that input."""
        batch, rng = Batch(formulas, self.device), np.random.default_rng(seed)
        starts = [
            rng.random(f.variables).round() if rng.random() < 0.25 else None for f in formulas
        ]
        return batch, self.create_state(
            batch, starts, [derive_seed(seed, i) for i in range(len(formulas))]
        )

    def forward(self, episode: tuple[Batch, State]) -> Tensor:
        """Return the mean loss of the next update of `episode`."""
        return self.compute_losses(*episode).mean()

    def compute_losses(self, batch: Batch, state: State) -> Tensor:
        """Return [blocks, formulas] expected costs: the paper's equation 4 for each block."""
        return batch.compute_expected_costs(torch.stack(self._run_blocks(batch, state), 1))

    def _compute_initial_logits(self, state: State) -> Tensor:
        """Return the logits of the first block's assignments."""
        start = state.variables["start"]
        logits = torch.outer(start.nan_to_num(0.5) - 0.5, self.from_start)
        if "walks" not in state.variables:
            return logits
        by_literal = self.from_walks(state.variables["walks"])
        return torch.where(start.isnan()[:, None], by_literal[:, 0] - by_literal[:, 1], logits)

    def _run_blocks(self, batch: Batch, state: State) -> list[Tensor]:
        """Return the logits of the answer after each block."""
        logits, blocks = self._compute_initial_logits(state), self.sizes["blocks"]
        mix = mirror_weights(self.own.weight, self.complement.weight)
        project = torch.cat([self.project.weight, -self.project.weight], 1)
        table = get_noise_table(logits.shape[1], logits.device)
        noise = draw_noise_indices(state.variables, blocks)

        def update_logits(
            bias: Tensor, logits: Tensor, incoming: Tensor, soft: Tensor, rows: Tensor
        ) -> Tensor:
            features = torch.cat([(1 + incoming).log(), soft], 2).flatten(1)
            hidden = nn.functional.silu(nn.functional.linear(features, mix, bias))
            logits = self.keep.sigmoid() * logits + hidden @ project.t()
            return logits.add(table.index_select(0, rows), alpha=LAYER_NOISE)

        def run_block(block: int, logits: Tensor, signed: Tensor) -> tuple[Tensor, Tensor]:
            soft = torch.cat([signed, -signed], 1).view(2 * len(logits), -1)
            clauses = self.to_clauses(
                (self.lift(soft), None), batch.sum_over_literals, self.edges[0]
            )
            literals = self.to_literals((clauses, None), batch.sum_over_clauses, self.edges[1])
            bias = (self.block_bias[0] + block / blocks * self.block_bias[1]).repeat(2)
            by_variable = (values.unflatten(0, (-1, 2)) for values in (literals, soft))
            logits = _apply_by_tiles(
                partial(update_logits, bias), logits, *by_variable, noise[block]
            )
            return logits, _compute_assignments(batch, logits)

        is_large = max(map(len, batch.formulas)) > CHECKPOINTING_MIN_CLAUSES
        uses_checkpointing = is_large and torch.is_grad_enabled()
        advance = (
            partial(checkpoint, run_block, use_reentrant=False) if uses_checkpointing else run_block
        )
        signed, outputs = _compute_assignments(batch, logits), []
        for block in range(blocks):
            if block and block % _BACKPROPAGATION_BLOCKS == 0:
                logits, signed = logits.detach(), signed.detach()
            logits, signed = advance(block, logits, signed)
            outputs.append(signed @ (4 * self.readout))
        state.step += 1
        return outputs


def _compute_assignments(batch: Batch, logits: Tensor) -> Tensor:
    """Return the soft assignments for `logits`, as 2p - 1.

    Half are standardised within their formula first. Otherwise training on a symmetric family, such
    as kclique, ends with every variable false.
    """
    free, spread = logits.chunk(2, 1)
    spread = spread - batch.average_over_variables(spread)
    spread = spread * (batch.average_over_variables(spread * spread) + 1e-6).rsqrt()
    return torch.cat([free, spread], 1).tanh()
