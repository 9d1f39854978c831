"""The options of the commands that search, collected into a typed request."""

import functools
from collections.abc import Callable
from typing import Any

import click

from satlpa.api.choices import SolverSpec
from satlpa.api.request import DEFAULT_FINISH, Request
from satlpa.augmentations.settings import KEYWORDS, Augmentation
from satlpa.cli import options
from satlpa.cli.answering import Job, search_inputs
from satlpa.cli.options import Command, Decorator
from satlpa.runtime.processes.workers import Jobs
from satlpa.search.settings import AUG_FLAGS, DEFAULT_RESTARTS, AugOptions, Budget
from satlpa.solvers.registry import FINISHES

AUGMENTATION_NAMES = ("preset", *KEYWORDS, *AUG_FLAGS)

simplify_option = click.option(
    "--simplify/--no-simplify",
    default=Request.simplify,
    help="Simplify the formula, and recover encoded cardinality constraints, where that is likely "
    "to save time. The answer is always for the original formula.",
)

threads_option = click.option(
    "--threads",
    type=click.IntRange(min=0),
    default=1,
    help="Make this many runs of the descent (the default local search) in parallel. 0 "
    "means one for each core. With more than 1, the solvers that would share a core with the "
    "descent (see --finish) run beside it instead.",
)


_replanning_options = options.combine_options(
    click.option(
        "--initial",
        type=options.PATH,
        metavar="SOLUTION",
        help="Start from the answer in this file, which may be partial or no longer feasible. "
        "Among answers of equal cost, prefer one that changes fewer of its values.",
    ),
    click.option(
        "--assume",
        metavar="LITERALS",
        multiple=True,
        help="Require these literals, given by number or name, as in --assume=-3,7. The status "
        "then holds under them, and a refutation lists those that it needs.",
    ),
    click.option(
        "--target-cost",
        type=int,
        metavar="COST",
        help="Stop at the first feasible assignment that costs this much or less.",
    ),
)


def create_finish_option(default: str, note: str = "") -> Decorator:
    """Add --finish, with the value `default`, and `note` at the end of its help."""
    return click.option(
        "--finish",
        type=click.Choice(FINISHES),
        default=default,
        help="Choose which solvers join the main solver. With auto, the main solver works alone "
        "on CNF, and with weights or linear constraints it shares the time with CaDiCaL, "
        "Kissat, core-guided search and two local searches. With cdcl, those join likewise, "
        "Kissat joins on CNF, and the search goes on until the formula is decided, the optimum "
        "is proved or the time is up. With walksat, WalkSAT starts from the best assignment when "
        f"the main solver has finished. With none, no solver joins. {note}".strip(),
    )


def create_budget_options(attempt: str, default_restarts: str, time_limit_help: str) -> Decorator:
    """Add --restarts, --steps and --time-limit, passed on together as `budget`.

    `attempt` is the command's word for the search from one starting point.
    """

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def run_with_options(
            restarts: int | None, steps: int | None, time_limit: float | None, **others: Any
        ) -> Any:
            return command(budget=Budget(restarts, steps, time_limit), **others)

        return options.combine_options(
            click.option(
                "--restarts",
                type=click.IntRange(min=0),
                show_default=default_restarts,
                help=f"Make up to this many further {attempt}s on a formula after the first. "
                "These are called restarts, and the best assignment counts.",
            ),
            click.option(
                "--steps",
                type=options.POSITIVE,
                show_default="depends on the formula's size",
                help=f"Let each {attempt} last this many steps.",
            ),
            click.option(
                "--time-limit", type=options.SECONDS, metavar="SECONDS", help=time_limit_help
            ),
        )(run_with_options)

    return decorate


def add_aug_options(command: Command) -> Command:
    """Add the options of the strategy aug, passed on together as `aug`."""

    @functools.wraps(command)
    def run_with_options(
        augmentation: Augmentation | None,
        unguided: bool,
        project_only: bool,
        augment_first: bool,
        **others: Any,
    ) -> Any:
        aug = AugOptions(augmentation, unguided, project_only, augment_first)
        return command(aug=aug, **others)

    return options.combine_options(
        options.augmentation_option(
            "--unguided",
            is_flag=True,
            help="With the strategy aug, give each restart a random augmentation. By "
            "default, the augmentation works around the clauses that the search has left "
            "violated.",
        ),
        options.augmentation_option(
            "--project-only",
            is_flag=True,
            help="With the strategy aug, turn an assignment of the augmented formula into "
            "one of the original only by giving each deleted variable the probability 0.5 "
            "and rounding. By default, aug also tries undoing the operations (lifting), and "
            "keeps the cheaper result.",
        ),
        options.augmentation_option(
            "--augment-first",
            is_flag=True,
            help="With the strategy aug, use an augmented formula from the start, and not only "
            "for the restarts.",
        ),
        options.add_augmentation_options,
    )(run_with_options)


def create_search_command(
    kind: type[SolverSpec], *own_options: Decorator, strategy_help: str
) -> Callable[[Command], click.Command]:
    """Turn a function from its own options to a `SolverSpec` into a command that searches."""

    def decorate(create_spec: Command) -> click.Command:
        @functools.wraps(create_spec)
        def command(
            paths: tuple[str, ...],
            budget: Budget,
            strategy: str | None,
            simplify: bool,
            finish: str | None,
            aug: AugOptions,
            initial: str | None,
            assume: tuple[str, ...],
            target_cost: int | None,
            exit_zero: bool,
            seed: int,
            format: str | None,
            jobs: Jobs,
            as_json: bool,
            **own: Any,
        ) -> int:
            request = Request(create_spec(**own), budget, strategy, aug, simplify, finish, seed)
            if not request.augments:
                options.warn_ignored(
                    f"with --strategy {request.strategy_name}", *AUGMENTATION_NAMES
                )
            job = Job(paths, format, jobs, as_json, exit_zero, initial, assume, target_cost)
            return search_inputs(request, job)

        with_options = options.combine_options(
            options.paths,
            create_budget_options(
                "run",
                f"up to {DEFAULT_RESTARTS}, and fewer on a large formula",
                "Stop the search of each formula after this many seconds. Without --restarts, "
                "the search goes on restarting until then.",
            ),
            *own_options,
            click.option(
                "--strategy",
                type=click.Choice(list(kind.strategies)),
                show_default=kind.default_strategy or "plain for the descent, otherwise aug",
                help=strategy_help,
            ),
            simplify_option,
            create_finish_option(DEFAULT_FINISH),
            _replanning_options,
            add_aug_options,
            click.option(
                "--exit-zero",
                is_flag=True,
                help="Exit with 0 whatever the status is. An error still gives another exit code.",
            ),
            options.combine_options(
                options.seed, options.format, options.add_jobs_options, options.json
            ),
        )
        return click.command(cls=options.AugmentingCommand)(with_options(command))

    return decorate
