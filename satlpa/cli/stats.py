"""`satlpa stats`."""

import os
from functools import partial
from typing import Any

import click

from satlpa.cli import options
from satlpa.cli.output import print_json
from satlpa.common.errors import add_error_context
from satlpa.common.limits import DEFAULT_CONFLICTS, MAX_CONFLICTS
from satlpa.common.progress import log
from satlpa.runtime.processes.workers import Failure, Jobs, map_inputs


@click.command()
@options.paths
@click.option(
    "--compare",
    is_flag=True,
    help="Compare each path with the first, even if the paths are not all directories.",
)
@click.option(
    "--hardness/--no-hardness",
    default=None,
    show_default="only in a comparison",
    help="Run the solver CaDiCaL on each formula, and give the status that it finds and the "
    "number of conflicts that it takes.",
)
@click.option(
    "--conflicts",
    type=click.IntRange(1, MAX_CONFLICTS),
    default=DEFAULT_CONFLICTS,
    help="When measuring hardness, stop CaDiCaL after this many conflicts on a formula.",
)
@options.table_output
@click.option(
    "--plot",
    type=options.PATH,
    help="Write a plot of the figures to this .png, .svg or .pdf file. In a comparison, each "
    "path is shown separately.",
)
@options.combine_options(options.seed, options.format, options.add_jobs_options, options.json)
def stats(
    paths: tuple[str, ...],
    compare: bool,
    hardness: bool | None,
    output: str | None,
    plot: str | None,
    jobs: Jobs,
    as_json: bool,
    **settings: Any,
) -> int:
    """Measure the size, structure and hardness of formulas.

    The figures for structure are the clustering and the modularity of graphs of the formula, and
    the exponents of power laws fitted to the variables' numbers of occurrences and to the clause
    lengths.

    PATHS are files or directories of formulas. Without any, standard input is read. Each formula
    gets a row of figures. If you name two or more directories, each directory is instead compared
    with the first. The comparison also gives the share of clauses that are copied from a formula of
    the first directory.

    \b
    Examples:
      satlpa stats f.cnf
      satlpa stats real/ generated/ --plot likeness.png
    """
    from satlpa.benchmarking import structure_comparison as comparison
    from satlpa.benchmarking.display import tables
    from satlpa.formula.overlap import ClauseIndex
    from satlpa.runtime.files.figures import get_image_format
    from satlpa.runtime.files.inputs import find_inputs
    from satlpa.runtime.files.outputs import check_outputs

    style = tables.get_table_style(output) if output else "text"
    if plot:
        get_image_format(plot)
    compare = compare or (len(paths) > 1 and all(map(os.path.isdir, paths)))
    groups = {path: [path] for path in paths} if compare else {", ".join(paths)[:60]: list(paths)}
    inputs = {title: find_inputs(group) for title, group in groups.items()}
    check_outputs((entry for entries in inputs.values() for entry in entries), output, plot)
    hardness = compare if hardness is None else hardness
    if not hardness:
        options.warn_ignored("without --hardness", "conflicts")
    files = [(title, entry.path) for title, entries in inputs.items() for entry in entries]
    work = partial(_measure_file, hardness=hardness, compare=compare, **settings)
    sets: dict[str, list[dict[str, Any]]] = {title: [] for title in inputs}
    first, first_hashes, library, exit_code = next(iter(sets)), [], None, 0
    for (title, _), outcome in zip(
        files, map_inputs(work, [p for _, p in files], jobs), strict=True
    ):
        if isinstance(outcome, Failure):
            log.error("%s", outcome.message)
            exit_code = 1
            continue
        record, hashes = outcome
        if compare and title == first:
            first_hashes.append(hashes)
        elif compare:
            library = library or ClauseIndex(first_hashes)
            record["copied"] = library.compute_copied_fraction(hashes)
        sets[title].append(record)
        if as_json:
            print_json(record)
    measured = [record for records in sets.values() for record in records]
    if measured and (output or not as_json):
        if compare:
            text = comparison.format_comparison_table(sets, style)
        else:
            text = comparison.format_formula_table(measured, style)
        tables.save_table(text, output or "-")
    if measured and plot:
        comparison.plot_comparison(sets, plot)
    return exit_code


def _measure_file(
    path: str, format: str | None, compare: bool, **settings: Any
) -> tuple[dict[str, Any], Any]:
    """Return the statistics of the formula at `path` and, if `compare`, its clause hashes."""
    from satlpa.api.stats import stats
    from satlpa.formats.reader import read_formula
    from satlpa.formula.overlap import compute_clause_hashes
    from satlpa.runtime.files.streams import get_display_name

    formula = read_formula(path, format)
    with add_error_context(get_display_name(path)):
        record = {"file": path} | vars(stats(formula, **settings))
    return record, compute_clause_hashes(formula) if compare else None
