"""Augmenting a formula once, or into many distinct copies."""

import dataclasses
import zlib
from collections.abc import Iterator

from satlpa.analysis.sources import format_copy_note
from satlpa.augmentations import shuffling
from satlpa.augmentations.augmented import SHUFFLE, Augmented
from satlpa.augmentations.comments import inherit_comments
from satlpa.augmentations.rounds import Rounds
from satlpa.augmentations.settings import Augmentation, declare_operation_keywords
from satlpa.common.seeds import create_seed, derive_seed
from satlpa.formula.formula import Formula, as_formula
from satlpa.runtime.jit.arrays import Bools

_ATTEMPTS_PER_COPY = 200
_DEFAULT, _NO_OPERATION = Augmentation.preset(), Augmentation()


@declare_operation_keywords
def augment(
    formula: Formula,
    augmentation: Augmentation | None = None,
    seed: int | None = None,
    *,
    preset: str | None = None,
    rounds: int | None = None,
    max_growth: float | None = None,
    shuffle: bool = False,
    focus: Bools | None = None,
    frugal: bool = False,
    keep_comments: bool = True,
    **operations: float | None,
) -> Augmented:
    """Change a formula but not its satisfiability, by default with the `rand` preset.

    A weighted formula keeps its optimum, since no variable of a soft clause is removed. Plain CNF
    does not, so it gets a comment that makes `as_maxsat` refuse it.

    Args:
        formula: The formula to change.
        augmentation: The settings, which `preset` and the keywords below override.
        seed: The seed of all random choices. None means a new one.
        preset: The name of a preset, which replaces `augmentation`.
        rounds: The number of rounds of operations.
        max_growth: The limit on the result's literals, as a multiple of the input's.
        shuffle: Whether to rename, negate and reorder at the end. Given alone, nothing else is
            done.
        focus: A mask of the variables that CR and VE prefer.
        frugal: Whether VE must never add to the number of clauses.
        keep_comments: Whether the result keeps the comments, with a prefix on those that may no
            longer hold.
        **operations: Each operation's probability and share, such as `ve` and `ve_share`.

    >>> formula = Formula.from_clauses([[1], [-1, 2], [-2, 3, 4]])
    >>> result = augment(formula, Augmentation(up=1))
    >>> list(result.formula), result.summary()
    ([[3, 4]], 'UP fixed 2 variables')
    """
    formula = as_formula(formula)
    chosen = Augmentation.from_options(
        augmentation, preset, rounds=rounds, max_growth=max_growth, **operations
    )
    augmentation = chosen or (_NO_OPERATION if shuffle else _DEFAULT)
    # With a sample of the formula in the seed, each file of a directory gets its own operations.
    sample = formula.literals[:: len(formula.literals) // 256 + 1].tobytes()
    seed = derive_seed(create_seed() if seed is None else seed, zlib.crc32(sample))
    result = Rounds(formula, augmentation, seed, focus, frugal).run()
    if shuffle:
        change = shuffling.shuffle_formula(result.formula, derive_seed(seed, "shuffle"))
        applied = {SHUFFLE: change.amount}
        result = result.then(
            Augmented(change.formula, result.formula, change.extension, applied, change.repair)
        )
    if not result.applied:
        return Augmented.from_unchanged(formula)
    if len(result.formula.literals) == len(formula.literals) and result.formula == formula:
        return dataclasses.replace(result, formula=formula)  # The operations undid each other.
    comments = formula.comment_source if keep_comments else ()
    costs_changed = not formula.weighted and not result.is_only_shuffled
    note = format_copy_note(formula) if keep_comments else None
    comments = inherit_comments(comments, costs_changed, shuffle or augmentation.renewal > 0, note)
    return dataclasses.replace(result, formula=result.formula.with_comments(comments))


def generate_distinct_copies(
    formula: Formula, augmentation: Augmentation, count: int, seed: int, shuffle: bool = False
) -> Iterator[Augmented]:
    """Up to `count` augmented copies that differ from `formula` and from each other.

    They have no comments. The other arguments are those of `augment`.
    """
    seen = {formula.digest}
    for copy in range(count):
        for attempt in range(_ATTEMPTS_PER_COPY):
            own_seed = derive_seed(seed, copy, attempt)
            result = augment(formula, augmentation, own_seed, shuffle=shuffle, keep_comments=False)
            if result.formula.digest not in seen:
                seen.add(result.formula.digest)
                yield result
                break
        else:
            return
