"""`satlpa augment`."""

import os
from collections import Counter
from functools import partial
from typing import Any, NamedTuple

import click

from satlpa.augmentations.settings import DEFAULT_PRESET, Augmentation
from satlpa.cli import options
from satlpa.cli.output import (
    annotate_stale_targets,
    check_no_leftovers,
    check_targets,
    is_directory,
    print_json,
    report_outcomes,
)
from satlpa.common.errors import SatlpaError, require
from satlpa.common.progress import log
from satlpa.common.seeds import create_seed
from satlpa.runtime.processes.workers import Jobs, map_inputs


class _OutputPaths(NamedTuple):
    formula: str
    map: str | None


@click.command(cls=options.AugmentingCommand)
@options.paths
@click.option(
    "-o",
    "--output",
    type=options.PATH,
    help="Write the result to this file, or several results into this directory. By default, the "
    "result goes to standard output.",
)
@click.option(
    "--map",
    "map_path",
    type=options.PATH,
    help="Write a map to this file. With the map, verify turns a model of the result into a "
    "model of the input.",
)
@click.option(
    "--copies",
    type=options.FILES,
    help="Write this many results for each input into the directory that -o names. They differ "
    "from the input and from each other.",
)
@click.option(
    "--shuffle",
    is_flag=True,
    help="At the end, rename the variables, negate about half of them, and reorder the "
    "clauses and their literals. If you give no augmentation option, nothing else is "
    "changed.",
)
@options.add_augmentation_options
@options.combine_options(
    options.fresh_seed,
    options.force,
    options.format,
    options.add_jobs_options,
    options.create_json_option("Print one JSON object for each result. This needs -o."),
)
def augment(
    paths: tuple[str, ...],
    output: str | None,
    map_path: str | None,
    copies: int | None,
    shuffle: bool,
    augmentation: Augmentation | None,
    seed: int | None,
    force: bool,
    format: str | None,
    jobs: Jobs,
    as_json: bool,
) -> int:
    """Change formulas at random, without changing whether they are satisfiable.

    A model of the result is not always a model of the input, so see --map if you need one. When the
    output is a directory, a map is written beside each result.

    PATHS are files or directories of formulas. Without any, standard input is read.

    \b
    Examples:
      satlpa augment f.cnf --preset none --ve 1 --map f.map > smaller.cnf
      satlpa augment data/ --copies 10 -o augmented/
      satlpa augment f.cnf --preset diverse --shuffle --map f.map > unlike.cnf
    """
    from satlpa.runtime.files.inputs import find_inputs, split_name
    from satlpa.runtime.files.outputs import check_not_inputs, check_outputs

    inputs, output = find_inputs(paths), output or "-"
    is_batch = len(inputs) > 1 or copies is not None or any(map(os.path.isdir, paths))
    require(output != "-" or not is_batch, "several results need -o DIRECTORY")
    require(output != "-" or not as_json, "--json needs -o, to keep the two apart")
    if is_batch or is_directory(output):
        require(map_path is None, "--map is for one result: in a directory, each gets its own map")
        stems = Counter(split_name(entry.relative)[0] for entry in inputs)
        targets = [_get_output_paths(output, entry.relative, copies, stems) for entry in inputs]
        names = [str(name) for row in targets for pair in row for name in pair]
        if copies:
            check_no_leftovers(names)
        check_targets(names, force)
        check_not_inputs(inputs, names)
    else:
        require(map_path != "-", "--map needs a file of its own")
        check_outputs(inputs, output, map_path)
        targets = [[_OutputPaths(output, map_path)]]
    seed = create_seed() if seed is None else seed
    work = partial(
        _augment_file,
        augmentation or Augmentation.preset("none" if shuffle else DEFAULT_PRESET),
        shuffle,
        seed,
        copies is not None,
        format,
    )

    def print_records(records: list[dict[str, Any]]) -> None:
        for record in records:
            if as_json:
                print_json(record)
            else:
                log.info("%s%s", f"{record['output']}: " if is_batch else "", record["summary"])

    tasks = [(entry.path, row) for entry, row in zip(inputs, targets, strict=True)]
    outcomes = map_inputs(work, tasks, jobs)
    if force:
        outcomes = annotate_stale_targets(outcomes, [row[-1].formula for row in targets])
    return report_outcomes(outcomes, print_records)


def _get_output_paths(
    output_directory: str, name: str, copies: int | None, stem_counts: Counter[str]
) -> list[_OutputPaths]:
    from satlpa.runtime.files.inputs import split_name

    stem, suffix = split_name(os.path.join(output_directory, name))
    stems = [f"{stem}.aug{i + 1:0{len(str(copies))}d}" for i in range(copies)] if copies else [stem]
    is_ambiguous = stem_counts[split_name(name)[0]] > 1  # As for a.cnf beside a.wcnf.
    map_suffix = (suffix if is_ambiguous else "") + ".map"
    return [_OutputPaths(stem + (suffix or ".cnf"), stem + map_suffix) for stem in stems]


def _augment_file(
    augmentation: Augmentation,
    shuffle: bool,
    seed: int,
    distinct: bool,
    format: str | None,
    task: tuple[str, list[_OutputPaths]],
) -> list[dict[str, Any]]:
    from satlpa.analysis.sources import format_copy_note
    from satlpa.augmentations.comments import update_comments
    from satlpa.augmentations.pipeline import augment, generate_distinct_copies
    from satlpa.formats.reader import read_formula
    from satlpa.formats.writer import format_dimacs
    from satlpa.formula.formula import AUGMENT_NOTE
    from satlpa.formula.overlap import compute_copied_fraction
    from satlpa.runtime.files.streams import get_display_name, open_output

    path, targets = task
    formula = read_formula(path, format)
    results = (
        generate_distinct_copies(formula, augmentation, len(targets), seed, shuffle)
        if distinct
        else [augment(formula, augmentation, seed, shuffle=shuffle, keep_comments=False)]
    )
    records, source_note, is_renamed = (
        [],
        format_copy_note(formula),
        shuffle or augmentation.renewal > 0,
    )
    for target, result in zip(targets, results, strict=False):
        summary = result.summary()
        if augmentation.renewal and not shuffle:
            summary += (
                f"; {compute_copied_fraction(result.formula, formula):.0%} of the clauses are old"
            )
        comments = update_comments(
            formula.comments, result.formula != formula, is_renamed, source_note
        )
        note = f"{AUGMENT_NOTE}, seed {seed}: {summary}"
        # A pipeline's next stages need the map first, but an old pair must outlive a failure.
        write_map = partial(result.extension.write, target.map) if target.map else lambda: None
        with open_output(target.formula, before_commit=write_map) as stream:
            stream.writelines(format_dimacs(result.formula.with_comments([*comments, note])))
        sizes = {"variables": result.formula.variables, "clauses": len(result.formula)}
        names = {"file": path, "output": target.formula, "map": target.map}
        records.append(
            names | sizes | {"seed": seed, "summary": summary, "applied": result.applied}
        )
    if len(records) < len(targets):
        raise SatlpaError(
            f"{get_display_name(path)}: these operations gave only {len(records)} distinct copies "
            f"of the {len(targets)} asked for"
        )
    return records
