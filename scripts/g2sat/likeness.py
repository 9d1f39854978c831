"""Statistics and hardness of wholly merged formulas, each against its own template."""

import os
import statistics
from collections.abc import Callable
from pathlib import Path

import numpy as np

import satlpa
from satlpa import Formula
from satlpa.benchmarking import structure_comparison as comparison
from satlpa.benchmarking.display.tables import format_table
from satlpa.solvers.cdcl.cadical import Effort, measure_effort
from scripts.g2sat.corpus import read_formulas

_CONFLICT_LIMIT = 10_000
_TRIVIAL_CONFLICTS = 10


def shuffle_literals(template: Formula) -> Formula:
    """Return a baseline with only the clause lengths and literal counts of `template`."""
    return Formula(np.random.default_rng(0).permutation(template.literals), template.offsets)


def generate_community_attachment(template: Formula) -> Formula:
    """Return a formula with the size and modularity of `template`."""
    modularity, k = satlpa.stats(template).vig_modularity, round(template.lengths.mean())
    sizes = {"n": template.variables, "m": len(template), "k": k}
    return satlpa.generate("ca", seed=0, modularity=modularity, **sizes)


def generate_popularity_similarity(template: Formula) -> Formula:
    """Return a formula with the size of `template`, and the popularity of its power law."""
    beta = min(1, 1 / ((satlpa.stats(template).alpha_v or 3) - 1))
    sizes = {"n": template.variables, "m": len(template), "k": max(2.2, template.lengths.mean())}
    return satlpa.generate("ps", seed=0, beta=beta, **sizes)


def compare_structure(directory: Path) -> str:
    """Return Markdown tables for the checkpoint and real formulas in `directory`."""
    checkpoint = directory / "model.safetensors"
    pairs, slides = (satlpa.Generator(checkpoint, scorer) for scorer in ("pairs", "slides"))
    baselines: dict[str, Callable[[Formula], Formula]] = {
        "slides' scorer": lambda template: slides.generate(template, seed=0),
        "CA": generate_community_attachment,
        "PS": generate_popularity_similarity,
        "shuffle": shuffle_literals,
    }
    sets = {split: read_formulas(directory / "real" / split) for split in ("training", "held-out")}
    if extra := os.environ.get("EXTRA"):
        sets[Path(extra).name] = read_formulas(Path(extra))
    errors, hardness, metrics = [], [], {}
    for split, named in sets.items():
        real = list(named.values())
        generated = {
            "satlpa": [pairs.generate(template, keep="structure", seed=0) for template in real]
        }
        if split in ("training", "held-out"):
            generated |= {name: list(map(make, real)) for name, make in baselines.items()}
        measured = {
            n: [vars(satlpa.stats(f)) for f in fs] for n, fs in ({"real": real} | generated).items()
        }
        metrics = metrics or measured
        efforts = [measure_effort(formula, _CONFLICT_LIMIT) for formula in real]
        hardness.append([split, "real", *_format_hardness(efforts, efforts), "-"])
        for name, outputs in generated.items():
            copied = list(map(_compute_copied_fraction, real, outputs))
            relative_errors = [
                _format_relative_error(measured["real"], measured[name], key)
                for key in comparison.SIMILARITY_STATISTICS
            ]
            errors.append(
                [split, name, *relative_errors, f"{np.mean(copied):.1%} ({max(copied):.1%})"]
            )
            if name in ("satlpa", "slides' scorer"):
                output_efforts = [measure_effort(formula, _CONFLICT_LIMIT) for formula in outputs]
                ratios = [
                    (b.conflicts + 1) / (a.conflicts + 1)
                    for a, b in zip(efforts, output_efforts, strict=True)
                ]
                close = np.mean([0.1 <= ratio <= 10 for ratio in ratios])
                hardness.append(
                    [split, name, *_format_hardness(efforts, output_efforts), f"{close:.0%}"]
                )
    comparison.plot_comparison(metrics, directory / "likeness.png")
    names = [name.replace("_", " ") for name in comparison.SIMILARITY_STATISTICS]
    columns = ["median conflicts", "satisfiable", "undecided", "newly trivial", "within 10x"]
    return "\n".join(
        [
            "Mean relative error against the template, and the share of clauses whose variables "
            "are those of a clause of the template (in brackets, the largest).\n",
            format_table(
                ["templates", "generator", *names, "copied"], errors, "markdown", labels=2
            ),
            "![Statistics of the training formulas](likeness.png)\n",
            f"CaDiCaL with {_CONFLICT_LIMIT:,} conflicts. A formula is newly trivial if it takes "
            f"at most {_TRIVIAL_CONFLICTS} and its template takes more.\n",
            format_table(["templates", "generator", *columns], hardness, "markdown", labels=2),
        ]
    )


def _format_relative_error(real: list[dict], generated: list[dict], key: str) -> str:
    pairs = [(a[key], b[key] or 0) for a, b in zip(real, generated, strict=True) if a[key]]
    return f"{np.mean([abs(b / a - 1) for a, b in pairs]):.1%}" if pairs else "-"


def _compute_copied_fraction(template: Formula, output: Formula) -> float:
    known = {frozenset(map(abs, clause)) for clause in template}
    return np.mean([frozenset(map(abs, clause)) in known for clause in output])


def _format_hardness(real: list[Effort], efforts: list[Effort]) -> list[str]:
    trivial = [
        b.conflicts <= _TRIVIAL_CONFLICTS < a.conflicts for a, b in zip(real, efforts, strict=True)
    ]
    answers = [outcome.satisfiable for outcome in efforts]
    counts = [answers.count(True), answers.count(None), sum(trivial)]
    median = statistics.median(outcome.conflicts for outcome in efforts)
    return [f"{median:,.0f}", *(f"{share / len(efforts):.0%}" for share in counts)]
