"""`satlpa train`."""

import dataclasses
import os
from typing import TYPE_CHECKING

import click

from satlpa.augmentations.settings import KEYWORDS, Augmentation
from satlpa.cli import options
from satlpa.cli.comparison_table import print_comparison
from satlpa.cli.options import POSITIVE, PROBABILITY, SECONDS
from satlpa.cli.output import print_json
from satlpa.common.progress import log
from satlpa.training.registry import BUNDLED, DEFAULT_MODEL, FROM_SCRATCH, MODELS
from satlpa.training.settings import TrainingConfig

if TYPE_CHECKING:
    from satlpa.training.loop import Report

_BY_MODEL = "depends on the model"


@click.command(cls=options.AugmentingCommand)
@options.paths
@click.option(
    "-o", "--output", type=options.PATH, required=True, help="Write the checkpoint to this file."
)
@click.option(
    "--model",
    metavar=f"[{'|'.join(MODELS)}|py:MODULE:CLASS]",
    show_default=DEFAULT_MODEL,
    help="Choose the network. descent sets the constants of satlpa's fast local search. "
    "recurrent runs at every step of a search, and gine is a graph neural network that "
    "solves formulas too. g2sat is not a solver, but the generator for satlpa generate "
    "g2sat. py:MODULE:CLASS is your own torch.nn.Module from a batch of graphs to logits. "
    "Installed packages can add names, as entry points of the group satlpa.models.",
)
@click.option(
    "--updates",
    type=POSITIVE,
    show_default=_BY_MODEL,
    help="Train for this many gradient steps in all.",
)
@click.option(
    "--epochs",
    type=SECONDS,
    help="Train for this many passes over the data. Give this or --updates, but not both.",
)
@click.option(
    "--time-limit",
    type=SECONDS,
    metavar="SECONDS",
    help="Stop training after this many seconds. If you give neither --updates nor --epochs, "
    "training lasts this long, and the learning rate decays over this time.",
)
@click.option(
    "--batch-size",
    type=POSITIVE,
    show_default="depends on the model and the formulas' size",
    help="Put this many formulas in each batch.",
)
@click.option(
    "--learning-rate",
    type=SECONDS,
    show_default=_BY_MODEL,
    help="Set the highest learning rate of the Adam optimiser. The rate decays as training goes "
    "on.",
)
@click.option(
    "--validation",
    type=options.Number(0, 1, max_open=True),
    default=TrainingConfig.validation,
    help="Hold out this fraction of the sources for validation, and at most 100 sources. A "
    "source is a formula together with its relatives, such as its duplicates and augmented "
    "copies. With 0, the weights are validated on training formulas.",
)
@click.option(
    "--init",
    type=options.PATH,
    is_flag=False,
    flag_value=BUNDLED,
    metavar="[CHECKPOINT]",
    show_default=f"{BUNDLED} for descent, otherwise {FROM_SCRATCH}",
    help="Choose the starting weights. Give a checkpoint file, or descent or recurrent for "
    f"that model's bundled weights (which come with satlpa), or {FROM_SCRATCH} for new, "
    f"random weights. '--init {BUNDLED}', or --init with no value, takes the bundled weights "
    "of --model. If you leave out --model, the model is the one that the weights belong to.",
)
@click.option(
    "--resume",
    is_flag=True,
    help="Continue the earlier training that had the same -o. Give the same formulas. The "
    "earlier options are kept, except for those that you give again.",
)
@click.option(
    "--plot",
    type=options.PATH,
    help="Plot the learning curve to this .png, .svg or .pdf file when training ends.",
)
@options.augmentation_option(
    "--augmented",
    type=PROBABILITY,
    metavar="SHARE",
    show_default=f"{TrainingConfig.augmented} if you give another augmentation option, otherwise 0",
    help="Augment this fraction (0 to 1) of the training samples as they are read.",
)
@options.add_augmentation_options
@options.combine_options(
    options.device,
    options.seed,
    options.force,
    options.format,
    options.create_json_option("Print a report of the training as one JSON object."),
)
def train(
    paths: tuple[str, ...],
    output: str,
    model: str | None,
    updates: int | None,
    epochs: float | None,
    time_limit: float | None,
    batch_size: int | None,
    learning_rate: float | None,
    validation: float,
    init: str | None,
    resume: bool,
    plot: str | None,
    augmented: float | None,
    augmentation: Augmentation | None,
    device: str,
    seed: int,
    force: bool,
    format: str | None,
    as_json: bool,
) -> int:
    """Train a solver, or a generator of formulas, on your formulas.

    PATHS are files or directories of formulas, which need no labels. train holds out some formulas,
    scores the network's weights on them from time to time, and writes the best weights to a file
    called a checkpoint. Beside the checkpoint, it writes a log of the scores (.log.csv) and the
    state that --resume needs (.resume).

    After a solver is trained, a table compares the new weights, the starting weights and satlpa
    optimize, which all get the same time on the held-out formulas.

    \b
    Examples:
      satlpa train data/ -o mine.safetensors --time-limit 60
      satlpa train data/ -o net.safetensors --model recurrent --preset rand
    """
    from satlpa.formats.reader import read_problem
    from satlpa.runtime.processes.signals import capture_stop_signals

    path = paths[0] if len(paths) == 1 else "-"
    if path != "-" and (os.path.isfile(path) or not os.path.exists(path)):
        read_problem(path, format, warn=False)  # A bad file is refused before torch loads.
    from satlpa.api.train import train

    if augmented == 0:
        options.warn_ignored("with --augmented 0", "preset", *KEYWORDS)
    with capture_stop_signals() as stop:
        report = train(
            paths or "-",
            output,
            model=model,
            updates=updates,
            epochs=epochs,
            time_limit=time_limit,
            batch_size=batch_size,
            learning_rate=learning_rate,
            # Left out, these two are those of the run that is resumed.
            validation=validation if options.is_option_given("validation") else None,
            seed=seed if options.is_option_given("seed") else None,
            init=init,
            resume=resume,
            plot=plot,
            augmented=augmented,
            augmentation=augmentation,
            device=device,
            force=force,
            format=format,
            stop=stop,
        )
    if report.rank:
        return 0
    if as_json:
        print_json(dataclasses.asdict(report))
    return _print_summary(report, interrupted=stop())


def _print_summary(report: "Report", interrupted: bool) -> int:
    """Log the outcome in `report`, and return the exit code."""
    if not report.saved:
        log.error("interrupted at update %d: %s is unchanged", report.updates, report.file)
        return 130
    score = f"validation {report.best_score:.4f}"
    if not report.held_out:
        score += " on training formulas"
    if report.improved:
        log.info("%s: %s, from update %d", report.file, score, report.best_update)
    else:
        log.warning(
            "no update beat the starting weights (%s), so %s holds the starting weights",
            score,
            report.file,
        )
    if report.comparison:
        formula_kind = "held-out" if report.held_out else "training"
        print_comparison(report.comparison, formula_kind, report.file)
    if interrupted:
        log.error("interrupted at update %d: --resume continues from there", report.updates)
        return 130
    return 1 if report.unreadable else 0
