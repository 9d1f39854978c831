"""From a checkpoint and a template to a formula."""

from collections.abc import Callable
from functools import lru_cache, partial

import numpy as np

from satlpa.analysis.sources import format_source_notes
from satlpa.augmentations.subsumption import find_first_copies
from satlpa.common.errors import SatlpaError, require
from satlpa.common.seeds import create_seed, derive_seed
from satlpa.formats.origin import STATUS_NOTE
from satlpa.formats.solution import Status
from satlpa.formula import indexing
from satlpa.formula.combine import build_disjoint_union
from satlpa.formula.formula import Formula, as_formula
from satlpa.formula.overlap import compute_copied_fraction
from satlpa.generators.families.registry import DEFAULT_ATTEMPTS, DEFAULT_TIME_LIMIT
from satlpa.generators.families.selection import select_formula
from satlpa.generators.g2sat import merging
from satlpa.generators.g2sat.pairs import PairScorer
from satlpa.generators.g2sat.signs import compute_target_conflicts, increase_hardness, plant_model
from satlpa.generators.g2sat.status_preservation import StatusPreservingGenerator
from satlpa.generators.g2sat.template import (
    Template,
    check_template,
    create_template,
    scale_template,
)
from satlpa.runtime.files.streams import Location
from satlpa.runtime.jit.arrays import Int32s, Int64s, compute_offsets
from satlpa.training.checkpoint import Checkpoint
from satlpa.training.devices import choose_device, configure_torch
from satlpa.training.weights import load_network

SCORERS = ("pairs", "slides")
KEEP_CHOICES = ("hardness", "structure")
_ONLY_BY_STATUS = {Status.SATISFIABLE: "sat", Status.UNSATISFIABLE: "unsat"}

# A template is usually used many times in a row.
_get_template = lru_cache(maxsize=1)(create_template)
_get_target_conflicts = lru_cache(maxsize=1)(compute_target_conflicts)
_get_status_preserving_generator = lru_cache(maxsize=1)(StatusPreservingGenerator)


