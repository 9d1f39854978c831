"""What all subsolvers share on one formula: the incumbent, the lower bound and the elapsed time."""

import threading
import time
from collections.abc import Callable, Sequence

import numpy as np

from satlpa.analysis.recovery.model import RecoveredModel
from satlpa.augmentations.variants import Bases
from satlpa.formats.solution import Status
from satlpa.formula.assumptions import add_assumptions
from satlpa.formula.constraint_model import ConstraintModel, Problem
from satlpa.objective.cost import Score, compute_score, sum_violations
from satlpa.objective.majority import compute_majority_assignment
from satlpa.objective.merging import merge_assignments
from satlpa.objective.warm_start import WarmStart
from satlpa.runtime.jit.arrays import Bools, Int8s
from satlpa.search.result import Result, TraceEntry


class SearchState:
    """Holds `original` as `formula` and `linear`, without unused variables unless `keep_numbering`.

    `on_improvement` receives each better feasible result, and ends the search by returning True, as
    does the cost `target`. Only those two, the trace and the result include a model's
    `cost_offset`. `initial` and `assumptions` are as for `WarmStart`.
    """

    def __init__(
        self,
        original: Problem,
        on_improvement: Callable[[Result], object] | None = None,
        target: int | None = None,
        keep_numbering: bool = False,
        initial: Int8s | None = None,
        assumptions: Sequence[int] = (),
    ) -> None:
        started = time.perf_counter()
        self.original = original = add_assumptions(original, assumptions)
        self._assumptions, self._on_improvement = tuple(assumptions), on_improvement
        self._lock, self._is_stopped, self._change_count = threading.RLock(), False, 0
        self._final: Result | None = None
        self.model = model = original if isinstance(original, ConstraintModel) else None
        formula = original.formula if isinstance(original, ConstraintModel) else original
        self.linear = model.linear if model is not None and model.linear.constraint_count else None
        self.formula, indices = (
            (formula, np.arange(formula.variables))
            if keep_numbering or self.linear
            else formula.compact()
        )
        self.warm_start = WarmStart(self.formula, self.linear, indices, initial, assumptions)
        self.encoding = None if self.linear else self.formula
        """The problem in clauses alone, once it is known."""
        self.is_decision_model = model is not None and not model.weighted
        self._cost_offset = model.cost_offset if model is not None else 0
        self._target = 0 if target is None else target - self._cost_offset
        unavoidable = sum_violations(formula, formula.lengths == 0)
        self.lower_bound = unavoidable.cost
        """It is proved that no assignment costs less."""
        self.is_unsatisfiable = unavoidable.violated_hard_count > 0
        self.is_unsatisfiable |= len(set(map(abs, assumptions))) < len(set(assumptions))
        self._needs_any_answer = unavoidable.cost > 0 and not original.weighted
        self.merges_assignments = False
        """Whether each assignment is merged with the incumbent, region by region."""
        self.incumbent: Bools | None = None
        self.score: Score | None = None
        self.found_by: str | None = None
        self.loss: float | None = None
        self.bases: Bases | None = None
        """The simplified variants, which the main solver leaves for a finisher."""
        self.recovered: RecoveredModel | None = None
        """What the incomplete searches may take in place of `formula`. No proof may use it."""
        self.seconds = time.perf_counter() - started
        self.trace: list[TraceEntry] = []
        self._improvements: list[tuple[float, int]] = []
        if self.formula.variables == 0:
            self.update_incumbent(np.zeros(0, np.bool_), "trivial")

    @property
    def digest(self) -> str:
        return self.original.digest

    @property
    def has_initial(self) -> bool:
        return self.warm_start.signs is not None

    @property
    def written_lower_bound(self) -> int | None:
        return self.lower_bound + self._cost_offset if self.original.weighted else None

    @property
    def has_linear(self) -> bool:
        """Whether the incomplete searches have linear constraints, given or recovered."""
        return (self.recovered or self).linear is not None

    @property
    def cost(self) -> int | None:
        """The incumbent's cost, if it is feasible. Only plain CNF has a cost without weights."""
        if self.score is None or self.score.violated_hard_count:
            return None
        return None if self.is_decision_model and self.score.cost else self.score.cost

    @property
    def is_done(self) -> bool:
        """Whether a proof, the target, the callback or the deadline has ended the search."""
        if self.is_unsatisfiable or self._final or (self._needs_any_answer and self.score):
            return True
        target = max(self.lower_bound, self._target)
        return self._is_stopped or (self.cost is not None and self.cost <= target)

    def update_incumbent(self, assignment: Bools, found_by: str) -> None:
        """Recount `assignment`, and keep it and the solver name `found_by` if it is the best.

        It may have an encoding's further variables. Of equal scores, fewer changes are better.
        """
        warm_start, assignment = self.warm_start, assignment[: self.formula.variables]
        assignment = warm_start.apply_assumptions(assignment)
        score = compute_score(self.formula, assignment, self.linear)
        if self.merges_assignments and self.incumbent is not None and not self.linear:
            merged = merge_assignments(self.formula, self.incumbent, assignment)
            if (merged_score := compute_score(self.formula, merged)) < score:
                assignment, score = merged, merged_score
        best = self.score, self._change_count
        if self.score is not None and (score, warm_start.count_changes(assignment)) >= best:
            return
        if (reverted := warm_start.revert_changes(assignment)) is not assignment:
            assignment, score = reverted, compute_score(self.formula, reverted, self.linear)
        with self._lock:
            if self._final is None and not self._is_stopped:
                self.incumbent, self.score, self.found_by = assignment.copy(), score, found_by
                self._change_count = warm_start.count_changes(assignment)
                if self._on_improvement and self.cost is not None and score != best[0]:
                    self._is_stopped = self._on_improvement(self.get_result()) is True

    def ensure_incumbent(self) -> None:
        """If there is no incumbent, give each variable its initial or its most frequent sign."""
        if self.incumbent is None:
            values = self.warm_start.complete_initial(compute_majority_assignment(self.formula))
            name = "initial" if self.has_initial else "majority"
            self.update_incumbent(values, self.found_by or name)

    def record_proof(self, found_by: str, lower_bound: int | None) -> None:
        """Record that the solver `found_by` proved `lower_bound`, or unsatisfiability if None."""
        self.found_by, self.is_unsatisfiable = found_by, lower_bound is None
        self.lower_bound = max(self.lower_bound, lower_bound or 0)

    def add_elapsed_time(self, seconds: float) -> None:
        """Add `seconds` to the elapsed time, and timestamp the latest improvement."""
        self.seconds += seconds
        previous_cost = self._improvements[-1][1] if self._improvements else None
        if (cost := self._get_written_cost()) is not None and cost != previous_cost:
            self._improvements.append((self.seconds, cost))

    def append_trace_entry(self, restarts: int | None = None) -> None:
        """Record the present figures after `restarts` restarts, by default as in the last entry."""
        if restarts is None:
            restarts = self.trace[-1].restarts if self.trace else 0
        self.trace.append(TraceEntry(restarts, self._get_written_cost(), self.loss, self.seconds))

    def finalize_result(self, total_seconds: float) -> None:
        """Freeze the result at `total_seconds`, whatever an abandoned thread may still find."""
        with self._lock:
            self.add_elapsed_time(total_seconds - self.seconds)
            self.append_trace_entry(self.trace[-1].restarts + 1 if self.trace else 0)
            self._final = self.get_result()

    def get_result(self) -> Result:
        """Return the answer for the original formula."""
        if self._final is not None:
            return self._final
        assignment, is_optimal = None, self.cost == self.lower_bound
        if self.incumbent is not None and self.cost is not None:
            assignment = self.warm_start.expand_assignment(self.incumbent, self.original.variables)
        status, assumed = self._get_status(), self._assumptions
        figures = self.seconds, self.found_by, self.loss, is_optimal
        history = tuple(self.trace), tuple(self._improvements)
        return Result(
            *(status, self._get_written_cost(), assignment, *figures, *history),
            lower_bound=self.written_lower_bound,
            assumptions=assumed,
            failed_assumptions=assumed if assumed and status == Status.UNSATISFIABLE else None,
        )

    def _get_written_cost(self) -> int | None:
        return None if self.cost is None else self.cost + self._cost_offset

    def _get_status(self) -> Status:
        if self.is_unsatisfiable or (self.lower_bound and not self.original.weighted):
            return Status.UNSATISFIABLE
        if not self.original.weighted:
            return Status.SATISFIABLE if self.cost == 0 else Status.UNKNOWN
        if self.cost is None:
            return Status.UNKNOWN
        return Status.OPTIMUM if self.cost == self.lower_bound else Status.SATISFIABLE
