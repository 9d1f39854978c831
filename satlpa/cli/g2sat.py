"""`satlpa generate g2sat`."""

import os
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any

import click

from satlpa.cli import options
from satlpa.cli.generating import common_options, enumerate_file_numbers, write_formulas
from satlpa.common.errors import add_error_context
from satlpa.common.progress import log
from satlpa.common.seeds import create_seed
from satlpa.runtime.processes.workers import Jobs

if TYPE_CHECKING:
    from satlpa.formula.formula import Formula
    from satlpa.generators.g2sat.generator import Generator


@click.command()
@options.paths
@click.option(
    "--checkpoint",
    type=options.PATH,
    required=True,
    help="Use the weights in this file, which train --model g2sat wrote.",
)
@click.option(
    "--keep",
    type=click.Choice(["hardness", "structure"]),
    show_default="hardness, unless --scale is below 1, --scorer is slides, or --only may ask for "
    "another status than the template's",
    help="With hardness, merge only some clauses anew, so that a look-alike is satisfiable "
    "exactly if its template is, and is about as hard. With structure, merge every clause "
    "anew, as the original G2SAT does. That keeps the graph structure, but not the status or "
    "the hardness.",
)
@click.option(
    "--scale",
    type=options.Number(min=0, min_open=True),
    default=1.0,
    help="Make each look-alike this many times as large as its template.",
)
@click.option(
    "--scorer",
    type=click.Choice(["pairs", "slides"]),
    default="pairs",
    help="Choose the network that rates each possible merge. pairs is a small network that "
    "reads features of a literal and an unfinished clause. slides is a baseline: G2SAT's "
    "original GraphSAGE network, implemented from a slide presentation of the method.",
)
@options.combine_options(common_options, options.device, options.format_without_maxsat)
def g2sat(
    paths: tuple[str, ...],
    count: int | None,
    output: str | None,
    seed: int | None,
    force: bool,
    jobs: Jobs,
    as_json: bool,
    labels: str | None,
    **settings: Any,
) -> int:
    """Generate look-alikes of real formulas.

    A look-alike is a new formula that resembles one real formula, which is called its template.
    PATHS are templates or directories of them, and a template must be unweighted CNF. Each template
    gets --count look-alikes, which are named after the template.

    The generator is G2SAT (You et al., 2019). It takes the template's clauses apart into single
    literals, and joins those into new clauses as it has learned to. This joining is called merging.

    \b
    Example:
      satlpa generate g2sat real/ --checkpoint real.safetensors --count 100 -o more/
    """
    from satlpa.runtime.files.inputs import find_inputs, split_name
    from satlpa.runtime.files.outputs import check_not_inputs

    templates = find_inputs(paths)
    check_not_inputs([*templates, *find_inputs(settings["checkpoint"])], [output or "-"])
    seed = create_seed() if seed is None else seed
    # The last item keeps a long-lived worker from using what it loaded for an earlier command.
    model = (*(settings.pop(name) for name in ("checkpoint", "scorer", "device")), create_seed())
    if len(templates) == 1:  # A bad one is rejected before torch loads.
        _load_template(templates[0].path, settings["format"], settings["scale"], model[-1])
    _load_generator(*model)  # A bad checkpoint is one error, not one for each template.
    generate = partial(_generate_formula, model, seed=seed, **settings)
    tasks = [
        (
            f"{split_name(entry.relative)[0]}-{number}.cnf",
            partial(generate, entry.path, index=index),
        )
        for entry in templates
        for index, number in enumerate_file_numbers(count)
    ]
    if output:
        check_not_inputs(templates, [os.path.join(output, name) for name, _ in tasks])
    has_many_outputs = count is not None or len(templates) > 1 or any(map(os.path.isdir, paths))
    reported = set()
    for failure in write_formulas(tasks, output, has_many_outputs, force, jobs, as_json, labels):
        if failure not in reported:  # A bad template fails identically for each of its formulas.
            log.error("%s", failure.message)
            reported.add(failure)
    return 1 if reported else 0


@lru_cache(maxsize=1)
def _load_generator(checkpoint: str, scorer: str, device: str, _command: int) -> "Generator":
    from satlpa.generators.g2sat.generator import Generator

    return Generator(checkpoint, scorer, device)


@lru_cache(maxsize=1)
def _load_template(path: str, format: str | None, scale: float, _command: int) -> "Formula":
    from satlpa.formats.reader import read_formula
    from satlpa.generators.g2sat.template import check_template

    template = read_formula(path, format)
    with add_error_context(path):
        check_template(template, scale)
    return template


def _generate_formula(
    model: tuple[Any, ...], path: str, format: str | None, **settings: Any
) -> "Formula":
    template = _load_template(path, format, settings["scale"], model[-1])
    with add_error_context(path):
        return _load_generator(*model).generate(template, **settings)