class Generator:
    """Generates formulas like a template, with a checkpoint from `train --model g2sat`."""

    def __init__(self, checkpoint: Location, scorer: str = "pairs", device: str = "auto") -> None:
        """Load a scorer.

        Args:
            checkpoint: A file that `train --model g2sat` wrote.
            scorer: "pairs", or the GraphSAGE baseline "slides".
            device: "auto", "cpu", "cuda" or "cuda:N".
        """
        require(
            scorer in SCORERS, f"the scorer must be one of {', '.join(SCORERS)}, not {scorer!r}"
        )
        saved = Checkpoint.load_weights(checkpoint, "g2sat")
        self.scorer = scorer
        self._merge_clauses: Callable[..., tuple[Int32s, Int64s]]
        if scorer == "pairs":
            pairs = load_network(saved.select_submodule("pairs", "hidden"), PairScorer).to(
                choose_device(device)
            )
            self._merge_clauses = partial(merging.merge_clauses, scorer=pairs)
        else:
            from satlpa.generators.g2sat import slides

            sage = load_network(saved.select_submodule("slides", "width"), slides.Sage).to(
                choose_device(device)
            )
            self._merge_clauses = partial(slides.merge_clauses, sage=sage)

    def generate(
        self,
        template: Formula,
        *,
        keep: str | None = None,
        scale: float = 1.0,
        seed: int | None = None,
        index: int = 0,
        only: str | None = None,
        attempts: int = DEFAULT_ATTEMPTS,
        time_limit: float = DEFAULT_TIME_LIMIT,
    ) -> Formula:
        """Return a formula like `template`.

        Args:
            template: An unweighted formula with at least one literal.
            keep: With "hardness", the output has the template's status and is about as hard. With
                "structure", all clauses are merged anew, as in G2SAT's paper. The default is the
                first, unless `scale` is below 1, the scorer is "slides", or `only` may ask for
                another status than the template's.
            scale: The output's size relative to the template's.
            seed: The seed of a sequence of formulas. None draws a new one.
            index: The output's position in that sequence.
            only: "sat" or "unsat", to reject outputs of the other status.
            attempts: The maximum number of outputs to try for `only`.
            time_limit: The seconds allowed for deciding an output's status.
        """
        require(
            keep in (None, *KEEP_CHOICES), f"keep must be {' or '.join(KEEP_CHOICES)}, not {keep!r}"
        )
        template = as_formula(template)
        check_template(template, scale)
        seed = create_seed() if seed is None else seed
        keeps_hardness = self._should_keep_hardness(template, keep, scale, only)

        def generate_attempt(attempt: int) -> Formula:
            generate = (
                self._generate_with_hardness if keeps_hardness else self._generate_with_structure
            )
            return generate(template, scale, derive_seed(seed, template.digest, index, attempt))

        settings = f"{'keep hardness, ' * keeps_hardness}scale {scale:g}, scorer {self.scorer}"
        description = f"g2sat: {settings}, seed {seed}"
        formula = select_formula(
            generate_attempt, description, index, only, attempts, time_limit, keeps_hardness
        )
        return formula.with_comments([*formula.comments, *format_source_notes(template)])

    def _should_keep_hardness(
        self, template: Formula, keep: str | None, scale: float, only: str | None
    ) -> bool:
        if keep == "structure" or (keep is None and (scale < 1 or self.scorer == "slides")):
            return False
        require(scale >= 1, f"keep='hardness' needs a scale of 1 or more, not {scale:g}")
        status = _get_status_preserving_generator(template.compact()[0]).hard.status
        is_admitted = only is None or only == _ONLY_BY_STATUS.get(status)
        if keep and not is_admitted:
            raise SatlpaError(f"--only {only} cannot be met: the template's status is {status}")
        return is_admitted

    def _generate_with_hardness(self, template: Formula, scale: float, seed: int) -> Formula:
        """Join `int(scale)` disjoint outputs, and a planted formula for the fractional part."""
        compact, original_indices = template.compact()
        generator = _get_status_preserving_generator(compact)
        drawn = [
            generator.generate_formula(self._merge_subformula, derive_seed(seed, copy))
            for copy in range(int(scale))
        ]
        parts = [
            _restore_numbering(each.formula, original_indices, template.variables) for each in drawn
        ]
        if fraction := scale % 1:
            rng = np.random.default_rng(seed)
            rest = self._merge_template(scale_template(_get_template(compact), fraction, rng), seed)
            parts.append(plant_model(rest, rng.random(rest.variables) < 0.5, seed))
        merged = (sum(each.merged_fraction for each in drawn) + fraction) / scale
        copied = compute_copied_fraction(parts[0], template)
        summary_line = f"merged {merged:.0%} of the clauses anew, and copied {copied:.0%}"
        comments = [f"satlpa g2sat {summary_line}"]
        if generator.hard.status != Status.UNKNOWN:
            comments.append(f"{STATUS_NOTE} {generator.hard.status}")
        return build_disjoint_union(parts).formula.with_comments(comments)

    def _generate_with_structure(self, template: Formula, scale: float, seed: int) -> Formula:
        compact, original_indices = template.compact()
        summary = _get_template(compact)
        formula = self._merge_template(
            summary if scale == 1 else scale_template(summary, scale, np.random.default_rng(seed)),
            seed,
        )
        if self.scorer == "pairs":
            formula = increase_hardness(formula, _get_target_conflicts(compact), seed)
        else:
            formula = formula.select(find_first_copies(formula))
        return (
            _restore_numbering(formula, original_indices, template.variables)
            if scale == 1
            else formula
        )

    def _merge_subformula(self, part: Formula, seed: int) -> Formula:
        compact, original_indices = part.compact()
        return _restore_numbering(
            self._merge_template(create_template(compact), seed), original_indices, part.variables
        )

    def _merge_template(self, summary: Template, seed: int) -> Formula:
        with configure_torch():
            codes, lengths = self._merge_clauses(summary, seed=seed)
        literals = ((codes >> 1) + 1) * (1 - 2 * (codes & 1))
        return Formula.from_trusted_arrays(
            len(summary.community), literals, compute_offsets(lengths)
        )


def _restore_numbering(formula: Formula, original_indices: Int64s, variables: int) -> Formula:
    """Undo `compact`, which gave `original_indices`. New variables follow the `variables`."""
    new = variables + np.arange(max(0, formula.variables - len(original_indices)))
    numbers = np.concatenate([[-1], original_indices, new]) + 1
    literals = indexing.renumber_literals(formula.literals, numbers.astype(np.int32))
    return Formula.from_trusted_arrays(variables + len(new), literals, formula.offsets)
