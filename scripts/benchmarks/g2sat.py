"""G2SAT's generation: how it grows to a million literals, and beside JiaxuanYou/G2SAT."""

import ast
import random
import time
from argparse import Namespace
from pathlib import Path
from types import SimpleNamespace

import networkx as nx
import numpy as np
import torch
import torch_geometric

import satlpa
from scripts.circuits import generate_circuit
from scripts.measure import SATLPA, check_peer, measure_process, print_table

_SAMPLED_MERGES = 15
_CASES = [
    ("structure", 1),
    ("structure", 10),
    ("structure", 100),
    ("hardness", 1),
    ("hardness", 10),
]


def run_suite(options: Namespace, temporary_directory: Path) -> None:
    template = generate_circuit(0, 100, 1200, 50)
    satlpa.write(template, temporary_directory / "template.cnf")
    report = satlpa.train(
        temporary_directory / "template.cnf",
        temporary_directory / "model",
        model="g2sat",
        updates=100,
    )
    generator, rows = satlpa.Generator(report.file), []
    for keep in ("structure", "hardness"):  # This loads the kernels.
        generator.generate(template, keep=keep, seed=1)
    for keep, scale in _CASES:
        start = time.perf_counter()
        literals = len(generator.generate(template, keep=keep, scale=scale, seed=0).literals)
        seconds = time.perf_counter() - start
        rows.append([keep, scale, literals, seconds, 1e6 * seconds / literals])
    print_table(
        "generate g2sat", ["--keep", "--scale", "literals", "seconds", "µs per literal"], rows
    )
    if check_peer("G2SAT", options.g2sat) and check_peer("a template", options.template):
        real = satlpa.read(options.template)
        peer_result = _estimate_peer_seconds(Path(options.g2sat), real)
        start = time.perf_counter()
        generator.generate(real, keep="structure", seed=0)  # The authors' code merges all clauses.
        call = time.perf_counter() - start
        line = "generate", "g2sat", options.template, "--checkpoint", report.file
        whole = measure_process(*SATLPA, *line, "--keep", "structure")
        rows = [
            [name, s, peer_result, peer_result / s]
            for name, s in (("call", call), ("process", whole[0]))
        ]
        print_table(
            Path(options.template).name, ["ours", "seconds", "authors' code", "speed-up"], rows
        )


def _estimate_peer_seconds(checkout: Path, formula: satlpa.Formula) -> float:
    """Their merges, timed near the start and near the end, times how many there are."""
    # Their modules import packages that no longer install, so only two classes are loaded.
    shim = SimpleNamespace(shuffle=random.shuffle, sample=lambda s, k: random.sample(list(s), k))
    scope = {"torch": torch, "nn": torch.nn, "F": torch.nn.functional, "np": np, "nx": nx}
    scope |= {"tg": torch_geometric, "Data": torch_geometric.data.Data, "random": shim}
    for file, name in (("data.py", "graph_generator"), ("model.py", "GCN")):
        body = ast.parse((checkout / file).read_text()).body
        [found] = [node for node in body if getattr(node, "name", None) == name]
        exec(compile(ast.Module([found], []), file, "exec"), scope)
    model, n = scope["GCN"](3, 32, 32, 32, layer_num=3, dropout=False), formula.variables
    literals = (np.abs(formula.literals) - 1 + n * (formula.literals < 0)).tolist()
    owners, seconds = np.repeat(np.arange(len(formula)), formula.lengths), 0.0
    for single in (len(literals), 4 * _SAMPLED_MERGES):
        nodes = np.where(np.arange(len(owners)) < single, -1 - np.arange(len(owners)), owners)
        nodes = 2 * n + np.unique(nodes, return_inverse=True)[1]
        graph = nx.Graph([(v, v + n) for v in range(n)])
        graph.add_edges_from(zip(literals, nodes.tolist(), strict=True))
        state = scope["graph_generator"](graph, 2 * n, sample_size=20_000)
        start = time.perf_counter()
        for _ in range(_SAMPLED_MERGES):
            h, pairs = model(state.data), state.data.node_index
            state.update(pairs[:, (h[pairs[0]] * h[pairs[1]]).sum(1).argmax()])
        seconds += (time.perf_counter() - start) / (2 * _SAMPLED_MERGES)
    return seconds * (len(literals) - len(formula))
